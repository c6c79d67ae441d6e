/* Geometry as the tables store it, and what ray tracing takes and gives. World space is the scene's, recentred. */
#ifndef KERNEL_GEOMETRY_RECORDS_H
#define KERNEL_GEOMETRY_RECORDS_H
#include "kernel/language.h"
#include "kernel/vocabulary.h"

/* In world space, unless its mesh is instanced. */
STRUCT(Vertex) {
    Float3 position;
    float u;
    Float3 normal; /* Zero for flat shading. */
    float v;
};

STRUCT(Triangle) {
    uint a, b, c;
    uint shape; /* NONE in an instanced mesh, where instance i is shape i. */
};

STRUCT(Sphere) {
    Float3 center;
    float radius;
    Float3 x_axis; /* The frame of its texture coordinates. */
    uint shape;
    Float3 y_axis;
    float handedness;
};

/* An affine map: p' = x p.x + y p.y + z p.z + origin. */
STRUCT(Affine) { Float3 x, y, z, origin; };

STRUCT(Instance) { Affine to_world, to_object; };

#define SHAPE_MASKED 0x1u      /* A ray tracer must ask hit_is_present(). */
#define SHAPE_FLIPPED 0x2u     /* Its front is where the stored corners run clockwise, or inside a sphere. */
#define SHAPE_MIRRORED 0x4u    /* Its transform mirrors, which negates the bitangent. */
#define SHAPE_SEE_THROUGH 0x8u /* Shadow rays may cross it. */
#define SHAPE_HAS_UV 0x10u
#define SHAPE_HAS_TANGENTS 0x20u

/* One placed mesh or sphere. */
STRUCT(Shape) {
    uint material, flags, object;
    uint body;             /* That it bounds, or NONE. */
    uint light_map;        /* Plus a primitive, modulo 2^32: its entry in light_of_primitive, if it emits. */
    uint attributes;       /* Plus a vertex times the stride, modulo 2^32: its first entry in attributes. */
    uint attribute_stride; /* How many of the ATTRIBUTE_* it has. */
};

#define ATTRIBUTE_TANGENT 0u
#define ATTRIBUTE_COLOR 1u
#define ATTRIBUTE_UV 2u /* Sets 1 and 2; the next holds set 3. */

/* Looks for hits with 0 < distance < reach. direction has unit length; reach is finite. */
STRUCT(Ray) {
    Float3 origin;
    float reach;
    Float3 direction;
    uint seed; /* Decides which partly opaque surfaces this ray sees. */
};

#define FAR_AWAY 1e30f
#define SPHERE_PRIMITIVE 0x80000000u /* Added to a sphere's index. */

STRUCT(Hit) {
    float distance;
    float u, v;     /* The weights of a triangle's corners b and c. */
    uint primitive; /* NONE for a miss. */
    uint instance;  /* NONE outside instanced meshes. */
};

FUNCTION vec3 affine_vector(Affine map, vec3 v) {
    return unpack3(map.x) * v.x + unpack3(map.y) * v.y + unpack3(map.z) * v.z;
}
FUNCTION vec3 affine_point(Affine map, vec3 p) { return affine_vector(map, p) + unpack3(map.origin); }
/* By the transpose: with the inverse of a map, this carries normals. */
FUNCTION vec3 affine_transposed(Affine map, vec3 v) {
    return vec3(dot(unpack3(map.x), v), dot(unpack3(map.y), v), dot(unpack3(map.z), v));
}

#endif
