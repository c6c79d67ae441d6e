/* Bodies as the tables store them. A body is a part of space with one medium and one index of refraction. */
#ifndef KERNEL_MEDIUM_RECORDS_H
#define KERNEL_MEDIUM_RECORDS_H
#include "kernel/language.h"

/* Body 0 is what surrounds all others. Where bodies overlap, the one with the higher number fills the space. */
#define MOST_BODIES 0x10000u

#define BODY_UNLIT 0x1u /* No shadow ray from inside could reach a light. */

STRUCT(Body) {
    Float3 absorption;
    float anisotropy;
    Float3 scattering;
    float ior;
    Float3 low; /* A box that holds it. A path that gets out through a hole in its surface leaves it here. */
    uint flags;
    Float3 high;
    uint material;
    float guided_share;     /* How often a walk's step is drawn toward the surface. */
    float diffusion_length; /* In mean free paths; above 1. */
};

#endif
