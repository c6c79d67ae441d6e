/* What surrounds the objects: lights, sky, cameras and the render's settings. */
#include "import/deferred.h"
#include "import/generate/sky.h"
#include "import/json/reader.h"
#include "import/studio.h"

static const double SUN_DIAMETER = 0.53;

static bool read_light(Reader *reader, const json_t *object) {
    SceneLight light = {.kind = get_choice(reader, "light", object, "type", LIGHT_POINT),
                        .position = get_triple(reader, object, "position", 0),
                        .range = (float)get_number(reader, object, "range", 0),
                        .inner_angle = (float)radians_from(get_number(reader, object, "inner_angle", 0)),
                        .outer_angle = (float)radians_from(get_number(reader, object, "outer_angle", 45)),
                        .falloff = get_choice(reader, "light", object, "falloff", FALLOFF_COSINE_SQUARED)};
    bool sun = light.kind == LIGHT_DIRECTIONAL, spot = light.kind == LIGHT_SPOT;
    light.direction = json_object_get(object, "target") ? get_triple(reader, object, "target", 0) - light.position
                                                        : get_triple(reader, object, "direction", (Double3){0, -1, 0});
    store_floats(light.strength, get_triple(reader, object, "color", 1) * get_number(reader, object, "intensity", 1));
    if (sun)
        light.angular_radius = (float)radians_from(get_number(reader, object, "angular_diameter", SUN_DIAMETER) / 2);
    return check_unused(reader, object, spot, "inner_angle outer_angle falloff target", "this type of light") &&
           check_unused(reader, object, sun, "angular_diameter", "this type of light") &&
           check_unused(reader, object, sun || spot, "direction", "a point light") &&
           check_unused(reader, object, !sun, "position range", "a sun") &&
           check_exclusive(reader, object, "direction target", false) &&
           (double3_length(light.direction) > 0 || refuse(reader, object, "direction", "the light has no direction")) &&
           (light.inner_angle <= light.outer_angle ||
            refuse(reader, object, "inner_angle", "inner_angle must not be above outer_angle")) &&
           importer_add_light(reader->importer, light);
}

bool read_lights(Reader *reader, json_t *lights) {
    for (size_t i = 0; i < json_array_size(lights); i++)
        if (!read_light(reader, json_array_get(lights, i))) return false;
    return true;
}

static bool add_daylight(Reader *reader, const json_t *object, Image *image) {
    const SceneSky *sky = &reader->scene->sky;
    SkyOptions options = sky_options_default();
    options.to_sun = sky_sun_direction(radians_from(get_number(reader, object, "elevation", 30)),
                                       radians_from(get_number(reader, object, "azimuth", 0)));
    options.turbidity = get_number(reader, object, "turbidity", options.turbidity);
    options.ground_albedo = get_number(reader, object, "ground_albedo", options.ground_albedo);
    SceneLight sun;
    if (!sky_generate(&options, reader->importer->options->threads, image, &sun, reader->error)) return false;
    if (json_object_get(object, "angular_diameter"))
        sun.angular_radius = (float)radians_from(get_number(reader, object, "angular_diameter", 0) / 2);
    sun.direction = transform_vector(&sky->to_world, sun.direction);
    store_floats(sun.strength, double3_from(sun.strength) * double3_from(sky->color));
    return importer_add_light(reader->importer, sun);
}

bool read_sky(Reader *reader, json_t *object) {
    if (!object) return true;
    Scene *scene = reader->scene;
    Double3 rotation = get_triple(reader, object, "rotation", 0);
    if (json_is_number(member(reader, object, "rotation"))) rotation.xz = 0;
    scene->sky = (SceneSky){.image = NONE, .to_world = rotation_from(rotation)};
    store_floats(scene->sky.color, get_triple(reader, object, "color", 1) * get_number(reader, object, "strength", 1));
    if (!check_exclusive(reader, object, "image studio daylight", false)) return false;
    scene_drop_sky_suns(scene, 0);
    const json_t *daylight = json_object_get(object, "daylight");
    if (daylight || json_object_get(object, "studio")) {
        scene->sky.image = (uint32_t)scene->images.count;
        if (!ARRAY_PUSH(scene->images, (Image){0}, reader->error)) return false;
        Image *image = &scene->images.items[scene->sky.image];
        return daylight ? add_daylight(reader, daylight, image) : studio_sky(image, reader->error);
    }
    const char *path;
    return !json_object_get(object, "image") ||
           (get_path(reader, object, "image", "sky", &path) &&
            importer_image_file(reader->importer, path, NULL, json_file_locate(&reader->file, object, "image"),
                                &scene->sky.image));
}

static bool read_pose(Reader *reader, const json_t *object, SceneCamera *camera) {
    if (!check_exclusive(reader, object, "position matrix extrinsics", true)) return false;
    if (json_object_get(object, "position")) {
        Double3 position = get_triple(reader, object, "position", 0), target = get_triple(reader, object, "target", 0);
        camera->focus = double3_length(target - position);
        return transform_look_at(position, target, get_triple(reader, object, "up", (Double3){0, 1, 0}),
                                 &camera->to_world) ||
               refuse(reader, object, "target", "position and target must differ, and up must not lie along the view");
    }
    const char *key = json_object_get(object, "matrix") ? "matrix" : "extrinsics";
    Transform inverse;
    if (!check_unused(reader, object, false, "target up", "what has a matrix") ||
        !get_matrix(reader, object, key, &camera->to_world))
        return false;
    if (!transform_invert(&camera->to_world, &inverse))
        return refuse(reader, object, key, "this matrix has no inverse");
    if (json_object_get(object, "extrinsics"))
        camera->to_world = transform_compose(inverse, transform_scaling((Double3){1, -1, -1}));
    return true;
}

