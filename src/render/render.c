/* A render is a series of passes. Their boundaries depend only on the sample index, unless a time limit ends it. */
#include "base/parallel.h"
#include "device/vulkan/gpu_list.h"
#include "render/state.h"

#include <stdio.h>

enum { MOST_SAMPLES_IN_PASS = 1 << 16 };
#define PROGRESS_SECONDS 0.05

/* A real GPU, a discrete one first; or NONE. */
static uint32_t best_gpu(void) {
    GpuInfo gpus[MAX_GPUS];
    uint32_t count = gpu_list(gpus), best = NONE;
    for (uint32_t i = 0; i < count; i++)
        if (!gpus[i].software && !gpus[i].lacking && (best == NONE || gpus[i].discrete > gpus[best].discrete)) best = i;
    return best;
}

static bool open_device(Render *render, Error *error) {
    const RenderSettings *settings = &render->settings;
    uint32_t gpu = settings->device == DEVICE_CPU                            ? NONE
                   : settings->device == DEVICE_GPU && settings->gpu != NONE ? settings->gpu
                                                                             : best_gpu();
    if (gpu == NONE && settings->device == DEVICE_GPU)
        return fail(
            error, TALBOT_ERR_DEVICE,
            "no usable GPU: none has a Vulkan 1.2 driver, and a software driver runs only when named by number");
    render->on_gpu = gpu != NONE;
    render->device = render->on_gpu ? gpu_device_create(gpu, settings->threads, error)
                                    : cpu_device_create(settings->threads, best_instruction_set(), error);
    if (render->device)
        snprintf(render->statistics.device, sizeof render->statistics.device, "%s", render->device->name);
    return render->device != NULL;
}

static bool warn_of_unreachable_light(PackedScene *scene, Error *error) {
    bool has_delta_light = false;
    for (size_t i = 0; i < scene->counts.lights; i++)
        has_delta_light |= has_flag(scene->tables.lights[i].flags, LIGHT_DELTA);
    return !has_delta_light || !(scene->uses.traits & TRAIT_SOLID) ||
           text_list_take(&scene->warnings,
                          text_format(error, "the light of point, spot and directional lights cannot be followed "
                                             "through smooth solid glass, so it is missing behind it"),
                          error);
}

Render *render_create(const Scene *scene, const RenderSettings *settings, Error *error) {
    Render *render = allocate(1, sizeof *render, error);
    if (!render) return NULL;
    render->settings = *settings, render->settings.camera.name = NULL;
    PackOptions options = {settings->camera,
                           settings->filter,
                           settings->width,
                           settings->height,
                           settings->max_bounces,
                           settings->mis,
                           settings->seed,
                           settings->clamp,
                           settings->transparent,
                           settings->split_lobes,
                           settings->parts,
                           settings->labels,
                           .soften_terminator = !settings->unbiased && !scene->settings.exact_terminator,
                           .keep_instances = settings->keep_instances,
                           .threads = settings->threads};
    RenderStatistics *statistics = &render->statistics;
    double start = seconds_now();
    bool ok = open_device(render, error);
    statistics->device_setup_seconds = seconds_now() - start;
    if (!ok || !scene_pack(scene, &options, &render->scene, error) ||
        (settings->unbiased && !warn_of_unreachable_light(&render->scene, error)) ||
        !film_create(&render->film, settings->crop, settings->parts, error) ||
        (settings->labels && !film_create(&render->labels, settings->crop, false, error))) {
        render_destroy(render);
        return NULL;
    }
    statistics->build_seconds = seconds_now() - start - statistics->device_setup_seconds;
    statistics->warnings = render->scene.warnings, statistics->estimated_relative_error = NAN;
    const char **bias = statistics->biased_by;
    if (settings->clamp > 0) *bias++ = "clamp";
    if (render->scene.uses.features & FEATURE_TERMINATOR) *bias = "shadow_terminator";
    return render;
}

bool render_load(Render *render, Error *error) {
    if (render->loaded) return true;
    double start = seconds_now();
    render->loaded = render->device->load(render->device, &render->scene, error);
    render->statistics.build_seconds += render->device->build_seconds;
    render->statistics.device_setup_seconds += seconds_now() - start - render->device->build_seconds;
    return render->loaded;
}

