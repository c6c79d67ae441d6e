#pragma once
#include "device/device.h"
#include "device/vulkan/compute.h"

typedef struct {
    Device base;
    Gpu gpu;
    VkPipeline pipeline;
    const PackedScene *scene;
    unsigned host_threads;
    uint32_t thread_count, wave_items, most_steps;
    double ray_budget; /* For one submission, by the speed of the last. */
    GpuBuffer counters, counters_seen, threads, tallies, parts;
} GpuDevice;
