#include "kernel/swatch.h"

static SceneMaterial classic(uint32_t model, uint32_t flags, float roughness) {
    SceneMaterial material = scene_material_default(model);
    material.flags = flags, material.inputs[INPUT_ROUGHNESS] = input_scalar(roughness);
    material.inputs[INPUT_COLOR] = input_rgb(0.9f, 0.6f, 0.3f);
    for (int k = 0; k < 3; k++)
        material.conductor_eta[k] = 0.3f + (float)k / 2, material.conductor_k[k] = 3 - (float)k / 2;
    return material;
}

static SceneMaterial with(SceneMaterial material, uint32_t which, float value) {
    material.inputs[which] = input_scalar(value);
    return material;
}

size_t material_zoo(float roughness, NamedMaterial zoo[MOST_NAMED_MATERIALS]) {
    SceneMaterial plain = gltf_material(1, 0, roughness), metal = gltf_material(1, 1, roughness),
                  glossiness = with(plain, INPUT_SPECULAR_COLOR, 0.3f);
    glossiness.ior = 0;
    SceneMaterial disney =
        with(with(classic(MODEL_DISNEY, MATERIAL_SEPARABLE_MASKING, roughness), INPUT_SHEEN_COLOR, 0.5f),
             INPUT_DIFFUSE_TRANSMISSION, 0.5f);
    const NamedMaterial all[] = {
        {"diffuse", diffuse_material(1), true, true},
        {"translucent", with(diffuse_material(0.4f), INPUT_DIFFUSE_TRANSMISSION, 0.6f), true, true},
        {"dielectric", plain, true, true},
        {"metal", metal, true, true},
        {"half metal", gltf_material(1, 0.5f, roughness), true, true},
        {"strong specular", with(with(plain, INPUT_SPECULAR_COLOR, 8), INPUT_SPECULAR, 0.7f), true, true},
        {"specular-glossiness", glossiness, true, true},
        {"leaf", with(plain, INPUT_DIFFUSE_TRANSMISSION, 0.4f), true, true},
        {"thin glass", gltf_glass(roughness, 0), true, true},
        {"solid glass", gltf_glass(roughness, MATERIAL_SOLID), true, true},
        {"cloudy glass", with(gltf_glass(roughness, MATERIAL_SOLID), INPUT_TRANSMISSION, 0.6f), true, true},
        {"coated dielectric", with(with(gltf_material(1, 0, 0.6f), INPUT_COAT, 1), INPUT_COAT_ROUGHNESS, roughness),
         false, true},
        {"coated metal", with(with(metal, INPUT_COAT, 0.7f), INPUT_COAT_ROUGHNESS, 0.4f), false, true},
        {"sheen", with(with(gltf_material(1, 0, 0.8f), INPUT_SHEEN_COLOR, 1), INPUT_SHEEN_ROUGHNESS, roughness), false,
         true},
        {"brushed metal", with(metal, INPUT_ANISOTROPY, 0.7f), true, false},
        {"iridescent metal", with(gltf_material(0.5f, 1, roughness), INPUT_IRIDESCENCE, 1), true, false},
        {"iridescent dielectric", with(plain, INPUT_IRIDESCENCE, 1), false, false},
        {"conductor", classic(MODEL_CONDUCTOR, 0, roughness), true, false},
        {"Beckmann conductor",
         with(classic(MODEL_CONDUCTOR, MATERIAL_BECKMANN | MATERIAL_TWO_ROUGHNESSES, roughness), INPUT_ROUGHNESS_V,
              0.7f),
         true, false},
        {"glass", classic(MODEL_GLASS, MATERIAL_SOLID | MATERIAL_SEPARABLE_MASKING, roughness), true, false},
        {"Beckmann glass", classic(MODEL_GLASS, MATERIAL_SOLID | MATERIAL_BECKMANN, roughness), true, false},
        {"sheet", classic(MODEL_GLASS, 0, roughness), true, false},
        {"plastic", classic(MODEL_PLASTIC, MATERIAL_NONLINEAR, roughness), true, false},
        {"principled", with(with(disney, INPUT_COAT, 1), INPUT_COAT_ROUGHNESS, 1), true, false},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++) zoo[i] = all[i];
    return COUNT_OF(all);
}

PackedScene swatch_of(SceneMaterial material) {
    Scene scene = scene_default();
    add_rectangle(&scene, material, XYZ(0, 0, 0), XYZ(1, 0, 0), XYZ(0, 1, 0));
    return pack_and_free(&scene, MIS_POWER);
}

SwatchView swatch_view(const PackedScene *swatch, vec3 from, uint traits, uint wanted) {
    SwatchView view = {packed_context(swatch)};
    view.scene.only.traits |= traits;
    Hit hit = {1, 0.3f, 0.3f, 0, NONE};
    view.bsdf = bsdf_at(view.scene, 0, hit, surface_at(view.scene, (Ray){0}, hit), from, 1);
    view.bsdf.traits |= traits;
    view.lobes = lobes_toward(view.scene, view.bsdf, from, wanted);
    return view;
}

vec3 direction_at(float cosine) {
    return vec3(0.8f * safe_sqrt(1 - square(cosine)), 0.6f * safe_sqrt(1 - square(cosine)), cosine);
}
