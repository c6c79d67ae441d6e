#include "import/gltf/gltf.h"

#include <float.h>
#include <string.h>

typedef struct {
    Gltf *gltf;
    const json_t *json;
    SceneMaterial material;
    GltfMaterial needs;
} Builder;

/* The inputs that are simply a factor times a texture. Colours are sRGB; single channels are linear. */
static const struct {
    const char *extension, *factor, *texture;
    uint32_t input, channel;
    float fallback, most;
} LAYERS[] = {
    {"KHR_materials_specular", "specularFactor", "specularTexture", INPUT_SPECULAR, CHANNEL_ALPHA, 1, 1},
    {"KHR_materials_specular", "specularColorFactor", "specularColorTexture", INPUT_SPECULAR_COLOR, CHANNEL_RGB, 1,
     FLT_MAX},
    {"KHR_materials_transmission", "transmissionFactor", "transmissionTexture", INPUT_TRANSMISSION, CHANNEL_RED, 0, 1},
    {"KHR_materials_diffuse_transmission", "diffuseTransmissionFactor", "diffuseTransmissionTexture",
     INPUT_DIFFUSE_TRANSMISSION, CHANNEL_ALPHA, 0, 1},
    {"KHR_materials_diffuse_transmission", "diffuseTransmissionColorFactor", "diffuseTransmissionColorTexture",
     INPUT_DIFFUSE_TRANSMISSION_COLOR, CHANNEL_RGB, 1, 1},
    {"KHR_materials_clearcoat", "clearcoatFactor", "clearcoatTexture", INPUT_COAT, CHANNEL_RED, 0, 1},
    {"KHR_materials_clearcoat", "clearcoatRoughnessFactor", "clearcoatRoughnessTexture", INPUT_COAT_ROUGHNESS,
     CHANNEL_GREEN, 0, 1},
    {"KHR_materials_sheen", "sheenColorFactor", "sheenColorTexture", INPUT_SHEEN_COLOR, CHANNEL_RGB, 0, 1},
    {"KHR_materials_sheen", "sheenRoughnessFactor", "sheenRoughnessTexture", INPUT_SHEEN_ROUGHNESS, CHANNEL_ALPHA, 0,
     1},
    {"KHR_materials_anisotropy", "anisotropyStrength", "anisotropyTexture", INPUT_ANISOTROPY, CHANNEL_BLUE, 0, 1},
    {"KHR_materials_iridescence", "iridescenceFactor", "iridescenceTexture", INPUT_IRIDESCENCE, CHANNEL_RED, 0, 1}};

/* Exporters round a little past the ends of a range. */
static float clamped(double value, float most) { return (float)fmin(fmax(value, 0), most); }

static SceneInput get_factor(Gltf *gltf, const json_t *object, const char *key, bool is_color, float fallback,
                             float most) {
    double rgb[3] = {fallback, fallback, fallback};
    if (is_color)
        gltf_numbers(gltf, object, key, rgb, 3);
    else
        rgb[0] = rgb[1] = rgb[2] = gltf_number(gltf, object, key, fallback);
    return input_rgb(clamped(rgb[0], most), clamped(rgb[1], most), clamped(rgb[2], most));
}

/* The input's texture becomes bias + scale * the image. One that is multiplied by zero is not even read. */
static bool set_mapped_texture(Builder *b, const json_t *object, const char *key, uint32_t input, uint32_t channel,
                               float scale, float bias) {
    SceneTexture texture;
    SceneInput *target = &b->material.inputs[input];
    if (input_is_zero(*target) || !gltf_texture(b->gltf, gltf_object(b->gltf, object, key), &texture)) return false;
    bool is_direction = input == INPUT_NORMAL || input == INPUT_COAT_NORMAL || input == INPUT_ANISOTROPY_DIRECTION;
    texture.channel = channel, texture.srgb = channel == CHANNEL_RGB && !is_direction;
    for (int i = 0; i < 3; i++) texture.scale[i] = scale, texture.bias[i] = bias;
    b->needs.uv_sets |= 1u << texture.uv_set;
    if (is_direction && b->needs.tangent_uv_set == NONE) b->needs.tangent_uv_set = texture.uv_set;
    return gltf_check(b->gltf, importer_add_texture(b->gltf->importer, &texture, &target->texture));
}

