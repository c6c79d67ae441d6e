/* Which light to sample. Distant lights have fixed probabilities. Local ones sit in a four-wide tree, whose children
 * are weighed by a bound on what they can give the shaded point (after Conty Estevez and Kulla 2018). */
#ifndef KERNEL_LIGHT_SELECTION_H
#define KERNEL_LIGHT_SELECTION_H
#include "kernel/sampling/warp.h"
#include "kernel/tables.h"

/* A choice under way, so that a device can advance many at once. It is made once `at` has LIGHT_LEAF. */
STRUCT(LightChoice) {
    uint at;
    float u;
    float probability; /* 0: no light can reach the point. */
};

/* normal is zero for a point that takes light from both sides. The bounds on the cosines are linear in the offset, so
 * they need no trigonometry, and they are positive wherever any light of the child can contribute. */
FUNCTION vec4 child_weights(LightNode node, vec3 position, vec3 normal) {
    vec4 x = node.center_x - position.x, y = node.center_y - position.y, z = node.center_z - position.z;
    vec4 distance_squared = max(x * x + y * y + z * z, max(node.radius * node.radius, splat4(1e-20f)));
    vec4 inverse = 1.0f / sqrt(distance_squared);
    vec4 receiving = (x * normal.x + y * normal.y + z * normal.z + node.radius) * inverse +
                     (dot(normal, normal) > 0.0f ? 0.0f : 1.0f);
    vec4 emitting =
        (node.thickness + node.spread * node.radius - x * node.axis_x - y * node.axis_y - z * node.axis_z) * inverse +
        node.spread;
    return node.power * inverse * inverse * clamp(receiving, 0.0f, 1.0f) * clamp(emitting, 0.0f, 1.0f);
}

FUNCTION float total_of(vec4 weights) { return weights.x + weights.y + weights.z + weights.w; }

FUNCTION LightChoice light_choice_start(Context scene, float u) {
    float share = constants(scene).distant_share;
    if (has_light_kind(scene, KINDS_LOCAL) && u >= share) {
        LightChoice local = {constants(scene).light_root, reuse(u, share, 1.0f - share), 1.0f - share};
        return local;
    }
    uint index = 0u;
    for (u /= share; index + 1u < constants(scene).distant_light_count && u >= load_lights(scene, index).probability;
         index++)
        u -= load_lights(scene, index).probability;
    LightChoice distant = {LIGHT_LEAF + index, 0.0f, share * load_lights(scene, index).probability};
    return distant;
}

FUNCTION bool light_is_chosen(LightChoice choice) { return choice.at >= LIGHT_LEAF; }

/* Goes down one level. */
FUNCTION LightChoice light_choice_step(Context scene, LightChoice choice, vec3 position, vec3 normal) {
    LightNode node = load_light_nodes(scene, choice.at);
    vec4 weights = child_weights(node, position, normal);
    vec4 starts = vec4(0.0f, weights.x, weights.x + weights.y, weights.x + weights.y + weights.z);
    float total = total_of(weights), target = choice.u * total;
    uint child = to_uint(target >= starts.y) + to_uint(target >= starts.z) + to_uint(target >= starts.w);
    LightChoice next = {total > 1e-36f ? node.children[child] : LIGHT_LEAF,
                        reuse(target, starts[child], weights[child]),
                        total > 1e-36f ? choice.probability * (weights[child] / total) : 0.0f};
    return next;
}

/* The probability that the choice ends at this light. It climbs from the leaf, with the same weights. */
FUNCTION float light_probability(Context scene, uint index, vec3 position, vec3 normal) {
    Light light = load_lights(scene, index);
    if (index < constants(scene).distant_light_count) return constants(scene).distant_share * light.probability;
    float probability = 1.0f - constants(scene).distant_share;
    for (uint slot = light.tree_slot; slot != NONE;) {
        LightNode node = load_light_nodes(scene, slot / 4u);
        vec4 weights = child_weights(node, position, normal);
        probability *= total_of(weights) > 1e-36f ? weights[slot % 4u] / total_of(weights) : 0.0f;
        slot = node.tree_slot;
    }
    return probability;
}

#endif
