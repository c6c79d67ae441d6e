/* A BSDF as one direction sees it: what each lobe weighs, and how often it is sampled. */
#ifndef KERNEL_MATERIAL_LOBES_H
#define KERNEL_MATERIAL_LOBES_H
#include "kernel/material/albedo.h"

/* Which lobes take part. Those left out have no value and no density, so the rest are a partition of their own. */
#define LOBES_DIFFUSE 0x1u
#define LOBES_SPECULAR 0x2u
#define LOBES_ALL 0x3u

/* What the coat and the sheen leave for the lobes beneath them. */
STRUCT(Cover) {
    float under_coat, under_sheen;
    float sheen_scale; /* Keeps the sheen's albedo at or below 1. */
};

/* The colours of the lobes with a nearly cosine shape. Each is still to be multiplied by a factor of the outgoing
 * direction, which makes it reciprocal (Kelemen and Szirmay-Kalos 2001; Kulla and Conty 2017). */
STRUCT(SpreadColors) {
    vec3 diffuse, diffuse_through; /* By the admitted albedo. */
    vec3 metal, thin;              /* By 1 - white. */
    vec3 glass, glass_through;     /* By what the outgoing side loses. */
};

STRUCT(Lobes) {
    Frame frame, coat_frame;
    vec3 from, coat_from; /* In those frames. */
    uint wanted;
    Cover cover;
    FacetColors mirror; /* Of a facet along the normal. */
    SpreadColors spread;
    float pick_up, pick_down, pick_facets, pick_coat; /* They sum to 1, or are all 0. */
};

/* to_eye is in world space. */
FUNCTION Cover cover_toward(Context scene, Bsdf bsdf, vec3 to_eye) {
    Cover cover = {1.0f, 1.0f, 1.0f};
    if (has_trait(scene, bsdf, TRAIT_DISNEY)) return cover; /* It only adds its lobes up. */
    if (has_trait(scene, bsdf, TRAIT_COAT)) {
        Albedo coat = albedo_at(scene, bsdf.coat_albedo_row, 0.0f, abs(dot(to_eye, bsdf.coat_normal)));
        cover.under_coat = saturate(1.0f - bsdf.coat * dielectric_albedo(coat, fresnel_head_on(bsdf.coat_eta)));
    }
    cover.under_sheen = cover.under_coat;
    if (has_trait(scene, bsdf, TRAIT_SHEEN)) {
        float sheen = albedo_at(scene, bsdf.sheen_albedo_row, 0.0f, abs(dot(to_eye, bsdf.normal))).white;
        cover.sheen_scale = 1.0f / max(sheen, 1.0f);
        cover.under_sheen *= saturate(1.0f - largest(bsdf.sheen) * min(sheen, 1.0f));
    }
    return cover;
}

FUNCTION Lobes add_spread_lobes(Context scene, Bsdf bsdf, Lobes lobes) {
    vec3 none = splat3(0.0f);
    SpreadColors spread = {has_trait(scene, bsdf, TRAIT_DIFFUSE) ? bsdf.diffuse : none,
                           has_trait(scene, bsdf, TRAIT_DIFFUSE_TRANSMISSION) ? bsdf.diffuse_through : none,
                           none,
                           none,
                           none,
                           none};
    float mean_admitted = 1.0f, mean_missing = 0.0f, mean_lost = 0.0f, mean_lost_behind = 0.0f;
    if (has_trait(scene, bsdf, TRAIT_COMPENSATED | TRAIT_PLASTIC)) {
        Albedo albedo = base_albedo(scene, bsdf, lobes.from.z), mean = mean_albedo(scene, bsdf.albedo_row);
        float admitted = admitted_albedo(scene, bsdf, albedo);
        mean_admitted = admitted_albedo(scene, bsdf, mean);
        if (has_trait(scene, bsdf, TRAIT_COMPENSATED)) {
            admitted = ratio_or_zero(admitted, mean_admitted);
            mean_missing = 1.0f - mean.white;
            float missing = ratio_or_zero(1.0f - albedo.white, mean_missing);
            vec3 fresnel = min(mix(bsdf.metal, splat3(1.0f), 1.0f / 21.0f), splat3(1.0f)); /* Schlick's mean. */
            spread.metal = fresnel * fresnel / (1.0f - fresnel * mean_missing) * (mean.white * missing * bsdf.metallic);
            if (has_trait(scene, bsdf, TRAIT_THIN)) spread.thin = bsdf.through * missing;
            if (has_trait(scene, bsdf, TRAIT_SOLID)) {
                /* Both sides' losses are pooled, and given back in proportion to each side's loss and etendue. */
                mean_lost = mean.lost, mean_lost_behind = mean_albedo(scene, bsdf.albedo_row_behind).lost;
                spread.glass =
                    bsdf.through * ratio_or_zero(albedo.lost, mean_lost + square(bsdf.eta) * mean_lost_behind);
                spread.glass_through = spread.glass * square(bsdf.eta);
            }
        }
        spread.diffuse *= admitted, spread.diffuse_through *= admitted;
    }
    lobes.spread = spread;

    vec3 up = none, down = none;
    if (has_flag(lobes.wanted, LOBES_DIFFUSE))
        up = spread.diffuse * mean_admitted, down = spread.diffuse_through * mean_admitted;
    if (has_flag(lobes.wanted, LOBES_SPECULAR)) {
        up += spread.metal * mean_missing + spread.glass * mean_lost;
        down += spread.thin * mean_missing + spread.glass_through * mean_lost_behind;
    }
    lobes.pick_up = average(up) * lobes.cover.under_sheen, lobes.pick_down = average(down) * lobes.cover.under_sheen;
    return lobes;
}