typedef struct {
    const RenderSettings *settings;
    RenderProgress *progress;
    void *context;
    Pass pass;
    double start, last_report;
    bool out_of_time;
} Schedule;

static bool keep_going(void *context, double pass_fraction) {
    Schedule *schedule = context;
    const RenderSettings *settings = schedule->settings;
    double now = seconds_now(),
           samples = schedule->pass.labels ? 0 : schedule->pass.first_sample + pass_fraction * schedule->pass.samples;
    double time_used = settings->seconds > 0 ? (now - schedule->start) / settings->seconds : 0;
    /* Every pixel gets its first sample, however short the time. */
    schedule->out_of_time = time_used >= 1 && schedule->pass.first_sample > 0;
    if (schedule->out_of_time) return false;
    if (!schedule->progress || now - schedule->last_report < PROGRESS_SECONDS) return true;
    schedule->last_report = now;
    return schedule->progress(schedule->context, fmin(fmax(samples / settings->samples, time_used), 1));
}

/* Passes grow fourfold, so that an early interrupt still finds an even image. */
static uint32_t next_pass_length(const Render *render, const Schedule *schedule, uint32_t done) {
    double most =
        exp2(floor(log2(fmax((double)render->device->paths_per_pass / (double)film_pixel_count(&render->film), 16))));
    most = fmin(most, MOST_SAMPLES_IN_PASS);
    double length = done == 0 ? 1 : done < most ? fmin(3.0 * done, most - done) : most;
    if (render->settings.seconds > 0 && done > 0) {
        double spent = seconds_now() - schedule->start,
               affordable = (render->settings.seconds - spent) / (spent / done);
        length = fmin(length, affordable < 8 ? round(affordable) : floor(0.9 * affordable));
    }
    return (uint32_t)fmax(0, fmin(length, render->settings.samples - done));
}

static bool run_passes(Render *render, Schedule *schedule, Error *error) {
    Device *device = render->device;
    schedule->pass = (Pass){0, 1, true, keep_going, schedule};
    if (render->settings.labels && !device->run(device, &schedule->pass, &render->labels, error)) return false;
    for (uint32_t done = 0, length; (length = next_pass_length(render, schedule, done)) > 0; done += length) {
        schedule->pass = (Pass){done, length, false, keep_going, schedule};
        if (!keep_going(schedule, 0))
            return schedule->out_of_time || fail(error, TALBOT_CANCELLED, "the render was stopped");
        if (!device->run(device, &schedule->pass, &render->film, error))
            return schedule->out_of_time && error->status == TALBOT_CANCELLED;
    }
    return true;
}

static void sum_up(Render *render) {
    const Film *film = &render->film;
    RenderStatistics *statistics = &render->statistics;
    uint64_t samples = 0, pixels = film_pixel_count(film), first = film->first_non_finite;
    for (size_t i = 0; i < pixels; i++) samples += film->pixels[i].samples;
    statistics->samples_per_pixel = (uint32_t)llround((double)samples / (double)pixels);
    statistics->rays = render->device->rays, statistics->non_finite_samples = film->non_finite;
    statistics->volume_scattering_events = render->device->volume_events;
    statistics->has_scattering_media = render->scene.uses.features & FEATURE_SCATTERING;
    statistics->first_non_finite[0] = film->left + (uint32_t)first % film->width;
    statistics->first_non_finite[1] = film->top + (uint32_t)first / film->width;
    statistics->first_non_finite[2] = (uint32_t)(first >> 32);
    statistics->estimated_relative_error = estimated_relative_error(film);
}

bool render_run(Render *render, RenderProgress *progress, void *context, Error *error) {
    if (!render_load(render, error)) return false;
    Schedule schedule = {&render->settings, progress, context, .start = seconds_now()};
    bool ok = run_passes(render, &schedule, error);
    render->statistics.trace_seconds = seconds_now() - schedule.start;
    sum_up(render);
    return ok;
}

const RenderStatistics *render_statistics(const Render *render) { return &render->statistics; }

void render_destroy(Render *render) {
    if (!render) return;
    if (render->device) render->device->destroy(render->device);
    packed_scene_free(&render->scene);
    film_free(&render->film), film_free(&render->labels);
    free(render);
}
