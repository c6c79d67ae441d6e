/* One ray in flight, and its steps through nodes and leaves. No branch here depends on the ray, masks aside. */
#pragma once
#include "device/cpu/trace/trace.h"
#include "device/cpu/trace/vector8.h"

enum {
    /* Each level leaves at most seven links waiting. Whole vectors are stored, so the top needs room too. */
    STACK_SIZE = 2 * TREE_MAX_LEVELS * (TREE_WIDTH - 1) + 3 * TREE_WIDTH,
    /* A box counts as this many ulps nearer, which covers the rounding of its own test and of the triangle test. */
    BOX_SLACK = 16,
    /* The two links that no node holds. */
    LINK_FINISH = LINK_INSTANCE,
    LINK_LEAVE_INSTANCE = LINK_SPHERE,
};

/* A ray in the space that it is crossing: the world's or an instance's. */
typedef struct {
    vec4 origin, inverse;
    uvec4 near_plane; /* Byte offsets in a node. The last is the octant. */
    /* The rest has its axes turned so that z is the direction's largest component. */
    uint32_t axis[3]; /* Byte offsets in a leaf. */
    float turned_origin[3], slope_x, slope_y, inverse_z;
    uint32_t instance, masked; /* masked has eight bits set in a masked instance. */
} LocalRay;

/* The weights of a hit are worked out once, when the ray ends. */
typedef struct {
    float weight_b, weight_c, weight_sum;
    uint32_t primitive, instance;
} Candidate;

typedef struct {
    _Alignas(64) LocalRay local;
    int32_t reach; /* A float's bits. Positive floats order as integers do, and those compare sooner. */
    uint32_t depth;
    Link link;
    uint32_t index;
    Candidate found[2]; /* The nearest so far, and somewhere to write when a leaf has no hit. */
    Link stack[STACK_SIZE];
    int32_t entry[STACK_SIZE]; /* Where the ray enters each box on the stack. */
    LocalRay world;
} Lane;

typedef struct {
    Tracer tracer;
    const Ray *rays;
    Hit *hits;
} Batch;

INLINE const Float8 *vectors_at(const void *base, size_t offset) {
    return (const Float8 *)((const char *)base + offset);
}

INLINE void aim(LocalRay *ray, vec3 origin, vec3 direction) {
    typedef int32_t Int4 __attribute__((ext_vector_type(4)));
    Int4 bits = (Int4)direction.xyzz, size = bits & INT32_MAX, backwards = bits < 0;
    Int4 raised = __builtin_elementwise_max(size, (Int4)(int32_t)floatBitsToUint(SMALLEST_DIRECTION));
    ray->origin = origin.xyzz;
    ray->inverse = 1.0f / (vec4)(raised | (bits ^ size));
    ray->near_plane = (uvec4)(((Int4){0, 2, 4, 0} - backwards) * (int32_t)sizeof(Float8));
    ray->near_plane.w = (uint32_t)((backwards.x & 1) | (backwards.y & 2) | (backwards.z & 4));

    uint32_t z = size.y > size.x;
    z = size.z > max(size.x, size.y) ? 2 : z;
    const uint32_t axes[3] = {0x21u >> 4 * z & 3, 0x102u >> 4 * z & 3, z};
    for (int k = 0; k < 3; k++) ray->axis[k] = axes[k] * sizeof(Float8[3]), ray->turned_origin[k] = origin[axes[k]];
    ray->inverse_z = ray->inverse[z];
    ray->slope_x = direction[axes[0]] * ray->inverse_z, ray->slope_y = direction[axes[1]] * ray->inverse_z;
}

/* Pushes the children that the ray meets, and returns the depth of the stack. The nearest goes on top, but for a shadow
 * ray the farthest: the boxes around its origin seldom block it, and this saves a fifth of its steps. */
INLINE uint32_t visit_node(Lane *lane, const CpuNode *node, bool any_hit) {
    const LocalRay *ray = &lane->local;
    Int8 near = splat8(0), far = splat8(lane->reach);
    for (int k = 0; k < 3; k++) {
        uint32_t plane = ((const uint32_t *)&ray->near_plane)[k];
        float origin = ((const float *)&ray->origin)[k], inverse = ((const float *)&ray->inverse)[k];
        near = max_int8(near, (Int8)((*vectors_at(node, plane) - origin) * inverse));
        far = min_int8(far, (Int8)((*vectors_at(node, plane ^ sizeof(Float8)) - origin) * inverse));
    }
    near -= BOX_SLACK;
    uint32_t order = node->order[ray->near_plane.w ^ (any_hit ? 7 : 0)], depth = lane->depth;
    return depth + store_in_order(near < far, order, node->links, lane->stack + depth, near,
                                  any_hit ? NULL : lane->entry + depth);
}

typedef struct {
    Float8 weight_b, weight_c, weight_sum;
    Int8 distance; /* A float's bits, or INT32_MAX for a miss. */
} Crossings;

/* The edge test is that of Woop, Benthin and Wald 2013, "Watertight ray/triangle intersection". Their distance loses
 * its sign near a long thin triangle, so this one comes from the plane, and is then kept within the corners' depths. */
