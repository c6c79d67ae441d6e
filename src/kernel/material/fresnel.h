/* Reflectance of unpolarised light. cosine is to the (micro)normal, on the incident side; eta is the far side's index
 * over the near side's. */
#ifndef KERNEL_MATERIAL_FRESNEL_H
#define KERNEL_MATERIAL_FRESNEL_H
#include "kernel/math/vector.h"

/* 0 under total internal reflection. */
FUNCTION float refracted_cosine(float cosine, float eta) {
    return safe_sqrt(square(eta) - 1.0f + square(cosine)) / eta;
}

FUNCTION float fresnel_dielectric(float cosine, float eta) {
    float inner = refracted_cosine(cosine, eta);
    float across = (cosine - eta * inner) / (cosine + eta * inner),
          along = (eta * cosine - inner) / (eta * cosine + inner);
    return inner > 0.0f ? 0.5f * (square(across) + square(along)) : 1.0f;
}

FUNCTION float fresnel_head_on(float eta) { return square((eta - 1.0f) / (eta + 1.0f)); }

/* How far the reflectance has risen from its head-on value toward 1. Tints act on the rest. */
FUNCTION float dielectric_rise(float cosine, float eta) {
    float head_on = fresnel_head_on(eta);
    return (fresnel_dielectric(cosine, eta) - head_on) / (1.0f - head_on);
}

FUNCTION float schlick_rise(float cosine) { return fifth_power(saturate(1.0f - cosine)); }

FUNCTION vec3 fresnel_schlick(vec3 head_on, float cosine) { return mix(head_on, splat3(1.0f), schlick_rise(cosine)); }

/* For the complex index eta + i k (Born and Wolf, "Principles of optics", on the optics of metals). */
FUNCTION float fresnel_conductor(float cosine, float eta, float k) {
    float cos2 = square(cosine), sin2 = 1.0f - cos2, real = square(eta) - square(k) - sin2;
    float modulus = sqrt(square(real) + square(2.0f * eta * k)),
          term = 2.0f * cosine * safe_sqrt(0.5f * (modulus + real));
    float across = ratio_or_zero(modulus + cos2 - term, modulus + cos2 + term), base = cos2 * modulus + square(sin2);
    return 0.5f * across * (1.0f + ratio_or_zero(base - term * sin2, base + term * sin2));
}

/* The Fourier transform of one Gaussian of a colour matching function. path is in micrometres. */
FUNCTION float film_band(float path, float shift, float area, float wavenumber, float variance) {
    return area * circle_point(wavenumber * path + shift).x * exponential(-square(path) * variance);
}

/* The colour of one order of interference. shift is its phase in turns, for each channel. */
FUNCTION vec3 film_fringe(float path, vec3 shift) {
    vec3 xyz = vec3(
        film_band(path, shift.x, 0.84659f, 1.6810f, 0.17085f) + film_band(path, shift.x, 0.15387f, 2.2399f, 0.17877f),
        film_band(path, shift.y, 1.00022f, 1.7953f, 0.36733f), film_band(path, shift.z, 1.00112f, 2.2084f, 0.26104f));
    return vec3(dot(xyz, vec3(3.2404542f, -1.5371385f, -0.4985314f)),
                dot(xyz, vec3(-0.9692660f, 1.8760108f, 0.0415560f)),
                dot(xyz, vec3(0.0556434f, -0.2040259f, 1.0572252f)));
}

/* A film in air over a base with the given head-on reflectance, thickness in nanometres. Belcour and Barla 2017, with
 * the simplifications of KHR_materials_iridescence. */
FUNCTION vec3 fresnel_thin_film(float cosine, vec3 base, float film_ior, float thickness) {
    float fade = saturate(thickness / 0.03f), eta = mix(1.0f, film_ior, square(fade) * (3.0f - 2.0f * fade));
    float inner = refracted_cosine(cosine, eta), top = mix(fresnel_head_on(eta), 1.0f, schlick_rise(cosine));
    vec3 root = sqrt(clamp(base, 0.0f, 0.9999f)), base_ior = (1.0f + root) / (1.0f - root);
    vec3 contrast = (base_ior - eta) / (base_ior + eta), bottom = fresnel_schlick(contrast * contrast, inner);
    vec3 shift =
        vec3(contrast.x < 0.0f ? 0.0f : 0.5f, contrast.y < 0.0f ? 0.0f : 0.5f, contrast.z < 0.0f ? 0.0f : 0.5f);
    vec3 round_trip = clamp(bottom * top, 1e-5f, 0.9999f),
         incoherent = bottom * square(1.0f - top) / (1.0f - round_trip);
    float path = 2e-3f * eta * thickness * inner;
    vec3 amplitude = 2.0f * (incoherent - (1.0f - top)) * sqrt(round_trip);
    vec3 fringes = film_fringe(path, shift) + sqrt(round_trip) * film_fringe(2.0f * path, 2.0f * shift);
    return clamp(top + incoherent + amplitude * fringes, 0.0f, 1.0f);
}

#endif
