#include "bvh/cpu_tree.h"

#include "bvh/wide_tree.h"

static size_t leaf_offset(const WideTree *wide, size_t leaf) {
    return wide->nodes.count * sizeof(CpuNode) + leaf * sizeof(CpuLeaf);
}
static Link node_link(uint32_t node) { return (Link)(node * sizeof(CpuNode) / LINK_UNIT) + LINK_NODE; }

static void store_leaf(const Geometry *geometry, const uint32_t *triangles, unsigned count, CpuLeaf *leaf) {
    *leaf = (CpuLeaf){0};
    for (unsigned slot = 0; slot < count; slot++) {
        Triangle triangle = geometry->triangles[triangles[slot]];
        const uint32_t vertices[3] = {triangle.a, triangle.b, triangle.c};
        for (int corner = 0; corner < 3; corner++) {
            vec3 position = unpack3(geometry->vertices[vertices[corner]].position);
            for (int axis = 0; axis < 3; axis++) ((float *)&leaf->corners[axis][corner])[slot] = position[axis];
        }
        leaf->triangles[slot] = (int32_t)tagged_triangle(geometry, triangles[slot]);
    }
}

/* Bit k of an octant is set if its rays run backwards along axis k. Opposite octants have opposite orders. */
static void store_orders(CpuNode *node, const vec3 centers[TREE_WIDTH]) {
    for (int octant = 0; octant < 4; octant++) {
        float along[TREE_WIDTH];
        for (int i = 0; i < TREE_WIDTH; i++)
            along[i] = dot(centers[i], vec3(octant & 1 ? -1 : 1, octant & 2 ? -1 : 1, 1));
        for (uint32_t i = 0; i < TREE_WIDTH; i++) {
            int rank = 0;
            for (uint32_t j = 0; j < TREE_WIDTH; j++) rank += j < i ? along[j] >= along[i] : along[j] > along[i];
            node->order[octant] |= i << 4 * rank, node->order[7 - octant] |= i << 4 * (7 - rank);
        }
    }
}

/* Triangles and vertices lie anywhere, so a node's are all asked for before any is waited for. */
static void prefetch_leaves(const Geometry *geometry, const Forest *forest, const WideNode *node) {
    const Triangle *triangles[TREE_WIDTH * TREE_WIDTH];
    size_t count = 0;
    for (int slot = 0; slot < TREE_WIDTH && node->slots[slot] != NONE; slot++) {
        const Branch *branch = &forest->branches.items[node->slots[slot]];
        for (uint32_t i = 0; branch->kind == BRANCH_TRIANGLES && i < branch->count; i++)
            __builtin_prefetch(triangles[count++] = &geometry->triangles[forest->triangles.items[branch->index + i]]);
    }
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&geometry->vertices[triangles[i]->a]);
        __builtin_prefetch(&geometry->vertices[triangles[i]->b]);
        __builtin_prefetch(&geometry->vertices[triangles[i]->c]);
    }
}

static void store_node(void *context, const WideTree *wide, uint32_t index) {
    const CpuTree *tree = context;
    WideNode source = wide->nodes.items[index];
    prefetch_leaves(&tree->geometry, &wide->forest, &source);
    CpuNode node = {0};
    vec3 centers[TREE_WIDTH] = {0};
    for (int slot = 0; slot < TREE_WIDTH; slot++) {
        const Branch *branch = source.slots[slot] == NONE ? NULL : &wide->forest.branches.items[source.slots[slot]];
        Box box = branch ? branch_box(branch) : EMPTY_BOX;
        for (int axis = 0; axis < 3; axis++)
            node.planes[axis][0][slot] = box.low[axis], node.planes[axis][1][slot] = box.high[axis];
        if (!branch) continue;
        centers[slot] = box.low + box.high;
        Link link = (branch->index + 1) * LINK_UNIT + (branch->kind == BRANCH_SPHERE ? LINK_SPHERE : LINK_INSTANCE);
        if (branch->kind == BRANCH_FORK) link = node_link(source.first_node++);
        if (branch->kind == BRANCH_TRIANGLES) {
            size_t offset = leaf_offset(wide, source.first_triangle_leaf++);
            store_leaf(&tree->geometry, &wide->forest.triangles.items[branch->index], branch->count,
                       (CpuLeaf *)(tree->bytes + offset));
            link = (Link)(offset / LINK_UNIT) + LINK_LEAF;
        }
        node.links[slot] = (int32_t)link;
    }
    store_orders(&node, centers);
    ((CpuNode *)tree->bytes)[index] = node;
}

static bool store_tree(CpuTree *tree, WideTree *wide, unsigned threads, Error *error) {
    tree->size = leaf_offset(wide, wide->triangle_leaf_count);
    if (tree->size / LINK_UNIT > UINT32_MAX ||
        max(tree->geometry.instance_count, tree->geometry.sphere_count) >= UINT32_MAX / LINK_UNIT)
        return fail(error, TALBOT_ERR_INPUT, "the scene is too large: its tree would pass the limit of 32 GiB");
    tree->bytes = allocate_aligned(tree->size, 1, error);
    if (!tree->bytes) return false;
    wide_tree_store(wide, threads, store_node, tree);
    tree->root = node_link(wide->world_root);
    tree->prototype_roots = wide->prototype_roots, wide->prototype_roots = NULL;
    for (uint32_t i = 0; i < tree->geometry.prototype_count; i++)
        tree->prototype_roots[i] = node_link(tree->prototype_roots[i]);
    return true;
}

CpuTree *cpu_tree_build(const Geometry *geometry, unsigned threads, Error *error) {
    CpuTree *tree = allocate(1, sizeof *tree, error);
    if (!tree) return NULL;
    tree->geometry = *geometry;
    WideTree wide;
    TreeStyle style = {.leaves = {TREE_WIDTH, TREE_WIDTH}};
    bool ok = wide_tree_build(geometry, style, threads, &wide, error) && store_tree(tree, &wide, threads, error);
    wide_tree_free(&wide);
    if (!ok) cpu_tree_destroy(tree);
    return ok ? tree : NULL;
}

void cpu_tree_destroy(CpuTree *tree) {
    if (!tree) return;
    free(tree->bytes), free(tree->prototype_roots), free(tree);
}
