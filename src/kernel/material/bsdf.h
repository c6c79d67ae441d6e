/* One BSDF for every material, made of a few shared lobes:
 *
 *   coat          a dielectric microfacet lobe; what it does not reflect goes on to
 *   sheen         and what that does not reflect goes on to
 *   microfacets   which reflect, and refract or pass through a thin wall;
 *   spread light  what the microfacets scatter more than once, with a nearly cosine shape;
 *   diffuse       reflection and transmission, of what the microfacets let in.
 *
 * The coat, the sheen and a thin film dim what lies beneath by their albedo toward the eye. That conserves energy over
 * any base, at the price of reciprocity. All else is reciprocal. */
#ifndef KERNEL_MATERIAL_BSDF_H
#define KERNEL_MATERIAL_BSDF_H
#include "kernel/fields.h"
#include "kernel/material/disney.h"

/* clang-format off */
#define BSDF_FIELDS(FIELD) \
    FIELD(uint, traits, true) \
    FIELD(vec3, normal, true) /* For shading, on the side that the path comes from. */ \
    FIELD(vec3, tangent, FOR_TRAITS(TRAIT_ANISOTROPIC | TRAIT_PHASE)) /* In a medium: where guiding leads. */ \
    FIELD(float, anisotropy, FOR_TRAITS(TRAIT_PHASE)) \
    FIELD(float, guided_share, FOR_TRAITS(TRAIT_PHASE)) \
    FIELD(float, diffusion_length, FOR_TRAITS(TRAIT_PHASE)) \
    FIELD(vec3, diffuse, FOR_TRAITS(TRAIT_DIFFUSE)) \
    FIELD(vec3, diffuse_through, FOR_TRAITS(TRAIT_DIFFUSE_TRANSMISSION)) \
    FIELD(vec2, alpha, FOR_TRAITS(TRAIT_MICROFACET)) \
    FIELD(float, metallic, FOR_TRAITS(TRAIT_MICROFACET)) \
    FIELD(vec3, metal, FOR_TRAITS(TRAIT_MICROFACET)) \
    FIELD(float, eta, FOR_TRAITS(TRAIT_MICROFACET)) /* The far side's index over the near side's. */ \
    FIELD(vec3, head_on, FOR_TRAITS(TRAIT_MICROFACET)) /* The dielectric's reflectance is specular * (head_on to 1), */ \
    FIELD(float, specular, FOR_TRAITS(TRAIT_MICROFACET)) \
    FIELD(vec3, tint, FOR_TRAITS(TRAIT_MICROFACET)) /* times this, which takes nothing from what it lets in. */ \
    FIELD(vec3, through, FOR_TRAITS(TRAIT_THIN | TRAIT_SOLID)) \
    FIELD(float, albedo_row, FOR_TRAITS(TRAIT_COMPENSATED | TRAIT_PLASTIC)) \
    FIELD(float, albedo_row_behind, FOR_TRAITS(TRAIT_SOLID)) \
    FIELD(vec3, conductor_eta, FOR_TRAITS(TRAIT_CONDUCTOR)) \
    FIELD(vec3, conductor_k, FOR_TRAITS(TRAIT_CONDUCTOR)) \
    FIELD(float, film, FOR_TRAITS(TRAIT_IRIDESCENCE)) \
    FIELD(float, film_ior, FOR_TRAITS(TRAIT_IRIDESCENCE)) \
    FIELD(float, film_thickness, FOR_TRAITS(TRAIT_IRIDESCENCE)) \
    FIELD(float, coat, FOR_TRAITS(TRAIT_COAT)) \
    FIELD(float, coat_alpha, FOR_TRAITS(TRAIT_COAT)) \
    FIELD(float, coat_eta, FOR_TRAITS(TRAIT_COAT)) \
    FIELD(float, coat_albedo_row, FOR_TRAITS(TRAIT_COAT)) \
    FIELD(vec3, coat_normal, FOR_TRAITS(TRAIT_COAT)) \
    FIELD(vec3, sheen, FOR_TRAITS(TRAIT_SHEEN)) \
    FIELD(float, sheen_roughness, FOR_TRAITS(TRAIT_SHEEN)) \
    FIELD(float, sheen_albedo_row, FOR_TRAITS(TRAIT_SHEEN)) \
    FIELD(vec3, smooth_normal, FOR_TRAITS(TRAIT_RELIEF_SHADOWS)) \
    FIELD(float, relief_alpha2, FOR_TRAITS(TRAIT_RELIEF_SHADOWS)) \
    FIELD(float, disney_roughness, FOR_TRAITS(TRAIT_DISNEY)) \
    FIELD(float, disney_tinted, FOR_TRAITS(TRAIT_DISNEY)) \
    FIELD(float, disney_flatness, FOR_TRAITS(TRAIT_DISNEY))
/* clang-format on */
STRUCT(Bsdf){BSDF_FIELDS(DECLARE_FIELD)};

