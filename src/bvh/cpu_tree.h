/* The CPU's 8-wide tree. The same geometry gives the same bytes at any thread count. */
#pragma once
#include "base/error.h"
#include "bvh/tree_limits.h"
#include "scene/geometry.h"

#include <stddef.h>

typedef float Float8 __attribute__((vector_size(32)));
typedef int32_t Int8 __attribute__((vector_size(32)));

/* What a ray does next. The low three bits give the kind. For a node or a leaf, the rest times 8 is its byte offset in
 * the tree; for a sphere or an instance, the rest is 8 times (its index + 1). */
typedef uint32_t Link;
enum { LINK_INSTANCE = 0, LINK_NODE = 1, LINK_LEAF = 2, LINK_SPHERE = 4, LINK_KIND = 7, LINK_UNIT = 8 };

typedef struct {
    Float8 planes[3][2]; /* Low and high, on each axis. No ray meets an unused slot's box. */
    Int8 links;
    uint32_t order[8]; /* For each octant of directions: the slots from far to near, 4 bits each. */
} CpuNode;

typedef struct {
    Float8 corners[3][3]; /* By axis, then corner. Unused slots are zero. */
    Int8 triangles;       /* Plus MASKED_TRIANGLE. */
} CpuLeaf;

typedef struct CpuTree {
    Geometry geometry;
    char *bytes;
    size_t size;
    Link root, *prototype_roots;
} CpuTree;

/* The arrays of the geometry must outlive the tree. */
CpuTree *cpu_tree_build(const Geometry *geometry, unsigned threads, Error *error);
void cpu_tree_destroy(CpuTree *tree); /* Accepts NULL. */
