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

/* What a deep body gives back of the light that enters it. s^2 = (1 - a) / (1 - a g), for the albedo a of one
 * scattering. kept_in is internal_reflectance(), and cone_cosine the mean cosine of light that crosses the boundary. */
static double body_albedo(double s, double kept_in, double cone_cosine) {
    double bare = (1 - s) * (1 - 0.139 * s) / (1 + 1.17 * s); /* Van de Hulst's, for diffuse light. */
    if (kept_in < 1e-3) return bare;
    /* Saunderson's series of internal reflections, but the light that crosses is steep and so goes deeper: Hapke's
     * plane albedo falls as 1 / (1 + 2 s cosine). The light that is turned back has the rest. */
    double steep = (1 + s * 4 / 3) / (1 + 2 * s * cone_cosine), shallow = (1 - (1 - kept_in) * steep) / kept_in;
    return (1 - kept_in) * bare * steep * steep / (1 - kept_in * bare * shallow * shallow);
}

SceneMedium scene_medium_from_color(Double3 color, Double3 radius, double anisotropy, double ior) {
    SceneMedium medium = {.anisotropy = (float)anisotropy};
    double kept_in = internal_reflectance(ior), critical = sqrt(fmax(1 - 1 / (ior * ior), 0));
    double cone_cosine = 2.0 / 3 * (1 + critical * critical / (1 + critical));
    for (int c = 0; c < 3; c++) {
        double s = 0;
        for (int bit = 1; bit <= 30; bit++)
            if (body_albedo(s + ldexp(1, -bit), kept_in, cone_cosine) >= color[c]) s += ldexp(1, -bit);
        double single = (1 - s * s) / (1 - anisotropy * s * s);
        medium.scattering[c] = (float)(single / radius[c]), medium.absorption[c] = (float)((1 - single) / radius[c]);
    }
    return medium;
}
