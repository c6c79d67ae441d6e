/* From a hit to a point of a surface, and from there to new rays. */
#ifndef KERNEL_GEOMETRY_SURFACE_H
#define KERNEL_GEOMETRY_SURFACE_H
#include "kernel/math/vector.h"
#include "kernel/tables.h"

/* Four roundings. Margins are sums of this times the size of each term that was rounded (van Antwerpen 2023, "Solving
 * self-intersection artifacts in DirectX Raytracing"). */
#define ROUNDING (1.0f / 4194304.0f)

/* All that a texture may ask about a point. */
STRUCT(TexturePoint) {
    vec2 uv;
    vec2 weights; /* Of corners b and c. */
    uint a, b, c; /* The corners' first attributes. */
    uint attribute_count;
};

STRUCT(Surface) {
    vec3 position;
    vec3 normal;        /* Geometric, toward the front. */
    vec3 smooth_normal; /* On the same side. */
    float margin;       /* A ray that starts this far off, along the normal, cannot hit the surface again. */
    TexturePoint point;
    Shape shape;
};

STRUCT(Corners) { Vertex a, b, c; };

FUNCTION bool hit_is_sphere(Context scene, Hit hit) {
    return has_feature(scene, FEATURE_SPHERES) && hit.primitive >= SPHERE_PRIMITIVE;
}
FUNCTION bool hit_is_instanced(Context scene, Hit hit) {
    return has_feature(scene, FEATURE_INSTANCES) && hit.instance != NONE;
}
FUNCTION Sphere hit_sphere(Context scene, Hit hit) { return load_spheres(scene, hit.primitive - SPHERE_PRIMITIVE); }

FUNCTION Shape hit_shape(Context scene, Hit hit) {
    if (hit_is_sphere(scene, hit)) return load_shapes(scene, hit_sphere(scene, hit).shape);
    return load_shapes(scene, hit_is_instanced(scene, hit) ? hit.instance : load_triangles(scene, hit.primitive).shape);
}

FUNCTION Corners hit_corners(Context scene, Hit hit) {
    Triangle triangle = load_triangles(scene, hit.primitive);
    Corners corners = {load_vertices(scene, triangle.a), load_vertices(scene, triangle.b),
                       load_vertices(scene, triangle.c)};
    return corners;
}

FUNCTION Frame sphere_frame(Sphere sphere) {
    vec3 x = unpack3(sphere.x_axis), y = unpack3(sphere.y_axis);
    Frame frame = {x, y, cross(x, y) * sphere.handedness};
    return frame;
}

FUNCTION vec3 sphere_outward(Sphere sphere, Ray ray, Hit hit) {
    return unit_or(unpack3(ray.origin) - unpack3(sphere.center) + unpack3(ray.direction) * hit.distance,
                   -unpack3(ray.direction));
}

FUNCTION float sphere_margin(Sphere sphere) {
    return ROUNDING * (2.0f * largest(abs(unpack3(sphere.center))) + 6.0f * sphere.radius);
}

FUNCTION TexturePoint texture_point_at(Context scene, Ray ray, Hit hit, Shape shape) {
    TexturePoint point = {vec2(hit.u, hit.v), vec2(hit.u, hit.v), 0u, 0u, 0u, 0u};
    if (hit_is_sphere(scene, hit)) {
        Sphere sphere = hit_sphere(scene, hit);
        vec3 p = to_local(sphere_frame(sphere), sphere_outward(sphere, ray, hit));
        float turns = angle_of(p.y, p.x) * (0.5f * INV_PI);
        point.uv = vec2(turns < 0.0f ? turns + 1.0f : turns, angle_of(sqrt(dot(p.xy, p.xy)), p.z) * INV_PI);
        return point;
    }
    Triangle triangle = load_triangles(scene, hit.primitive);
    point.attribute_count = shape.attribute_stride;
    point.a = shape.attributes + triangle.a * shape.attribute_stride;
    point.b = shape.attributes + triangle.b * shape.attribute_stride;
    point.c = shape.attributes + triangle.c * shape.attribute_stride;
    if (has_flag(shape.flags, SHAPE_HAS_UV)) {
        Corners at = hit_corners(scene, hit);
        vec2 first = vec2(at.a.u, at.a.v);
        point.uv = first + (vec2(at.b.u, at.b.v) - first) * hit.u + (vec2(at.c.u, at.c.v) - first) * hit.v;
    }
    return point;
}

