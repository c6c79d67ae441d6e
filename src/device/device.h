/* What runs the kernel. A device supplies ray tracing, memory and the scheduling of stages, and nothing else. */
#pragma once
#include "device/cpu/instruction_set.h"
#include "device/film.h"
#include "scene/pack.h"

/* A range of samples for every pixel of a film. */
typedef struct {
    uint32_t first_sample, samples;
    bool labels; /* Trace BRANCH_LABEL in place of light. */
    /* Called often, on the caller's thread, with the share of the pass that is done. False stops it, with
     * TALBOT_CANCELLED; each pixel then holds whole samples. */
    bool (*keep_going)(void *context, double fraction);
    void *context;
} Pass;

typedef struct Device Device;
struct Device {
    char name[288];
    uint64_t paths_per_pass; /* Enough that the cost of a pass's start and end does not show. */
    uint64_t rays, volume_events;
    double build_seconds; /* The part of load() that went into trees. */
    /* Once, before any pass. The scene must outlive the device. */
    bool (*load)(Device *device, const PackedScene *scene, Error *error);
    bool (*run)(Device *device, const Pass *pass, Film *film, Error *error);
    void (*destroy)(Device *device);
};

Device *cpu_device_create(unsigned threads, InstructionSet set, Error *error);
/* index is into gpu_list(). threads is for the host's share of the work. */
Device *gpu_device_create(uint32_t index, unsigned threads, Error *error);
