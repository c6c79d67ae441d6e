#include "bvh/binary_tree.h"

#include <stdatomic.h>
#include <stdio.h>

/* Far more than real scenes need. A tree that is too deep to traverse is balanced later. */
enum { MAX_BINARY_DEPTH = 512 };

typedef struct {
    Forest *forest;
    const struct RTCBuildPrimitive *pieces;
    BranchKind kind;
    _Alignas(64) atomic_uint next_branch;
} Growth;

/* Embree only hands our node pointers back to us, so they carry a branch by value and nothing is allocated. */
typedef union {
    void *pointer;
    struct {
        uint32_t index;
        uint16_t kind, count;
    };
} Handle;
_Static_assert(sizeof(Handle) == sizeof(void *), "a handle must fit a pointer");

static void set_target(Branch *branch, void *pointer) {
    Handle handle = {pointer};
    branch->index = handle.index, branch->kind = handle.kind, branch->count = handle.count;
}

static void set_box(Branch *branch, Box box) { branch->low = pack3(box.low), branch->high = pack3(box.high); }

static Branch *children_of(void *fork, const Growth *growth) {
    return &growth->forest->branches.items[(Handle){fork}.index];
}

static void *create_fork(RTCThreadLocalAllocator allocator, unsigned child_count, void *context) {
    (void)allocator;
    Growth *growth = context;
    return (Handle){.index = atomic_fetch_add(&growth->next_branch, child_count), .kind = BRANCH_FORK}.pointer;
}

static void set_boxes(void *fork, const struct RTCBounds **boxes, unsigned count, void *context) {
    for (unsigned i = 0; i < count; i++)
        children_of(fork, context)[i] = (Branch){{boxes[i]->lower_x, boxes[i]->lower_y, boxes[i]->lower_z},
                                                 {boxes[i]->upper_x, boxes[i]->upper_y, boxes[i]->upper_z}};
}

static void set_children(void *fork, void **children, unsigned count, void *context) {
    for (unsigned i = 0; i < count; i++) set_target(&children_of(fork, context)[i], children[i]);
}

static void *create_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *pieces, size_t count,
                         void *context) {
    (void)allocator;
    const Growth *growth = context;
    Handle leaf = {.index = pieces->primID, .kind = (uint16_t)growth->kind, .count = 1};
    if (growth->kind != BRANCH_TRIANGLES) return leaf.pointer;
    leaf.index = (uint32_t)(growth->forest->triangles.count + (size_t)(pieces - growth->pieces)), leaf.count = 0;
    uint32_t *triangles = &growth->forest->triangles.items[leaf.index];
    for (size_t i = 0; i < count; i++) /* Embree sorts a leaf by id, so the pieces of one triangle are neighbours. */
        if (i == 0 || pieces[i].primID != pieces[i - 1].primID) triangles[leaf.count++] = pieces[i].primID;
    return leaf.pointer;
}

static bool fail_in_embree(RTCDevice device, Error *error) {
    enum RTCError code = rtcGetDeviceError(device);
    if (code == RTC_ERROR_OUT_OF_MEMORY) return fail(error, TALBOT_ERR_MEMORY, "out of memory while building a tree");
    return fail(error, TALBOT_ERR_DEVICE, "Embree could not build a tree over the geometry (its error %d)", code);
}

bool builder_open(Builder *builder, unsigned threads, Error *error) {
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", threads);
    builder->device = rtcNewDevice(settings);
    builder->bvh = builder->device ? rtcNewBVH(builder->device) : NULL;
    return builder->bvh || fail_in_embree(builder->device, error);
}

void builder_close(Builder *builder) {
    if (builder->bvh) rtcReleaseBVH(builder->bvh);
    if (builder->device) rtcReleaseDevice(builder->device);
}

static Box box_of_pair(const Branch *pair) { return box_union(branch_box(pair), branch_box(pair + 1)); }

static bool run_embree(Forest *forest, const Builder *builder, Pieces pieces, BranchKind kind, LeafStyle style,
                       Branch *root, Error *error) {
    Growth growth = {forest, pieces.items, kind, (unsigned)forest->branches.count};
    struct RTCBuildArguments build = rtcDefaultBuildArguments();
    build.bvh = builder->bvh, build.userPtr = &growth, build.maxDepth = MAX_BINARY_DEPTH;
    build.maxLeafSize = style.capacity, build.minLeafSize = build.sahBlockSize = style.at_once;
    build.primitives = pieces.items, build.primitiveCount = build.primitiveArrayCapacity = pieces.count;
    build.createNode = create_fork, build.createLeaf = create_leaf;
    build.setNodeBounds = set_boxes, build.setNodeChildren = set_children;
    void *top = rtcBuildBVH(&build);
    if (!top) return fail_in_embree(builder->device, error);

    forest->branches.count = growth.next_branch;
    set_target(root, top);
    Box box = EMPTY_BOX;
    if (root->kind == BRANCH_FORK)
        box = box_of_pair(children_of(top, &growth));
    else
        for (size_t i = 0; i < pieces.count; i++) box = box_union(box, piece_box(&pieces.items[i]));
    set_box(root, box);
    return true;
}

bool forest_grow(Forest *forest, const Builder *builder, Pieces pieces, BranchKind kind, LeafStyle style, Branch *root,
                 Error *error) {
    /* Room for the worst case. The pages that stay untouched cost nothing. */
    size_t branches = forest->branches.count + 2 * pieces.count;
    size_t triangles = forest->triangles.count + (kind == BRANCH_TRIANGLES ? pieces.count : 0);
    if (kind != BRANCH_TRIANGLES) style = (LeafStyle){1, 1};
    *root = (Branch){.kind = BRANCH_EMPTY};
    bool ok =
        ((branches | triangles) <= INT32_MAX || fail(error, TALBOT_ERR_INPUT, "the scene has too many triangles")) &&
        ARRAY_RESERVE(forest->branches, branches, error) && ARRAY_RESERVE(forest->triangles, triangles, error) &&
        (pieces.count == 0 || run_embree(forest, builder, pieces, kind, style, root, error));
    if (ok) forest->triangles.count = triangles;
    free(pieces.items);
    return ok;
}

bool forest_join(Forest *forest, Branch *root, Branch other, Error *error) {
    if (root->kind == BRANCH_EMPTY || other.kind == BRANCH_EMPTY) {
        if (root->kind == BRANCH_EMPTY) *root = other;
        return true;
    }
    uint32_t first = (uint32_t)forest->branches.count;
    if (!ARRAY_PUSH(forest->branches, *root, error) || !ARRAY_PUSH(forest->branches, other, error)) return false;
    *root = (Branch){.index = first, .kind = BRANCH_FORK};
    set_box(root, box_of_pair(&forest->branches.items[first]));
    return true;
}

void forest_free(Forest *forest) {
    free(forest->branches.items), free(forest->triangles.items);
    *forest = (Forest){0};
}
