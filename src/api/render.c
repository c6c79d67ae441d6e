#include "api/staging.h"
#include "base/parallel.h"

#define AOV(name) (1u << TALBOT_LAYER_##name)
#define GUIDES (AOV(ALBEDO) | AOV(NORMAL))

_Static_assert(TALBOT_MIS_BSDF == MIS_BSDF && TALBOT_MIS_LIGHT == MIS_LIGHT && (int)TALBOT_DEVICE_GPU == DEVICE_GPU &&
                   TALBOT_FILTER_BLACKMAN_HARRIS - 1 == FILTER_BLACKMAN_HARRIS,
               "the public choices are in the order of the inner ones");

static uint32_t layers_needed(uint32_t aovs) { return AOV(COLOR) | aovs | (aovs & AOV(DENOISED) ? GUIDES : 0); }

static bool settle_film(const SceneSettings *scene, const talbot_render_options *options, RenderSettings *settings,
                        Error *error) {
    bool scene_has_size = scene->width && scene->height;
    settings->width = options->width ? options->width : scene_has_size ? scene->width : DEFAULT_WIDTH;
    settings->height = options->width ? options->height : scene_has_size ? scene->height : DEFAULT_HEIGHT;
    settings->filter = options->filter ? scene_filter_default((FilterKind)(options->filter - 1)) : scene->filter;
    uint32_t *crop = settings->crop;
    for (int i = 0; i < 4; i++) {
        /* Rounds up as pbrt does, with slack for a fraction that was made from whole pixels. */
        double from_scene = ceil(scene->crop[i] * (i % 2 ? settings->height : settings->width) - 1e-3);
        crop[i] = options->crop[2] ? options->crop[i] : (uint32_t)fmax(from_scene, 0);
    }
    return REQUIRE(crop[0] < crop[2] && crop[1] < crop[3] && crop[2] <= settings->width && crop[3] <= settings->height,
                   error, "the crop %u,%u,%u,%u is not a part of the %ux%u image", crop[0], crop[1], crop[2], crop[3],
                   settings->width, settings->height);
}

static RenderSettings settle_method(const SceneSettings *scene, const talbot_render_options *options) {
    uint32_t layers = layers_needed(options->aovs);
    uint32_t default_samples = options->seconds > 0 ? NONE : scene->samples ? scene->samples : DEFAULT_SAMPLES;
    uint32_t bounces = options->bounces == TALBOT_BOUNCES_UNLIMITED ? NONE : (uint32_t)options->bounces;
    return (RenderSettings){.samples = options->samples ? options->samples : default_samples,
                            .seconds = options->seconds,
                            .max_bounces = options->bounces == TALBOT_BOUNCES_AUTO ? scene->max_bounces : bounces,
                            .seed = options->seed,
                            .threads = options->threads ? options->threads : available_threads(),
                            .device = (DeviceChoice)options->device,
                            .gpu = options->gpu == TALBOT_BEST_GPU ? NONE : (uint32_t)options->gpu,
                            .mis = options->mis,
                            .clamp = (float)options->clamp,
                            .split_lobes = options->split_lobes,
                            .transparent = options->transparent,
                            .unbiased = options->unbiased,
                            .parts = layers & (GUIDES | AOV(EMISSION) | AOV(DIFFUSE) | AOV(SPECULAR)),
                            .labels = layers & (AOV(DEPTH) | AOV(ID))};
}

static talbot_display settle_display(const SceneSettings *scene, OwnLighting lighting,
                                     const talbot_render_options *options) {
    talbot_display display = options->display;
    if (!display.tonemap) display.tonemap = scene->display.tonemap;
    if (!display.tonemap) display.tonemap = lighting == LIT_BY_ITSELF ? TALBOT_TONEMAP_SRGB : TALBOT_TONEMAP_NEUTRAL;
    /* The scene's exposure suits its own sky. */
    if (isnan(display.exposure) && options->sky.kind == TALBOT_SKY_AUTO) display.exposure = scene->display.exposure;
    return display;
}

static bool append_text(TextList *list, const char *text, Error *error) {
    char *copy = text_format(error, "%s", text);
    if (copy && ARRAY_PUSH(*list, copy, error)) return true;
    free(copy);
    return false;
}

static bool append_texts(TextList *list, const TextList *more, Error *error) {
    for (size_t i = 0; i < more->count; i++)
        if (!append_text(list, more->items[i], error)) return false;
    return true;
}

