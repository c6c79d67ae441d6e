#ifndef KERNEL_CAMERA_RECORDS_H
#define KERNEL_CAMERA_RECORDS_H
#include "kernel/language.h"

/* View coordinates are film coordinates * scale + offset. In perspective they lie on the plane at distance 1. */
STRUCT(Camera) {
    Float3 position, right, down, forward;
    float scale_x, scale_y, offset_x, offset_y;
    float aperture, focus, near, far;
    float k1, k2, k3, p1, p2; /* OpenCV's distortion. */
    uint orthographic;
};

/* Entry i of `filter_offsets` has (i / FILTER_STEPS)^2 of the pixel filter's left half to its left. The square gives
 * the thin tail enough entries. */
#define FILTER_STEPS 256u

#endif
