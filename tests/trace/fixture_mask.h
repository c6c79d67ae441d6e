/* C and GLSL at once. */
#ifndef TRACE_FIXTURE_MASK_H
#define TRACE_FIXTURE_MASK_H
#include "kernel/geometry/records.h"

/* The mask of all masked shapes. It depends on every field of the hit, and on the ray's seed. */
FUNCTION bool passes_mask(Ray ray, Hit hit) {
    return ((ray.seed + hit.primitive + hit.instance + to_uint(hit.u > hit.v) + to_uint(4.0f * hit.distance)) & 1u) !=
           0u;
}

#endif
