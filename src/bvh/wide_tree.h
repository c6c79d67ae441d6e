/* The shape of a scene's 8-wide trees, which each device then stores in its own way. There is one tree for each
 * prototype, and one over the world's triangles, spheres and instances. */
#pragma once
#include "bvh/binary_tree.h"
#include "bvh/tree_limits.h"

/* The nodes below a node are neighbours, in the order of their slots. So are its leaves, and their primitives. */
typedef struct {
    uint32_t slots[TREE_WIDTH]; /* Branches, or NONE. A fork stands for another node. */
    uint32_t first_node, first_triangle_leaf, first_primitive;
} WideNode;

typedef struct {
    Forest forest;
    ARRAY(WideNode) nodes;
    uint32_t *prototype_roots, world_root;
    uint32_t triangle_leaf_count, primitive_count;
} WideTree;

typedef struct {
    LeafStyle leaves;
    /* Reorders a node's slots. May be NULL. */
    void (*arrange)(const Branch *branches, uint32_t slots[TREE_WIDTH]);
} TreeStyle;

/* Free the tree also after a failure. */
bool wide_tree_build(const Geometry *geometry, TreeStyle style, unsigned threads, WideTree *tree, Error *error);
void wide_tree_free(WideTree *tree);

/* Calls store for each node, in parallel. */
typedef void NodeStore(void *context, const WideTree *tree, uint32_t node);
void wide_tree_store(const WideTree *tree, unsigned threads, NodeStore *store, void *context);

/* The primitive's index, plus MASKED_TRIANGLE if its own shape has a mask. */
static inline uint32_t tagged_triangle(const Geometry *geometry, uint32_t index) {
    uint32_t shape = geometry->triangles[index].shape;
    return shape != NONE && geometry->shapes[shape].flags & SHAPE_MASKED ? index | MASKED_TRIANGLE : index;
}
