/* What a sample gathers, on its way to the film. */
#ifndef KERNEL_INTEGRATOR_ESTIMATE_H
#define KERNEL_INTEGRATOR_ESTIMATE_H
#include "kernel/integrator/path.h"

/* Light that reaches the camera. */
STRUCT(Gain) {
    vec3 radiance;
    vec3 diffuse_share;
    bool scattered;
};

/* The image in parts, and the denoiser's guides. */
STRUCT(Parts) { Float3 emission, diffuse, specular, albedo, normal; };

FUNCTION Float3 plus(Float3 sum, vec3 more) { return pack3(unpack3(sum) + more); }
FUNCTION bool gain_is_finite(Gain gain) { return is_finite(dot(gain.radiance, gain.radiance)); }

/* The optional clamp spares what the camera sees directly. */
FUNCTION vec3 clamped(Context scene, vec3 radiance) {
    float level = constants(scene).clamp_level;
    return level > 0.0f && largest(radiance) > level ? radiance * (level / largest(radiance)) : radiance;
}

FUNCTION Parts parts_with_gain(Parts parts, Gain gain) {
    if (!gain_is_finite(gain)) return parts;
    parts.emission = plus(parts.emission, gain.scattered ? splat3(0.0f) : gain.radiance);
    parts.diffuse = plus(parts.diffuse, gain.scattered ? gain.radiance * gain.diffuse_share : splat3(0.0f));
    parts.specular = plus(parts.specular, gain.scattered ? gain.radiance * (1.0f - gain.diffuse_share) : splat3(0.0f));
    return parts;
}

/* What a path shows the denoiser: the first surface that is not a mirror or clear glass. Zero at all others. */
STRUCT(Guide) { vec3 albedo, normal; };

FUNCTION Guide path_guide(Context scene, Path path, vec3 albedo, vec3 normal) {
    bool due = has_feature(scene, FEATURE_PARTS) && !has_flag(path.flags, PATH_GUIDED);
    Guide guide = {due ? min(albedo, splat3(1.0f)) * path.throughput * path.etendue : splat3(0.0f),
                   due ? normal : splat3(0.0f)};
    return guide;
}

FUNCTION Parts parts_with_guide(Parts parts, Guide guide) {
    parts.albedo = plus(parts.albedo, guide.albedo), parts.normal = plus(parts.normal, guide.normal);
    return parts;
}

/* One sample of a pixel. */
STRUCT(Estimate) {
    Float3 radiance;
    uint flags;
};
#define ESTIMATE_UNCOVERED 0x1u  /* A transparent film shows nothing here. */
#define ESTIMATE_NON_FINITE 0x2u /* A gain was dropped. */

FUNCTION Estimate estimate_with_gain(Estimate estimate, Gain gain) {
    if (gain_is_finite(gain))
        estimate.radiance = plus(estimate.radiance, gain.radiance);
    else
        estimate.flags |= ESTIMATE_NON_FINITE;
    return estimate;
}

/* A run of one pixel's samples, short enough that single precision loses nothing that matters. */
#define MOST_SAMPLES_IN_TALLY 64u
STRUCT(Tally) {
    Float3 radiance;
    uint uncovered;
    Float3 squares;
    uint non_finite; /* How many, plus 2^16 times the place in the run of the first. */
};

FUNCTION Tally tally_with_estimate(Tally tally, Estimate estimate, uint place) {
    vec3 radiance = unpack3(estimate.radiance);
    tally.radiance = plus(tally.radiance, radiance), tally.squares = plus(tally.squares, radiance * radiance);
    if (has_flag(estimate.flags, ESTIMATE_NON_FINITE))
        tally.non_finite += tally.non_finite != 0u ? 1u : 1u + (place << 16);
    tally.uncovered += estimate.flags & ESTIMATE_UNCOVERED;
    return tally;
}

#endif