FUNCTION Bsdf black_bsdf() {
    Bsdf bsdf = {BSDF_FIELDS(ZERO_FIELD)};
    return bsdf;
}

/* A macro, since a shader compiler would copy the whole BSDF for each call before it optimises any away. */
#define has_trait(scene, bsdf, any_of) (((bsdf).traits & ((scene).only.traits & (any_of))) != 0u)

/* The same surface, for a path that comes from its other side. */
FUNCTION Bsdf bsdf_flipped(Context scene, Bsdf bsdf) {
    bsdf.normal = -bsdf.normal, bsdf.coat_normal = -bsdf.coat_normal;
    if (has_trait(scene, bsdf, TRAIT_SOLID)) {
        float row = bsdf.albedo_row;
        bsdf.eta = 1.0f / bsdf.eta, bsdf.albedo_row = bsdf.albedo_row_behind, bsdf.albedo_row_behind = row;
    }
    return bsdf;
}

FUNCTION Microfacets base_microfacets(Context scene, Bsdf bsdf) {
    Microfacets facets = {bsdf.alpha, has_trait(scene, bsdf, TRAIT_BECKMANN), has_trait(scene, bsdf, TRAIT_SEPARABLE)};
    return facets;
}

FUNCTION Microfacets coat_microfacets(Bsdf bsdf) {
    Microfacets facets = {vec2(bsdf.coat_alpha, bsdf.coat_alpha), false, false};
    return facets;
}

/* What one facet of the base does with light that meets it at this cosine. */
STRUCT(FacetColors) {
    vec3 reflected, transmitted;
    float admitted;  /* By the dielectric. */
    float film_gain; /* admitted, over what it would be without a thin film. */
};

FUNCTION FacetColors facet_colors(Context scene, Bsdf bsdf, float cosine) {
    float rise = has_trait(scene, bsdf, TRAIT_SCHLICK) ? schlick_rise(cosine) : dielectric_rise(cosine, bsdf.eta);
    vec3 dielectric = max(mix(bsdf.head_on, splat3(1.0f), rise), splat3(0.0f)) * bsdf.specular;
    if (has_trait(scene, bsdf, TRAIT_SHEET)) dielectric = 2.0f * dielectric / (1.0f + dielectric);

    float outer_cosine =
        has_trait(scene, bsdf, TRAIT_SOLID) && bsdf.eta < 1.0f ? refracted_cosine(cosine, bsdf.eta) : cosine;
    vec3 metal = fresnel_schlick(bsdf.metal, cosine);
    if (has_trait(scene, bsdf, TRAIT_CONDUCTOR))
        metal = bsdf.metal * vec3(fresnel_conductor(cosine, bsdf.conductor_eta.x, bsdf.conductor_k.x),
                                  fresnel_conductor(cosine, bsdf.conductor_eta.y, bsdf.conductor_k.y),
                                  fresnel_conductor(cosine, bsdf.conductor_eta.z, bsdf.conductor_k.z));
    FacetColors colors;
    colors.film_gain = 1.0f;
    if (has_trait(scene, bsdf, TRAIT_IRIDESCENCE)) {
        vec3 base = mix(bsdf.head_on * bsdf.specular, bsdf.metal, bsdf.metallic);
        vec3 film = fresnel_thin_film(outer_cosine, base, bsdf.film_ior, bsdf.film_thickness);
        float bare = 1.0f - largest(dielectric);
        dielectric = mix(dielectric, film, bsdf.film), metal = mix(metal, film, bsdf.film);
        colors.film_gain = min(ratio_or_zero(1.0f - largest(dielectric), bare), 2.0f);
    }
    if (has_trait(scene, bsdf, TRAIT_SOLID) && outer_cosine <= 0.0f)
        dielectric = splat3(1.0f); /* Total, whatever the tint. */
    colors.admitted = saturate(1.0f - largest(dielectric));
    if (has_trait(scene, bsdf, TRAIT_DISNEY)) { /* The tinted share follows Schlick's curve, and takes from nothing. */
        float exact = fresnel_dielectric(cosine, bsdf.eta), plain = 1.0f - bsdf.disney_tinted;
        vec3 tinted = bsdf.head_on - plain * fresnel_head_on(bsdf.eta);
        dielectric = plain * exact + mix(tinted, splat3(bsdf.disney_tinted), schlick_rise(cosine));
        colors.admitted = 1.0f - exact;
    }
    colors.reflected = mix(dielectric * bsdf.tint, metal, bsdf.metallic);
    colors.transmitted =
        has_trait(scene, bsdf, TRAIT_THIN | TRAIT_SOLID) ? bsdf.through * colors.admitted : splat3(0.0f);
    return colors;
}

/* How often a facet reflects. */
FUNCTION float reflected_share(FacetColors colors) {
    float reflected = average(colors.reflected), transmitted = average(colors.transmitted);
    return transmitted > 0.0f ? reflected / (reflected + transmitted) : 1.0f;
}

#endif
