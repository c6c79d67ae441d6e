/* Splits lights by position or by normal, wherever power times extent times the spread of normals is least. */
#include "scene/pack/light_tree.h"

#include "kernel/math/vector.h"

enum { BINS = 12, AXES = 6, MAX_UNEVEN_DEPTH = 16 };

typedef struct {
    vec3 low, high;
    vec3 normal; /* Zero if it shines every way. In a group: the sum. */
    float power;
    uint32_t light; /* In a group: how many. */
} Item;

typedef struct {
    Item *first;
    uint32_t count;
} Range;

typedef struct {
    Light *lights;
    ARRAY(LightNode) nodes;
} TreeBuild;

#define EMPTY_GROUP ((Item){splat3(INFINITY), splat3(-INFINITY)})

static vec3 corner_of(const Light *light, int corner) {
    if (!(light->flags & KIND_POLYGON) || (corner == 3 && !(light->flags & LIGHT_PARALLELOGRAM)))
        return unpack3(light->position);
    return unpack3(light->position) + unpack3(light->edge1) * (float)(corner & 1) +
           unpack3(light->edge2) * (float)(corner >> 1);
}

static float reach_of(const Light *light) { return light->margin + (light->flags & KIND_SPHERE ? light->size : 0); }

static Item item_of(const Light *light, uint32_t index, float power) {
    Item item = EMPTY_GROUP;
    for (int corner = 0; corner < 4; corner++) {
        item.low = min(item.low, corner_of(light, corner) - reach_of(light));
        item.high = max(item.high, corner_of(light, corner) + reach_of(light));
    }
    if (light->flags & KIND_POLYGON && !(light->flags & LIGHT_TWO_SIDED))
        item.normal = unit_or(cross(unpack3(light->edge1), unpack3(light->edge2)), splat3(0)) *
                      (light->flags & LIGHT_FLIPPED ? -1.0f : 1.0f);
    float outer_cosine = light->flags & LIGHT_LINEAR_FALLOFF ? cosf(light->edge2.x) : light->edge2.x;
    if (light->flags & LIGHT_CONE && outer_cosine > 0.3f) item.normal = unpack3(light->edge1);
    item.power = power, item.light = index;
    return item;
}

static Item joined(Item group, const Item *item, uint32_t count) {
    return (Item){min(group.low, item->low), max(group.high, item->high), group.normal + item->normal,
                  group.power + item->power, group.light + count};
}

static float cost_of(Item group) {
    vec3 size = group.high - group.low;
    return group.power * dot(size, size) * (4 - 3 * length(group.normal) / (float)group.light);
}

static float key_of(const Item *item, int axis) {
    return axis < 3 ? item->low[axis] + item->high[axis] : item->normal[axis - 3];
}

typedef struct {
    int axis, bin;
    float start, scale, cost;
} Split;

static int bin_of(const Item *item, Split split) {
    return (int)clamp((key_of(item, split.axis) - split.start) * split.scale, 0.0f, BINS - 1.0f);
}

static Split best_split_on(Range range, int axis) {
    float low = INFINITY, high = -INFINITY;
    for (uint32_t i = 0; i < range.count; i++)
        low = min(low, key_of(&range.first[i], axis)), high = max(high, key_of(&range.first[i], axis));
    Split split = {axis, 0, low, BINS / (high - low), INFINITY};
    if (!(high - low > (axis < 3 ? 0 : 0.1f))) return split;
    Item bins[BINS], above[BINS], below = EMPTY_GROUP;
    for (int i = 0; i < BINS; i++) bins[i] = EMPTY_GROUP;
    for (const Item *item = range.first; item < range.first + range.count; item++)
        bins[bin_of(item, split)] = joined(bins[bin_of(item, split)], item, 1);
    for (int i = BINS - 1; i > 0; i--)
        above[i] = joined(i + 1 < BINS ? above[i + 1] : EMPTY_GROUP, &bins[i], bins[i].light);
    for (int i = 1; i < BINS; i++) {
        below = joined(below, &bins[i - 1], bins[i - 1].light);
        float cost = below.light && above[i].light ? cost_of(below) + cost_of(above[i]) : INFINITY;
        if (cost < split.cost) split.cost = cost, split.bin = i;
    }
    return split;
}

