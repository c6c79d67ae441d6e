/* What comes before WorldBegin: the film, the camera, and how to render. */
#include "import/pbrt/reader.h"

static SceneFilter read_filter(Plugin *plugin) {
    static const SceneFilter defaults[] = {{FILTER_BOX, 0.5f}, {FILTER_TENT, 2}, {FILTER_GAUSSIAN, 1.5f}};
    int index = word_index("box triangle gaussian", plugin->type);
    if (index < 0 && !plugin_is(plugin, "mitchell sinc")) plugin_unsupported(plugin);
    if (index < 0) return build_gaussian_for(plugin);
    SceneFilter filter = defaults[index];
    double across = plugin_bounded(plugin, "xradius", filter.radius, 0.01, 16);
    double down = plugin_bounded(plugin, "yradius", filter.radius, 0.01, 16);
    if (across != down) NOTE(plugin->reading, plugin->where, "the pixel filter has the mean of its two radii");
    filter.radius = (float)(across + down) / 2;
    filter.deviation = (float)plugin_bounded(plugin, "sigma", 0.5, 0.01, 16);
    plugin_report_unused(plugin);
    return filter;
}

static void read_film(Plugin *film, SceneSettings *settings) {
    if (!plugin_is(film, "rgb gbuffer spectral")) plugin_unsupported(film);
    settings->width = (uint32_t)plugin_integer(film, "xresolution", 1280, 1, IMAGE_MAX_SIDE);
    settings->height = (uint32_t)plugin_integer(film, "yresolution", 720, 1, IMAGE_MAX_SIDE);
    settings->film_scale = (float)plugin_bounded(film, "iso", 100, 0, INFINITY) / 100;
    const double *pixels = plugin_numbers(film, "pixelbounds", 4), *window = plugin_numbers(film, "cropwindow", 4);
    for (size_t axis = 0; axis < 2 && (pixels || window); axis++) {
        double side = axis ? settings->height : settings->width, ends[2];
        for (size_t i = 0; i < 2; i++)
            ends[i] =
                fmax(0, fmin(1, (window ? ceil(window[2 * axis + i] * side - 1e-4) : pixels[2 * axis + i]) / side));
        settings->crop[axis] = fmin(ends[0], ends[1]), settings->crop[axis + 2] = fmax(ends[0], ends[1]);
        if (ends[0] == ends[1]) REFUSE(film->reading, film->where, "the film's crop holds no pixel");
    }
    plugin_choice(film, "sensor", "cie1931");
    if (plugin_number(film, "whitebalance", 0) != 0)
        PROBLEM(film->reading, film->where, "white balance is not supported");
    if (plugin_find(film, "maxcomponentvalue", VALUE_NUMBERS))
        NOTE(film->reading, film->where, "maxcomponentvalue is not applied; --clamp does the like");
    plugin_ignore(film, "filename savefp16 diagonal coordinatesystem nbuckets lambdamin lambdamax");
    plugin_report_unused(film);
}

/* The field of view spans -1 to 1 of a screen, which by default just fits the image's shorter side. */
static void frame_view(Plugin *plugin, const SceneSettings *settings, SceneCamera *camera) {
    double scale[3], shape = (double)settings->width / settings->height;
    for (int i = 0; i < 3; i++) scale[i] = double3_length(transform_column(&camera->to_world, i));
    double frame = plugin_bounded(plugin, "frameaspectratio", shape, 1e-6, 1e6);
    double width = 2 * fmax(frame, 1), height = width / frame;
    const double *window = plugin_numbers(plugin, "screenwindow", 4);
    if (window) width = window[1] - window[0], height = window[3] - window[2];
    if (width <= 0 || height <= 0) return REFUSE(plugin->reading, plugin->where, "the screenwindow is empty");
    if (window) camera->shift[0] = window[0] / width + 0.5, camera->shift[1] = window[2] / height + 0.5;
    width *= scale[0], height *= scale[1];
    camera->axis = AXIS_SHORTER, camera->extent = fmin(width, height);
    if (fabs(width / height / shape - 1) > 1e-4)
        camera->axis = AXIS_WIDTH, camera->extent = width, camera->pixel_aspect = width / height / shape;
    if (camera->kind == CAMERA_PERSPECTIVE) {
        double fov = radians_from(plugin_bounded(plugin, "fov", 90, 1e-6, 179.999));
        camera->extent = 2 * atan(tan(fov / 2) * camera->extent / 2 / scale[2]);
    }
    camera->aperture = plugin_bounded(plugin, "lensradius", 0, 0, INFINITY) * scale[0];
    camera->focus = plugin_bounded(plugin, "focaldistance", 1e6, 1e-9, INFINITY) * scale[2];
}

static void read_camera(Pbrt *pbrt, Plugin *plugin, SceneSettings *settings) {
    SceneCamera camera = scene_camera_default();
    camera.to_world = transform_compose(pbrt->camera_to_world, transform_scaling((Double3){1, 1, -1}));
    camera.kind = plugin_is(plugin, "orthographic") ? CAMERA_ORTHOGRAPHIC : CAMERA_PERSPECTIVE;
    if (!plugin_is(plugin, "perspective orthographic")) plugin_unsupported(plugin);
    frame_view(plugin, settings, &camera);
    settings->film_scale *=
        (float)fabs(plugin_number(plugin, "shutterclose", 1) - plugin_number(plugin, "shutteropen", 0));
    plugin_report_unused(plugin);
    settings->camera = (uint32_t)pbrt->reading.importer->scene->cameras.count;
    reading_check(&pbrt->reading, importer_add_camera(pbrt->reading.importer, &camera, NULL));
}

/* An integrator's other parameters only steer how it converges. */
static void read_integrator(Pbrt *pbrt, Plugin *integrator, SceneSettings *settings) {
    if (plugin_is(integrator, "ambientocclusion"))
        plugin_unsupported(integrator);
    else if (!plugin_is(integrator, "path volpath simplepath simplevolpath randomwalk"))
        NOTE(&pbrt->reading, integrator->where, "the integrator \"%s\" is replaced by Talbot's own", integrator->type);
    if (plugin_flag(integrator, "regularize", false))
        NOTE(&pbrt->reading, integrator->where, "regularize is not applied, so caustics stay sharp");
    settings->max_bounces = (uint32_t)plugin_integer(integrator, "maxdepth", 5, 0, INT32_MAX);
    pbrt->ignores_media = plugin_is(integrator, "path simplepath randomwalk sppm lightpath");
}

static uint32_t read_sample_count(Plugin *sampler) {
    if (!plugin_is(sampler, "stratified")) return (uint32_t)plugin_integer(sampler, "pixelsamples", 16, 1, INT32_MAX);
    return (uint32_t)(plugin_integer(sampler, "xsamples", 4, 1, 32768) *
                      plugin_integer(sampler, "ysamples", 4, 1, 32768));
}

void pbrt_settings(Pbrt *pbrt) {
    SceneSettings *settings = &pbrt->reading.importer->scene->settings;
    Plugin absent = {.reading = &pbrt->reading};
    settings->exact_terminator = settings->complete = true;
    read_film(pbrt->film ? pbrt->film : (absent.type = "rgb", &absent), settings);
    settings->filter = read_filter(pbrt->filter ? pbrt->filter : (absent.type = "gaussian", &absent));
    read_camera(pbrt, pbrt->camera ? pbrt->camera : (absent.type = "perspective", &absent), settings);
    read_integrator(pbrt, pbrt->integrator ? pbrt->integrator : (absent.type = "volpath", &absent), settings);
    if (pbrt->sampler) settings->samples = read_sample_count(pbrt->sampler);
}
