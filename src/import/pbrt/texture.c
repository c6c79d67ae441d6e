/* Colours, spectra and textures. */
#include "base/file.h"
#include "image/pixel.h"
#include "import/deferred.h"
#include "import/pbrt/reader.h"
#include "import/plugin/spectrum.h"

enum { CONSTANT_KINDS = VALUE_NUMBERS | VALUE_RGB | VALUE_SPECTRUM | VALUE_BLACKBODY };

static Double3 with_unit_luminance(Double3 rgb) { return rgb_luminance(rgb) > 0 ? rgb / rgb_luminance(rgb) : 0; }

static Double3 read_constant(Plugin *plugin, const Parameter *parameter, SpectrumUse use) {
    const double *v = parameter->numbers.items;
    if (parameter->kind == VALUE_NUMBERS) return plugin_number(plugin, parameter->name, 0);
    if (parameter->kind == VALUE_RGB) return (Double3){v[0], v[1], v[2]};
    if (parameter->kind == VALUE_BLACKBODY) return with_unit_luminance(spectrum_blackbody(v[0]));
    Double3 rgb;
    if (!parameter->texts.count)
        rgb = spectrum_from_pairs(plugin->reading, &parameter->numbers, use, parameter->where);
    else if (!pbrt_named_spectrum(parameter->texts.items[0], &rgb))
        rgb = spectrum_from_file(plugin->reading, parameter->texts.items[0], use, parameter->where);
    return use == SPECTRUM_EMISSION ? with_unit_luminance(rgb) : rgb;
}

Double3 pbrt_emission(Plugin *plugin, const char *name) {
    const Parameter *parameter = plugin_find(plugin, name, CONSTANT_KINDS);
    Double3 rgb = parameter ? read_constant(plugin, parameter, SPECTRUM_EMISSION) : 1;
    return rgb * plugin_bounded(plugin, "scale", 1, 0, INFINITY);
}

SceneInput pbrt_color(Pbrt *pbrt, Plugin *plugin, const char *name, Double3 fallback) {
    const Parameter *parameter = plugin_find(plugin, name, CONSTANT_KINDS | VALUE_REFERENCE);
    if (parameter && parameter->kind == VALUE_REFERENCE)
        return pbrt_texture(pbrt, parameter->texts.items[0], NAMED_COLOR_TEXTURE, parameter->where);
    return input_from(parameter ? read_constant(plugin, parameter, SPECTRUM_REFLECTANCE) : fallback);
}

SceneInput pbrt_scalar(Pbrt *pbrt, Plugin *plugin, const char *name, float fallback) {
    const Parameter *parameter = plugin_find(plugin, name, VALUE_NUMBERS | VALUE_REFERENCE);
    if (parameter && parameter->kind == VALUE_REFERENCE)
        return pbrt_texture(pbrt, parameter->texts.items[0], NAMED_FLOAT_TEXTURE, parameter->where);
    return input_scalar((float)plugin_number(plugin, name, fallback));
}

Double3 pbrt_constant(Pbrt *pbrt, Plugin *plugin, const char *name, Double3 fallback) {
    SceneInput input = pbrt_color(pbrt, plugin, name, fallback);
    if (input.texture == NONE) return double3_from(input.value);
    PROBLEM(&pbrt->reading, plugin->where, "a texture is not supported as the %s of the %s \"%s\"", name,
            plugin->category, plugin->type);
    return fallback;
}

static SceneTexture mapped_texture(Plugin *plugin, TextureKind kind) {
    SceneTexture texture = scene_texture_default(kind);
    plugin_choice(plugin, "mapping", "uv");
    for (int row = 0; row < 2; row++) {
        texture.uv_transform[row][row] = (float)plugin_number(plugin, row ? "vscale" : "uscale", 1);
        texture.uv_transform[row][2] = (float)plugin_number(plugin, row ? "vdelta" : "udelta", 0);
    }
    return texture;
}

bool pbrt_image(Plugin *plugin, const char *name, SceneTexture *texture) {
    const char *path = plugin_file(plugin, name, "texture");
    float *row = texture->uv_transform[1];
    row[1] = -row[1], row[2] = 1 - row[2];
    return path && reading_check(plugin->reading, importer_image_file(plugin->reading->importer, path, NULL,
                                                                      plugin->where, &texture->image));
}

