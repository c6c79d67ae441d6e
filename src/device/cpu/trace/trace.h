/* Watertight ray tracing in batches. A ray's result does not depend on the other rays of its batch. */
#pragma once
#include "bvh/cpu_tree.h"
#include "device/cpu/instruction_set.h"

/* Called only for shapes with SHAPE_MASKED, perhaps more than once for the same hit. False means ignore the hit. */
typedef bool HitFilter(const void *context, const Ray *ray, const Hit *hit);

typedef struct {
    const CpuTree *tree;
    HitFilter *filter;
    const void *context;
} Tracer;

/* A miss has the primitive and instance NONE, and the ray's reach as its distance. */
typedef void TraceFunction(const Tracer *tracer, const Ray *rays, Hit *hits, uint32_t count);

TraceFunction trace_closest_baseline, trace_closest_avx2, trace_closest_avx512;
/* These fill only the primitive and the instance, of any blocker. */
TraceFunction trace_any_baseline, trace_any_avx2, trace_any_avx512;
