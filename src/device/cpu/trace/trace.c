/* One ray at a time, a core stalls on mispredicted branches and dependent loads. Here each pass advances many rays by
 * one step, and sorts them into queues by their next step without a branch, so the core overlaps their latencies. */
#include "device/cpu/trace/lane.h"
#include "kernel/geometry/sphere_hit.h"

enum { IN_FLIGHT = 48, PREFETCHED_LINES = sizeof(CpuLeaf) / 64 };

/* Where the next lane goes in each queue. */
typedef struct {
    Lane **nodes, **leaves, **others;
} Tails;

/* Writes the lane to every queue, and advances only the right one. */
INLINE void enqueue(const char *tree, Lane *lane, Link link, Tails *tails) {
    lane->link = link;
    for (uintptr_t line = 0; line < PREFETCHED_LINES;
         line++) /* NOLINTNEXTLINE(performance-no-int-to-ptr): may lie outside the tree. */
        __builtin_prefetch((const void *)((uintptr_t)tree + (uintptr_t)link * LINK_UNIT + 64 * line));
    *tails->nodes = *tails->leaves = *tails->others = lane;
    tails->nodes += link & LINK_NODE;
    tails->leaves += (link & LINK_LEAF) / LINK_LEAF;
    tails->others += !(link & (LINK_NODE | LINK_LEAF));
}

INLINE void pop(const char *tree, Lane *lane, uint32_t depth, Tails *tails) {
    lane->depth = depth - 1;
    enqueue(tree, lane, lane->stack[depth - 1], tails);
}

INLINE void push_marker(Lane *lane, Link marker) {
    lane->stack[lane->depth] = marker, lane->entry[lane->depth++] = INT32_MIN;
}

INLINE void start(const Batch *batch, Lane *lane, uint32_t index) {
    const Ray *ray = &batch->rays[index];
    aim(&lane->local, unpack3(ray->origin), unpack3(ray->direction));
    lane->local.instance = NONE, lane->local.masked = 0;
    lane->reach = (int32_t)floatBitsToUint(clamp(ray->reach, 0.0f, FAR_AWAY));
    lane->index = index, lane->link = batch->tracer.tree->root, lane->depth = 0;
    lane->found[0] = (Candidate){0, 0, 1, NONE, NONE};
    push_marker(lane, LINK_FINISH);
}

INLINE void finish(const Batch *batch, const Lane *lane, bool any_hit) {
    Hit *hit = &batch->hits[lane->index];
    if (any_hit)
        hit->primitive = lane->found[0].primitive, hit->instance = lane->found[0].instance;
    else
        *hit = hit_of(lane->found[0], lane->reach);
}

/* The direction keeps its scale, so distances mean the same in both spaces. */
INLINE void enter_instance(const Batch *batch, Lane *lane, uint32_t index) {
    const CpuTree *tree = batch->tracer.tree;
    const Instance *instance = &tree->geometry.instances[index];
    const Ray *ray = &batch->rays[lane->index];
    lane->world = lane->local;
    aim(&lane->local, affine_vector(instance->to_object, unpack3(ray->origin) - unpack3(instance->to_world.origin)),
        affine_vector(instance->to_object, unpack3(ray->direction)));
    lane->local.instance = index, lane->local.masked = tree->geometry.shapes[index].flags & SHAPE_MASKED ? 0xff : 0;
    push_marker(lane, LINK_LEAVE_INSTANCE);
    lane->stack[lane->depth++] = tree->prototype_roots[tree->geometry.prototype_of_instance[index]];
}

static void visit_sphere(const Batch *batch, Lane *lane, uint32_t index, bool any_hit) {
    const Geometry *geometry = &batch->tracer.tree->geometry;
    const Sphere *sphere = &geometry->spheres[index];
    const Ray *ray = &batch->rays[lane->index];
    vec2 distances = sphere_distances(*sphere, *ray);
    for (int side = 0; side < 2; side++) {
        Hit hit = {distances[side], 0, 0, SPHERE_PRIMITIVE + index, NONE};
        if (!(hit.distance > 0 && hit.distance < uintBitsToFloat((uint32_t)lane->reach))) continue;
        bool masked = geometry->shapes[sphere->shape].flags & SHAPE_MASKED;
        if (masked && !batch->tracer.filter(batch->tracer.context, ray, &hit)) continue;
        lane->found[0] = (Candidate){0, 0, 1, hit.primitive, NONE};
        lane->reach = (int32_t)floatBitsToUint(hit.distance);
        lane->depth = any_hit ? 1 : prune_stack(lane);
        return;
    }
}

