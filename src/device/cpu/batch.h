/* Takes a batch of samples from the camera to their end, stage by stage. */
#pragma once
#include "device/cpu/block.h"
#include "device/cpu/trace/trace.h"

/* With its rays and hits, a batch leaves most of a core's second-level cache to the tree. */
enum { BATCH_PATHS = 1024 };

typedef struct {
    uint32_t x, y, index;
} SampleName;

/* The paths whose rays are traced together. */
typedef struct {
    uint32_t count;
    Path paths[BATCH_PATHS];
    Ray rays[BATCH_PATHS];
    uint32_t slots[BATCH_PATHS]; /* Of their samples. */
} Front;

/* Sees every step of a batch. */
typedef struct PathObserver PathObserver;
struct PathObserver {
    void (*landed)(PathObserver *observer, const Path *path, const Ray *ray, const Hit *hit, const Landing *landing);
    void (*shaded)(PathObserver *observer, const LightSample *light, const Connection *connection, const Flight *next);
    void (*lit)(PathObserver *observer, vec3 radiance);
};

typedef struct {
    /* The caller fills these. */
    Context scene;
    const CpuTree *tree;
    PathObserver *observer;              /* May be NULL. */
    uint32_t first_branch, sample_count; /* With all their branches, at most BATCH_PATHS. */
    SampleName samples[BATCH_PATHS];

    /* It gets these. The counts only ever grow. */
    Estimate estimates[BATCH_PATHS];
    Parts parts[BATCH_PATHS];
    uint64_t ray_count, volume_events;

    Front fronts[2], *front, *next;
    uint32_t shadow_count, shadow_slots[BATCH_PATHS];
    Connection connections[BATCH_PATHS];
    Ray shadow_rays[BATCH_PATHS];
    Hit hits[BATCH_PATHS];
    Block unshaded; /* Paths that start, or pass a surface by. */
    Block blocks[CLASS_COUNT];
} Batch;

/* The batch must have been all zeros before its first use. */
typedef void BatchFunction(Batch *batch);
BatchFunction run_batch_baseline, run_batch_avx2, run_batch_avx512;