static void set_texture(Builder *b, const json_t *object, const char *key, uint32_t input, uint32_t channel) {
    set_mapped_texture(b, object, key, input, channel, 1, 0);
}

/* The input runs from `low` to `high` with the texture, and is `high` without one. */
static void set_range(Builder *b, const json_t *object, const char *key, uint32_t input, uint32_t channel, float low,
                      float high) {
    b->material.inputs[input] = input_scalar(1);
    if (!set_mapped_texture(b, object, key, input, channel, high - low, low))
        b->material.inputs[input] = input_scalar(high);
}

static void set_normals(Builder *b, const json_t *object, const char *key, uint32_t input) {
    float scale = (float)gltf_number(b->gltf, gltf_object(b->gltf, object, key), "scale", 1);
    b->material.inputs[input] = input_rgb(scale, scale, 1);
    if (!set_mapped_texture(b, object, key, input, CHANNEL_RGB, 2, -1)) b->material.inputs[input] = input_scalar(0);
}

static void multiply_by_vertex_color(Builder *b, uint32_t input, uint32_t channel) {
    if (!b->gltf->failed)
        gltf_check(b->gltf, importer_multiply_by_vertex_color(b->gltf->importer, &b->material.inputs[input], channel));
}

static void set_base_color(Builder *b, const json_t *object, const char *factor, const char *texture,
                           bool vertex_colors) {
    double rgba[4] = {1, 1, 1, 1};
    gltf_numbers(b->gltf, object, factor, rgba, 4);
    b->material.inputs[INPUT_COLOR] = input_rgb(clamped(rgba[0], 1), clamped(rgba[1], 1), clamped(rgba[2], 1));
    set_texture(b, object, texture, INPUT_COLOR, CHANNEL_RGB);
    if (vertex_colors) multiply_by_vertex_color(b, INPUT_COLOR, CHANNEL_RGB);
    const char *mode = gltf_text(b->gltf, b->json, "alphaMode", "OPAQUE");
    bool is_mask = strcmp(mode, "MASK") == 0;
    if (strcmp(mode, "OPAQUE") == 0) return;
    if (!is_mask && strcmp(mode, "BLEND") != 0)
        gltf_fail(b->gltf, b->json, "alphaMode", "must be OPAQUE, MASK or BLEND");
    if (is_mask) b->material.alpha_cutoff = clamped(gltf_number(b->gltf, b->json, "alphaCutoff", 0.5), 2);
    if (is_mask && b->material.alpha_cutoff == 0) return; /* Every alpha passes. */
    b->material.inputs[INPUT_OPACITY] = input_scalar(clamped(rgba[3], 1));
    set_texture(b, object, texture, INPUT_OPACITY, CHANNEL_ALPHA);
    if (vertex_colors) multiply_by_vertex_color(b, INPUT_OPACITY, CHANNEL_ALPHA);
}

static void set_metallic_roughness(Builder *b, const json_t *core) {
    b->material.inputs[INPUT_METALLIC] = get_factor(b->gltf, core, "metallicFactor", false, 1, 1);
    b->material.inputs[INPUT_ROUGHNESS] = get_factor(b->gltf, core, "roughnessFactor", false, 1, 1);
    set_texture(b, core, "metallicRoughnessTexture", INPUT_METALLIC, CHANNEL_BLUE);
    set_texture(b, core, "metallicRoughnessTexture", INPUT_ROUGHNESS, CHANNEL_GREEN);
    b->material.ior = (float)gltf_number(b->gltf, gltf_extension(b->gltf, b->json, "KHR_materials_ior"), "ior", 1.5);
}

