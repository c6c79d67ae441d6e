/* MTL describes Phong shading, and exporters bend it. This finds the nearest physical material; see docs/formats.md. */
#include "image/pixel.h"
#include "import/deferred.h"
#include "import/obj/mtl.h"

enum { MIRROR_EXPONENT = 1000, TEXELS_LOOKED_AT = 4096 };
static const double BUMP_DEPTH = 0.005; /* From black to white, as a share of the texture's width. */

typedef struct {
    Importer *importer;
    const MtlMaterial *source;
    SceneMaterial *material;
} Conversion;

bool mtl_request_images(Importer *importer, MtlMaterial *material) {
    for (MtlKey key = 0; key < MTL_KEYS; key++) {
        MtlMap *map = material->slots[key].map;
        /* Ambient light and reflections are traced. */
        if (!map || key == MTL_KA || (key == MTL_REFL && !material->from_blender)) continue;
        Location where = {material->path, map->line};
        const char *path;
        bool ok = key == MTL_DISP || key == MTL_DECAL
                      ? importer_problem(importer, where, "%s maps are unsupported", key == MTL_DISP ? "disp" : "decal")
                      : importer_need(importer, material->path, map->name, "texture", where, &path) &&
                            importer_image_file(importer, path, NULL, where, &map->texture.image);
        if (!ok) return false;
    }
    return true;
}

static bool has_holes(const Image *image) {
    for (size_t i = 0; image->channels % 2 == 0 && i < image_pixel_count(image); i++)
        if (image_value(image, i, image->channels - 1) < 1) return true;
    return false;
}

/* Exporters put normal maps in `bump` too. They are blue on the whole, where heights are grey. */
static bool is_normal_map(const Image *image) {
    double excess = 0;
    size_t pixels = image_pixel_count(image), count = 0;
    for (size_t i = 0; image->channels >= 3 && i < pixels; i += pixels / TEXELS_LOOKED_AT + 1, count++)
        excess += image_value(image, i, 2) - (image_value(image, i, 0) + image_value(image, i, 1)) / 2;
    return excess > 0.2 * count;
}

static const MtlMap *map_of(Conversion c, MtlKey key) {
    const MtlMap *map = c.source->slots[key].map;
    return map && map->texture.image != NONE ? map : NULL;
}

static const Image *image_of(Conversion c, const MtlMap *map) {
    return &c.importer->scene->images.items[map->texture.image];
}

static bool has(Conversion c, MtlKey key) { return c.source->slots[key].given || map_of(c, key); }

static SceneInput value_of(Conversion c, MtlKey key, float fallback) {
    const MtlSlot *slot = &c.source->slots[key];
    return slot->given ? input_rgb(slot->value[0], slot->value[1], slot->value[2]) : input_scalar(fallback);
}

static float number_of(Conversion c, MtlKey key, float fallback) { return value_of(c, key, fallback).value[0]; }

/* Multiplies the input by the map, taking `channel` unless the map names its own. */
static bool apply_map(Conversion c, const MtlMap *map, uint32_t channel, bool srgb, uint32_t input) {
    SceneTexture texture = map->texture;
    if (texture.channel == CHANNEL_RGB) texture.channel = channel;
    texture.srgb = srgb;
    return importer_add_texture(c.importer, &texture, &c.material->inputs[input].texture);
}

/* A map multiplies its constant. Where that is black, or the exporter left it stale, the map stands alone. */
static bool set_color(Conversion c, MtlKey key, float fallback, uint32_t input) {
    const MtlMap *map = map_of(c, key);
    SceneInput value = value_of(c, key, map ? 1 : fallback);
    bool stale = c.source->from_blender && key == MTL_KD;
    c.material->inputs[input] = map && (input_is_zero(value) || stale) ? input_scalar(1) : value;
    return !map || apply_map(c, map, CHANNEL_RGB, true, input);
}

static bool set_fraction(Conversion c, MtlKey key, float fallback, uint32_t input) {
    const MtlMap *map = map_of(c, key);
    c.material->inputs[input] = input_scalar(map ? 1 : fminf(number_of(c, key, fallback), 1));
    return !map || apply_map(c, map, CHANNEL_LUMINANCE, false, input);
}

static bool set_roughness(Conversion c, float default_exponent) {
    if (has(c, MTL_PR)) return set_fraction(c, MTL_PR, 1, INPUT_ROUGHNESS);
    const MtlMap *map = map_of(c, MTL_NS);
    if (map && c.source->from_blender) return set_fraction(c, MTL_NS, 1, INPUT_ROUGHNESS);
    float exponent = fminf(number_of(c, MTL_NS, map ? MIRROR_EXPONENT : default_exponent), MIRROR_EXPONENT);
    /* Otherwise alpha squared is 2 / (exponent + 2), after Walter et al. 2007. */
    float roughness = c.source->from_blender || exponent == MIRROR_EXPONENT ? 1 - sqrtf(exponent / MIRROR_EXPONENT)
                                                                            : powf(2 / (exponent + 2), 0.25f);
    c.material->inputs[INPUT_ROUGHNESS] = input_scalar(map ? 1 : roughness);
    if (!map) return true;
    MtlMap gloss = *map;
    for (int i = 0; i < 3; i++) gloss.texture.bias[i] = 1, gloss.texture.scale[i] = roughness - 1;
    return apply_map(c, &gloss, CHANNEL_LUMINANCE, false, INPUT_ROUGHNESS);
}

