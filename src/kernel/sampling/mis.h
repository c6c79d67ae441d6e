/* Multiple importance sampling between a light sample and a BSDF sample. */
#ifndef KERNEL_SAMPLING_MIS_H
#define KERNEL_SAMPLING_MIS_H
#include "kernel/math/elementary.h"
#include "kernel/vocabulary.h"

/* Both strategies' densities for one direction, per steradian. A strategy that cannot make it has 0. */
STRUCT(Densities) { float light, bsdf; };
STRUCT(MisWeights) { float light, bsdf; };

/* The whole partition at once, so that no caller has arguments to put in order. The weights sum to 1, or are both 0 if
 * both densities are. Only a ratio below 1 is ever squared, so nothing overflows. */
FUNCTION MisWeights mis_weights(uint mode, Densities densities) {
    bool light_leads = densities.light > densities.bsdf;
    float ratio = ratio_or_zero(min(densities.light, densities.bsdf), max(densities.light, densities.bsdf));
    if (mode == MIS_POWER) ratio *= ratio;
    if (mode >= MIS_LIGHT) {
        light_leads = mode == MIS_LIGHT ? densities.light > 0.0f : !(densities.bsdf > 0.0f);
        ratio = 0.0f;
    }
    float leader = max(densities.light, densities.bsdf) > 0.0f ? 1.0f / (1.0f + ratio) : 0.0f;
    MisWeights weights = {light_leads ? leader : leader * ratio, light_leads ? leader * ratio : leader};
    return weights;
}

#endif
