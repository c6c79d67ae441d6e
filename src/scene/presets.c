#include "scene/presets.h"

#include "kernel/material/fresnel.h"

static SceneMaterial body(float ior, float roughness, SceneMedium interior) {
    SceneMaterial material = scene_material_default(MODEL_GLASS);
    material.flags |= MATERIAL_SOLID, material.ior = ior, material.interior = interior;
    material.inputs[INPUT_ROUGHNESS] = input_scalar(roughness);
    return material;
}

SceneMaterial scene_material_water(void) {
    return body(1.333f, 0, (SceneMedium){{0.12f, 0.04f, 0.02f}, {0.025f, 0.05f, 0.07f}, 0.65f});
}

SceneMaterial scene_material_jade(void) {
    return body(1.54f, 0.22f, (SceneMedium){{9, 0.7f, 3.5f}, {35, 45, 38}, 0.45f});
}

/* The share of diffuse light inside a body that its boundary turns back. */
static double internal_reflectance(double ior) {
    enum { STEPS = 64 };
    double outside = 0; /* Integrated from there, where it has no kink at the critical angle. */
    for (int i = 0; i < STEPS; i++) {
        float cosine = ((float)i + 0.5f) / STEPS;
        outside += 2.0 * cosine * fresnel_dielectric(cosine, (float)ior) / STEPS;
    }
    return fmax(1 - (1 - outside) / (ior * ior), 0);
}

SceneMedium scene_medium_from_color(Double3 color, Double3 radius, double anisotropy, double ior) {
    SceneMedium medium = {.anisotropy = (float)anisotropy};
    double kept_in = internal_reflectance(ior);
    for (int c = 0; c < 3; c++) {
        /* Saunderson's correction gives the albedo that the body needs without its boundary. */
        double albedo = color[c] / (1 - kept_in * (1 - color[c]));
        /* Inverts van de Hulst's albedo = (1 - s)(1 - 0.139 s) / (1 + 1.17 s), where s^2 = (1 - a) / (1 - a g) for the
         * albedo a of one scattering. */
        double linear = 1.139 + 1.17 * albedo;
        double s = 2 * (1 - albedo) / (linear + sqrt(linear * linear - 4 * 0.139 * (1 - albedo)));
        double single = fmax((1 - s * s) / (1 - anisotropy * s * s), 0);
        medium.scattering[c] = (float)(single / radius[c]), medium.absorption[c] = (float)((1 - single) / radius[c]);
    }
    return medium;
}
