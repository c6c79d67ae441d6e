#include "bvh/gpu_tree.h"

#include "bvh/wide_tree.h"

#include <string.h>

typedef struct {
    Float3 origin;
    uint8_t exponents[3], node_slots;
    uint32_t first_node, first_primitive;
    uint8_t targets[TREE_WIDTH];
    uint8_t planes[3][2][TREE_WIDTH];
} GpuNode;
_Static_assert(sizeof(GpuNode) == GPU_NODE_WORDS * sizeof(uvec4), "a node fills its words");

typedef struct {
    const Geometry *geometry;
    uvec4 *words;
} Target;

/* In cells. It covers the rounding of a box test that adds a plane's offset to the grid's origin. */
static const float CELL_MARGIN = 0x1p-10f;

/* The first place is kept for a copy of the world's root. */
static size_t node_word(size_t node) { return (node + 1) * GPU_NODE_WORDS; }
static size_t primitive_word(const WideTree *wide, size_t primitive) {
    return node_word(wide->nodes.count) + primitive * GPU_PRIMITIVE_WORDS;
}

static Box box_of_slots(const Branch *branches, const uint32_t slots[TREE_WIDTH]) {
    Box box = EMPTY_BOX;
    for (int i = 0; i < TREE_WIDTH; i++)
        if (slots[i] != NONE) box = box_union(box, branch_box(&branches[slots[i]]));
    return box;
}

/* Slot s should hold the node that lies furthest towards corner s, since a ray's octant gives the order of the slots.
 * Leaves are tested at once, so they take the slots that remain. */
static void arrange_by_octant(const Branch *branches, uint32_t slots[TREE_WIDTH]) {
    Box whole = box_of_slots(branches, slots);
    uint32_t forks[TREE_WIDTH], leaves[TREE_WIDTH];
    int fork_count = 0, leaf_count = 0;
    for (int i = 0; i < TREE_WIDTH; slots[i++] = NONE) {
        if (slots[i] == NONE) continue;
        if (branches[slots[i]].kind == BRANCH_FORK)
            forks[fork_count++] = slots[i];
        else
            leaves[leaf_count++] = slots[i];
    }
    while (fork_count) {
        int best_fork = 0, best_slot = -1;
        float best = 0;
        for (int fork = 0; fork < fork_count; fork++) {
            Box box = branch_box(&branches[forks[fork]]);
            vec3 offset = box.low + box.high - whole.low - whole.high;
            for (int slot = 0; slot < TREE_WIDTH; slot++) {
                float fit = dot(offset, vec3(slot & 1 ? 1 : -1, slot & 2 ? 1 : -1, slot & 4 ? 1 : -1));
                if (slots[slot] == NONE && (best_slot < 0 || fit > best))
                    best = fit, best_fork = fork, best_slot = slot;
            }
        }
        slots[best_slot] = forks[best_fork], forks[best_fork] = forks[--fork_count];
    }
    for (int slot = 0; slot < TREE_WIDTH && leaf_count; slot++)
        if (slots[slot] == NONE) slots[slot] = leaves[--leaf_count];
}

static void store_triangle(const Geometry *geometry, uint32_t index, uvec4 *words) {
    Triangle triangle = geometry->triangles[index];
    vec3 a = unpack3(geometry->vertices[triangle.a].position), b = unpack3(geometry->vertices[triangle.b].position),
         c = unpack3(geometry->vertices[triangle.c].position);
    for (int k = 0; k < 3; k++)
        words[k] = (uvec4){floatBitsToUint(a[k]), floatBitsToUint(b[k]), floatBitsToUint(c[k]),
                           tagged_triangle(geometry, index)};
}

static void store_leaf(const Geometry *geometry, const WideTree *wide, const Branch *leaf, uvec4 *words) {
    if (leaf->kind == BRANCH_TRIANGLES) {
        for (size_t i = 0; i < leaf->count; i++)
            store_triangle(geometry, wide->forest.triangles.items[leaf->index + i], words + i * GPU_PRIMITIVE_WORDS);
        return;
    }
    uint32_t root = NONE, shape = leaf->index;
    if (leaf->kind == BRANCH_SPHERE)
        shape = geometry->spheres[leaf->index].shape;
    else
        root = (uint32_t)node_word(wide->prototype_roots[geometry->prototype_of_instance[leaf->index]]);
    words[0] = words[1] = words[2] = (uvec4){leaf->index, root, geometry->shapes[shape].flags & SHAPE_MASKED, NONE};
}

static void store_planes(GpuNode *node, int slot, Box box) {
    for (int k = 0; k < 3; k++) {
        float origin = unpack3(node->origin)[k], per_unit = uintBitsToFloat((254u - node->exponents[k]) << 23);
        node->planes[k][0][slot] = (uint8_t)max(floor((box.low[k] - origin) * per_unit - CELL_MARGIN), 0.0f);
        node->planes[k][1][slot] = (uint8_t)((box.high[k] - origin) * per_unit + CELL_MARGIN + 1);
    }
}

static void store_node(void *context, const WideTree *wide, uint32_t index) {
    const Target *target = context;
    const WideNode *source = &wide->nodes.items[index];
    Box whole = box_of_slots(wide->forest.branches.items, source->slots);
    GpuNode node = {pack3(whole.low), .first_node = (uint32_t)node_word(source->first_node),
                    .first_primitive = (uint32_t)primitive_word(wide, source->first_primitive)};
    for (int k = 0; k < 3; k++) /* The next power of two. */
        node.exponents[k] = (uint8_t)((floatBitsToUint(max(box_size(whole)[k] / 254.5f, 0x1p-100f)) >> 23) + 1);
    for (uint32_t slot = 0, primitives = 0; slot < TREE_WIDTH; slot++) {
        if (source->slots[slot] == NONE) continue;
        const Branch *branch = &wide->forest.branches.items[source->slots[slot]];
        store_planes(&node, (int)slot, branch_box(branch));
        if (branch->kind == BRANCH_FORK) {
            node.node_slots |= 1 << slot, node.targets[slot] = (uint8_t)(1 << 5 | (GPU_PRIMITIVE_BITS + slot));
            continue;
        }
        store_leaf(target->geometry, wide, branch,
                   target->words + primitive_word(wide, source->first_primitive + primitives));
        node.targets[slot] = (uint8_t)(((1u << branch->count) - 1) << 5 | primitives);
        primitives += branch->count;
    }
    memcpy(target->words + node_word(index), &node, sizeof node);
    if (index == wide->world_root) memcpy(target->words, &node, sizeof node);
}

static bool store_tree(const Geometry *geometry, const WideTree *wide, unsigned threads, GpuTree *tree, Error *error) {
    size_t count = primitive_word(wide, wide->primitive_count);
    if (count >= NONE)
        return fail(error, TALBOT_ERR_INPUT, "the scene is too large: its tree would pass the limit of 64 GiB");
    Target target = {geometry, allocate_aligned(count, sizeof(uvec4), error)};
    if (!target.words) return false;
    wide_tree_store(wide, threads, store_node, &target);
    *tree = (GpuTree){target.words, count};
    return true;
}

bool gpu_tree_build(const Geometry *geometry, unsigned threads, GpuTree *tree, Error *error) {
    *tree = (GpuTree){0};
    WideTree wide;
    TreeStyle style = {{.capacity = GPU_PRIMITIVE_BITS / TREE_WIDTH, .at_once = 1}, arrange_by_octant};
    bool ok =
        wide_tree_build(geometry, style, threads, &wide, error) && store_tree(geometry, &wide, threads, tree, error);
    wide_tree_free(&wide);
    return ok;
}
