/* Takes a batch of samples from the camera to their end, stage by stage. */
#pragma once
#include "device/cpu/block.h"
#include "device/cpu/trace/trace.h"

/* With its rays and hits, a batch leaves most of a core's second-level cache to the tree. */
enum { BATCH_PATHS = 1024 };

typedef struct {
    uint32_t x, y, index;
} SampleName;

/* Sees every step of a batch. */
typedef struct PathObserver PathObserver;
struct PathObserver {
    void (*landed)(PathObserver *observer, const Path *path, const Ray *ray, const Hit *hit, const Landing *landing);
    void (*shaded)(PathObserver *observer, const LightSample *light, const Connection *connection, const Flight *next);
    void (*lit)(PathObserver *observer, const Connection *connection);
};

typedef struct {
    /* The caller fills these. */
    Context scene;
    const CpuTree *tree;
    PathObserver *observer;              /* May be NULL. */
    uint32_t first_branch, sample_count; /* With all their branches, at most BATCH_PATHS. */
    SampleName samples[BATCH_PATHS];

    /* It gets these. rays only ever grows. */
    Estimate estimates[BATCH_PATHS];
    Parts parts[BATCH_PATHS];
    uint64_t ray_count;

    uint32_t path_count, shadow_count;
    Path paths[BATCH_PATHS];
    Connection connections[BATCH_PATHS];
    Ray rays[BATCH_PATHS], shadow_rays[BATCH_PATHS];
    uint32_t slots[BATCH_PATHS], shadow_slots[BATCH_PATHS];
    Hit hits[BATCH_PATHS];
    Block starts, blocks[CLASS_COUNT];
} Batch;

/* The batch must have been all zeros before its first use. */
typedef void BatchFunction(Batch *batch);
BatchFunction run_batch_baseline, run_batch_avx2, run_batch_avx512;
