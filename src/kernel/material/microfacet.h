/* Rough interfaces (Walter et al. 2007; Heitz 2014). The normal is +z. `from` and `to` are unit vectors that leave the
 * surface, and from.z > 0. */
#ifndef KERNEL_MATERIAL_MICROFACET_H
#define KERNEL_MATERIAL_MICROFACET_H
#include "kernel/material/fresnel.h"
#include "kernel/sampling/warp.h"

STRUCT(Microfacets) {
    vec2 alpha;
    bool beckmann, separable;
};

/* The one test for a delta lobe. Such a lobe is sampled and never evaluated. */
FUNCTION bool is_delta(vec2 alpha) { return max(alpha.x, alpha.y) < 1e-3f; }

/* D: area of facets per steradian of their normal, per unit of surface. */
FUNCTION float facet_density(Microfacets facets, vec3 normal) {
    vec2 slope = normal.xy / facets.alpha;
    float tilt = dot(slope, slope), cos2 = max(square(normal.z), 1e-12f);
    float shape = facets.beckmann ? exponential(-tilt / cos2) / square(cos2) : 1.0f / square(tilt + cos2);
    return shape * INV_PI / (facets.alpha.x * facets.alpha.y);
}

/* Smith's Lambda. */
FUNCTION float facet_lambda(Microfacets facets, vec3 direction) {
    vec2 stretched = direction.xy * facets.alpha;
    float inverse_a2 = dot(stretched, stretched) / max(square(direction.z), 1e-20f);
    if (!facets.beckmann) return 0.5f * (sqrt(1.0f + inverse_a2) - 1.0f);
    float a = 1.0f / sqrt(max(inverse_a2, 0.25f)); /* Walter's rational fit. */
    return a < 1.6f ? max((1.0f - 1.259f * a + 0.396f * a * a) / (3.535f * a + 2.181f * a * a), 0.0f) : 0.0f;
}

/* GGX draws visible normals, from a spherical cap (Dupuy and Benyoub 2023). Beckmann draws by projected area. */
FUNCTION vec3 sample_facet_normal(Microfacets facets, vec3 from, vec2 u) {
    vec3 normal;
    if (facets.beckmann) {
        vec2 slope = circle_point(u.y) * safe_sqrt(-logarithm(1.0f - u.x));
        normal = vec3(slope.x, slope.y, 1.0f);
    } else {
        vec3 view = normalize(vec3(from.x * facets.alpha.x, from.y * facets.alpha.y, from.z));
        normal = sample_cap(u, 1.0f + view.z) + view;
    }
    return unit_or(vec3(normal.x * facets.alpha.x, normal.y * facets.alpha.y, normal.z), vec3(0.0f, 0.0f, 1.0f));
}

/* Under total internal reflection the result is of no use, and Fresnel's term says so. */
FUNCTION vec3 refracted(vec3 from, vec3 normal, float eta) {
    float cosine = dot(from, normal);
    return normal * (cosine / eta - refracted_cosine(cosine, eta)) - from / eta;
}

STRUCT(Facet) {
    float cosine;  /* Between `from` and the facet's normal. */
    float value;   /* f |to.z| for importance, without Fresnel's term. */
    float density; /* Per steradian of `to`, given the choice to reflect or to refract. */
};

/* The facet that reflects `from` into `to` or, if `to` lies below, refracts it. */
FUNCTION Facet facet_between(Microfacets facets, vec3 from, vec3 to, float eta) {
    float ratio = to.z > 0.0f ? 1.0f : eta;
    vec3 sum = from + to * ratio;
    float length_squared = max(dot(sum, sum), 1e-20f);
    vec3 normal = sum * ((sum.z < 0.0f ? -1.0f : 1.0f) / sqrt(length_squared));
    float cosine = dot(from, normal), leaving = dot(to, normal);
    float per_direction = facet_density(facets, normal) * square(ratio) * abs(leaving) / length_squared;
    float hidden_from = facet_lambda(facets, from), hidden_to = facet_lambda(facets, to);
    float hidden = hidden_from + hidden_to + (facets.separable ? hidden_from * hidden_to : 0.0f);
    float seen = per_direction * cosine / from.z;
    bool possible = cosine > 0.0f && leaving * to.z > 0.0f;
    Facet facet = {saturate(cosine), possible ? seen / (1.0f + hidden) : 0.0f,
                   possible ? (facets.beckmann ? per_direction * normal.z : seen / (1.0f + hidden_from)) : 0.0f};
    return facet;
}

/* f to.z of white fibres: the "Charlie" distribution (Conty Estevez and Kulla 2017) with Ashikhmin's visibility. */
FUNCTION float sheen_value(float roughness, vec3 from, vec3 to) {
    float sharpness = 1.0f / square(max(roughness, 0.1f));
    vec3 sum = from + to;
    float density = (2.0f + sharpness) * power(dot(sum.xy, sum.xy) / dot(sum, sum), 0.5f * sharpness) * (0.5f * INV_PI);
    return density * to.z / (4.0f * (from.z + to.z - from.z * to.z));
}

#endif
