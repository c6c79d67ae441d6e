/* Colours, spectra and textures. */
#include "import/deferred.h"
#include "import/mitsuba/reader.h"
#include "import/plugin/spectrum.h"

static SpectrumUse use_of(Slot slot) { return slot == AS_EMISSION ? SPECTRUM_EMISSION : SPECTRUM_REFLECTANCE; }

static SceneInput in_slot(Double3 rgb, Slot slot) { return input_from(slot == AS_SCALAR ? rgb_luminance(rgb) : rgb); }

static Double3 read_spectrum(Mitsuba *mitsuba, const Parameter *parameter, Slot slot) {
    Reading *reading = &mitsuba->reading;
    const double *v = parameter->numbers.items;
    if (parameter->texts.count)
        return spectrum_from_file(reading, parameter->texts.items[0], use_of(slot), parameter->where);
    /* Mitsuba 0.x took one value as a multiple of D65, and three as RGB. */
    if (parameter->numbers.count == 3 && mitsuba->legacy) return (Double3){v[0], v[1], v[2]};
    if (parameter->numbers.count > 1)
        return spectrum_from_pairs(reading, &parameter->numbers, use_of(slot), parameter->where);
    return slot == AS_EMISSION && !mitsuba->legacy ? v[0] * spectrum_from_chromaticity(1 / 3.0, 1 / 3.0) : v[0];
}

SceneInput mitsuba_input(Mitsuba *mitsuba, Plugin *plugin, const char *name, Slot slot, float fallback) {
    const Parameter *parameter =
        plugin_find(plugin, name, VALUE_NUMBERS | VALUE_RGB | VALUE_SPECTRUM | VALUE_BLACKBODY | VALUE_PLUGIN);
    if (!parameter) return input_scalar(fallback);
    const double *v = parameter->numbers.items;
    switch (parameter->kind) {
    case VALUE_PLUGIN: return mitsuba_texture(mitsuba, parameter->plugin, slot);
    case VALUE_RGB: return in_slot((Double3){v[0], v[1], v[2]}, slot);
    case VALUE_SPECTRUM: return in_slot(read_spectrum(mitsuba, parameter, slot), slot);
    case VALUE_BLACKBODY: return in_slot(spectrum_blackbody(v[0]) * v[parameter->numbers.count - 1], slot);
    default: return input_scalar((float)plugin_number(plugin, name, fallback));
    }
}

Double3 mitsuba_constant(Mitsuba *mitsuba, Plugin *plugin, const char *name, Slot slot, float fallback) {
    SceneInput input = mitsuba_input(mitsuba, plugin, name, slot, fallback);
    if (input.texture == NONE) return double3_from(input.value);
    PROBLEM(&mitsuba->reading, plugin->where, "a texture is not supported as the %s of the %s \"%s\"", name,
            plugin->category, plugin->type);
    return fallback;
}

/* Old files give the transform as an offset and then a scale. */
static SceneTexture mapped_texture(Plugin *plugin, TextureKind kind, double factor) {
    SceneTexture texture = scene_texture_default(kind);
    Transform to_uv = mitsuba_transform(plugin, "to_uv");
    double both = plugin_number(plugin, "uvscale", 1);
    for (int row = 0; row < 2; row++) {
        double scale = factor * plugin_number(plugin, row ? "vscale" : "uscale", both);
        double offset = plugin_number(plugin, row ? "voffset" : "uoffset", 0);
        const double *m = to_uv.m[row];
        store_rgb(texture.uv_transform[row], scale * (Double3){m[0], m[1], m[3] + offset});
    }
    return texture;
}

static uint32_t read_wrap(Plugin *plugin, const char *own_name) {
    static const uint32_t wraps[] = {WRAP_REPEAT, WRAP_MIRROR, WRAP_CLAMP, WRAP_BLACK, WRAP_BLACK};
    const char *modes = "repeat mirror clamp zero black";
    int both = plugin_choice(plugin, "wrap_mode", modes);
    return wraps[plugin_has(plugin, own_name) ? plugin_choice(plugin, own_name, modes) : both];
}

