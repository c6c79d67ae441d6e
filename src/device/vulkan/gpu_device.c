/* Runs passes as waves of items (see launch.h), and each wave as submissions far shorter than any watchdog's patience.
 */
#include "device/vulkan/gpu_device.h"

#include "base/parallel.h"

#include <stdio.h>

#define SUBMISSION_SECONDS 0.04

static const uint32_t render_words[] =
#include "render.comp.inc"
    ;

typedef struct {
    GpuDevice *device;
    const Launch *launch;
    Film *film;
    uint32_t tiles, tiles_per_task;
} Harvest;

static bool add_tiles_to_film(void *context, size_t task, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Harvest *harvest = context;
    const Tally *tallies = harvest->device->tallies.mapped;
    const Parts *parts = harvest->device->parts.mapped;
    uint32_t first = (uint32_t)task * harvest->tiles_per_task,
             end = min(first + harvest->tiles_per_task, harvest->tiles);

    for (uint32_t index = first * harvest->launch->runs * TILE_PIXELS;
         index < end * harvest->launch->runs * TILE_PIXELS; index++) {
        Item item = item_at(*harvest->launch, index);
        if (!item.samples) continue;
        size_t pixel = (size_t)item.y * harvest->film->width + item.x;
        film_add(harvest->film, pixel, item.first_sample, item.samples, &tallies[index]);
        if (harvest->film->parts) film_add_parts(harvest->film, pixel, &parts[index]);
    }

    return true;
}

static bool submit(GpuDevice *device, Launch *launch, Error *error) {
    Gpu *gpu = &device->gpu;
    const Counters *counters = device->counters_seen.mapped, before = launch->fresh ? (Counters){0} : *counters;
    double start = seconds_now();
    if (!gpu_begin(gpu, error)) return false;
    if (launch->fresh) vkCmdFillBuffer(gpu->commands, device->counters.handle, 0, VK_WHOLE_SIZE, 0), gpu_barrier(gpu);
    uint32_t threads = min(device->thread_count, launch->item_count);
    uint32_t busy = min(threads, launch->item_count - before.finished_items);
    launch->steps = (uint32_t)fmax(1, fmin(device->ray_budget / busy, device->most_steps));
    compute_dispatch(gpu, device->pipeline, launch, sizeof *launch, threads);
    gpu_barrier(gpu);
    vkCmdCopyBuffer(gpu->commands, device->counters.handle, device->counters_seen.handle, 1,
                    &(VkBufferCopy){0, 0, sizeof(Counters)});
    if (!gpu_finish(gpu, error)) return false;
    uint32_t rays = counters->rays - before.rays;
    device->base.rays += rays, device->base.volume_events += counters->volume_events - before.volume_events;
    if (counters->cut_short)
        return fail(error, TALBOT_ERR_DEVICE, "%s ended the kernel's loops early; render this scene on the CPU",
                    device->base.name);

    /* A short submission with many idle threads, as at a wave's end, says nothing about the GPU's speed. */
    double seconds = seconds_now() - start;
    if (rays >= 0.5 * threads * launch->steps || seconds > SUBMISSION_SECONDS)
        device->ray_budget = rays * fmin(SUBMISSION_SECONDS / seconds, 8);
    launch->fresh = false;
    return true;
}

static bool go_on(const Pass *pass, double fraction, Error *error) {
    return pass->keep_going(pass->context, fraction) || fail(error, TALBOT_CANCELLED, "the render was stopped");
}

static bool run_wave(GpuDevice *device, const Pass *pass, Launch launch, Film *film, uint32_t wave, uint32_t waves,
                     Error *error) {
    const Counters *counters = device->counters_seen.mapped;
    for (launch.fresh = true;;) {
        if (!submit(device, &launch, error)) return false;
        if (counters->finished_items == launch.item_count) break;
        if (!go_on(pass, (wave + (double)counters->finished_items / launch.item_count) / waves, error)) return false;
    }
    Harvest harvest = {device, &launch, film, launch.item_count / launch.runs / TILE_PIXELS,
                       max(1u, 256 / launch.runs)};
    return parallel_for(device->host_threads, (harvest.tiles + harvest.tiles_per_task - 1) / harvest.tiles_per_task,
                        add_tiles_to_film, &harvest, error);
}

