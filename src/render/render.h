/* One render: a packed scene, a device, and the film that its passes fill. */
#pragma once
#include "scene/scene.h"

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } DeviceChoice;

typedef enum {
    LAYER_COLOR,    /* RGBA, premultiplied. Alpha is 1 unless the render is transparent. */
    LAYER_VARIANCE, /* RGB: of the pixel's mean, as if its samples were independent. */
    LAYER_SAMPLES,  /* 1 channel. */
    LAYER_EMISSION, /* These five are RGB, or a world-space XYZ, and need RenderSettings.parts. */
    LAYER_DIFFUSE,
    LAYER_SPECULAR,
    LAYER_ALBEDO,
    LAYER_NORMAL,
    LAYER_DEPTH, /* These two have 1 channel, are 0 where there is no surface, and need RenderSettings.labels. */
    LAYER_ID,
    LAYER_COUNT
} Layer;

/* Every value is final: options, the scene's wishes and defaults have been weighed by now. */
typedef struct {
    SceneCamera camera;
    SceneFilter filter;
    uint32_t width, height;
    uint32_t crop[4];     /* x0, y0, x1, y1 in pixels. Layers have this size. */
    uint32_t samples;     /* A pixel; NONE if only time ends the render. */
    double seconds;       /* 0 is no limit. */
    uint32_t max_bounces; /* Or NONE. */
    uint64_t seed;
    unsigned threads; /* At least 1. */
    DeviceChoice device;
    uint32_t gpu; /* With DEVICE_GPU: an index into gpu_list(), or NONE for the best real one. */
    uint32_t mis; /* MIS_*. */
    float clamp;  /* 0 is off. */
    bool split_lobes, transparent, unbiased, parts, labels;
    bool keep_instances; /* Trace every repeated mesh as instances, however small. */
} RenderSettings;

typedef struct {
    char device[288]; /* Such as "cpu (avx512)" or "gpu:0 (NVIDIA H200)". */
    uint32_t samples_per_pixel;
    uint64_t rays, non_finite_samples, volume_scattering_events;
    bool has_scattering_media;
    uint32_t first_non_finite[3]; /* x, y and sample index, to replay it. */
    double build_seconds, device_setup_seconds, trace_seconds;
    double estimated_relative_error; /* The root of relMSE, from LAYER_VARIANCE. NaN below 2 samples. */
    const char *biased_by[4];        /* Ends with NULL. */
    TextList warnings;
} RenderStatistics;

/* Called on the rendering thread several times a second. fraction runs from 0 to 1. Return false to stop. */
typedef bool RenderProgress(void *context, double fraction);

typedef struct Render Render;

/* Chooses the device and copies what it needs, so the scene may be freed before the trees are built. */
Render *render_create(const Scene *scene, const RenderSettings *settings, Error *error);
/* Builds the trees and renders. progress may be NULL. After a failure or TALBOT_CANCELLED the film holds what was done.
 */
bool render_run(Render *render, RenderProgress *progress, void *context, Error *error);
const RenderStatistics *render_statistics(const Render *render);
/* A float image that the caller frees. */
bool render_layer(const Render *render, Layer layer, Image *image, Error *error);
/* The paths of one pixel, vertex by vertex, as text that the caller frees. Traced on the CPU. */
char *render_describe_pixel(Render *render, uint32_t x, uint32_t y, Error *error);
void render_destroy(Render *render);
