/* Spheres: sampled by solid angle from outside, and by area from inside. */
#ifndef KERNEL_LIGHT_SPHERE_H
#define KERNEL_LIGHT_SPHERE_H
#include "kernel/geometry/surface.h"
#include "kernel/sampling/warp.h"

/* 1 - cos of the cone that the sphere fills, or 0 from inside it or on it. */
FUNCTION float sphere_cap_height(Light light, vec3 position) {
    vec3 to_center = unpack3(light.position) - position;
    float sin2 = square(light.size) / dot(to_center, to_center);
    return dot(to_center, to_center) > square(light.size + light.margin) ? sin2 / (1.0f + safe_sqrt(1.0f - sin2))
                                                                         : 0.0f;
}

/* Per steradian, for a direction that meets the sphere at this distance. */
FUNCTION float sphere_density(Light light, vec3 position, vec3 direction, float distance) {
    float height = sphere_cap_height(light, position);
    float radius_by_cosine = dot(position - unpack3(light.position), direction) + distance;
    /* From outside, only the near side is sampled. */
    if (height > 0.0f)
        return radius_by_cosine > light.margin + 4.0f * ROUNDING * distance ? 0.0f : 1.0f / (TWO_PI * height);
    return ratio_or_zero(square(distance), 2.0f * TWO_PI * light.size * abs(radius_by_cosine));
}

/* The outward normal of a point that position sees. */
FUNCTION vec3 sphere_aim(Light light, vec3 position, vec2 u) {
    float height = sphere_cap_height(light, position);
    vec3 local = sample_cap(u, height > 0.0f ? height : 2.0f), to_center = unpack3(light.position) - position;
    if (!(height > 0.0f)) return local;
    /* By the law of sines, which stays precise for a small sphere far away. */
    vec2 aside = local.xy * (length(to_center) / light.size);
    float incidence = safe_sqrt(1.0f - dot(aside, aside));
    vec2 outward = aside * local.z - local.xy * incidence;
    return to_world(frame_around(normalize(to_center)),
                    vec3(outward.x, outward.y, -(dot(aside, local.xy) + local.z * incidence)));
}

#endif
