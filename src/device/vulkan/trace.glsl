/* Traverses the tree that src/bvh/gpu_tree.h describes. It keeps to the kernel's language, so tests also run it as C.
 * Include it after Context, has_feature, load_tree, load_instances, load_spheres and hit_is_present. */
#include "bvh/tree_limits.h"
#include "kernel/geometry/sphere_hit.h"
#include "kernel/math/elementary.h"

/* A ray in the space that it is crossing: the world's or an instance's. */
STRUCT(LocalRay) {
    vec3 origin, inverse;
    uint forwards; /* In each byte, a bit for each axis that the ray runs up. */
    /* The rest has its axes turned so that z is the direction's largest component. */
    uint axis_x, axis_y, axis_z;
    vec3 turned_origin;
    float slope_x, slope_y, inverse_z;
    uint instance;
    bool masked;
};

/* Children of one node that the ray has yet to visit. A group of nodes has their bits on top, in the ray's order, and
 * the slots that hold nodes at the bottom. A group of primitives has only the low GPU_PRIMITIVE_BITS. */
STRUCT(ChildGroup) { uint first, bits; };

STRUCT(NodeHits) { ChildGroup nodes, primitives; };

#define PRIMITIVE_MASK ((1u << GPU_PRIMITIVE_BITS) - 1u)

FUNCTION float on_axis(vec3 v, uint axis) { return axis == 0u ? v.x : axis == 1u ? v.y : v.z; }
FUNCTION uint byte_of(uint word, int index) { return (word >> (8 * index)) & 0xffu; }
FUNCTION vec3 floats_of(uvec4 word) {
    return vec3(uintBitsToFloat(word.x), uintBitsToFloat(word.y), uintBitsToFloat(word.z));
}
FUNCTION float finite_inverse(float x) { return 1.0f / (abs(x) < SMALLEST_DIRECTION ? SMALLEST_DIRECTION : x); }

FUNCTION LocalRay aim_ray(vec3 origin, vec3 direction, uint instance, bool masked) {
    LocalRay ray;
    ray.origin = origin;
    ray.inverse = vec3(finite_inverse(direction.x), finite_inverse(direction.y), finite_inverse(direction.z));
    ray.forwards = (ray.inverse.x > 0.0f ? 0x01010101u : 0u) | (ray.inverse.y > 0.0f ? 0x02020202u : 0u) |
                   (ray.inverse.z > 0.0f ? 0x04040404u : 0u);
    vec3 size = abs(direction);
    ray.axis_z = size.z > max(size.x, size.y) ? 2u : size.y > size.x ? 1u : 0u;
    ray.axis_x = ray.axis_z == 0u ? 1u : 0u;
    ray.axis_y = ray.axis_z == 2u ? 1u : 2u;
    ray.turned_origin = vec3(on_axis(origin, ray.axis_x), on_axis(origin, ray.axis_y), on_axis(origin, ray.axis_z));
    ray.inverse_z = on_axis(ray.inverse, ray.axis_z);
    ray.slope_x = on_axis(direction, ray.axis_x) * ray.inverse_z;
    ray.slope_y = on_axis(direction, ray.axis_y) * ray.inverse_z;
    ray.instance = instance;
    ray.masked = masked;
    return ray;
}

FUNCTION LocalRay aim_in_world(Ray ray) { return aim_ray(unpack3(ray.origin), unpack3(ray.direction), NONE, false); }

/* The direction keeps its scale, so distances mean the same in both spaces. */
FUNCTION LocalRay aim_in_instance(Context scene, Ray ray, uint index, bool masked) {
    Instance instance = load_instances(scene, index);
    precise vec3 offset = unpack3(ray.origin) - unpack3(instance.to_world.origin);
    return aim_ray(affine_vector(instance.to_object, offset), affine_vector(instance.to_object, unpack3(ray.direction)),
                   index, masked);
}

FUNCTION uvec4 near_planes_first(uvec4 planes, float inverse) { return inverse > 0.0f ? planes : planes.zwxy; }

FUNCTION vec3 cells_of(uint x, uint y, uint z, int slot) {
    return vec3(to_float(byte_of(x, slot)), to_float(byte_of(y, slot)), to_float(byte_of(z, slot)));
}