INLINE Crossings cross_triangles(const LocalRay *ray, const CpuLeaf *leaf, int32_t reach) {
    const Float8 *p[3];
    Float8 x[3], y[3], z[3], weight[3], normal[3];
    Float8 slope_x = splat_float8(ray->slope_x), slope_y = splat_float8(ray->slope_y);
    for (int k = 0; k < 3; k++) p[k] = vectors_at(leaf, ray->axis[k]);
    for (int c = 0; c < 3; c++) {
        z[c] = p[2][c] - ray->turned_origin[2];
        x[c] = multiply_add(-slope_x, z[c], p[0][c] - ray->turned_origin[0]);
        y[c] = multiply_add(-slope_y, z[c], p[1][c] - ray->turned_origin[1]);
    }
    for (int k = 0; k < 3; k++) {
        int i = (k + 1) % 3, j = (k + 2) % 3;
        weight[k] = x[i] * y[j] - y[i] * x[j]; /* Never fused: a shared edge must give exactly opposite values. */
        normal[k] = product_difference(p[i][1] - p[i][0], p[j][2] - p[j][0], p[j][1] - p[j][0], p[i][2] - p[i][0]);
    }
    Float8 least = min8(weight[0], min8(weight[1], weight[2])), most = max8(weight[0], max8(weight[1], weight[2]));
    Int8 inside = (least >= 0) ^ (most <= 0);

    Float8 height = multiply_add(p[0][0] - ray->turned_origin[0], normal[0],
                                 multiply_add(p[1][0] - ray->turned_origin[1], normal[1], z[0] * normal[2]));
    Float8 depth = height / multiply_add(slope_x, normal[0], multiply_add(slope_y, normal[1], normal[2]));
    depth = min8(max8(depth, min8(z[0], min8(z[1], z[2]))), max8(z[0], max8(z[1], z[2])));
    Int8 distance = (Int8)(depth * ray->inverse_z);
    return (Crossings){weight[1], weight[2], weight[0] + weight[1] + weight[2],
                       select8(inside & (distance > 0) & (distance < reach), distance, splat8(INT32_MAX))};
}

INLINE Candidate candidate_at(const Lane *lane, const CpuLeaf *leaf, const Crossings *crossings, uint32_t slot) {
    return (Candidate){lane_of(crossings->weight_b, slot), lane_of(crossings->weight_c, slot),
                       lane_of(crossings->weight_sum, slot),
                       ((const uint32_t *)&leaf->triangles)[slot & 7] & ~MASKED_TRIANGLE, lane->local.instance};
}

INLINE Hit hit_of(Candidate found, int32_t distance) {
    return (Hit){uintBitsToFloat((uint32_t)distance), found.weight_b / found.weight_sum,
                 found.weight_c / found.weight_sum, found.primitive, found.instance};
}

INLINE uint32_t first_slot(Int8 condition) { return (uint32_t)__builtin_ctz(sign_bits(condition) | 0x100); }

/* Turns hits into misses, nearest first, until one is present. */
static __attribute__((noinline)) Int8 apply_masks(const Batch *batch, const Lane *lane, const CpuLeaf *leaf,
                                                  Crossings crossings, uint32_t masked) {
    for (;;) {
        int32_t nearest = __builtin_reduce_min(crossings.distance);
        uint32_t slot = first_slot(crossings.distance == nearest);
        if (nearest == INT32_MAX || !(masked >> slot & 1)) return crossings.distance;
        Hit hit = hit_of(candidate_at(lane, leaf, &crossings, slot), nearest);
        if (batch->tracer.filter(batch->tracer.context, &batch->rays[lane->index], &hit)) return crossings.distance;
        crossings.distance = select8(LANE_NUMBERS == (int32_t)slot, splat8(INT32_MAX), crossings.distance);
    }
}

/* Drops the stacked boxes that lie beyond the ray's reach. Returns the depth of the stack. */
INLINE uint32_t prune_stack(Lane *lane) {
    int32_t depth = (int32_t)lane->depth, reach = lane->reach, at = 0;
    uint32_t kept = 0;
    do { /* A second turn is rare, so the branch predicts well. */
        for (int half = 0; half < 2; half++, at += TREE_WIDTH) {
            Int8 entry = load8(lane->entry + at);
            kept += store_kept((entry < reach) & (LANE_NUMBERS + at < depth), load8(lane->stack + at),
                               lane->stack + kept, entry, lane->entry + kept);
        }
    } while (__builtin_expect(at < depth, 0));
    return kept;
}

/* True if it finds a hit. */
INLINE bool visit_leaf(const Batch *batch, Lane *lane, const CpuLeaf *leaf, bool any_hit) {
    Crossings crossings = cross_triangles(&lane->local, leaf, lane->reach);
    uint32_t masked = sign_bits(leaf->triangles) | lane->local.masked;
    if (__builtin_expect(masked & sign_bits(crossings.distance != INT32_MAX), 0))
        crossings.distance = apply_masks(batch, lane, leaf, crossings, masked);

    int32_t nearest = __builtin_reduce_min(crossings.distance);
    bool missed = nearest == INT32_MAX;
    lane->found[missed] = candidate_at(lane, leaf, &crossings, first_slot(crossings.distance == nearest));
    if (!any_hit) lane->reach = min(nearest, lane->reach);
    return !missed;
}