static bool run_pass(Device *base, const Pass *pass, Film *film, Error *error) {
    GpuDevice *device = (GpuDevice *)base;
    Launch launch = {device->threads.address,
                     device->tallies.address,
                     device->parts.address,
                     film->left,
                     film->top,
                     film->width,
                     film->height,
                     .first_sample = pass->first_sample,
                     .samples = pass->samples,
                     .first_branch = first_branch(packed_context(device->scene), pass->labels)};
    uint32_t tiles = (film->width + TILE_SIDE - 1) / TILE_SIDE * ((film->height + TILE_SIDE - 1) / TILE_SIDE);
    /* Runs are as long as they can be while there is still a whole wave of them. */
    uint64_t paths = (uint64_t)tiles * TILE_PIXELS * pass->samples;
    launch.run_length =
        min((uint32_t)fmin((double)(paths + device->wave_items - 1) / device->wave_items, MOST_SAMPLES_IN_TALLY),
            pass->samples);
    launch.runs = (pass->samples + launch.run_length - 1) / launch.run_length;
    uint32_t most_tiles = device->wave_items / TILE_PIXELS / launch.runs, waves = (tiles + most_tiles - 1) / most_tiles;
    for (uint32_t wave = 0; wave < waves; wave++) {
        launch.first_tile = (uint32_t)((uint64_t)tiles * wave / waves);
        launch.item_count =
            ((uint32_t)((uint64_t)tiles * (wave + 1) / waves) - launch.first_tile) * launch.runs * TILE_PIXELS;
        if (wave > 0 && !go_on(pass, (double)wave / waves, error)) return false;
        if (!run_wave(device, pass, launch, film, wave, waves, error)) return false;
    }
    return true;
}

static bool load_scene(Device *base, const PackedScene *scene, Error *error) {
    GpuDevice *device = (GpuDevice *)base;
    Gpu *gpu = &device->gpu;
    double start = seconds_now();
    GpuTree tree;
    if (!gpu_tree_build(&scene->geometry, device->host_threads, &tree, error)) return false;
    base->build_seconds = seconds_now() - start, device->scene = scene;
    bool ok =
        compute_create(gpu, scene, &tree, (ShaderCode){render_words, sizeof render_words}, &device->pipeline, error);
    free(tree.words);
    if (!ok || !gpu_buffer(gpu, sizeof(Counters), MEMORY_DEVICE, &device->counters, error)) return false;
    gpu_bind(gpu, BINDING_COUNTERS, &device->counters);
    return gpu_buffer(gpu, sizeof(Counters), MEMORY_HOST, &device->counters_seen, error) &&
           gpu_buffer(gpu, (size_t)device->thread_count * THREAD_BYTES, MEMORY_DEVICE, &device->threads, error) &&
           gpu_buffer(gpu, device->wave_items * sizeof(Tally), MEMORY_HOST, &device->tallies, error) &&
           (!(scene->uses.features & FEATURE_PARTS) ||
            gpu_buffer(gpu, device->wave_items * sizeof(Parts), MEMORY_HOST, &device->parts, error));
}

static void destroy(Device *base) {
    GpuDevice *device = (GpuDevice *)base;

    gpu_close(&device->gpu);
    free(device);
}

Device *gpu_device_create(uint32_t index, unsigned threads, Error *error) {
    GpuDevice *device = allocate(1, sizeof *device, error);
    if (!device) return NULL;
    if (!gpu_open(&device->gpu, index, error)) {
        destroy(&device->base);
        return NULL;
    }
    const GpuInfo *info = &device->gpu.info;
    device->host_threads = threads;
    device->thread_count = info->software             ? 1 << 10
                           : !info->discrete          ? 1 << 16
                           : info->memory_bytes >> 33 ? 1 << 20
                                                      : 1 << 18;
    device->wave_items = info->software ? 1 << 16 : 1 << 21;
    device->most_steps = info->software ? 16 : 512; /* lavapipe allows a thread 65,535 turns of all its loops. */
    device->base = (Device){.paths_per_pass = (uint64_t)device->wave_items * MOST_SAMPLES_IN_TALLY,
                            .load = load_scene,
                            .run = run_pass,
                            .destroy = destroy};
    snprintf(device->base.name, sizeof device->base.name, "gpu:%u (%s)", index, info->name);
    return &device->base;
}
