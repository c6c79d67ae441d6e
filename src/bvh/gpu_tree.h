/* The GPU's tree: the compressed wide BVH of Ylitie, Karras and Laine 2017. src/device/vulkan/trace.glsl reads it.
 *
 * The first node is the world's root. A node takes five words:
 *   0     x, y, z: the origin of a grid. w: each axis's cell size as a float's exponent, then the slots that hold nodes
 *   1     x: the first node below it. y: its first primitive. z, w: a byte for each slot, whose low five bits say where
 *         a hit goes in the traversal's mask, and whose high three are the bits to set there
 *   2..4  for each axis, a byte for each slot in grid cells. x, y: the low planes. z, w: the high planes
 * A primitive takes three words:
 *   a triangle has one for each axis, with the three corners, then its index (plus MASKED_TRIANGLE)
 *   others have their index, the root of their prototype (NONE for a sphere), whether they are masked, then NONE */
#pragma once
#include "base/error.h"
#include "scene/geometry.h"

#include <stddef.h>

typedef struct {
    uvec4 *words; /* Release with free(). */
    size_t count;
} GpuTree;

bool gpu_tree_build(const Geometry *geometry, unsigned threads, GpuTree *tree, Error *error);
