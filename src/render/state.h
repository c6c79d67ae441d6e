/* The inside of a Render. */
#pragma once
#include "device/device.h"
#include "render/render.h"

struct Render {
    RenderSettings settings;
    PackedScene scene;
    Device *device;
    bool on_gpu, loaded;
    Film film, labels;
    RenderStatistics statistics;
};

/* Builds the trees and gives the scene to the device, unless that is done. */
bool render_load(Render *render, Error *error);
/* The root of the mean over pixels and channels of variance / (value^2 + 0.01). */
double estimated_relative_error(const Film *film);