/* A rough lobe has a value even where the facet along the normal reflects nothing, so it keeps this much weight. */
#define LEAST_ROUGH_WEIGHT 0.01f

/* `from` points back along the path, in world space. */
FUNCTION Lobes lobes_toward(Context scene, Bsdf bsdf, vec3 from, uint wanted) {
    Lobes lobes;
    lobes.wanted = wanted;
    lobes.frame = frame_around(bsdf.normal);
    if (has_trait(scene, bsdf, TRAIT_ANISOTROPIC)) lobes.frame = frame_along(bsdf.normal, bsdf.tangent);
    lobes.from = to_local(lobes.frame, from), lobes.from.z = max(lobes.from.z, 1e-6f);
    lobes.coat_frame = frame_around(bsdf.coat_normal);
    lobes.coat_from = to_local(lobes.coat_frame, from), lobes.coat_from.z = max(lobes.coat_from.z, 1e-6f);
    lobes.cover = cover_toward(scene, bsdf, from);
    FacetColors no_facets = {splat3(0.0f), splat3(0.0f), 1.0f, 1.0f};
    lobes.mirror = no_facets;
    if (has_trait(scene, bsdf, TRAIT_MICROFACET)) lobes.mirror = facet_colors(scene, bsdf, lobes.from.z);
    lobes.pick_facets = 0.0f, lobes.pick_coat = 0.0f;
    lobes = add_spread_lobes(scene, bsdf, lobes);

    if (has_flag(wanted, LOBES_SPECULAR)) {
        if (has_trait(scene, bsdf, TRAIT_MICROFACET))
            lobes.pick_facets = average(lobes.mirror.reflected + lobes.mirror.transmitted) * lobes.cover.under_sheen +
                                (is_delta(bsdf.alpha) ? 0.0f : LEAST_ROUGH_WEIGHT);
        if (has_trait(scene, bsdf, TRAIT_COAT))
            lobes.pick_coat = bsdf.coat * (fresnel_dielectric(lobes.coat_from.z, bsdf.coat_eta) + LEAST_ROUGH_WEIGHT);
        if (has_trait(scene, bsdf, TRAIT_SHEEN))
            lobes.pick_up += lobes.cover.under_coat - lobes.cover.under_sheen + 0.1f * largest(bsdf.sheen);
    }
    float scale = ratio_or_zero(1.0f, lobes.pick_up + lobes.pick_down + lobes.pick_facets + lobes.pick_coat);
    lobes.pick_up *= scale, lobes.pick_down *= scale, lobes.pick_facets *= scale, lobes.pick_coat *= scale;
    return lobes;
}

/* Roughly, as a guide for denoisers. */
FUNCTION vec3 bsdf_albedo(Context scene, Bsdf bsdf, vec3 from) {
    vec3 diffuse = bsdf.diffuse + bsdf.diffuse_through;
    if (!has_trait(scene, bsdf, TRAIT_MICROFACET)) return diffuse;
    FacetColors mirror = facet_colors(scene, bsdf, saturate(dot(from, bsdf.normal)));
    return mirror.reflected + mirror.transmitted + diffuse * mirror.admitted;
}

/* Whether a light sample could add anything. */
FUNCTION bool has_spread_lobe(Context scene, Bsdf bsdf) {
    return has_trait(scene, bsdf, TRAIT_DIFFUSE | TRAIT_DIFFUSE_TRANSMISSION | TRAIT_SHEEN) ||
           (has_trait(scene, bsdf, TRAIT_MICROFACET) && !is_delta(bsdf.alpha)) ||
           (has_trait(scene, bsdf, TRAIT_COAT) && !is_delta(coat_microfacets(bsdf).alpha));
}

#endif
