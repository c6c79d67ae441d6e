#pragma once
#include "device/cpu/batch.h"
#include "device/device.h"

/* Traces one sample on a loaded CPU device, and shows the observer each step. It adds nothing to any film. */
Estimate cpu_device_observe(Device *device, SampleName sample, PathObserver *observer);
