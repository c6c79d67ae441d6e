#include "trace/shader_as_c.h"

#include "trace/fixture.h"

typedef struct {
    const Geometry *geometry;
    const GpuTree *tree;
} Context;

#define FEATURE_INSTANCES(scene) ((scene).geometry->instance_count > 0)
#define FEATURE_SPHERES(scene) ((scene).geometry->sphere_count > 0)
#define FEATURE_MASKS(scene) true
#define has_feature(scene, feature) feature(scene)

static uvec4 load_tree(Context scene, uint index) { return scene.tree->words[index]; }
static Instance load_instances(Context scene, uint index) { return scene.geometry->instances[index]; }
static Sphere load_spheres(Context scene, uint index) { return scene.geometry->spheres[index]; }
static bool hit_is_present(Context scene, Ray ray, Hit hit) { return fixture_mask(&scene, &ray, &hit); }

#include "device/vulkan/trace.glsl"

Hit trace_shader_as_c(const Geometry *geometry, const GpuTree *tree, Ray ray, bool any_hit) {
    return trace((Context){geometry, tree}, ray, any_hit);
}
