#include "import/generate/sky.h"

#include "api/staging.h"
#include "image/read.h"
#include "import/studio.h"

#include <string.h>

/* A copy with room for one more, zeroed. */
static void *roomier(const void *items, size_t count, size_t size, Error *error) {
    void *copy = allocate(count + 1, size, error);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

static bool own_lists(Stage *stage, Error *error) {
    Scene *scene = &stage->scene;
    scene->images.items = stage->images = roomier(scene->images.items, scene->images.count, sizeof(Image), error);
    scene->lights.items = stage->lights = roomier(scene->lights.items, scene->lights.count, sizeof(SceneLight), error);
    if (stage->images) stage->sky_image = &stage->images[scene->images.count];
    return stage->images && stage->lights;
}

static bool make_daylight(Stage *stage, const talbot_sky_options *wanted, unsigned threads, Error *error) {
    SkyOptions options = sky_options_default();
    options.to_sun = sky_sun_direction(radians_from(wanted->sun[0]), radians_from(wanted->sun[1]));
    if (!isnan(wanted->turbidity)) options.turbidity = wanted->turbidity;
    return sky_generate(&options, threads, stage->sky_image, &stage->lights[stage->scene.lights.count++], error);
}

static bool replace_sky(Stage *stage, talbot_sky kind, const talbot_sky_options *wanted, unsigned threads,
                        Error *error) {
    Scene *scene = &stage->scene;
    scene_drop_sky_suns(scene, 0);
    scene->sky = (SceneSky){{1, 1, 1}, NONE, TRANSFORM_IDENTITY};
    for (int c = 0; kind == TALBOT_SKY_COLOR && c < 3; c++) scene->sky.color[c] = (float)wanted->color[c];
    if (kind == TALBOT_SKY_COLOR) return true;
    scene->sky.image = (uint32_t)scene->images.count++;
    return kind == TALBOT_SKY_IMAGE    ? image_read(wanted->image, stage->sky_image, error)
           : kind == TALBOT_SKY_STUDIO ? studio_sky(stage->sky_image, error)
                                       : make_daylight(stage, wanted, threads, error);
}

/* Upright, and turned to face the camera. */
static Transform studio_frame(const SceneCamera *camera, Double3 up) {
    Double3 right = transform_column(&camera->to_world, 0);
    Double3 front = double3_unit(double3_cross(right, up)) * copysign(1, transform_determinant(&camera->to_world));
    if (double3_length(front) == 0) return TRANSFORM_IDENTITY;
    return transform_from_columns(double3_unit(right - up * double3_dot(right, up)), up, front, 0);
}

static void multiply(float color[3], double factor) {
    for (int c = 0; c < 3; c++) color[c] = (float)fmin(color[c] * factor, 1e30);
}

bool stage_sky(Stage *stage, const talbot_render_options *options, const RenderSettings *settings, Error *error) {
    Scene *scene = &stage->scene;
    const talbot_sky_options *wanted = &options->sky;
    bool uninvited = wanted->kind == TALBOT_SKY_AUTO && stage->lighting != LIT_BY_ITSELF;
    talbot_sky kind = uninvited ? TALBOT_SKY_STUDIO : wanted->kind;
    if (!own_lists(stage, error) || (kind && !replace_sky(stage, kind, wanted, settings->threads, error))) return false;
    Double3 up = {0, 1, 0};
    if (kind == TALBOT_SKY_STUDIO) {
        const double *given = options->camera.up;
        if (!isnan(*given)) up = nearest_axis((Double3){given[0], given[1], given[2]});
        scene->sky.to_world = studio_frame(&settings->camera, up);
    }
    /* Beside a real sun, the studio keeps up to about a quarter of the light. */
    multiply(scene->sky.color, wanted->strength * (uninvited ? fmax(1, stage->punctual_irradiance / (4 * M_PI)) : 1));
    Transform turn = transform_rotation(up, radians_from(wanted->rotation));
    scene->sky.to_world = transform_compose(turn, scene->sky.to_world);
    for (size_t i = 0; i < scene->lights.count; i++) {
        SceneLight *sun = &scene->lights.items[i];
        if (sun->of_sky)
            sun->direction = transform_vector(&turn, sun->direction), multiply(sun->strength, wanted->strength);
    }
    return true;
}

void stage_free(Stage *stage) {
    if (stage->sky_image) image_free(stage->sky_image);
    free(stage->images), free(stage->lights);
}
