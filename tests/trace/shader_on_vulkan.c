#include "trace/shader_on_vulkan.h"

#include "device/vulkan/compute.h"
#include "support/test.h"

#include <string.h>

enum { MOST_RAYS = 4096 };

static const uint32_t shader_words[] =
#include "trace.comp.inc"
    ;

struct VulkanTracer {
    Gpu gpu;
    VkPipeline pipeline;
    GpuBuffer rays, hits;
};

static uint32_t usable_gpu(void) {
    GpuInfo gpus[MAX_GPUS];
    for (uint32_t i = 0, count = gpu_list(gpus); i < count; i++)
        if (!gpus[i].lacking) return i;
    return NONE;
}

bool vulkan_tracer_available(void) { return usable_gpu() != NONE; }

VulkanTracer *vulkan_tracer_create(const Geometry *geometry, const GpuTree *tree) {
    PackedScene scene = {
        .tables = {.instances = (Instance *)geometry->instances, .spheres = (Sphere *)geometry->spheres},
        .counts = {.instances = geometry->instance_count, .spheres = geometry->sphere_count}};
    scene.uses.features = FEATURE_MASKS | (geometry->instance_count ? FEATURE_INSTANCES : 0) |
                          (geometry->sphere_count ? FEATURE_SPHERES : 0);
    Error error;
    VulkanTracer *tracer = allocate(1, sizeof *tracer, &error);
    EXPECT_OK(tracer && gpu_open(&tracer->gpu, usable_gpu(), &error) &&
                  compute_create(&tracer->gpu, &scene, tree, (ShaderCode){shader_words, sizeof shader_words},
                                 &tracer->pipeline, &error) &&
                  gpu_buffer(&tracer->gpu, MOST_RAYS * sizeof(Ray), MEMORY_HOST, &tracer->rays, &error) &&
                  gpu_buffer(&tracer->gpu, MOST_RAYS * sizeof(Hit), MEMORY_HOST, &tracer->hits, &error),
              error);
    return tracer;
}

void vulkan_tracer_destroy(VulkanTracer *tracer) {
    if (!tracer) return;
    gpu_close(&tracer->gpu), free(tracer);
}

void vulkan_trace(VulkanTracer *tracer, bool any_hit, const Ray *rays, Hit *hits, uint32_t count) {
    assert_true(count <= MOST_RAYS);
    struct {
        Address rays, hits;
        uint32_t count, any_hit;
    } push = {tracer->rays.address, tracer->hits.address, count, any_hit};
    Error error;
    memcpy(tracer->rays.mapped, rays, count * sizeof *rays);
    EXPECT_OK(gpu_begin(&tracer->gpu, &error), error);
    compute_dispatch(&tracer->gpu, tracer->pipeline, &push, sizeof push, count);
    EXPECT_OK(gpu_finish(&tracer->gpu, &error), error);
    memcpy(hits, tracer->hits.mapped, count * sizeof *hits);
}

/* lavapipe leaks a few bytes of its own for some shaders. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) { return "leak:libvulkan_lvp"; }
