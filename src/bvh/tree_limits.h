/* What the builders promise to the traversals. C and GLSL at once. */
#ifndef BVH_TREE_LIMITS_H
#define BVH_TREE_LIMITS_H

#define TREE_WIDTH 8
#define TREE_MAX_LEVELS 20          /* Of nodes, in the world's tree and in each prototype's. */
#define MASKED_TRIANGLE 0x80000000u /* Added to a triangle's index in a leaf. */
#define SMALLEST_DIRECTION 1e-20f   /* Box tests raise a direction's components to this, to keep inverses finite. */
#define GPU_NODE_WORDS 5u
#define GPU_PRIMITIVE_WORDS 3u
#define GPU_PRIMITIVE_BITS 24u /* A node has at most this many primitives. */

#endif
