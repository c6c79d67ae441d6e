/* Reads dump_tree.c's output, and tests the baseline traversal on it. It needs no library but C's. */
#include "device/cpu/trace/trace.h"
#include "trace/brute_force.h"
#include "trace/neon/scenes.h"

#include <stdio.h>

enum { RAYS = 5000 };

static void *read_block(size_t size) {
    Error error;
    void *block = allocate_aligned(size, 1, &error);
    if (!block || fread(block, 1, size, stdin) != size) fputs("the trees are cut short\n", stderr), exit(1);
    return block;
}

static int count_faults(int scene, Fixture *fixture, const CpuTree *tree) {
    static Ray rays[RAYS];
    static Hit hits[RAYS], blockers[RAYS];
    bool closed = scene < CLOSED_MESH_COUNT;
    for (int i = 0; i < RAYS; i++) rays[i] = closed ? ray_at_seam(fixture, &closed_meshes[scene]) : random_ray(fixture);
    Tracer tracer = {tree, fixture_mask};
    trace_closest_baseline(&tracer, rays, hits, RAYS), trace_any_baseline(&tracer, rays, blockers, RAYS);
    int faults = 0;
    for (int i = 0; i < RAYS; i++) {
        faults += (hits[i].primitive == NONE) != (blockers[i].primitive == NONE);
        if (closed)
            faults += hits[i].primitive == NONE;
        else if (i % 5 == 0) { /* Brute force is slow under emulation. */
            Verdict verdict = brute_force(&tree->geometry, &rays[i]);
            faults += !verdict.close_call && !same_hit(hits[i], verdict.hit);
        }
    }
    return faults;
}

int main(void) {
    int faults = 0;
    for (int scene = 0; scene < SCENE_COUNT; scene++) {
        Fixture fixture = scene_fixture(scene);
        CpuTree *tree = read_block(sizeof *tree);
        tree->geometry = geometry_of(&fixture), tree->bytes = read_block(tree->size);
        tree->prototype_roots = read_block(tree->geometry.prototype_count * sizeof(Link));
        faults += count_faults(scene, &fixture, tree);
        free(tree->bytes), free(tree->prototype_roots), free(tree), fixture_free(&fixture);
    }
    printf("%d faults in %d rays\n", faults, SCENE_COUNT * RAYS);
    return faults != 0;
}
