/* The rays of a simple path tracer, in the batches that it would trace them in. */
#pragma once
#include "base/memory.h"
#include "device/cpu/trace/trace.h"

enum { TILE = 32, BATCH_LIMIT = TILE * TILE };

typedef struct {
    vec3 eye, forward, right, up; /* right and up reach the edges of the image. */
    vec3 to_sun;
} PathView;

typedef struct {
    ARRAY(Ray) rays;
    ARRAY(uint32_t) batch_sizes;
} RayLog;

/* One path a pixel, of up to eight diffuse bounces. Each vertex sends a shadow ray to the sun or to the sky. */
bool record_paths(const Tracer *tracer, PathView view, RayLog *closest, RayLog *shadow, Error *error);
