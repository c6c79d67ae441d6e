/* Normal maps, bump maps, and the repair that keeps them from making black rims. */
#ifndef KERNEL_MATERIAL_SHADING_NORMAL_H
#define KERNEL_MATERIAL_SHADING_NORMAL_H
#include "kernel/geometry/derivatives.h"
#include "kernel/material/texture.h"

/* On the front side. */
FUNCTION vec3 mapped_normal(Frame frame, vec3 local) {
    return unit_or(to_world(frame, vec3(local.x, local.y, abs(local.z))), frame.z);
}

/* The normal of the surface if it were displaced along `normal` by the height map. */
FUNCTION vec3 bumped_normal(Context scene, uint material, Surface surface, Tangents tangents, vec3 normal) {
    if (!input_is_textured(scene, material, INPUT_HEIGHT)) return normal;
    float shift = load_materials(scene, material).bump_step;
    vec3 heights = splat3(0.0f);
    for (int i = 0; i < 3; i++) { /* A loop, so that a GPU inlines the texture's code once. */
        TexturePoint point = surface.point;
        point.uv += vec2(i == 1 ? shift : 0.0f, i == 2 ? shift : 0.0f);
        heights = vec3(heights.y, heights.z, input_at(scene, material, INPUT_HEIGHT, point).x);
    }
    vec3 along_u = tangents.along_u + normal * ((heights.y - heights.x) / shift - dot(normal, tangents.along_u));
    vec3 along_v = tangents.along_v + normal * ((heights.z - heights.x) / shift - dot(normal, tangents.along_v));
    return facing(unit_or(cross(along_u, along_v), normal), normal);
}

/* Bends a shading normal just enough that the mirror direction clears the real surface (Keller et al. 2017, "The Iray
 * light transport simulation and rendering system"). `geometric` is on the side of `from`. */
FUNCTION vec3 repaired_normal(vec3 normal, vec3 geometric, vec3 from) {
    vec3 reflection = mirrored(from, normal);
    float least = min(0.9f * dot(from, geometric), 0.01f), height = dot(reflection, geometric);
    if (height >= least && dot(from, normal) > 0.0f) return normal;
    return unit_or(from + unit_or(reflection + geometric * max(least - height, 0.0f), geometric), geometric);
}

#endif
