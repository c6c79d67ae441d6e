/* The GPU's traversal, on the first Vulkan device that can run it. */
#pragma once
#include "bvh/gpu_tree.h"

typedef struct VulkanTracer VulkanTracer;

bool vulkan_tracer_available(void);
VulkanTracer *vulkan_tracer_create(const Geometry *geometry, const GpuTree *tree);
void vulkan_tracer_destroy(VulkanTracer *tracer); /* Accepts NULL. */
void vulkan_trace(VulkanTracer *tracer, bool any_hit, const Ray *rays, Hit *hits, uint32_t count);
