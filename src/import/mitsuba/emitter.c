/* Emitters that are not part of a shape. */
#include "import/deferred.h"
#include "import/mitsuba/reader.h"
#include "import/plugin/sky_image.h"

static void add_light(Mitsuba *mitsuba, Plugin *emitter, SceneLightKind kind) {
    Transform to_world = mitsuba_transform(emitter, "to_world");
    SceneLight light = {kind, transform_column(&to_world, 3), transform_column(&to_world, 2)};
    const char *strength = kind == LIGHT_DIRECTIONAL ? "irradiance" : "intensity";
    store_rgb(light.strength, mitsuba_constant(mitsuba, emitter, strength, AS_EMISSION, 1));
    if (kind == LIGHT_POINT) light.position = plugin_vector(emitter, "position", light.position);
    if (kind == LIGHT_DIRECTIONAL) light.direction = plugin_vector(emitter, "direction", light.direction);
    if (kind == LIGHT_SPOT) {
        double cutoff = plugin_bounded(emitter, "cutoff_angle", 20, 0, 180);
        light.outer_angle = (float)radians_from(cutoff);
        light.inner_angle = (float)radians_from(plugin_bounded(emitter, "beam_width", 0.75 * cutoff, 0, cutoff));
        light.falloff = FALLOFF_LINEAR_ANGLE;
    }
    reading_check(&mitsuba->reading, importer_add_light(mitsuba->reading.importer, light));
}

static void add_sky(Mitsuba *mitsuba, Plugin *emitter) {
    Reading *reading = &mitsuba->reading;

    /* The middle of Mitsuba's map is +z, and of ours +x. */
    Transform turn = transform_from_columns((Double3){0, 0, 1}, (Double3){0, 1, 0}, (Double3){-1, 0, 0}, 0);
    SceneSky sky = {.image = NONE, .to_world = transform_compose(mitsuba_transform(emitter, "to_world"), turn)};
    if (plugin_is(emitter, "constant")) {
        store_rgb(sky.color, mitsuba_constant(mitsuba, emitter, "radiance", AS_EMISSION, 1));
    } else {
        store_rgb(sky.color, plugin_bounded(emitter, "scale", 1, 0, INFINITY));
        const char *path = plugin_file(emitter, "filename", "sky image");
        reading_check(reading,
                      importer_image_file(reading->importer, path, sky_from_pole_rows, emitter->where, &sky.image));
        plugin_ignore(emitter, "mis_compensation cache");
    }
    reading->importer->scene->sky = sky;
}

void mitsuba_emitter(Mitsuba *mitsuba, Plugin *emitter) {
    static const SceneLightKind kinds[] = {LIGHT_POINT, LIGHT_SPOT, LIGHT_DIRECTIONAL};
    int light = word_index("point spot directional", emitter->type);
    if (plugin_is(emitter, "constant envmap sky sunsky")) {
        if (mitsuba->has_sky)
            REFUSE(&mitsuba->reading, emitter->where, "a scene can have only one environment emitter");
        mitsuba->has_sky = true;
    }
    if (light >= 0)
        add_light(mitsuba, emitter, kinds[light]);
    else if (plugin_is(emitter, "constant envmap"))
        add_sky(mitsuba, emitter);
    else if (plugin_is(emitter, "sky sun sunsky"))
        mitsuba_sunsky(mitsuba, emitter);
    else if (!plugin_is(emitter, "area")) /* That one counts once a shape refers to it. */
        plugin_unsupported(emitter);
    mitsuba_child(emitter, "medium"); /* Only paths that start on it would need that. */
    plugin_ignore(emitter, "sampling_weight radiance");
    plugin_report_unused(emitter);
}
