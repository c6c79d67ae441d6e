#include "import/mitsuba/reader.h"

Plugin *mitsuba_next_child(Plugin *plugin, const char *category, size_t *cursor) {
    while (*cursor < plugin->parameters.count && !plugin->reading->failed) {
        Parameter *parameter = &plugin->parameters.items[(*cursor)++];
        if (parameter->plugin && same_text(parameter->plugin->category, category))
            return parameter->used = true, parameter->plugin;
    }
    return NULL;
}

/* Duff et al., "Building an Orthonormal Basis, Revisited", 2017. */
Transform mitsuba_frame(Double3 direction) {
    Double3 n = double3_unit(direction);
    double sign = copysign(1, n.z), a = -1 / (sign + n.z), b = n.x * n.y * a;
    return transform_from_columns((Double3){1 + sign * n.x * n.x * a, sign * b, -sign * n.x},
                                  (Double3){b, sign + n.y * n.y * a, -n.y}, n, 0);
}

Transform mitsuba_transform(Plugin *plugin, const char *name) {
    Transform transform = TRANSFORM_IDENTITY;
    const Parameter *parameter = plugin_find(plugin, name, VALUE_TRANSFORM);
    if (parameter) memcpy(transform.m, parameter->numbers.items, sizeof transform.m);
    return transform;
}

/* Shapes go at once where they can, so that a million of them never stand in memory as plugins. */
bool mitsuba_take(Mitsuba *mitsuba, Plugin *plugin) {
    bool now = same_text(plugin->category, "shape") && !mitsuba->all_wait;
    if (now) mitsuba_shape(mitsuba, plugin);
    if (!now) PUSH(&mitsuba->reading, mitsuba->waiting, plugin);
    return now;
}

/* Materials, textures and media count only once a shape uses them. */
static void convert_waiting(Mitsuba *mitsuba) {
    static const struct {
        const char *category;
        void (*convert)(Mitsuba *, Plugin *);
    } order[] = {{"integrator", mitsuba_integrator},
                 {"sensor", mitsuba_sensor},
                 {"emitter", mitsuba_emitter},
                 {"shape", mitsuba_shape}};
    for (size_t step = 0; step < COUNT_OF(order); step++)
        for (size_t i = 0; i < mitsuba->waiting.count && !mitsuba->reading.failed; i++)
            if (same_text(mitsuba->waiting.items[i]->category, order[step].category))
                order[step].convert(mitsuba, mitsuba->waiting.items[i]);
}

bool import_mitsuba(Importer *importer, const char *path) {
    Mitsuba mitsuba = {.reading = {importer, path}, .shape_meshes = {NONE, NONE, NONE, NONE}};
    importer->scene->settings.exact_terminator = importer->scene->settings.complete = true;
    mitsuba_parse(&mitsuba);
    convert_waiting(&mitsuba);
    if (!mitsuba.reading.failed) {
        Plugin *scene = mitsuba.plugins.items[0];
        plugin_ignore(scene, "embree_use_robust_intersections allow_thread_reordering kd_clip kd_max_depth");
        plugin_report_unused(scene);
        if (mitsuba.hides_emitters && mitsuba.has_area_lights)
            PROBLEM(&mitsuba.reading, scene->where, "hide_emitters can hide the sky, but not area emitters");
    }
    plugins_truncate(&mitsuba.plugins, 0);
    free((void *)mitsuba.plugins.items), free((void *)mitsuba.waiting.items);
    free(mitsuba.parts.items), free(mitsuba.groups.items), name_map_free(&mitsuba.ids);
    return reading_finish(&mitsuba.reading);
}
