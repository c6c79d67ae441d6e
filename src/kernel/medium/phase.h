/* Phase functions, as densities per steradian of the cosine to their axis. */
#ifndef KERNEL_MEDIUM_PHASE_H
#define KERNEL_MEDIUM_PHASE_H
#include "kernel/sampling/warp.h"

/* The axis is the way that the light was going. */
FUNCTION float henyey_greenstein(float g, float cosine) {
    float base = square(1.0f - abs(g)) + 2.0f * max(abs(g) - g * cosine, 0.0f);
    return 0.25f * INV_PI * (1.0f - square(g)) / (base * sqrt(base));
}

/* The usual inverse, rearranged so that it does not divide by g. */
FUNCTION vec3 sample_henyey_greenstein(float g, vec2 u) {
    float drop = 2.0f * (1.0f - u.x) * square(1.0f - g) * (1.0f + g * u.x) / square(1.0f - g + 2.0f * g * u.x);
    return sample_cap(vec2(saturate(0.5f * drop), u.y), 2.0f);
}

/* In a half space that scatters evenly, a walk that draws its directions this way about the outward normal, and
 * stretches its steps to match, has nearly no variance (Dwivedi 1982; Krivanek and d'Eon 2014). */
FUNCTION float dwivedi_span(float diffusion_length) {
    return logarithm((diffusion_length + 1.0f) / (diffusion_length - 1.0f));
}

FUNCTION float dwivedi(float diffusion_length, float cosine) {
    return 1.0f / (TWO_PI * dwivedi_span(diffusion_length) * (diffusion_length - cosine));
}

FUNCTION vec3 sample_dwivedi(float diffusion_length, vec2 u) {
    float drop = (diffusion_length - 1.0f) * (exponential(u.x * dwivedi_span(diffusion_length)) - 1.0f);
    return sample_cap(vec2(saturate(0.5f * drop), u.y), 2.0f);
}

/* What multiplies the rate of scattering along a guided step. */
FUNCTION float dwivedi_stretch(float diffusion_length, float cosine) { return 1.0f - cosine / diffusion_length; }

#endif
