/* Merges binary forks into wide nodes of the least total area, by the dynamic programme of Ylitie, Karras and Laine
 * 2017, "Efficient incoherent ray traversal on GPUs through compressed wide BVHs". */
#include "bvh/wide_tree.h"

#include "base/parallel.h"
#include "bvh/reinsertion.h"

#include <string.h>

enum { NODES_PER_TASK = 512 };

/* Entry n is the least area of the nodes of a subtree that may take n slots of the node above it. */
typedef struct {
    float with[TREE_WIDTH];
} Costs;

typedef ARRAY(Branch) Leaves;

/* Of `slots` given to a fork, its first child gets this many. 0 means that the fork stays whole, in one slot. */
static unsigned first_share(const Branch *fork, unsigned slots) { return fork->shares >> 3 * (slots - 1) & 7; }
static void set_first_share(Branch *fork, unsigned slots, unsigned share) { fork->shares |= share << 3 * (slots - 1); }

static Costs plan_merges(Branch *branches, Branch *branch) {
    Costs costs = {0};
    if (branch->kind != BRANCH_FORK) return costs;
    Costs first = plan_merges(branches, &branches[branch->index]);
    Costs second = plan_merges(branches, &branches[branch->index + 1]);
#pragma clang loop unroll(full)
    for (unsigned slots = TREE_WIDTH; slots > 1; slots--) {
        unsigned best = slots / 2;
        float least = first.with[best] + second.with[slots - best];
        for (unsigned share = 1; share < slots; share++) {
            float cost = first.with[share] + second.with[slots - share];
            best = cost < least ? share : best, least = min(cost, least);
        }
        if (slots == TREE_WIDTH)
            costs.with[1] = least + box_half_area(branch_box(branch));
        else
            costs.with[slots] = min(least, costs.with[1]);
        set_first_share(branch, slots, costs.with[1] < least ? 0 : best);
    }
    return costs;
}

/* Returns the next free slot. */
static uint32_t *fill_slots(const Branch *branches, uint32_t index, unsigned count, uint32_t *slot) {
    const Branch *branch = &branches[index];
    unsigned share = first_share(branch, count);
    if (branch->kind == BRANCH_EMPTY) return slot;
    if (share == 0) return *slot = index, slot + 1;
    return fill_slots(branches, branch->index + 1, count - share, fill_slots(branches, branch->index, share, slot));
}

static bool add_node(WideTree *tree, TreeStyle style, uint32_t branch, Error *error) {
    WideNode node = {0};
    memset(node.slots, 0xff, sizeof node.slots);
    fill_slots(tree->forest.branches.items, branch, TREE_WIDTH, node.slots);
    if (style.arrange) style.arrange(tree->forest.branches.items, node.slots);
    return ARRAY_PUSH(tree->nodes, node, error);
}

static bool add_children(WideTree *tree, TreeStyle style, size_t parent, Error *error) {
    WideNode *node = &tree->nodes.items[parent];
    node->first_node = (uint32_t)tree->nodes.count;
    node->first_triangle_leaf = tree->triangle_leaf_count, node->first_primitive = tree->primitive_count;
    for (int slot = 0; slot < TREE_WIDTH; slot++) {
        uint32_t index = tree->nodes.items[parent].slots[slot];
        if (index == NONE) continue;
        const Branch *branch = &tree->forest.branches.items[index];
        if (branch->kind == BRANCH_FORK && !add_node(tree, style, index, error)) return false;
        tree->triangle_leaf_count += branch->kind == BRANCH_TRIANGLES, tree->primitive_count += branch->count;
    }
    return true;
}

/* Breadth first, so that the levels that all rays visit lie together. */
static bool add_levels(WideTree *tree, TreeStyle style, Branch root, unsigned *levels, Error *error) {
    size_t next = tree->nodes.count;
    if (!ARRAY_PUSH(tree->forest.branches, root, error) ||
        !add_node(tree, style, (uint32_t)tree->forest.branches.count - 1, error))
        return false;
    for (*levels = 0; next < tree->nodes.count; ++*levels)
        for (size_t end = tree->nodes.count; next < end; next++)
            if (!add_children(tree, style, next, error)) return false;
    return true;
}

static bool list_leaves(const Branch *branches, Branch branch, Leaves *leaves, Error *error) {
    if (branch.kind != BRANCH_FORK) return ARRAY_PUSH(*leaves, branch, error);
    return list_leaves(branches, branches[branch.index], leaves, error) &&
           list_leaves(branches, branches[branch.index + 1], leaves, error);
}

/* Pairs neighbouring leaves, then neighbouring pairs, and so on: slower to trace, but 11 levels hold any scene. */
static bool balance(Forest *forest, Branch *root, Error *error) {
    Leaves row = {0};
    bool ok = list_leaves(forest->branches.items, *root, &row, error);
    for (size_t step = 1; ok && step < row.count; step *= 2)
        for (size_t i = 0; ok && i + step < row.count; i += 2 * step) {
            ok = forest_join(forest, &row.items[i], row.items[i + step], error);
            for (unsigned slots = 2; slots <= TREE_WIDTH; slots++) set_first_share(&row.items[i], slots, slots / 2);
        }
    if (ok) *root = row.items[0];
    free(row.items);
    return ok;
}

