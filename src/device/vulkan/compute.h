/* A compute shader over a scene's tables. The shader starts with prelude.glsl. */
#pragma once
#include "bvh/gpu_tree.h"
#include "device/vulkan/gpu.h"
#include "scene/pack.h"

typedef struct {
    const uint32_t *words;
    size_t bytes;
} ShaderCode;

/* Uploads the tables and the tree, and specialises the shader to the scene. The pipeline lasts until gpu_close(). */
bool compute_create(Gpu *gpu, const PackedScene *scene, const GpuTree *tree, ShaderCode code, VkPipeline *pipeline,
                    Error *error);

/* Records a dispatch. threads is rounded up to whole workgroups. */
void compute_dispatch(const Gpu *gpu, VkPipeline pipeline, const void *push, uint32_t push_bytes, uint32_t threads);
