/* The lobes that only Burley's "principled" model has (2012, 2015). Conventions as in microfacet.h, with to.z > 0. */
#ifndef KERNEL_MATERIAL_DISNEY_H
#define KERNEL_MATERIAL_DISNEY_H
#include "kernel/material/microfacet.h"

/* Between either direction and their half vector. */
FUNCTION float half_cosine(vec3 from, vec3 to) { return safe_sqrt(0.5f + 0.5f * dot(from, to)); }

/* Over Lambert's: retro-reflection, blended with the imitation of subsurface scattering. */
FUNCTION float disney_diffuse_shape(float roughness, float flatness, vec3 from, vec3 to) {
    float a = schlick_rise(from.z), b = schlick_rise(to.z), retro = 2.0f * roughness * square(half_cosine(from, to));
    float rough = (1.0f - 0.5f * a) * (1.0f - 0.5f * b) + retro * (a + b + a * b * (retro - 1.0f));
    float grazing = mix(1.0f, 0.5f * retro, a) * mix(1.0f, 0.5f * retro, b);
    return mix(rough, 1.25f * (grazing * (1.0f / (from.z + to.z) - 0.5f) + 0.5f), flatness);
}

/* The coat's facets follow GTR1, and are drawn by projected area. */
FUNCTION vec3 disney_coat_normal(float alpha, vec2 u) {
    float sin2 = (power(square(alpha), 1.0f - u.x) - square(alpha)) / (1.0f - square(alpha));
    vec2 around = circle_point(u.y) * safe_sqrt(sin2);
    return vec3(around.x, around.y, safe_sqrt(1.0f - sin2));
}

FUNCTION Facet disney_coat_facet(float alpha, vec3 from, vec3 to) {
    vec3 normal = normalize(from + to);
    float density =
        (square(alpha) - 1.0f) / (TWO_PI * logarithm(alpha) * (dot(normal.xy, normal.xy) + square(alpha * normal.z)));
    Microfacets masking = {vec2(0.25f, 0.25f), false, true};
    float visible = 1.0f / ((1.0f + facet_lambda(masking, from)) * (1.0f + facet_lambda(masking, to)));
    float cosine = max(dot(from, normal), 1e-6f);
    Facet facet = {cosine, 0.25f * density * visible * to.z, density * normal.z / (4.0f * cosine)};
    return facet;
}

#endif