static bool add_tree(WideTree *tree, TreeStyle style, Branch root, uint32_t *root_node, Error *error) {
    uint32_t leaves = tree->triangle_leaf_count, primitives = tree->primitive_count;
    unsigned levels;
    *root_node = (uint32_t)tree->nodes.count;
    plan_merges(tree->forest.branches.items, &root);
    if (!add_levels(tree, style, root, &levels, error)) return false;
    if (levels <= TREE_MAX_LEVELS) return true;
    tree->nodes.count = *root_node, tree->triangle_leaf_count = leaves, tree->primitive_count = primitives;
    return balance(&tree->forest, &root, error) && add_levels(tree, style, root, &levels, error);
}

typedef struct {
    const Geometry *geometry;
    TreeStyle style;
    unsigned threads;
    Builder builder;
    Hull *hulls;
    WideTree *tree;
} Job;

static bool grow_triangles(Job *job, TriangleRange range, Branch *root, Error *error) {
    Pieces pieces;
    return triangle_pieces(job->geometry, range, job->threads, &pieces, error) &&
           forest_grow(&job->tree->forest, &job->builder, pieces, BRANCH_TRIANGLES, job->style.leaves, root, error);
}

static bool add_prototype(Job *job, uint32_t prototype, Error *error) {
    WideTree *tree = job->tree;
    size_t first = tree->forest.branches.count;
    Branch root;
    if (!grow_triangles(job, job->geometry->prototypes[prototype], &root, error) ||
        !forest_improve(&tree->forest, first, &root, error) ||
        !add_tree(tree, job->style, root, &tree->prototype_roots[prototype], error))
        return false;
    const uint32_t *slots = tree->nodes.items[tree->prototype_roots[prototype]].slots;
    Hull *hull = &job->hulls[prototype];
    for (int i = 0; i < TREE_WIDTH; i++)
        if (slots[i] != NONE) hull->boxes[hull->count++] = branch_box(&tree->forest.branches.items[slots[i]]);
    return true;
}

/* Each kind of primitive is sorted on its own, so that no leaf mixes them. */
static bool add_world(Job *job, Error *error) {
    Forest *forest = &job->tree->forest;
    size_t first = forest->branches.count;
    Branch root, spheres, instances;
    Pieces pieces;
    return grow_triangles(job, (TriangleRange){0, job->geometry->world_triangle_count}, &root, error) &&
           sphere_pieces(job->geometry, &pieces, error) &&
           forest_grow(forest, &job->builder, pieces, BRANCH_SPHERE, job->style.leaves, &spheres, error) &&
           instance_pieces(job->geometry, job->hulls, &pieces, error) &&
           forest_grow(forest, &job->builder, pieces, BRANCH_INSTANCE, job->style.leaves, &instances, error) &&
           forest_join(forest, &root, spheres, error) && forest_join(forest, &root, instances, error) &&
           forest_improve(forest, first, &root, error) &&
           add_tree(job->tree, job->style, root, &job->tree->world_root, error);
}

bool wide_tree_build(const Geometry *geometry, TreeStyle style, unsigned threads, WideTree *tree, Error *error) {
    *tree = (WideTree){.prototype_roots = allocate(geometry->prototype_count, sizeof(uint32_t), error)};
    Job job = {geometry, style, threads, .hulls = allocate(geometry->prototype_count, sizeof(Hull), error), tree};
    bool ok = tree->prototype_roots && job.hulls && builder_open(&job.builder, threads, error);
    for (uint32_t i = 0; ok && i < geometry->prototype_count; i++) ok = add_prototype(&job, i, error);
    ok = ok && add_world(&job, error);
    builder_close(&job.builder);
    free(job.hulls);
    return ok;
}

void wide_tree_free(WideTree *tree) {
    forest_free(&tree->forest);
    free(tree->nodes.items), free(tree->prototype_roots);
    *tree = (WideTree){0};
}

typedef struct {
    const WideTree *tree;
    NodeStore *store;
    void *context;
} Storing;

static bool store_nodes(void *context, size_t task, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Storing *storing = context;
    for (size_t i = task * NODES_PER_TASK; i < (task + 1) * NODES_PER_TASK && i < storing->tree->nodes.count; i++)
        storing->store(storing->context, storing->tree, (uint32_t)i);
    return true;
}

void wide_tree_store(const WideTree *tree, unsigned threads, NodeStore *store, void *context) {
    Storing storing = {tree, store, context};
    Error never;
    parallel_for(threads, (tree->nodes.count + NODES_PER_TASK - 1) / NODES_PER_TASK, store_nodes, &storing, &never);
}
