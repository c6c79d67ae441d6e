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

/* The table `filter_offsets` holds the pixel filter's quantiles, at this many equal steps. */
#define FILTER_STEPS 1024u

#endif
