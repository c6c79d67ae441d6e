/* The tests' first oracle: every primitive against every ray, in double. */
#pragma once
#include "scene/geometry.h"

typedef struct {
    Hit hit;
    bool close_call; /* Rounding could change which primitive the ray meets first. */
} Verdict;

/* Masked shapes have fixture_mask(). */
Verdict brute_force(const Geometry *geometry, const Ray *ray);
bool same_hit(Hit a, Hit b);