static SceneInput read_bitmap(Mitsuba *mitsuba, Plugin *plugin, Slot slot) {
    static const uint32_t channels[] = {CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_ALPHA};
    Reading *reading = &mitsuba->reading;
    SceneTexture texture = mapped_texture(plugin, TEXTURE_IMAGE, 1);
    texture.wrap[0] = read_wrap(plugin, "wrap_mode_u"), texture.wrap[1] = read_wrap(plugin, "wrap_mode_v");
    texture.nearest = plugin_choice(plugin, "filter_type", "bilinear nearest trilinear ewa") == 1;
    texture.channel = slot == AS_SCALAR ? CHANNEL_LUMINANCE : CHANNEL_RGB;
    if (plugin_has(plugin, "channel")) texture.channel = channels[plugin_choice(plugin, "channel", "r g b a")];
    double gamma = plugin_number(plugin, "gamma", -1);
    if (gamma > 0 && gamma != 1) PROBLEM(reading, plugin->where, "a bitmap's gamma must be 1, or -1 for sRGB");
    texture.srgb = !plugin_flag(plugin, "raw", false) && gamma != 1;
    plugin_ignore(plugin, "accel format max_anisotropy cache");
    const char *path = plugin_file(plugin, "filename", "texture");
    if (!path ||
        !reading_check(reading, importer_image_file(reading->importer, path, NULL, plugin->where, &texture.image)))
        return input_scalar(0.5f);
    return build_texture(reading, &texture);
}

static SceneInput read_checkerboard(Mitsuba *mitsuba, Plugin *plugin, Slot slot) {
    SceneTexture checker = mapped_texture(plugin, TEXTURE_CHECKER, 2);
    SceneInput even = mitsuba_input(mitsuba, plugin, "color0", slot, 0.4f);
    SceneInput odd = mitsuba_input(mitsuba, plugin, "color1", slot, 0.2f);
    return build_mix(&mitsuba->reading, even, odd, build_texture(&mitsuba->reading, &checker));
}

/* The plugins `regular` and `irregular`. */
static Double3 read_table(Plugin *plugin, Slot slot) {
    Reading *reading = plugin->reading;
    NumberList wavelengths = {0}, values = {0}, pairs = {0};
    reading_numbers(reading, plugin_text(plugin, "values", ""), ",", plugin->where, &values);
    reading_numbers(reading, plugin_text(plugin, "wavelengths", ""), ",", plugin->where, &wavelengths);
    double first = plugin_number(plugin, "wavelength_min", 0), last = plugin_number(plugin, "wavelength_max", 0);
    if (wavelengths.count && wavelengths.count != values.count)
        REFUSE(reading, plugin->where, "the spectrum has %zu wavelengths, but %zu values", wavelengths.count,
               values.count);
    for (size_t i = 0; i < values.count && !reading->failed; i++) {
        double even = first + (last - first) * (double)i / fmax(1, (double)values.count - 1);
        PUSH(reading, pairs, wavelengths.count ? wavelengths.items[i] : even), PUSH(reading, pairs, values.items[i]);
    }
    Double3 rgb = spectrum_from_pairs(reading, &pairs, use_of(slot), plugin->where);
    free(wavelengths.items), free(values.items), free(pairs.items);
    return rgb;
}

static SceneInput read_scaled(Mitsuba *mitsuba, Plugin *plugin, Slot slot) {
    SceneInput scale = mitsuba_input(mitsuba, plugin, "scale", slot, 1);
    Plugin *nested = mitsuba_child(plugin, "texture");
    const char *name = plugin_is(plugin, "scale") ? "value" : "color";
    SceneInput input = nested ? mitsuba_texture(mitsuba, nested, slot) : mitsuba_input(mitsuba, plugin, name, slot, 1);
    plugin_ignore(plugin, "unbounded");
    return build_product(&mitsuba->reading, input, scale);
}

static SceneInput convert(Mitsuba *mitsuba, Plugin *plugin, Slot slot) {
    if (plugin_is(plugin, "bitmap")) return read_bitmap(mitsuba, plugin, slot);
    if (plugin_is(plugin, "checkerboard")) return read_checkerboard(mitsuba, plugin, slot);
    if (plugin_is(plugin, "scale d65 srgb")) return read_scaled(mitsuba, plugin, slot);
    if (plugin_is(plugin, "uniform constvolume")) return mitsuba_input(mitsuba, plugin, "value", slot, 1);
    if (plugin_is(plugin, "regular irregular")) return in_slot(read_table(plugin, slot), slot);
    if (plugin_is(plugin, "blackbody"))
        return in_slot(spectrum_blackbody(plugin_number(plugin, "temperature", 0)), slot);
    plugin_unsupported(plugin);
    return input_scalar(0.5f);
}

SceneInput mitsuba_texture(Mitsuba *mitsuba, Plugin *texture, Slot slot) {
    if (word_index("texture volume", texture->category) < 0)
        REFUSE(&mitsuba->reading, texture->where, "expected a texture, but found a %s", texture->category);
    if (!texture->converted[slot] && plugin_enter(texture, &mitsuba->depth)) {
        texture->inputs[slot] = convert(mitsuba, texture, slot), texture->converted[slot] = true;
        plugin_leave(texture, &mitsuba->depth);
    }
    return texture->converted[slot] ? texture->inputs[slot] : input_scalar(0);
}
