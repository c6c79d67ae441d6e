/* The bodies that a path is in: up to four numbers of 16 bits, from the highest down, and then zeros. */
#ifndef KERNEL_MEDIUM_STACK_H
#define KERNEL_MEDIUM_STACK_H
#include "kernel/tables.h"

FUNCTION uint top_body(uvec2 stack) { return stack.x >> 16; }

/* A fifth body pushes the lowest out. */
FUNCTION uvec2 stack_with(uvec2 stack, uint body) {
    uint a = stack.x >> 16, b = stack.x & 0xffffu, c = stack.y >> 16, d = stack.y & 0xffffu;
    return uvec2(max(a, body) << 16 | max(b, min(a, body)), max(c, min(b, body)) << 16 | max(d, min(c, body)));
}

/* Unchanged if the body is not in it. */
FUNCTION uvec2 stack_without(uvec2 stack, uint body) {
    uint a = stack.x >> 16, b = stack.x & 0xffffu, c = stack.y >> 16, d = stack.y & 0xffffu;
    if (body != a && body != b && body != c && body != d) return stack;
    return uvec2((a > body ? a : b) << 16 | (b > body ? b : c), (c > body ? c : d) << 16);
}

STRUCT(Crossing) {
    uvec2 beyond;    /* The stack on the other side. */
    float outer_ior; /* In front of the surface. */
    bool unseen;     /* Light goes straight on, and nothing scatters. */
};

/* A surface inside a higher body is no real boundary (Schmidt and Budge 2002, "Simple nested dielectrics"). */
FUNCTION Crossing crossing_at(Context scene, Shape shape, uvec2 stack, bool behind) {
    Crossing crossing = {stack, 1.0f, false};
    if (!has_feature(scene, FEATURE_BODIES) || shape.body == NONE) return crossing;
    Material material = load_materials(scene, shape.material);
    crossing.unseen = has_flag(material.flags, MATERIAL_INVISIBLE);
    if (material.exterior != NONE) {
        crossing.beyond = uvec2((behind ? material.exterior : shape.body) << 16, 0u);
        return crossing;
    }
    /* A surface in several pieces may be entered through one and left through another. */
    uint body = shape.body;
    if (behind && stack_without(stack, body).x == stack.x &&
        load_bodies(scene, top_body(stack)).material == shape.material)
        body = top_body(stack);
    crossing.beyond = behind ? stack_without(stack, body) : stack_with(stack, body);
    uint outer = top_body(behind ? crossing.beyond : stack);
    crossing.outer_ior = load_bodies(scene, outer).ior;
    crossing.unseen = crossing.unseen || outer >= body ||
                      (has_flag(material.flags, MATERIAL_CLEAR) && abs(material.ior - crossing.outer_ior) < 1e-4f);
    return crossing;
}

#endif
