/* Cuts a pass into tiles. One thread takes a tile through all its samples in order, and the tiles depend only on the
 * film and the pass, so the thread count cannot change a bit. */
#include "device/cpu/cpu_device.h"

#include "base/parallel.h"

#include <stdio.h>
#include <string.h>

/* Samples of one pixel share the top of their rays' way through the tree, so a batch takes several of each. */
enum { SAMPLES_TOGETHER = 16 };

typedef struct {
    Device base;
    BatchFunction *run_batch;
    CpuTree *tree;
    const PackedScene *scene;
    unsigned threads;
    Batch *batches[MAX_THREADS];
} CpuDevice;

typedef struct {
    CpuDevice *cpu;
    const Pass *pass;
    Film *film;
    uint32_t first_branch, run, tile_width, tile_height, tiles_across;
    atomic_uint_least64_t samples_done;
    atomic_bool stopped;
} Tiling;

static Batch *worker_batch(CpuDevice *cpu, unsigned worker, Error *error) {
    if (cpu->batches[worker]) return cpu->batches[worker];
    Batch *batch = cpu->batches[worker] = allocate_aligned(1, sizeof *batch, error);
    if (!batch) return NULL;
    memset(batch, 0, sizeof *batch);
    batch->scene = packed_context(cpu->scene), batch->tree = cpu->tree;
    return batch;
}

static void add_to_film(const Batch *batch, uint32_t run, Film *film) {
    for (uint32_t first = 0; first < batch->sample_count; first += run) {
        SampleName name = batch->samples[first];
        size_t pixel = (size_t)(name.y - film->top) * film->width + name.x - film->left;
        Tally tally = {0};
        for (uint32_t i = 0; i < run; i++) tally = tally_with_estimate(tally, batch->estimates[first + i], i);
        film_add(film, pixel, name.index, run, &tally);
        for (uint32_t i = 0; film->parts && i < run; i++) film_add_parts(film, pixel, &batch->parts[first + i]);
    }
}

static bool render_tile(void *context, size_t tile, unsigned worker, Error *error) {
    Tiling *tiling = context;
    const Pass *pass = tiling->pass;
    Film *film = tiling->film;
    Batch *batch = worker_batch(tiling->cpu, worker, error);
    if (!batch) return false;
    uint32_t left = tile % tiling->tiles_across * tiling->tile_width,
             top = tile / tiling->tiles_across * tiling->tile_height;
    uint32_t right = min(left + tiling->tile_width, film->width), bottom = min(top + tiling->tile_height, film->height);
    for (uint32_t done = 0, run; done < pass->samples; done += run) {
        run = min(tiling->run, pass->samples - done);
        batch->first_branch = tiling->first_branch, batch->sample_count = 0;
        for (uint32_t y = top; y < bottom; y++)
            for (uint32_t x = left; x < right; x++)
                for (uint32_t i = 0; i < run; i++)
                    batch->samples[batch->sample_count++] =
                        (SampleName){film->left + x, film->top + y, pass->first_sample + done + i};
        tiling->cpu->run_batch(batch);
        add_to_film(batch, run, film);
        double fraction =
            (double)(tiling->samples_done += batch->sample_count) / (double)film_pixel_count(film) / pass->samples;
        if (worker == 0 && fraction < 1 && !pass->keep_going(pass->context, fraction)) tiling->stopped = true;
        if (tiling->stopped) return fail(error, TALBOT_CANCELLED, "the render was stopped");
    }
    return true;
}

static bool run_pass(Device *device, const Pass *pass, Film *film, Error *error) {
    CpuDevice *cpu = (CpuDevice *)device;
    Tiling tiling = {cpu, pass, film, first_branch(packed_context(cpu->scene), pass->labels)};
    /* A small film takes more samples at once, so that its tiles are still many. */
    tiling.run = min(pass->samples, film_pixel_count(film) < 1 << 14 ? MOST_SAMPLES_IN_TALLY : SAMPLES_TOGETHER);
    uint32_t pixels = BATCH_PATHS / (last_branch(tiling.first_branch) - tiling.first_branch + 1) / tiling.run;
    tiling.tile_height = (uint32_t)sqrt((double)pixels), tiling.tile_width = pixels / tiling.tile_height;
    tiling.tiles_across = (film->width + tiling.tile_width - 1) / tiling.tile_width;
    size_t tiles = (size_t)tiling.tiles_across * ((film->height + tiling.tile_height - 1) / tiling.tile_height);
    bool ok = parallel_for(cpu->threads, tiles, render_tile, &tiling, error);
    device->rays = device->volume_events = 0;
    for (unsigned i = 0; i < cpu->threads; i++)
        if (cpu->batches[i])
            device->rays += cpu->batches[i]->ray_count, device->volume_events += cpu->batches[i]->volume_events;
    return ok;
}

static bool load_scene(Device *device, const PackedScene *scene, Error *error) {
    CpuDevice *cpu = (CpuDevice *)device;
    double start = seconds_now();
    cpu->scene = scene, cpu->tree = cpu_tree_build(&scene->geometry, cpu->threads, error);
    device->build_seconds = seconds_now() - start;
    return cpu->tree && worker_batch(cpu, 0, error);
}

static void destroy(Device *device) {
    CpuDevice *cpu = (CpuDevice *)device;
    for (unsigned i = 0; i < cpu->threads; i++) free(cpu->batches[i]);
    cpu_tree_destroy(cpu->tree);
    free(cpu);
}

Device *cpu_device_create(unsigned threads, InstructionSet set, Error *error) {
    static BatchFunction *const run_batch[] = FOR_EACH_ISA(run_batch);
    CpuDevice *cpu = allocate(1, sizeof *cpu, error);
    if (!cpu) return NULL;
    cpu->base = (Device){.paths_per_pass = 1 << 24, .load = load_scene, .run = run_pass, .destroy = destroy};
    cpu->run_batch = run_batch[set], cpu->threads = min(threads, (unsigned)MAX_THREADS);
    snprintf(cpu->base.name, sizeof cpu->base.name, "cpu (%s)", instruction_set_name(set));
    return &cpu->base;
}

Estimate cpu_device_observe(Device *device, SampleName sample, PathObserver *observer) {
    CpuDevice *cpu = (CpuDevice *)device;
    Batch *batch = cpu->batches[0];
    batch->observer = observer, batch->first_branch = first_branch(batch->scene, false);
    batch->samples[0] = sample, batch->sample_count = 1;
    cpu->run_batch(batch);
    batch->observer = NULL;
    return batch->estimates[0];
}