/* Leaves the next step on top of the stack. */
INLINE void visit_object(const Batch *batch, Lane *lane, bool any_hit) {
    uint32_t index = lane->link / LINK_UNIT - 1;
    if (lane->link == LINK_LEAVE_INSTANCE)
        lane->local = lane->world;
    else if (lane->link & LINK_SPHERE)
        visit_sphere(batch, lane, index, any_hit);
    else
        enter_instance(batch, lane, index);
}

INLINE const void *target_of(const char *tree, const Lane *lane, size_t kind) {
    return tree + ((size_t)lane->link - kind) * LINK_UNIT;
}

/* A closest-hit step is one long chain of dependent instructions, and the core overlaps more of them when it is cut
 * into several loops. A queue is refilled while it is read: the writing never overtakes the reading. */
INLINE void advance_nodes(const char *tree, Lane **queue, Tails *tails, bool any_hit) {
    Lane **end = tails->nodes;
    tails->nodes = queue;
    for (Lane **at = queue; at != end; at++) {
        uint32_t depth = visit_node(*at, target_of(tree, *at, LINK_NODE), any_hit);
        if (any_hit)
            pop(tree, *at, depth, tails);
        else
            (*at)->depth = depth;
    }
    for (Lane **at = queue; !any_hit && at != end; at++) pop(tree, *at, (*at)->depth, tails);
}

INLINE void advance_leaves(const Batch *batch, const char *tree, Lane **queue, Tails *tails, bool any_hit) {
    Lane **end = tails->leaves;
    tails->leaves = queue;
    for (Lane **at = queue; at != end; at++) {
        uint32_t hit = visit_leaf(batch, *at, target_of(tree, *at, LINK_LEAF), any_hit);
        if (any_hit) pop(tree, *at, 1 + (((*at)->depth - 1) & (hit - 1)), tails); /* After a hit, only LINK_FINISH. */
    }
    if (any_hit) return;
    for (Lane **at = queue; at != end; at++) (*at)->depth = prune_stack(*at);
    for (Lane **at = queue; at != end; at++) pop(tree, *at, (*at)->depth, tails);
}

INLINE void trace_batch(const Batch *batch, uint32_t count, bool any_hit) {
    const char *tree = batch->tracer.tree->bytes;
    Lane lanes[IN_FLIGHT], *nodes[IN_FLIGHT + 1], *leaves[IN_FLIGHT + 1], *others[IN_FLIGHT + 1];
    Tails tails = {nodes, leaves, others};
    uint32_t next = 0;
    for (; next < count && next < IN_FLIGHT; next++) start(batch, *tails.nodes++ = &lanes[next], next);

    while (tails.nodes != nodes || tails.leaves != leaves) {
        advance_nodes(tree, nodes, &tails, any_hit);
        if (tails.nodes - nodes >= IN_FLIGHT / 2)
            continue; /* The end of each loop mispredicts, so short queues wait. */
        advance_leaves(batch, tree, leaves, &tails, any_hit);
        while (tails.others != others) {
            Lane *lane = *--tails.others;
            if (lane->link != LINK_FINISH) {
                visit_object(batch, lane, any_hit);
                pop(tree, lane, lane->depth, &tails);
                continue;
            }
            finish(batch, lane, any_hit);
            if (next < count) start(batch, *tails.nodes++ = lane, next++);
        }
    }
}

void FOR_THIS_ISA(trace_closest)(const Tracer *tracer, const Ray *rays, Hit *hits, uint32_t count) {
    trace_batch(&(Batch){*tracer, rays, hits}, count, false);
}

void FOR_THIS_ISA(trace_any)(const Tracer *tracer, const Ray *rays, Hit *hits, uint32_t count) {
    trace_batch(&(Batch){*tracer, rays, hits}, count, true);
}
