#include "race.h"

#include "trace/embree_oracle.h"

#include <stdio.h>
#include <time.h>

enum { ROUNDS = 5, EMBREE = ISA_COUNT };

typedef struct {
    Tracer tracer;
    RTCScene embree;
    bool any_hit;
    const RayLog *log;
} Race;

/* Of this thread, so that other programs disturb the figures less. */
static double processor_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool always_present(const void *context, const Ray *ray, const Hit *hit) {
    (void)context, (void)ray, (void)hit;
    return true;
}

static void trace_as(const Race *race, int runner, const Ray *rays, Hit *hits, uint32_t count) {
    static TraceFunction *const functions[2][ISA_COUNT] = {FOR_EACH_ISA(trace_closest), FOR_EACH_ISA(trace_any)};
    if (runner != EMBREE)
        functions[race->any_hit][runner](&race->tracer, rays, hits, count);
    else if (race->any_hit)
        embree_any(race->embree, rays, hits, count);
    else
        embree_closest(race->embree, &race->tracer.tree->geometry, rays, hits, count);
}

static double rays_per_second(const Race *race, int runner) {
    Hit hits[BATCH_LIMIT];
    const Ray *rays = race->log->rays.items;
    double start = processor_seconds();
    for (size_t i = 0; i < race->log->batch_sizes.count; rays += race->log->batch_sizes.items[i++])
        trace_as(race, runner, rays, hits, race->log->batch_sizes.items[i]);
    return (double)race->log->rays.count / (processor_seconds() - start);
}

static size_t count_disagreements(const Race *race) {
    size_t count = 0;
    for (size_t i = 0; i < race->log->rays.count; i++) {
        const Ray *ray = &race->log->rays.items[i];
        Hit ours, theirs;
        trace_as(race, best_instruction_set(), ray, &ours, 1), trace_as(race, EMBREE, ray, &theirs, 1);
        if (race->any_hit)
            count += (ours.primitive == NONE) != (theirs.primitive == NONE);
        else if (ours.primitive != theirs.primitive)
            count += abs(ours.distance - theirs.distance) > 1e-3f * ours.distance;
    }
    return count;
}

static void run_race(const Race *race) {
    double best[ISA_COUNT + 1] = {0};
    for (int round = 0; round < ROUNDS; round++)
        for (int runner = 0; runner <= EMBREE; runner++)
            if (runner == EMBREE || instruction_set_supported(runner))
                best[runner] = fmax(best[runner], rays_per_second(race, runner));
    printf("%s, Mrays/s: Embree %.2f", race->any_hit ? "shadow" : "closest hit", best[EMBREE] / 1e6);
    for (int set = best_instruction_set(); set >= 0; set--)
        printf(", %s %.2f (%.2fx)", instruction_set_name(set), best[set] / 1e6, best[set] / best[EMBREE]);
    printf("; %zu of %zu rays disagree\n", count_disagreements(race), race->log->rays.count);
}

bool race_embree(const Geometry *geometry, PathView view, Error *error) {
    double start = processor_seconds();
    CpuTree *tree = cpu_tree_build(geometry, 1, error);
    if (!tree) return false;
    double built = processor_seconds();
    Race race = {{tree, always_present}, embree_scene(geometry)};
    printf("build on one thread: %.3f s for %.1f MB; Embree %.3f s\n", built - start, (double)tree->size / 1e6,
           processor_seconds() - built);
    RayLog logs[2] = {0};
    bool ok = record_paths(&race.tracer, view, &logs[0], &logs[1], error);
    for (int i = 0; i < 2; i++) {
        race.any_hit = i, race.log = &logs[i];
        if (ok) run_race(&race);
        free(logs[i].rays.items), free(logs[i].batch_sizes.items);
    }
    rtcReleaseScene(race.embree), cpu_tree_destroy(tree);
    return ok;
}
