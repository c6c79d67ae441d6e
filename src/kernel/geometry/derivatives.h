/* How a surface runs near a point. Only some materials ask, so none of this is part of a Surface. */
#ifndef KERNEL_GEOMETRY_DERIVATIVES_H
#define KERNEL_GEOMETRY_DERIVATIVES_H
#include "kernel/geometry/surface.h"

STRUCT(Tangents) {
    vec3 along_u, along_v; /* The position's derivatives by the texture coordinates. */
    Frame frame;           /* Of normal maps and anisotropy, about the smooth normal. It may be left-handed. */
};

FUNCTION vec3 vector_in_world(Context scene, Hit hit, vec3 v) {
    return hit_is_instanced(scene, hit) ? affine_vector(load_instances(scene, hit.instance).to_world, v) : v;
}

FUNCTION Tangents tangents_at(Context scene, Hit hit, Surface surface) {
    Tangents tangents;
    if (hit_is_sphere(scene, hit)) {
        Sphere sphere = hit_sphere(scene, hit);
        vec2 around = circle_point(surface.point.uv.x), down = circle_point(0.5f * surface.point.uv.y);
        tangents.along_u =
            to_world(sphere_frame(sphere), vec3(-around.y, around.x, 0.0f)) * (TWO_PI * sphere.radius * down.y);
        tangents.along_v =
            to_world(sphere_frame(sphere), vec3(down.x * around.x, down.x * around.y, -down.y)) * (PI * sphere.radius);
    } else {
        Corners at = hit_corners(scene, hit);
        vec3 edge1 = vector_in_world(scene, hit, unpack3(at.b.position) - unpack3(at.a.position));
        vec3 edge2 = vector_in_world(scene, hit, unpack3(at.c.position) - unpack3(at.a.position));
        vec2 step1 = vec2(at.b.u - at.a.u, at.b.v - at.a.v), step2 = vec2(at.c.u - at.a.u, at.c.v - at.a.v);
        float area = step1.x * step2.y - step1.y * step2.x;
        bool mapped = abs(area) > 1e-20f;
        tangents.along_u = mapped ? (edge1 * step2.y - edge2 * step1.y) / area : edge1;
        tangents.along_v = mapped ? (edge2 * step1.x - edge1 * step2.x) / area : edge2;
    }
    vec4 given = has_flag(surface.shape.flags, SHAPE_HAS_TANGENTS)
                     ? attribute_at(scene, surface.point, ATTRIBUTE_TANGENT, splat4(0.0f))
                     : splat4(0.0f);
    vec3 tangent = dot(given.xyz, given.xyz) > 0.0f ? vector_in_world(scene, hit, given.xyz) : tangents.along_u;
    tangents.frame = frame_along(surface.smooth_normal, tangent);
    if ((given.w < 0.0f) != has_flag(surface.shape.flags, SHAPE_MIRRORED)) tangents.frame.y = -tangents.frame.y;
    return tangents;
}

FUNCTION vec3 lift_to_tangent_plane(Context scene, Hit hit, Vertex corner, vec3 position, vec3 side) {
    vec3 place = unpack3(corner.position), normal = unpack3(corner.normal);
    if (hit_is_instanced(scene, hit)) {
        Instance instance = load_instances(scene, hit.instance);
        place = affine_point(instance.to_world, place);
        normal = unit_or(affine_transposed(instance.to_object, normal), splat3(0.0f));
    }
    normal = facing(normal, side);
    return normal * max(dot(place - position, normal), 0.0f);
}

/* From a flat triangle up to the curved surface that its normals suggest, on the side of `side`. Zero on a flat mesh
 * (Hanika 2021, "Hacking the shadow terminator"). */
FUNCTION vec3 terminator_lift(Context scene, Hit hit, Surface surface, vec3 side) {
    if (hit_is_sphere(scene, hit)) return splat3(0.0f);
    Corners at = hit_corners(scene, hit);
    return lift_to_tangent_plane(scene, hit, at.a, surface.position, side) * (1.0f - hit.u - hit.v) +
           lift_to_tangent_plane(scene, hit, at.b, surface.position, side) * hit.u +
           lift_to_tangent_plane(scene, hit, at.c, surface.position, side) * hit.v;
}

#endif
