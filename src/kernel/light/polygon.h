/* Triangles and parallelograms, sampled uniformly by solid angle. */
#ifndef KERNEL_LIGHT_POLYGON_H
#define KERNEL_LIGHT_POLYGON_H
#include "kernel/sampling/warp.h"
#include "kernel/tables.h"

/* Below this, single precision cannot place a direction well inside the polygon, and sampling by area is as good. */
#define LEAST_SOLID_ANGLE 2e-3f

/* Unit vectors to its corners. Half its solid angle is angle_of(volume, base) (Van Oosterom and Strackee 1983). */
STRUCT(SphericalTriangle) {
    vec3 a, b, c;
    float volume, solid_angle;
};

/* volume is |det(a, b, c)|, which the caller has more precisely from the edges. */
FUNCTION SphericalTriangle spherical_triangle(vec3 a, vec3 b, vec3 c, float volume) {
    float inverse_a = 1.0f / length(a), inverse_b = 1.0f / length(b), inverse_c = 1.0f / length(c);
    SphericalTriangle seen = {a * inverse_a, b * inverse_b, c * inverse_c, volume * inverse_a * inverse_b * inverse_c,
                              0.0f};
    seen.solid_angle =
        2.0f * angle_of(seen.volume, 1.0f + dot(seen.a, seen.b) + dot(seen.b, seen.c) + dot(seen.a, seen.c));
    return seen;
}

/* Arvo 1995, in the form of Peters 2021: cut off the part (a, b, c') that has u.x of the solid angle, then go along
 * the arc from b to c'. */
FUNCTION vec3 sample_spherical_triangle(SphericalTriangle seen, vec2 u) {
    vec2 half_angle = circle_point(u.x * seen.solid_angle * (0.25f * INV_PI));
    vec3 bisector = seen.a * (seen.volume * half_angle.x - dot(seen.a + seen.b, seen.c) * half_angle.y) +
                    seen.c * ((1.0f + dot(seen.a, seen.b)) * half_angle.y);
    vec3 chord = mirrored(seen.a, unit_or(bisector, seen.a)) - seen.b;
    float whole_drop = 0.5f * dot(chord, chord), drop = whole_drop * u.y; /* 1 - cos, which is uniform. */
    vec3 across = unit_or(chord + seen.b * whole_drop, splat3(0.0f));
    return seen.b * (1.0f - drop) + across * safe_sqrt(drop * (2.0f - drop));
}

/* A polygon as one point sees it. */
STRUCT(PolygonView) {
    SphericalTriangle first, second; /* They share b, so their strata join. */
    float solid_angle;
    vec3 normal;  /* Of twice a triangle's area. */
    float height; /* The plane's offset from the point, times the normal's length. */
    bool by_area;
};

FUNCTION PolygonView polygon_view(Light light, vec3 position) {
    vec3 corner = unpack3(light.position) - position, edge1 = unpack3(light.edge1), edge2 = unpack3(light.edge2);
    bool four = has_flag(light.flags, LIGHT_PARALLELOGRAM);
    PolygonView view;
    view.normal = cross(edge1, edge2), view.height = dot(view.normal, corner);
    vec3 third = corner + edge2 + (four ? edge1 : splat3(0.0f));
    view.first = spherical_triangle(corner + edge1, corner, third, abs(view.height));
    view.second = spherical_triangle(third, corner, corner + edge2, abs(view.height));
    view.solid_angle = view.first.solid_angle + (four ? view.second.solid_angle : 0.0f);
    view.by_area = !(view.solid_angle > LEAST_SOLID_ANGLE);
    return view;
}

/* Per steradian, for a direction that meets the polygon at this distance. */
FUNCTION float polygon_density(Light light, vec3 position, vec3 direction, float distance) {
    PolygonView view = polygon_view(light, position);
    float projected_area =
        abs(dot(view.normal, direction)) * (has_flag(light.flags, LIGHT_PARALLELOGRAM) ? 1.0f : 0.5f);
    return view.by_area ? ratio_or_zero(square(distance), projected_area) : 1.0f / view.solid_angle;
}

/* Uniform by area, from the first corner. */
FUNCTION vec3 polygon_offset(Light light, vec2 u) {
    vec2 weights = has_flag(light.flags, LIGHT_PARALLELOGRAM) ? u : sample_triangle(u);
    return unpack3(light.edge1) * weights.x + unpack3(light.edge2) * weights.y;
}

/* From position to a point of the polygon. */
FUNCTION vec3 polygon_aim(Light light, vec3 position, vec2 u) {
    PolygonView view = polygon_view(light, position);
    if (view.by_area) return unpack3(light.position) - position + polygon_offset(light, u);
    float share = view.first.solid_angle / view.solid_angle;
    bool first = u.x < share || !has_flag(light.flags, LIGHT_PARALLELOGRAM);
    SphericalTriangle part = {first ? view.first.a : view.second.a, view.first.b, first ? view.first.c : view.second.c,
                              first ? view.first.volume : view.second.volume,
                              first ? view.first.solid_angle : view.second.solid_angle};
    vec3 direction =
        sample_spherical_triangle(part, vec2(reuse(u.x, first ? 0.0f : share, first ? share : 1.0f - share), u.y));
    return direction * ratio_or_zero(abs(view.height), abs(dot(view.normal, direction)));
}

/* The weights of the two edges that lead to a point of the plane. */
FUNCTION vec2 polygon_weights(Light light, vec3 point) {
    vec3 offset = point - unpack3(light.position), normal = cross(unpack3(light.edge1), unpack3(light.edge2));
    vec3 dual = normalize(normal) / length(normal);
    return vec2(saturate(dot(cross(offset, unpack3(light.edge2)), dual)),
                saturate(dot(cross(unpack3(light.edge1), offset), dual)));
}

#endif
