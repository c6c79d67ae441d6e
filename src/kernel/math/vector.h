#ifndef KERNEL_MATH_VECTOR_H
#define KERNEL_MATH_VECTOR_H
#include "kernel/math/elementary.h"

FUNCTION float largest(vec3 v) { return max(v.x, max(v.y, v.z)); }
FUNCTION float average(vec3 v) { return (v.x + v.y + v.z) * (1.0f / 3.0f); }
FUNCTION float luminance(vec3 rgb) { return dot(rgb, vec3(0.212671f, 0.715160f, 0.072169f)); }
FUNCTION vec3 exponential3(vec3 v) { return vec3(exponential(v.x), exponential(v.y), exponential(v.z)); }
FUNCTION vec3 ratio_or_zero3(vec3 above, vec3 below) {
    return vec3(ratio_or_zero(above.x, below.x), ratio_or_zero(above.y, below.y), ratio_or_zero(above.z, below.z));
}

FUNCTION vec3 unit_or(vec3 v, vec3 fallback) {
    float length_squared = dot(v, v);
    return length_squared > 1e-36f ? v * (1.0f / sqrt(length_squared)) : fallback;
}

/* v, or its opposite: whichever points to the same side as `side`. */
FUNCTION vec3 facing(vec3 v, vec3 side) { return dot(v, side) < 0.0f ? -v : v; }
/* Both the argument and the result leave the surface. */
FUNCTION vec3 mirrored(vec3 direction, vec3 normal) { return normal * (2.0f * dot(direction, normal)) - direction; }

/* Orthonormal axes. */
STRUCT(Frame) { vec3 x, y, z; };

/* Duff et al. 2017, "Building an orthonormal basis, revisited". */
FUNCTION Frame frame_around(vec3 z) {
    float side = z.z < 0.0f ? -1.0f : 1.0f, a = -1.0f / (side + z.z), b = z.x * z.y * a;
    Frame frame = {vec3(1.0f + side * z.x * z.x * a, side * b, -side * z.x), vec3(b, side + z.y * z.y * a, -z.y), z};
    return frame;
}

/* Its x leans toward the tangent, if that is any use. */
FUNCTION Frame frame_along(vec3 z, vec3 tangent) {
    vec3 across = cross(z, tangent);
    vec3 y =
        dot(across, across) > 1e-8f * dot(tangent, tangent) ? unit_or(across, frame_around(z).y) : frame_around(z).y;
    Frame frame = {cross(y, z), y, z};
    return frame;
}

FUNCTION vec3 to_local(Frame frame, vec3 v) { return vec3(dot(v, frame.x), dot(v, frame.y), dot(v, frame.z)); }
FUNCTION vec3 to_world(Frame frame, vec3 v) { return frame.x * v.x + frame.y * v.y + frame.z * v.z; }

#endif
