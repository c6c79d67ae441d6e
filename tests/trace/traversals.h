/* Every traversal behind one call, so that each test runs on all of them. */
#pragma once
#include "bvh/gpu_tree.h"
#include "device/cpu/trace/trace.h"
#include "trace/fixture.h"
#include "trace/shader_on_vulkan.h"

typedef int Traversal; /* An InstructionSet, or one of these. */
enum { SHADER_AS_C = ISA_COUNT, SHADER_ON_VULKAN, TRAVERSAL_COUNT };

#define FOR_EACH_TRAVERSAL(traversal)                                                                                  \
    for (Traversal traversal = 0; traversal < TRAVERSAL_COUNT; traversal++)                                            \
        if (traversal_supported(traversal))

typedef struct {
    CpuTree *cpu;
    GpuTree gpu;
    VulkanTracer *vulkan; /* Made when first used. */
} Trees;

bool traversal_supported(Traversal traversal);
const char *traversal_name(Traversal traversal);
Trees trees_build(const Fixture *fixture, unsigned threads);
void trees_free(Trees *trees);
void trace_with(Traversal traversal, Trees *trees, bool any_hit, const Ray *rays, Hit *hits, uint32_t count);
/* How many of the rays at the mesh's seams get out, as closest-hit or as shadow rays. */
size_t count_leaks(Traversal traversal, const ClosedMesh *mesh, size_t ray_count);
