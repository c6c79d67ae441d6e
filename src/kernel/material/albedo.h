/* Directional albedos of rough interfaces, from tables that the host integrates with the kernel's own lobes. */
#ifndef KERNEL_MATERIAL_ALBEDO_H
#define KERNEL_MATERIAL_ALBEDO_H
#include "kernel/material/bsdf.h"

/* Each is of light that scatters once. Sheen has only `white`; only solids and plastics have the last two.
 */
STRUCT(Albedo) {
    float white;     /* Reflected by facets that are perfect mirrors. */
    float rise;      /* Reflected by facets whose reflectance is the dielectric's rise. */
    float refracted; /* Through the dielectric. */
    float lost;      /* Neither reflected nor refracted by the dielectric. */
};

/* A row, with a fraction, of the table that starts at first_row. */
FUNCTION float albedo_row_of(uint first_row, float roughness) {
    return to_float(first_row) + min(roughness, 0.999f) * to_float(ALBEDO_ROWS - 1u);
}

FUNCTION vec4 albedo_entry(Context scene, float row, int column) {
    int whole = to_int(row);
    uint at = to_uint(whole) * ALBEDO_COLUMNS + to_uint(column);
    return mix(load_albedos(scene, at), load_albedos(scene, at + ALBEDO_COLUMNS), row - to_float(whole));
}

FUNCTION Albedo albedo_from(vec4 entry) {
    Albedo albedo = {entry.x, entry.y, entry.z, entry.w};
    return albedo;
}

/* 0 where there is no total internal reflection. */
FUNCTION float critical_cosine(float eta) { return safe_sqrt(1.0f - square(eta)); }

/* Columns are evenly spaced in the root of the distance from the critical cosine, where albedos change fastest. */
FUNCTION Albedo albedo_at(Context scene, float row, float critical, float cosine) {
    float beyond = cosine - critical, root = beyond < 0.0f ? -sqrt(-beyond) : sqrt(beyond);
    float place = clamp((sqrt(critical) + root) / (sqrt(critical) + sqrt(1.0f - critical)), 0.0f, 0.9999f) *
                  to_float(ALBEDO_COSINES - 1u);
    int column = to_int(place);
    return albedo_from(
        mix(albedo_entry(scene, row, column), albedo_entry(scene, row, column + 1), place - to_float(column)));
}

FUNCTION Albedo base_albedo(Context scene, Bsdf bsdf, float cosine) {
    return albedo_at(scene, bsdf.albedo_row, has_trait(scene, bsdf, TRAIT_SOLID) ? critical_cosine(bsdf.eta) : 0.0f,
                     cosine);
}

/* Weighted by the cosine. */
FUNCTION Albedo mean_albedo(Context scene, float row) {
    return albedo_from(albedo_entry(scene, row, to_int(ALBEDO_COSINES)));
}

FUNCTION float dielectric_albedo(Albedo albedo, float head_on) { return mix(albedo.rise, albedo.white, head_on); }

/* The light that reaches the diffuse lobes. */
FUNCTION float admitted_albedo(Context scene, Bsdf bsdf, Albedo albedo) {
    if (has_trait(scene, bsdf, TRAIT_PLASTIC)) return albedo.refracted;
    return saturate(1.0f - bsdf.specular * dielectric_albedo(albedo, largest(bsdf.head_on)));
}

#endif