FUNCTION NodeHits visit_node(Context scene, LocalRay ray, uint order, float reach, uint node) {
    uvec4 grid = load_tree(scene, node), links = load_tree(scene, node + 1u);
    uvec4 x = near_planes_first(load_tree(scene, node + 2u), ray.inverse.x);
    uvec4 y = near_planes_first(load_tree(scene, node + 3u), ray.inverse.y);
    uvec4 z = near_planes_first(load_tree(scene, node + 4u), ray.inverse.z);
    vec3 cell = vec3(uintBitsToFloat(byte_of(grid.w, 0) << 23), uintBitsToFloat(byte_of(grid.w, 1) << 23),
                     uintBitsToFloat(byte_of(grid.w, 2) << 23));
    precise vec3 near_step = cell * ray.inverse, near_start = (floats_of(grid) - ray.origin) * ray.inverse;
    const float slack = 1.000002f; /* Covers the rounding of this test and of the triangle test. */
    vec3 far_step = near_step * slack, far_start = near_start * slack;

    uint met = 0u;
    UNROLLED for (int part = 0; part < 2; part++) {
        uint targets = links[2 + part];
        uint of_nodes = ((targets & (targets << 1)) >> 4 & 0x01010101u) * 7u;
        uint places = (targets ^ (order & of_nodes)) & 0x1f1f1f1fu, bits = targets >> 5 & 0x07070707u;
        UNROLLED for (int slot = 0; slot < 4; slot++) {
            vec3 near = fma(cells_of(x[part], y[part], z[part], slot), near_step, near_start);
            vec3 far = fma(cells_of(x[2 + part], y[2 + part], z[2 + part], slot), far_step, far_start);
            if (max(max(near.x, near.y), max(near.z, 0.0f)) <= min(min(far.x, far.y), min(far.z, reach)))
                met |= byte_of(bits, slot) << byte_of(places, slot);
        }
    }
    NodeHits hits = {{links.x, (met & ~PRIMITIVE_MASK) | byte_of(grid.w, 3)}, {links.y, met & PRIMITIVE_MASK}};
    return hits;
}

FUNCTION float top_half(float x) { return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u); }

/* Products of 12-bit halves are exact, so little cancels (Dekker 1971). Vulkan's fma need not be fused. */
FUNCTION vec3 careful_cross(vec3 a, vec3 b) {
    vec3 a_top = vec3(top_half(a.x), top_half(a.y), top_half(a.z));
    vec3 b_top = vec3(top_half(b.x), top_half(b.y), top_half(b.z));
    precise vec3 product = cross(a_top, b_top) + (cross(a_top, b - b_top) + cross(a - a_top, b));
    return product;
}

FUNCTION bool is_nearer(Context scene, Ray ray, Hit hit, bool masked, float reach) {
    if (!(hit.distance > 0.0f && hit.distance < reach)) return false;
    return !(has_feature(scene, FEATURE_MASKS) && masked) || hit_is_present(scene, ray, hit);
}

/* Each of xs, ys and zs holds the three corners. The edge test is that of Woop, Benthin and Wald 2013, "Watertight
 * ray/triangle intersection". Their distance loses its sign near a long thin triangle, so this one comes from the
 * plane, and is then kept within the corners' depths. A miss has the distance 0. */
FUNCTION Hit cross_triangle(LocalRay ray, vec3 xs, vec3 ys, vec3 zs, uint index) {
    precise vec3 z = zs - ray.turned_origin.z;
    precise vec3 x = fma(splat3(-ray.slope_x), z, xs - ray.turned_origin.x);
    precise vec3 y = fma(splat3(-ray.slope_y), z, ys - ray.turned_origin.y);
    precise vec3 weight = x.yzx * y.zxy - y.yzx * x.zxy;
    Hit hit = {0.0f, 0.0f, 0.0f, index, ray.instance};
    if ((min(weight.x, min(weight.y, weight.z)) >= 0.0f) == (max(weight.x, max(weight.y, weight.z)) <= 0.0f))
        return hit;

    vec3 a = vec3(xs.x, ys.x, zs.x);
    vec3 normal = careful_cross(vec3(xs.y, ys.y, zs.y) - a, vec3(xs.z, ys.z, zs.z) - a);
    precise vec3 to_a = a - ray.turned_origin;
    float depth = dot(to_a, normal) / dot(vec3(ray.slope_x, ray.slope_y, 1.0f), normal);
    hit.distance = clamp(depth, min(z.x, min(z.y, z.z)), max(z.x, max(z.y, z.z))) * ray.inverse_z;
    float scale = 1.0f / (weight.x + weight.y + weight.z);
    hit.u = weight.y * scale;
    hit.v = weight.z * scale;
    return hit;
}

