/* A compute shader over a scene's tables. The shader starts with prelude.glsl. */
#pragma once
#include "bvh/gpu_tree.h"
#include "device/vulkan/gpu.h"
#include "scene/pack.h"

enum { MOST_PUSH_BYTES = 128 };

typedef struct {
    const uint32_t *words;
    size_t bytes;
} ShaderCode;

typedef struct {
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Compute;

/* Uploads the tables and the tree, and specialises the shader to the scene. Call compute_free() also after a failure.
 */
bool compute_create(Gpu *gpu, const PackedScene *scene, const GpuTree *tree, ShaderCode code, Compute *compute,
                    Error *error);
void compute_free(const Gpu *gpu, Compute *compute);

/* Records a dispatch. threads is a multiple of WORKGROUP_SIZE. */
void compute_dispatch(const Gpu *gpu, const Compute *compute, const void *push, uint32_t push_bytes, uint32_t threads);
