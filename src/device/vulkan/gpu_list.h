/* The Vulkan devices of this machine. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { MAX_GPUS = 32 };

typedef struct {
    char name[256];
    bool software; /* Such as lavapipe. Runs only when asked for by number. */
    bool discrete;
    const char *lacking; /* What it would need in order to render, or NULL if it can. */
    uint64_t memory_bytes;
} GpuInfo;

/* Returns how many there are: none on a machine without Vulkan. */
uint32_t gpu_list(GpuInfo gpus[MAX_GPUS]);