static void set_specular_glossiness(Builder *b, const json_t *old) {
    b->material.ior = 0;
    b->material.inputs[INPUT_SPECULAR_COLOR] = get_factor(b->gltf, old, "specularFactor", true, 1, 1);
    set_texture(b, old, "specularGlossinessTexture", INPUT_SPECULAR_COLOR, CHANNEL_RGB);
    float glossiness = clamped(gltf_number(b->gltf, old, "glossinessFactor", 1), 1);
    set_range(b, old, "specularGlossinessTexture", INPUT_ROUGHNESS, CHANNEL_ALPHA, 1, 1 - glossiness);
}

static void set_volume(Builder *b) {
    Gltf *gltf = b->gltf;
    const json_t *volume = gltf_extension(gltf, b->json, "KHR_materials_volume");
    const json_t *dispersion = gltf_extension(gltf, b->json, "KHR_materials_dispersion");
    if (!(gltf_number(gltf, volume, "thicknessFactor", 0) > 0)) return;
    b->material.flags = (b->material.flags | MATERIAL_SOLID) & ~MATERIAL_CULLED_BEHIND;
    SceneInput color = get_factor(gltf, volume, "attenuationColor", true, 1, 1);
    double distance = gltf_number(gltf, volume, "attenuationDistance", INFINITY);
    for (int i = 0; distance > 0 && i < 3; i++) /* Exporters write 0 for no attenuation. */
        b->material.interior.absorption[i] = clamped(-logf(fmaxf(color.value[i], FLT_MIN)) / distance, 1e30f);
    if (gltf_number(gltf, dispersion, "dispersion", 0) > 0 && !gltf->failed)
        gltf_check(gltf, importer_note(gltf->importer, gltf_locate(gltf, dispersion, NULL),
                                       "dispersion is not rendered: all colours refract alike"));
}

static void set_layers(Builder *b) {
    Gltf *gltf = b->gltf;
    SceneInput *inputs = b->material.inputs;
    for (size_t i = 0; i < COUNT_OF(LAYERS); i++) {
        const json_t *layer = gltf_extension(gltf, b->json, LAYERS[i].extension);
        if (!layer) continue;
        inputs[LAYERS[i].input] = get_factor(gltf, layer, LAYERS[i].factor, LAYERS[i].channel == CHANNEL_RGB,
                                             LAYERS[i].fallback, LAYERS[i].most);
        set_texture(b, layer, LAYERS[i].texture, LAYERS[i].input, LAYERS[i].channel);
    }
    if (!input_is_zero(inputs[INPUT_COAT]))
        set_normals(b, gltf_extension(gltf, b->json, "KHR_materials_clearcoat"), "clearcoatNormalTexture",
                    INPUT_COAT_NORMAL);
    if (!input_is_zero(inputs[INPUT_ANISOTROPY])) {
        const json_t *anisotropy = gltf_extension(gltf, b->json, "KHR_materials_anisotropy");
        b->material.anisotropy_rotation = (float)gltf_number(gltf, anisotropy, "anisotropyRotation", 0);
        if (set_mapped_texture(b, anisotropy, "anisotropyTexture", INPUT_ANISOTROPY_DIRECTION, CHANNEL_RGB, 2, -1))
            inputs[INPUT_ANISOTROPY_DIRECTION].value[1] = 1;
        if (b->needs.tangent_uv_set == NONE) b->needs.tangent_uv_set = 0;
    }
    if (!input_is_zero(inputs[INPUT_IRIDESCENCE])) {
        const json_t *film = gltf_extension(gltf, b->json, "KHR_materials_iridescence");
        b->material.iridescence_ior = (float)gltf_number(gltf, film, "iridescenceIor", 1.3);
        set_range(b, film, "iridescenceThicknessTexture", INPUT_IRIDESCENCE_THICKNESS, CHANNEL_GREEN,
                  (float)gltf_number(gltf, film, "iridescenceThicknessMinimum", 100),
                  (float)gltf_number(gltf, film, "iridescenceThicknessMaximum", 400));
    }
}

