/* Cameras, and the settings that come with the sensor and the integrator. */
#include "import/mitsuba/reader.h"

static SceneFilter read_filter(Plugin *plugin) {
    SceneFilter filter = {FILTER_GAUSSIAN, 2, 0.5f};
    if (!plugin) return filter;
    if (plugin_is(plugin, "box tent")) {
        filter = scene_filter_default(plugin_is(plugin, "box") ? FILTER_BOX : FILTER_TENT);
        filter.radius = (float)plugin_bounded(plugin, "radius", filter.radius, 0.01, 16);
    } else if (plugin_is(plugin, "gaussian")) {
        filter.deviation = (float)plugin_bounded(plugin, "stddev", 0.5, 0.01, 4);
        filter.radius = 4 * filter.deviation;
    } else if (plugin_is(plugin, "mitchell catmullrom lanczos")) {
        return build_gaussian_for(plugin);
    } else {
        plugin_unsupported(plugin);
    }
    plugin_report_unused(plugin);
    return filter;
}

/* The film's other parameters describe the output file, which the caller chooses. */
static void read_film(Plugin *film, SceneSettings *settings) {
    settings->width = 768, settings->height = 576;
    settings->filter = read_filter(film ? mitsuba_child(film, "rfilter") : NULL);
    if (!film) return;
    if (!plugin_is(film, "hdrfilm ldrfilm tiledhdrfilm")) plugin_unsupported(film);
    static const char *const names[2][3] = {{"width", "crop_offset_x", "crop_width"},
                                            {"height", "crop_offset_y", "crop_height"}};
    for (int axis = 0; axis < 2; axis++) {
        uint32_t *side = axis ? &settings->height : &settings->width;
        *side = (uint32_t)plugin_integer(film, names[axis][0], *side, 1, IMAGE_MAX_SIDE);
        int64_t offset = plugin_integer(film, names[axis][1], 0, 0, *side - 1), room = *side - offset;
        settings->crop[axis] = (double)offset / *side;
        settings->crop[axis + 2] = (double)(offset + plugin_integer(film, names[axis][2], room, 1, room)) / *side;
    }
}

static void read_perspective(Plugin *sensor, SceneCamera *camera) {
    static const ViewAxis axes[] = {AXIS_WIDTH, AXIS_HEIGHT, AXIS_DIAGONAL, AXIS_SHORTER, AXIS_LONGER};
    camera->axis = axes[plugin_choice(sensor, "fov_axis", "x y diagonal smaller larger")];
    camera->extent = radians_from(plugin_bounded(sensor, "fov", 0, 1e-6, 179.999));
    if (camera->extent == 0) {
        NumberList length = {0};
        reading_numbers(sensor->reading, plugin_text(sensor, "focal_length", "50mm"), "m", sensor->where, &length);
        if (length.count == 1 && length.items[0] > 0)
            camera->axis = AXIS_DIAGONAL, camera->extent = 2 * atan(hypot(36, 24) / (2 * length.items[0]));
        else
            REFUSE(sensor->reading, sensor->where, "focal_length must be a length, such as 50mm");
        free(length.items);
    }
    camera->shift[0] = plugin_number(sensor, "principal_point_offset_x", 0);
    camera->shift[1] = -plugin_number(sensor, "principal_point_offset_y", 0);
    if (!plugin_is(sensor, "thinlens")) return;
    camera->aperture = plugin_bounded(sensor, "aperture_radius", 0, 0, INFINITY);
    camera->focus = plugin_bounded(sensor, "focus_distance", camera->far, 1e-9, INFINITY);
}

/* The view spans -1 to 1 in the sensor's own x. */
static void read_orthographic(SceneCamera *camera) {
    double scale[3];
    for (int i = 0; i < 3; i++) scale[i] = double3_length(transform_column(&camera->to_world, i));
    camera->kind = CAMERA_ORTHOGRAPHIC, camera->axis = AXIS_WIDTH;
    camera->extent = 2 * scale[0], camera->pixel_aspect = scale[0] / scale[1];
    camera->near *= scale[2];
}

void mitsuba_sensor(Mitsuba *mitsuba, Plugin *sensor) {
    Importer *importer = mitsuba->reading.importer;
    SceneCamera camera = scene_camera_default();
    camera.to_world = transform_compose(mitsuba_transform(sensor, "to_world"), transform_scaling((Double3){-1, 1, -1}));
    camera.near = plugin_bounded(sensor, "near_clip", 0.01, 0, INFINITY);
    camera.far = plugin_bounded(sensor, "far_clip", 1e4, camera.near, INFINITY);
    if (plugin_is(sensor, "perspective thinlens"))
        read_perspective(sensor, &camera);
    else if (plugin_is(sensor, "orthographic"))
        read_orthographic(&camera);
    else
        plugin_unsupported(sensor);

    Plugin *film = mitsuba_child(sensor, "film"), *sampler = mitsuba_child(sensor, "sampler");
    Plugin *medium = mitsuba_child(sensor, "medium");
    if (!mitsuba->has_sensor) {
        SceneSettings *settings = &importer->scene->settings;
        settings->camera = (uint32_t)importer->scene->cameras.count;
        read_film(film, settings);
        if (!mitsuba->ignores_media) importer->scene->at_camera = mitsuba_medium(mitsuba, medium);
        if (sampler) settings->samples = (uint32_t)plugin_integer(sampler, "sample_count", 4, 1, INT32_MAX);
    }
    mitsuba->has_sensor = true;

    plugin_ignore(sensor, "shutter_open shutter_close focus_distance");
    plugin_report_unused(sensor);
    reading_check(&mitsuba->reading, importer_add_camera(importer, &camera, sensor->id));
}

/* An integrator's other parameters only steer how it converges. */
void mitsuba_integrator(Mitsuba *mitsuba, Plugin *integrator) {
    for (int i = 0; i < IMPORT_MAX_NESTING; i++) {
        Plugin *nested = mitsuba_child(integrator, "integrator");
        if (nested) integrator = nested;
    }
    SceneSettings *settings = &mitsuba->reading.importer->scene->settings;
    if (plugin_is(integrator, "depth ao field aov motion vpl")) return plugin_unsupported(integrator);
    if (!plugin_is(integrator, "path volpath volpathmis volpath_simple direct"))
        NOTE(&mitsuba->reading, integrator->where, "the integrator \"%s\" is replaced by Talbot's own",
             integrator->type);
    /* Mitsuba counts the segments of a path. */
    int64_t depth = plugin_is(integrator, "direct") ? 2 : plugin_integer(integrator, "max_depth", -1, -1, INT32_MAX);
    settings->max_bounces = depth < 0 ? NONE : (uint32_t)(depth - (depth > 0));
    settings->hide_sky = mitsuba->hides_emitters = plugin_flag(integrator, "hide_emitters", false);
    mitsuba->ignores_media = plugin_is(integrator, "path direct prb");
}
