#ifndef KERNEL_GEOMETRY_SPHERE_HIT_H
#define KERNEL_GEOMETRY_SPHERE_HIT_H
#include "kernel/geometry/records.h"

/* Where the ray's line enters and leaves the sphere. Both are negative if it misses.
 * Haines et al. 2019, "Precision improvements for ray/sphere intersection": the discriminant comes from the line's
 * nearest point, which keeps small far spheres round, and the smaller root from the product of the two, so that its
 * sign depends only on which side of the surface the ray starts. */
FUNCTION vec2 sphere_distances(Sphere sphere, Ray ray) {
    vec3 direction = unpack3(ray.direction), offset = unpack3(ray.origin) - unpack3(sphere.center);
    float to_middle = -dot(offset, direction), radius_squared = sphere.radius * sphere.radius;
    precise vec3 nearest = offset + direction * to_middle;
    float discriminant = radius_squared - dot(nearest, nearest);
    if (!(discriminant > 0.0f)) return vec2(-1.0f, -1.0f);
    float larger = to_middle + (to_middle < 0.0f ? -sqrt(discriminant) : sqrt(discriminant));
    float smaller = (dot(offset, offset) - radius_squared) / larger;
    return vec2(min(smaller, larger), max(smaller, larger));
}

#endif