static void set_emission(Builder *b) {
    SceneInput *emission = &b->material.inputs[INPUT_EMISSION];
    const json_t *strength = gltf_extension(b->gltf, b->json, "KHR_materials_emissive_strength");
    *emission = get_factor(b->gltf, b->json, "emissiveFactor", true, 0, FLT_MAX);
    for (int i = 0; i < 3; i++) emission->value[i] *= (float)gltf_number(b->gltf, strength, "emissiveStrength", 1);
    set_texture(b, b->json, "emissiveTexture", INPUT_EMISSION, CHANNEL_RGB);
}

/* The occlusion map is left out, since the shadows that it holds are traced. */
static void build(Builder *b, bool vertex_colors) {
    Gltf *gltf = b->gltf;
    SceneMaterial *material = &b->material;
    const json_t *core = gltf_object(gltf, b->json, "pbrMetallicRoughness");
    const json_t *old = gltf_extension(gltf, b->json, "KHR_materials_pbrSpecularGlossiness");
    material->flags = gltf_flag(gltf, b->json, "doubleSided", false) ? MATERIAL_EMITS_BEHIND : MATERIAL_CULLED_BEHIND;
    if (old)
        set_base_color(b, old, "diffuseFactor", "diffuseTexture", vertex_colors);
    else
        set_base_color(b, core, "baseColorFactor", "baseColorTexture", vertex_colors);
    if (gltf_extension(gltf, b->json, "KHR_materials_unlit")) {
        material->model = MODEL_DIFFUSE, material->flags |= MATERIAL_UNLIT;
        material->inputs[INPUT_EMISSION] = material->inputs[INPUT_COLOR];
        material->inputs[INPUT_COLOR] = input_scalar(0);
        return;
    }
    if (old)
        set_specular_glossiness(b, old);
    else
        set_metallic_roughness(b, core);
    set_normals(b, b->json, "normalTexture", INPUT_NORMAL);
    set_emission(b), set_layers(b), set_volume(b);
}

static const json_t *variant_list(Gltf *gltf) {
    return gltf_array(gltf, gltf_extension(gltf, gltf->json.root, "KHR_materials_variants"), "variants");
}

void gltf_choose_variant(Gltf *gltf) {
    const char *wanted = gltf->importer->options->variant;
    gltf->variant = wanted ? gltf_find_named(gltf, variant_list(gltf), wanted, "variant") : NONE;
}

static uint32_t material_of(Gltf *gltf, const json_t *primitive) {
    const json_t *mappings = gltf_array(gltf, gltf_extension(gltf, primitive, "KHR_materials_variants"), "mappings");
    const json_t *chooser = primitive;
    for (size_t i = 0; gltf->variant != NONE && i < json_array_size(mappings); i++) {
        const json_t *mapping = json_array_get(mappings, i), *variants = gltf_array(gltf, mapping, "variants");
        for (size_t k = 0; k < json_array_size(variants); k++)
            if (gltf_index_at(gltf, variants, k, variant_list(gltf)) == gltf->variant) chooser = mapping;
    }
    return gltf_index(gltf, chooser, "material", gltf_list(gltf, "materials"));
}

GltfMaterial gltf_material(Gltf *gltf, const json_t *primitive) {
    const json_t *materials = gltf_list(gltf, "materials");
    uint32_t index = material_of(gltf, primitive);
    bool vertex_colors = json_object_get(gltf_object(gltf, primitive, "attributes"), "COLOR_0");
    GltfMaterial *made = &gltf->materials[index == NONE ? json_array_size(materials) : index][vertex_colors];
    if (made->index != NONE) return *made;
    Builder b = {gltf, json_array_get(materials, index), scene_material_default(MODEL_GLTF), {NONE, 0, NONE}};
    build(&b, vertex_colors);
    const char *name = gltf_text(gltf, b.json, "name", b.json ? NULL : "default");
    if (!gltf->failed) gltf_check(gltf, importer_add_material(gltf->importer, &b.material, name, &b.needs.index));
    return *made = b.needs;
}
