/* Among pieces of like size, as in a scanned model, SAH gains little in the middle levels, where most of its time goes.
 * Those are split into groups by position alone. Embree builds a tree over each group, then one over those trees with
 * their large forks opened: Ganestam et al. 2015, "Bonsai: rapid bounding volume hierarchy generation using mini
 * trees". Uneven pieces are left to Embree whole, since groups cost Sponza's rays a fifth more steps. */
#include "bvh/binary_tree.h"

#include "bvh/groups.h"

#include <stdatomic.h>
#include <stdio.h>

/* Far more than real scenes need. A tree that is too deep to traverse is balanced later. */
enum { MAX_BINARY_DEPTH = 512 };

enum { GROUP_SIZE = 64, TASK_SIZE = 1 << 14 };

typedef ARRAY(Branch) Branches;

typedef struct {
    Pieces pieces;
    Branches roots;
} Task;

typedef ARRAY(Task) Tasks;

typedef struct {
    Forest *forest;
    Builder *builder;
    const struct RTCBuildPrimitive *pieces;
    BranchKind kind; /* Of the pieces. BRANCH_FORK means that they are the subtrees. */
    LeafStyle style;
    Tasks tasks;
    Branches subtrees;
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
    if (growth->kind == BRANCH_FORK) {
        const Branch *subtree = &growth->subtrees.items[pieces->primID];
        return (Handle){.index = subtree->index, .kind = subtree->kind, .count = subtree->count}.pointer;
    }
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
    *builder = (Builder){rtcNewDevice(settings), threads};
    return builder->device || fail_in_embree(NULL, error);
}

void builder_close(Builder *builder) {
    for (size_t i = 0; i < MAX_THREADS; i++)
        if (builder->of_worker[i]) rtcReleaseBVH(builder->of_worker[i]);
    if (builder->device) rtcReleaseDevice(builder->device);
}

static Box box_of_pair(const Branch *pair) { return box_union(branch_box(pair), branch_box(pair + 1)); }

static bool run_embree(Growth *growth, Pieces pieces, unsigned worker, Branch *root, Error *error) {
    Builder *builder = growth->builder;
    if (!builder->of_worker[worker]) builder->of_worker[worker] = rtcNewBVH(builder->device);
    LeafStyle style = growth->kind == BRANCH_TRIANGLES ? growth->style : (LeafStyle){1, 1};
    struct RTCBuildArguments build = rtcDefaultBuildArguments();
    build.bvh = builder->of_worker[worker], build.userPtr = growth, build.maxDepth = MAX_BINARY_DEPTH;
    build.maxLeafSize = style.capacity, build.minLeafSize = build.sahBlockSize = style.at_once;
    build.primitives = pieces.items, build.primitiveCount = build.primitiveArrayCapacity = pieces.count;
    build.createNode = create_fork, build.createLeaf = create_leaf;
    build.setNodeBounds = set_boxes, build.setNodeChildren = set_children;
    void *top = build.bvh ? rtcBuildBVH(&build) : NULL;
    if (!top) return fail_in_embree(builder->device, error);

    *root = (Branch){0};
    set_target(root, top);
    Box box = root->kind == BRANCH_FORK ? box_of_pair(children_of(top, growth)) : EMPTY_BOX;
    for (size_t i = 0; root->kind != BRANCH_FORK && i < pieces.count; i++)
        box = box_union(box, piece_box(&pieces.items[i]));
    set_box(root, box);
    return true;
}

/* Splits the pieces into groups of at most `limit`, and lists them in order. */
static bool add_groups(Pieces pieces, size_t limit, Tasks *groups, Error *error) {
    while (pieces.count > limit) {
        size_t first = split_in_the_middle(pieces);
        if (!add_groups((Pieces){pieces.items, first}, limit, groups, error)) return false;
        pieces = (Pieces){pieces.items + first, pieces.count - first};
    }
    return ARRAY_PUSH(*groups, (Task){pieces}, error);
}