/* Returns the size of the first part. */
static uint32_t divide(Range range, int depth) {
    Split best = {.cost = INFINITY};
    for (int axis = 0; axis < AXES && range.count > 2 && depth < MAX_UNEVEN_DEPTH; axis++) {
        Split split = best_split_on(range, axis);
        if (split.cost < best.cost) best = split;
    }
    if (!is_finite(best.cost)) return range.count / 2;
    uint32_t kept = 0;
    for (Item *item = range.first; item < range.first + range.count; item++) {
        if (bin_of(item, best) >= best.bin) continue;
        Item moved = *item;
        *item = range.first[kept], range.first[kept++] = moved;
    }
    return kept;
}

static void bound_child(const TreeBuild *build, Range range, LightNode *node, int child) {
    Item group = EMPTY_GROUP;
    for (uint32_t i = 0; i < range.count; i++) group = joined(group, &range.first[i], 1);
    vec3 center = (group.low + group.high) / 2, axis = group.normal / (float)range.count;
    float spread = 0, radius = 0, thickness = 0;
    for (const Item *item = range.first; item < range.first + range.count; item++)
        spread = max(spread, dot(item->normal, item->normal) > 0 ? length(item->normal - axis) : 1);
    if (spread >= 1) axis = 0, spread = 1;
    for (const Item *item = range.first; item < range.first + range.count; item++) {
        const Light *light = &build->lights[item->light];
        for (int corner = 0; corner < 4; corner++) {
            radius = max(radius, length(corner_of(light, corner) - center) + reach_of(light));
            thickness = max(thickness, dot(axis, center - corner_of(light, corner)) + reach_of(light));
        }
    }
    node->center_x[child] = center.x, node->center_y[child] = center.y, node->center_z[child] = center.z,
    node->radius[child] = radius;
    node->axis_x[child] = axis.x, node->axis_y[child] = axis.y, node->axis_z[child] = axis.z,
    node->spread[child] = spread;
    node->thickness[child] = thickness, node->power[child] = group.power;
}

static bool build_subtree(TreeBuild *build, Range range, uint32_t slot, int depth, uint32_t *reference, Error *error) {
    if (range.count == 1) {
        build->lights[range.first->light].tree_slot = slot, *reference = LIGHT_LEAF + range.first->light;
        return true;
    }
    Range parts[4] = {range};
    int count = 1;
    for (; count < 4 && (uint32_t)count < range.count; count++) {
        Range *widest = parts;
        for (int i = 1; i < count; i++) widest = parts[i].count > widest->count ? &parts[i] : widest;
        uint32_t kept = divide(*widest, depth);
        parts[count] = (Range){widest->first + kept, widest->count - kept}, widest->count = kept;
    }
    uint32_t index = *reference = (uint32_t)build->nodes.count;
    LightNode node = {.children = LIGHT_LEAF, .tree_slot = slot};
    if (!ARRAY_PUSH(build->nodes, node, error)) return false;
    for (int child = 0; child < count; child++) {
        uint32_t below;
        bound_child(build, parts[child], &node, child);
        if (!build_subtree(build, parts[child], 4 * index + (uint32_t)child, depth + 1, &below, error)) return false;
        node.children[child] = below;
    }
    build->nodes.items[index] = node;
    return true;
}

bool pack_light_tree(PackedScene *packed, const float *powers, Error *error) {
    Constants *constants = &packed->tables.constants;
    uint32_t first = constants->distant_light_count, count = (uint32_t)packed->counts.lights - first;
    if (!count) return true;
    Item *items = allocate(count, sizeof *items, error);
    if (!items) return false;
    float strongest = 0; /* Only ratios matter, and these neither overflow nor vanish. */
    for (uint32_t i = 0; i < count; i++) strongest = max(strongest, powers[first + i]);
    for (uint32_t i = 0; i < count; i++)
        items[i] = item_of(&packed->tables.lights[first + i], first + i, max(powers[first + i] / strongest, 1e-12f));
    TreeBuild build = {packed->tables.lights};
    bool ok = build_subtree(&build, (Range){items, count}, NONE, 0, &constants->light_root, error);
    packed->tables.light_nodes = build.nodes.items, packed->counts.light_nodes = build.nodes.count;
    free(items);
    return ok;
}
