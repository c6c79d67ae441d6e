/* Maps from the unit square. Directions are about +z. */
#ifndef KERNEL_SAMPLING_WARP_H
#define KERNEL_SAMPLING_WARP_H
#include "kernel/math/vector.h"

/* Uniform on the unit disk, by Shirley and Chiu's concentric map, which keeps strata compact. */
FUNCTION vec2 sample_disk(vec2 u) {
    vec2 p = u * 2.0f - 1.0f;
    bool wide = abs(p.x) > abs(p.y);
    float radius = wide ? p.x : p.y, slope = radius != 0.0f ? (wide ? p.y : p.x) / radius : 0.0f;
    float sine = small_sine(0.125f * slope), cosine = sqrt(1.0f - sine * sine);
    return (wide ? vec2(cosine, sine) : vec2(sine, cosine)) * radius;
}

/* The density is z / pi per steradian. */
FUNCTION vec3 sample_cosine(vec2 u) {
    vec2 p = sample_disk(u);
    return vec3(p.x, p.y, safe_sqrt(1.0f - dot(p, p)));
}

/* Uniform where 1 - z <= height, so the density is 1 / (2 pi height). A height of 2 is the whole sphere. */
FUNCTION vec3 sample_cap(vec2 u, float height) {
    float drop = u.x * height;
    vec2 p = circle_point(u.y) * safe_sqrt(drop * (2.0f - drop));
    return vec3(p.x, p.y, 1.0f - drop);
}

/* The weights of a triangle's second and third corner, uniform by area. */
FUNCTION vec2 sample_triangle(vec2 u) { return vec2(1.0f - u.y, u.y) * sqrt(u.x); }

/* u lies in [start, start + width): stretches that back over [0, 1), to serve the next decision. */
FUNCTION float reuse(float u, float start, float width) { return clamp((u - start) / width, 0.0f, BELOW_ONE); }

#endif