FUNCTION vec4 attribute_at(Context scene, TexturePoint point, uint which, vec4 fallback) {
    if (which >= point.attribute_count) return fallback;
    vec4 first = load_attributes(scene, point.a + which);
    return first + (load_attributes(scene, point.b + which) - first) * point.weights.x +
           (load_attributes(scene, point.c + which) - first) * point.weights.y;
}

/* The size of the terms that affine_vector() rounds. */
FUNCTION vec3 affine_magnitude(Affine map, vec3 p) {
    return abs(unpack3(map.x) * p.x) + abs(unpack3(map.y) * p.y) + abs(unpack3(map.z) * p.z);
}

/* The margin also covers a new ray's way back into the instance. */
FUNCTION Surface surface_in_world(Surface surface, Instance instance) {
    vec3 position = affine_point(instance.to_world, surface.position);
    vec3 normal = affine_transposed(instance.to_object, surface.normal);
    float shrink = 1.0f / length(normal);
    normal *= shrink;
    float inner = surface.margin +
                  ROUNDING * dot(abs(surface.normal),
                                 affine_magnitude(instance.to_object, position - unpack3(instance.to_world.origin)));
    surface.margin =
        inner * shrink + ROUNDING * dot(abs(normal), affine_magnitude(instance.to_world, surface.position) +
                                                         abs(unpack3(instance.to_world.origin)));
    surface.position = position, surface.normal = normal;
    surface.smooth_normal = affine_transposed(instance.to_object, surface.smooth_normal);
    return surface;
}

/* The position is rebuilt from the primitive, so its error does not grow with the length of the ray. */
FUNCTION Surface surface_at(Context scene, Ray ray, Hit hit) {
    Surface surface;
    surface.shape = hit_shape(scene, hit);
    surface.point = texture_point_at(scene, ray, hit, surface.shape);
    if (hit_is_sphere(scene, hit)) {
        Sphere sphere = hit_sphere(scene, hit);
        surface.normal = sphere_outward(sphere, ray, hit), surface.smooth_normal = surface.normal;
        surface.position = unpack3(sphere.center) + surface.normal * sphere.radius;
        surface.margin = sphere_margin(sphere);
    } else {
        Corners at = hit_corners(scene, hit);
        vec3 first = unpack3(at.a.position), edge1 = unpack3(at.b.position) - first,
             edge2 = unpack3(at.c.position) - first;
        float extent = largest(abs(edge1) + abs(edge2));
        surface.position = first + (edge1 * hit.u + edge2 * hit.v);
        /* Scaled by about 1 / extent, exactly, so that its square neither overflows nor vanishes. */
        surface.normal =
            unit_or(cross(edge1, edge2) * uintBitsToFloat(0x7f000000u - (floatBitsToUint(extent) & 0x7f800000u)),
                    vec3(0.0f, 0.0f, 1.0f));
        surface.margin = ROUNDING * (dot(abs(surface.normal), abs(first)) + 1.5f * extent);
        surface.smooth_normal =
            unpack3(at.a.normal) * (1.0f - hit.u - hit.v) + unpack3(at.b.normal) * hit.u + unpack3(at.c.normal) * hit.v;
        if (hit_is_instanced(scene, hit)) surface = surface_in_world(surface, load_instances(scene, hit.instance));
    }
    if (has_flag(surface.shape.flags, SHAPE_FLIPPED)) surface.normal = -surface.normal;
    surface.smooth_normal = facing(unit_or(surface.smooth_normal, surface.normal), surface.normal);
    return surface;
}

/* Just off the surface, on the side that `direction` points to. */
FUNCTION vec3 point_beside(vec3 position, vec3 normal, float margin, vec3 direction) {
    return position + facing(normal, direction) * margin;
}

FUNCTION Ray ray_between(vec3 origin, vec3 end, uint seed) {
    float reach = length(end - origin);
    Ray ray = {pack3(origin), reach, pack3((end - origin) * ratio_or_zero(1.0f, reach)), seed};
    return ray;
}

/* The rest of a ray that crosses a surface. It ends where it would have. */
FUNCTION Ray ray_beyond(Ray ray, Hit hit, Surface surface) {
    vec3 direction = unpack3(ray.direction),
         origin = point_beside(surface.position, surface.normal, surface.margin, direction);
    Ray rest = {pack3(origin), ray.reach, ray.direction, ray.seed};
    if (ray.reach >= FAR_AWAY) return rest;
    rest.reach = 0.0f;
    vec3 end = unpack3(ray.origin) + direction * ray.reach;
    return hit.distance < ray.reach && dot(end - origin, direction) > 0.0f ? ray_between(origin, end, ray.seed) : rest;
}

#endif