static bool set_opacity(Conversion c) {
    const MtlMap *mask = map_of(c, MTL_D), *color = map_of(c, MTL_KD);
    if (!mask) mask = map_of(c, MTL_TR);
    /* Exporters disagree on the sense of Tr, but none means a wholly invisible surface by it. */
    float transparency = number_of(c, MTL_TR, 0),
          opacity = number_of(c, MTL_D, transparency < 1 ? 1 - transparency : 1);
    c.material->inputs[INPUT_OPACITY] = input_scalar(mask && opacity == 0 ? 1 : fminf(opacity, 1));
    if (mask)
        return apply_map(c, mask, has_holes(image_of(c, mask)) ? CHANNEL_ALPHA : CHANNEL_LUMINANCE, false,
                         INPUT_OPACITY);
    return !color || c.source->from_blender || !has_holes(image_of(c, color)) ||
           apply_map(c, color, CHANNEL_ALPHA, false, INPUT_OPACITY);
}

static bool set_relief(Conversion c, double uv_length) {
    const MtlMap *bump = map_of(c, MTL_BUMP), *normals = map_of(c, MTL_NORM);
    if (bump && is_normal_map(image_of(c, bump))) normals = normals ? normals : bump, bump = NULL;
    if (normals) {
        MtlMap decoded = *normals;
        for (int i = 0; i < 3; i++) decoded.texture.scale[i] = 2, decoded.texture.bias[i] = -1;
        c.material->inputs[INPUT_NORMAL] = input_rgb(normals->strength, normals->strength, 1);
        return apply_map(c, &decoded, CHANNEL_RGB, false, INPUT_NORMAL);
    }
    if (!bump) return true;
    double repeats = fmax(fabsf(bump->texture.uv_transform[0][0]), 1e-6);
    c.material->inputs[INPUT_HEIGHT] = input_scalar((float)(bump->strength * BUMP_DEPTH * uv_length / repeats));
    return apply_map(c, bump, CHANNEL_LUMINANCE, false, INPUT_HEIGHT);
}

static void set_glass(Conversion c) {
    SceneMaterial *material = c.material;
    *material = scene_material_default(MODEL_GLASS);
    material->flags |= MATERIAL_SOLID;
    material->ior = fmaxf(number_of(c, MTL_NI, 1.5f), 0.001f);
    SceneInput filter = value_of(c, MTL_TF, 1);
    /* Tf is what passes, but G3D and the files made with it give what is stopped. No one means dark grey glass. */
    bool inverted = filter.value[0] < 0.5f && filter.value[0] == filter.value[1] && filter.value[0] == filter.value[2];
    for (int i = 0; i < 3; i++) /* Light crosses two surfaces. */
        material->inputs[INPUT_COLOR].value[i] = sqrtf(inverted ? 1 - filter.value[i] : fminf(filter.value[i], 1));
}

static bool set_physical_layers(Conversion c, int illum) {
    SceneMaterial *material = c.material;
    bool blender = c.source->from_blender;
    /* Without its PBR keys, Blender writes metallic as Ka and its map as refl. */
    MtlKey metallic = !has(c, MTL_PM) && map_of(c, MTL_REFL) ? MTL_REFL : MTL_PM;
    float old_metallic = blender && (illum == 3 || illum == 6) ? fminf(number_of(c, MTL_KA, 0), 1) : 0;
    if (blender) material->inputs[INPUT_TRANSMISSION] = input_scalar(fminf(number_of(c, MTL_TF, 0), 1));
    if (!input_is_zero(material->inputs[INPUT_TRANSMISSION])) material->flags |= MATERIAL_SOLID;
    if (number_of(c, MTL_NI, 0) > 1) material->ior = number_of(c, MTL_NI, 0);
    material->anisotropy_rotation = (float)(2 * M_PI) * number_of(c, MTL_ANISOR, 0);
    material->inputs[INPUT_SHEEN_ROUGHNESS] = input_scalar(0.5f);
    return set_fraction(c, metallic, old_metallic, INPUT_METALLIC) && set_fraction(c, MTL_PS, 0, INPUT_SHEEN_COLOR) &&
           set_fraction(c, MTL_PC, 0, INPUT_COAT) && set_fraction(c, MTL_PCR, 0, INPUT_COAT_ROUGHNESS) &&
           set_fraction(c, MTL_ANISO, 0, INPUT_ANISOTROPY);
}

static bool set_surface(Conversion c) {
    SceneMaterial *material = c.material;
    SceneInput *specular = &material->inputs[INPUT_SPECULAR_COLOR];
    int illum = (int)fminf(number_of(c, MTL_ILLUM, 2), 10);
    bool physical = c.source->from_blender || has(c, MTL_PR) || has(c, MTL_PM) || has(c, MTL_PS) || has(c, MTL_PC);
    if (!physical && (illum == 6 || illum == 7)) return set_glass(c), true;
    if (!set_color(c, MTL_KD, 0.7f, INPUT_COLOR) || !set_color(c, MTL_KS, physical ? 0.5f : 0, INPUT_SPECULAR_COLOR) ||
        !set_opacity(c) || !set_physical_layers(c, illum))
        return false;
    if (!physical && (illum < 2 || input_is_zero(*specular))) return material->model = MODEL_DIFFUSE, true;
    bool mirror = !physical && (illum == 3 || illum == 5 || illum == 8);
    /* A mirror's Ks is its reflectance. A highlight's is a level at which one half is the usual 4%. */
    if (mirror) material->ior = 0;
    for (int i = 0; i < 3; i++) specular->value[i] = fminf(specular->value[i], 1) * (mirror ? 1 : 2);
    return set_roughness(c, mirror ? MIRROR_EXPONENT : 10);
}

bool mtl_convert(Importer *importer, const MtlMaterial *source, double uv_length, SceneMaterial *material) {
    *material = scene_material_default(MODEL_GLTF);
    Conversion c = {importer, source, material};
    return set_surface(c) && set_color(c, MTL_KE, 0, INPUT_EMISSION) && set_relief(c, uv_length);
}
