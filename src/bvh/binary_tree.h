/* Binary trees from Embree's binned SAH builder. Their shape does not depend on the thread count. */
#pragma once
#include "base/memory.h"
#include "base/parallel.h"
#include "bvh/pieces.h"

typedef enum { BRANCH_EMPTY, BRANCH_FORK, BRANCH_TRIANGLES, BRANCH_SPHERE, BRANCH_INSTANCE } BranchKind;

typedef struct {
    Float3 low, high;
    uint32_t index;       /* A fork's first child, a leaf's first entry in `triangles`, or the sphere or instance. */
    uint32_t kind : 3;    /* A BranchKind. */
    uint32_t count : 4;   /* The primitives of a leaf. */
    uint32_t shares : 24; /* How a fork is merged into wide nodes. */
} Branch;

/* Holds any number of trees. All zeros is empty. */
typedef struct {
    ARRAY(Branch) branches; /* The two children of a fork are neighbours. */
    ARRAY(uint32_t) triangles;
} Forest;

/* What a leaf of triangles costs a device. */
typedef struct {
    unsigned capacity; /* At most 8. */
    unsigned at_once;  /* It tests this many for the price of one. */
} LeafStyle;

typedef struct {
    RTCDevice device;
    unsigned threads;
    RTCBVH of_worker[MAX_THREADS]; /* Made when first used. */
} Builder;

bool builder_open(Builder *builder, unsigned threads, Error *error);
void builder_close(Builder *builder);

/* Frees the pieces, also on failure. Spheres and instances get a leaf each. */
bool forest_grow(Forest *forest, Builder *builder, Pieces pieces, BranchKind kind, LeafStyle style, Branch *root,
                 Error *error);
/* Puts *root and other under a new fork, unless one of them is empty. */
bool forest_join(Forest *forest, Branch *root, Branch other, Error *error);
void forest_free(Forest *forest);

static inline Box branch_box(const Branch *branch) { return (Box){unpack3(branch->low), unpack3(branch->high)}; }
