#include "trace/traversals.h"

#include "support/test.h"
#include "trace/shader_as_c.h"

bool traversal_supported(Traversal traversal) {
    if (traversal == SHADER_ON_VULKAN) return vulkan_tracer_available();
    return traversal == SHADER_AS_C || instruction_set_supported(traversal);
}
const char *traversal_name(Traversal traversal) {
    if (traversal == SHADER_ON_VULKAN) return "shader on Vulkan";
    return traversal == SHADER_AS_C ? "shader as C" : instruction_set_name(traversal);
}

Trees trees_build(const Fixture *fixture, unsigned threads) {
    Error error;
    Geometry geometry = geometry_of(fixture);
    Trees trees = {cpu_tree_build(&geometry, threads, &error)};
    EXPECT_OK(trees.cpu && gpu_tree_build(&geometry, threads, &trees.gpu, &error), error);
    return trees;
}

void trees_free(Trees *trees) {
    cpu_tree_destroy(trees->cpu), free(trees->gpu.words), vulkan_tracer_destroy(trees->vulkan);
}

void trace_with(Traversal traversal, Trees *trees, bool any_hit, const Ray *rays, Hit *hits, uint32_t count) {
    static TraceFunction *const functions[2][ISA_COUNT] = {FOR_EACH_ISA(trace_closest), FOR_EACH_ISA(trace_any)};
    if (traversal < ISA_COUNT)
        functions[any_hit][traversal](&(Tracer){trees->cpu, fixture_mask}, rays, hits, count);
    else if (traversal == SHADER_ON_VULKAN) {
        if (!trees->vulkan) trees->vulkan = vulkan_tracer_create(&trees->cpu->geometry, &trees->gpu);
        vulkan_trace(trees->vulkan, any_hit, rays, hits, count);
    } else
        for (uint32_t i = 0; i < count; i++)
            hits[i] = trace_shader_as_c(&trees->cpu->geometry, &trees->gpu, rays[i], any_hit);
}

size_t count_leaks(Traversal traversal, const ClosedMesh *mesh, size_t ray_count) {
    enum { BATCH = 1000 };
    Fixture fixture = closed_fixture(mesh);
    Trees trees = trees_build(&fixture, 1);
    size_t leaks = 0;
    for (size_t batch = 0; batch * BATCH < ray_count; batch++) {
        Ray rays[BATCH];
        Hit hits[BATCH];
        for (int i = 0; i < BATCH; i++) rays[i] = ray_at_seam(&fixture, mesh);
        trace_with(traversal, &trees, batch % 2, rays, hits, BATCH);
        for (int i = 0; i < BATCH; i++) leaks += hits[i].primitive == NONE;
    }
    trees_free(&trees), fixture_free(&fixture);
    return leaks;
}