/* Keeps what the report needs, since the scene may go. */
static bool remember(talbot_render *render, const talbot_scene *scene, const talbot_render_options *options,
                     OwnLighting lighting, Error *error) {
    render->display = settle_display(&scene->scene.settings, lighting, options);
    render->aovs = options->aovs & ~AOV(COLOR);
    render->triangles = scene_triangle_count(&scene->scene);
    bool outshone = lighting == LIT_BY_DETAILS && options->sky.kind == TALBOT_SKY_AUTO;
    return (render->scene_name = text_format(error, "%s", scene->name)) &&
           append_texts(&render->warnings, &scene->scene.warnings, error) &&
           append_texts(&render->inputs, &scene->scene.files, error) &&
           (options->sky.kind != TALBOT_SKY_IMAGE || append_text(&render->inputs, options->sky.image, error)) &&
           (!outshone ||
            append_text(&render->warnings,
                        "the model's own lights would leave much of it black, so the studio lights it too; "
                        "--env none leaves that out",
                        error));
}

static bool create(talbot_render *render, const talbot_scene *scene, const talbot_render_options *options,
                   Error *error) {
    double start = seconds_now();
    Stage stage = {.scene = scene->scene};
    RenderSettings *settings = &render->settings;
    *settings = settle_method(&stage.scene.settings, options);
    if (!scene_bounds(&stage.scene, &stage.bounds, error)) return false;
    Double3 size = stage.bounds.high - stage.bounds.low;
    if (!(size.x + size.y + size.z > 0)) stage.bounds = (Bounds){-1, 1};
    bool ok = settle_film(&stage.scene.settings, options, settings, error) && stage_judge_lighting(&stage, error) &&
              stage_camera(&stage, &options->camera, settings, error) && stage_sky(&stage, options, settings, error) &&
              remember(render, scene, options, stage.lighting, error);
    render->load_seconds = scene->load_seconds + seconds_now() - start;
    ok = ok && (render->render = render_create(&stage.scene, settings, error));
    stage_free(&stage);
    return ok;
}

talbot_status talbot_render_create(const talbot_scene *scene, const talbot_render_options *options,
                                   talbot_render **render, talbot_error *error) {
    ENSURE_ERROR(error);
    *render = NULL;
    bool ok = REQUIRE_GIVEN(scene, error) && talbot_render_options_check(options, error) == TALBOT_OK &&
              (*render = allocate(1, sizeof **render, error)) && create(*render, scene, options, error);
    if (!ok) talbot_render_destroy(*render), *render = NULL;
    return status_from(ok, error);
}

talbot_status talbot_render_run(talbot_render *render, talbot_progress *progress, void *context, talbot_error *error) {
    ENSURE_ERROR(error);
    if (!REQUIRE_GIVEN(render, error) || !REQUIRE(!render->has_run, error, "a render runs only once"))
        return error->status;
    render->has_run = true;
    return status_from(render_run(render->render, progress, context, error), error);
}

uint32_t talbot_render_samples(const talbot_render *render) {
    return render_statistics(render->render)->samples_per_pixel;
}

talbot_status talbot_render_image(const talbot_render *render, talbot_image **image, talbot_error *error) {
    static const Layer sources[TALBOT_LAYER_DENOISED] = {LAYER_COLOR,   LAYER_ALBEDO,  LAYER_NORMAL,   LAYER_DEPTH,
                                                         LAYER_ID,      LAYER_SAMPLES, LAYER_VARIANCE, LAYER_EMISSION,
                                                         LAYER_DIFFUSE, LAYER_SPECULAR};
    ENSURE_ERROR(error);
    *image = NULL;
    if (!REQUIRE_GIVEN(render, error) || !(*image = allocate(1, sizeof **image, error))) return error->status;
    **image = (talbot_image){.aovs = render->aovs, .display = render->display};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(sources); i++)
        if (layers_needed(render->aovs) >> i & 1)
            ok = render_layer(render->render, sources[i], &(*image)->layers[i], error);
    if (!ok) talbot_image_destroy(*image), *image = NULL;
    return status_from(ok, error);
}

talbot_status talbot_render_trace_pixel(talbot_render *render, uint32_t x, uint32_t y, char **text,
                                        talbot_error *error) {
    ENSURE_ERROR(error);
    *text = NULL;
    return status_from(REQUIRE_GIVEN(render, error) &&
                           REQUIRE(x < render->settings.width && y < render->settings.height, error,
                                   "pixel %u,%u is outside the %ux%u image", x, y, render->settings.width,
                                   render->settings.height) &&
                           (*text = render_describe_pixel(render->render, x, y, error)),
                       error);
}

const char *talbot_render_warning(const talbot_render *render, size_t index) {
    if (index < render->warnings.count) return render->warnings.items[index];
    const TextList *later = &render_statistics(render->render)->warnings;
    index -= render->warnings.count;
    return index < later->count ? later->items[index] : NULL;
}

const char *talbot_render_input(const talbot_render *render, size_t index) {
    return index < render->inputs.count ? render->inputs.items[index] : NULL;
}

void talbot_render_destroy(talbot_render *render) {
    if (!render) return;
    if (render->render) render_destroy(render->render);
    text_list_free(&render->warnings), text_list_free(&render->inputs);
    free(render->scene_name);
    free(render);
}