static bool grow_groups(void *context, size_t index, unsigned worker, Error *error) {
    Growth *growth = context;
    Task *task = &growth->tasks.items[index];
    Tasks groups = {0};
    bool ok = add_groups(task->pieces, GROUP_SIZE, &groups, error) && ARRAY_RESERVE(task->roots, groups.count, error);
    for (size_t i = 0; ok && i < groups.count; i++)
        ok = run_embree(growth, groups.items[i].pieces, worker, &task->roots.items[task->roots.count++], error);
    free(groups.items);
    return ok;
}

static bool add_subtrees(Growth *growth, Branch branch, float largest, Error *error) {
    if (branch.kind != BRANCH_FORK || !(box_half_area(branch_box(&branch)) > largest))
        return ARRAY_PUSH(growth->subtrees, branch, error);
    const Branch *children = &growth->forest->branches.items[branch.index];
    return add_subtrees(growth, children[0], largest, error) && add_subtrees(growth, children[1], largest, error);
}

static bool list_subtrees(Growth *growth, Error *error) {
    const Task *first = growth->tasks.items, *end = first + growth->tasks.count;
    double area = 0, count = 0;
    for (const Task *task = first; task < end; task++)
        for (size_t i = 0; i < task->roots.count; i++)
            area += box_half_area(branch_box(&task->roots.items[i])), count++;
    float largest = (float)(area / count);
    for (const Task *task = first; task < end; task++)
        for (size_t i = 0; i < task->roots.count; i++)
            if (!add_subtrees(growth, task->roots.items[i], largest, error)) return false;
    return true;
}

/* The pieces have been used, so their room serves again for the subtrees, which are no more. */
static bool join_subtrees(Growth *growth, Pieces pieces, Branch *root, Error *error) {
    pieces.count = growth->subtrees.count, growth->kind = BRANCH_FORK;
    for (uint32_t i = 0; i < pieces.count; i++) set_piece(&pieces, i, branch_box(&growth->subtrees.items[i]), i);
    return ARRAY_RESERVE(growth->forest->branches, growth->next_branch + 2 * pieces.count, error) &&
           run_embree(growth, pieces, 0, root, error);
}

static bool grow_by_groups(Growth *growth, Pieces pieces, Branch *root, Error *error) {
    bool ok = add_groups(pieces, TASK_SIZE, &growth->tasks, error) &&
              parallel_for(growth->builder->threads, growth->tasks.count, grow_groups, growth, error) &&
              list_subtrees(growth, error) && join_subtrees(growth, pieces, root, error);
    for (size_t i = 0; i < growth->tasks.count; i++) free(growth->tasks.items[i].roots.items);
    free(growth->tasks.items), free(growth->subtrees.items);
    return ok;
}

bool forest_grow(Forest *forest, Builder *builder, Pieces pieces, BranchKind kind, LeafStyle style, Branch *root,
                 Error *error) {
    *root = (Branch){.kind = BRANCH_EMPTY};
    if (pieces.count == 0) return free(pieces.items), true;
    /* Room for the worst case. The pages that stay untouched cost nothing. */
    size_t branches = forest->branches.count + 2 * pieces.count;
    size_t triangles = forest->triangles.count + (kind == BRANCH_TRIANGLES ? pieces.count : 0);
    Growth growth = {forest, builder, pieces.items, kind, style, .next_branch = (unsigned)forest->branches.count};
    bool ok =
        ((branches | triangles) <= INT32_MAX || fail(error, TALBOT_ERR_INPUT, "the scene has too many triangles")) &&
        ARRAY_RESERVE(forest->branches, branches, error) && ARRAY_RESERVE(forest->triangles, triangles, error) &&
        (pieces.count > TASK_SIZE && are_even(pieces) ? grow_by_groups(&growth, pieces, root, error)
                                                      : run_embree(&growth, pieces, 0, root, error));
    if (ok) forest->branches.count = growth.next_branch, forest->triangles.count = triangles;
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