static SceneInput read_image_map(Pbrt *pbrt, Plugin *plugin, bool is_float) {
    static const uint32_t wraps[] = {WRAP_REPEAT, WRAP_CLAMP, WRAP_BLACK};
    SceneTexture texture = mapped_texture(plugin, TEXTURE_IMAGE);
    texture.wrap[0] = texture.wrap[1] = wraps[plugin_choice(plugin, "wrap", "repeat clamp black")];
    texture.nearest = plugin_choice(plugin, "filter", "bilinear point trilinear ewa EWA") == 1;
    /* pbrt heeds the encoding only in a PNG. */
    bool linear = plugin_choice(plugin, "encoding", "sRGB linear") == 1;
    texture.srgb = !linear || !path_ends_with(plugin_text(plugin, "filename", ""), ".png");
    if (is_float) texture.channel = texture.nearest ? CHANNEL_RED : CHANNEL_AVERAGE;
    bool inverted = plugin_flag(plugin, "invert", false);
    store_rgb(texture.scale, plugin_number(plugin, "scale", 1) * (inverted ? -1 : 1)),
        store_rgb(texture.bias, inverted);
    plugin_ignore(plugin, "maxanisotropy");
    return pbrt_image(plugin, "filename", &texture) ? build_texture(&pbrt->reading, &texture) : input_scalar(0.5f);
}

static bool has_alpha(const Image *image) {
    for (size_t i = 0; image->channels == 4 && i < image_pixel_count(image); i++)
        if (image_value(image, i, 3) != 1) return true;
    return false;
}

/* A float texture is the alpha of its image, unless that is 1 everywhere. */
void pbrt_choose_channels(Pbrt *pbrt, size_t first_texture) {
    Scene *scene = pbrt->reading.importer->scene;
    uint32_t *channels = allocate(scene->images.count, sizeof *channels, pbrt->reading.importer->error);
    if (!reading_check(&pbrt->reading, channels)) return;
    for (size_t i = first_texture; i < scene->textures.count; i++) {
        SceneTexture *texture = &scene->textures.items[i];
        if (texture->channel != CHANNEL_AVERAGE) continue;
        if (!channels[texture->image])
            channels[texture->image] =
                has_alpha(&scene->images.items[texture->image]) ? CHANNEL_ALPHA : CHANNEL_AVERAGE;
        texture->channel = channels[texture->image];
    }
    free(channels);
}

static SceneInput operand(Pbrt *pbrt, Plugin *plugin, const char *name, bool is_float, float fallback) {
    return is_float ? pbrt_scalar(pbrt, plugin, name, fallback) : pbrt_color(pbrt, plugin, name, fallback);
}

static SceneInput convert(Pbrt *pbrt, Plugin *plugin, bool is_float) {
    if (plugin_is(plugin, "imagemap")) return read_image_map(pbrt, plugin, is_float);
    if (plugin_is(plugin, "constant")) return operand(pbrt, plugin, "value", is_float, 1);
    if (plugin_is(plugin, "scale")) {
        SceneInput input = operand(pbrt, plugin, "tex", is_float, 1);
        return build_product(&pbrt->reading, input, pbrt_scalar(pbrt, plugin, "scale", 1));
    }
    if (!plugin_is(plugin, "mix checkerboard")) return plugin_unsupported(plugin), input_scalar(0.5f);
    bool is_mix = plugin_is(plugin, "mix");
    SceneInput first = operand(pbrt, plugin, "tex1", is_float, !is_mix);
    SceneInput second = operand(pbrt, plugin, "tex2", is_float, is_mix);
    if (is_mix) return build_mix(&pbrt->reading, first, second, pbrt_scalar(pbrt, plugin, "amount", 0.5f));
    if (plugin_integer(plugin, "dimension", 2, 2, 3) == 3)
        PROBLEM(&pbrt->reading, plugin->where, "a checkerboard in three dimensions is not supported");
    SceneTexture checker = mapped_texture(plugin, TEXTURE_CHECKER);
    return build_mix(&pbrt->reading, first, second, build_texture(&pbrt->reading, &checker));
}

SceneInput pbrt_texture(Pbrt *pbrt, const char *name, Namespace space, Location where) {
    Plugin *plugin = pbrt_named(pbrt, space, name, where);
    if (plugin && !plugin->converted[0] && plugin_enter(plugin, &pbrt->depth)) {
        plugin->inputs[0] = convert(pbrt, plugin, space == NAMED_FLOAT_TEXTURE), plugin->converted[0] = true;
        plugin_leave(plugin, &pbrt->depth);
    }
    return plugin && plugin->converted[0] ? plugin->inputs[0] : input_scalar(0);
}
