/* The GPU's traversal, compiled as C. */
#pragma once
#include "bvh/gpu_tree.h"

/* As on the GPU, the code for what the geometry lacks is switched off. Masked shapes have fixture_mask(). */
Hit trace_shader_as_c(const Geometry *geometry, const GpuTree *tree, Ray ray, bool any_hit);