static void read_intrinsics(const Reader *reader, const json_t *object, SceneCamera *camera) {
    camera->kind = CAMERA_OPENCV;
    camera->opencv.fx = get_number(reader, object, "fx", 0), camera->opencv.fy = get_number(reader, object, "fy", 0);
    camera->opencv.cx = get_number(reader, object, "cx", 0), camera->opencv.cy = get_number(reader, object, "cy", 0);
    camera->opencv.width = get_number(reader, object, "width", 0),
    camera->opencv.height = get_number(reader, object, "height", 0);
    for (size_t i = 0; i < COUNT_OF(camera->opencv.distortion); i++)
        camera->opencv.distortion[i] = number_at(reader, json_object_get(object, "distortion"), i);
}

static bool add_camera(Reader *reader, json_t *object) {
    SceneCamera camera = scene_camera_default();
    const json_t *intrinsics = json_object_get(object, "intrinsics");
    if (!check_exclusive(reader, object, "fov ortho intrinsics", false) ||
        !check_unused(reader, object, !intrinsics, "axis shift pixel_aspect", "a camera with intrinsics") ||
        !read_pose(reader, object, &camera))
        return false;
    camera.kind = json_object_get(object, "ortho") ? CAMERA_ORTHOGRAPHIC : CAMERA_PERSPECTIVE;
    camera.extent = get_number(reader, object, "ortho", radians_from(get_number(reader, object, "fov", 35)));
    camera.axis = get_choice(reader, "camera", object, "axis", AXIS_HEIGHT);
    if (intrinsics) read_intrinsics(reader, intrinsics, &camera);
    for (size_t i = 0; i < 2; i++) camera.shift[i] = get_triple(reader, object, "shift", 0)[i];
    camera.pixel_aspect = get_number(reader, object, "pixel_aspect", 1);
    camera.aperture = get_number(reader, object, "aperture", 0),
    camera.focus = get_number(reader, object, "focus", camera.focus);
    camera.near = get_number(reader, object, "near", 0), camera.far = get_number(reader, object, "far", INFINITY);
    return (camera.near < camera.far || refuse(reader, object, "far", "far must be above near")) &&
           importer_add_camera(reader->importer, &camera, text_of(reader, json_object_get(object, "name")));
}

bool read_camera(Reader *reader, json_t *value) {
    if (!value) return true;
    Scene *scene = reader->scene;
    scene->settings.camera = (uint32_t)scene->cameras.count;
    if (json_is_object(value) && !add_camera(reader, value)) return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!add_camera(reader, json_array_get(value, i))) return false;
    const SceneCamera *chosen = &scene->cameras.items[scene->settings.camera];
    if (chosen->kind == CAMERA_OPENCV)
        scene->settings.width = (uint32_t)chosen->opencv.width,
        scene->settings.height = (uint32_t)chosen->opencv.height;
    return true;
}

bool read_render_settings(Reader *reader, json_t *object) {
    SceneSettings *settings = &reader->scene->settings;
    Double3 size = get_triple(reader, object, "size", (Double3){settings->width, settings->height, 0});
    settings->width = (uint32_t)size.x, settings->height = (uint32_t)size.y;
    settings->samples = (uint32_t)get_number(reader, object, "samples", settings->samples);
    if (json_object_get(object, "bounces"))
        settings->max_bounces = (uint32_t)get_number(reader, object, "bounces", NONE);
    if (json_object_get(object, "filter"))
        settings->filter = scene_filter_default(get_choice(reader, "render", object, "filter", 0));
    float radius = (float)get_number(reader, object, "filter_radius", settings->filter.radius);
    settings->filter.deviation *= radius / settings->filter.radius, settings->filter.radius = radius;
    settings->hide_sky = get_flag(reader, object, "hide_sky", settings->hide_sky);
    settings->exact_terminator = get_flag(reader, object, "exact_terminator", settings->exact_terminator);
    settings->film_scale = (float)get_number(reader, object, "film_scale", settings->film_scale);
    settings->display.exposure = get_number(reader, object, "exposure", settings->display.exposure);
    if (json_object_get(object, "tonemap"))
        settings->display.tonemap = TALBOT_TONEMAP_NEUTRAL + get_choice(reader, "render", object, "tonemap", 0);
    const json_t *crop = json_object_get(object, "crop");
    for (size_t i = 0; i < json_array_size(crop); i++) settings->crop[i] = number_at(reader, crop, i);
    return !crop || (settings->crop[0] < settings->crop[2] && settings->crop[1] < settings->crop[3]) ||
           refuse(reader, object, "crop", "the crop is empty: x1 must be above x0, and y1 above y0");
}