FUNCTION Hit nearer_of_sphere(Context scene, Ray ray, uint index, bool masked, Hit nearest) {
    vec2 distances = sphere_distances(load_spheres(scene, index), ray);
    for (int side = 0; side < 2; side++) {
        Hit hit = {side == 0 ? distances.x : distances.y, 0.0f, 0.0f, SPHERE_PRIMITIVE + index, NONE};
        if (is_nearer(scene, ray, hit, masked, nearest.distance)) return hit;
    }
    return nearest;
}

/* With any_hit, the result is any blocker. A miss has the ray's reach as its distance. */
FUNCTION Hit trace(Context scene, Ray ray, bool any_hit) {
    const bool instanced = has_feature(scene, FEATURE_INSTANCES), spherical = has_feature(scene, FEATURE_SPHERES);
    Hit nearest = {ray.reach, 0.0f, 0.0f, NONE, NONE};
    if (!is_finite(dot(unpack3(ray.origin) + unpack3(ray.direction), splat3(1.0f)))) return nearest;
    LocalRay local = aim_in_world(ray);
    /* Shadow rays start at the far end, since the boxes around their origin seldom block them. */
    const uint reversal = any_hit ? 0x07070707u : 0u;
    ChildGroup stack[2 * TREE_MAX_LEVELS + 2], group = {0u, 1u << 31};
    int depth = 0, world_depth = -1; /* Inside an instance, the stack below world_depth belongs to the world. */
    for (;;) {
        ChildGroup primitives = group;
        if (!instanced || group.bits > PRIMITIVE_MASK) {
            uint place = to_uint(findMSB(group.bits)), slot = (place ^ local.forwards ^ reversal) & 7u;
            uint node = group.first + GPU_NODE_WORDS * to_uint(bitCount(group.bits & ((1u << slot) - 1u)));
            group.bits ^= 1u << place;
            if (group.bits > PRIMITIVE_MASK) stack[depth++] = group;
            NodeHits hits = visit_node(scene, local, local.forwards ^ reversal, nearest.distance, node);
            group = hits.nodes;
            primitives = hits.primitives;
        }

        while (primitives.bits != 0u) {
            uint place = to_uint(findMSB(primitives.bits)), at = primitives.first + GPU_PRIMITIVE_WORDS * place;
            primitives.bits ^= 1u << place;
            uvec4 xs = load_tree(scene, at + local.axis_x), ys = load_tree(scene, at + local.axis_y),
                  zs = load_tree(scene, at + local.axis_z);
            if (!(instanced || spherical) || xs.w != NONE) {
                Hit hit = cross_triangle(local, floats_of(xs), floats_of(ys), floats_of(zs), xs.w & ~MASKED_TRIANGLE);
                if (is_nearer(scene, ray, hit, local.masked || xs.w >= MASKED_TRIANGLE, nearest.distance))
                    nearest = hit;
            } else if (spherical && xs.y == NONE) {
                nearest = nearer_of_sphere(scene, ray, xs.x, xs.z != 0u, nearest);
            } else if (instanced) {
                if (group.bits > PRIMITIVE_MASK) stack[depth++] = group;
                if (primitives.bits != 0u) stack[depth++] = primitives;
                world_depth = depth;
                local = aim_in_instance(scene, ray, xs.x, xs.z != 0u);
                group.first = xs.y;
                group.bits = 1u << 31;
                break;
            }
            if (any_hit && nearest.primitive != NONE) return nearest;
        }

        if (group.bits > PRIMITIVE_MASK) continue;
        if (depth == 0) return nearest;
        if (instanced && depth == world_depth) {
            local = aim_in_world(ray);
            world_depth = -1;
        }
        group = stack[--depth];
    }
}
