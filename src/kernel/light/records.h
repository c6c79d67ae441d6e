/* Lights as the tables store them. */
#ifndef KERNEL_LIGHT_RECORDS_H
#define KERNEL_LIGHT_RECORDS_H
#include "kernel/language.h"

/* A light has one of these kinds. They are bits, so that a set of kinds is a mask. */
#define KIND_POLYGON 0x1u
#define KIND_SPHERE 0x2u
#define KIND_PUNCTUAL 0x4u
#define KIND_DIRECTIONAL 0x8u
#define KIND_SKY 0x10u
#define KINDS_ALL 0x1fu
#define KINDS_LOCAL (KIND_POLYGON | KIND_SPHERE | KIND_PUNCTUAL)

#define LIGHT_PARALLELOGRAM 0x100u /* A polygon that is two triangles of a mesh, such as a rectangle. */
#define LIGHT_FLIPPED 0x200u       /* Its front faces away from cross(edge1, edge2), or into the sphere. */
#define LIGHT_TWO_SIDED 0x400u
#define LIGHT_VARIES 0x800u /* Its material gives its radiance, point by point. */
#define LIGHT_DELTA 0x1000u /* No ray can hit it. */
#define LIGHT_LINEAR_FALLOFF 0x2000u
#define LIGHT_SMOOTH_FALLOFF 0x4000u
#define LIGHT_CONE 0x8000u

STRUCT(Light) {
    Float3 position;   /* A polygon's first corner; a centre. */
    uint flags;        /* With its kind. */
    Float3 edge1;      /* A spot's axis; the direction toward a directional light. */
    float size;        /* A sphere's radius; 1 - cos of a sun's radius; 1 / a punctual light's range. */
    Float3 edge2;      /* A spot's falloff is a ramp from x to y, in the cosine or, if linear, in the angle. */
    float margin;      /* Bounds the error of its surface's position. */
    Float3 strength;   /* Radiance; a punctual light's intensity; a delta directional light's irradiance. */
    float probability; /* Of a distant light, among the distant ones. */
    uint primitive, instance;
    uint tree_slot; /* 4 * node + child. */
    uint padding;
};

#define LIGHT_LEAF 0x80000000u

/* Four children side by side. Each has a bounding sphere, and normals within `spread` of its axis, as a chord. */
STRUCT(LightNode) {
    vec4 center_x, center_y, center_z, radius;
    vec4 axis_x, axis_y, axis_z, spread;
    vec4 thickness; /* How far its emitters lie behind the centre, along the axis. */
    vec4 power;     /* Peak intensity. 0 for a missing child. */
    uvec4 children; /* A node, or LIGHT_LEAF plus a light. */
    uint tree_slot; /* Its own place in its parent, or NONE. */
    uint padding0, padding1, padding2;
};

/* A discrete distribution in the table `distributions`: count + 1 running totals that end at 2^24, then, for each of
 * 2^guide_bits + 1 equal steps, the entry that holds it. */
#define DISTRIBUTION_BITS 24u
STRUCT(Distribution) { uint first, count, guide_bits; };

STRUCT(Sky) {
    Float3 color;
    Float3 x, y, z;     /* Its own axes. */
    uint width, height; /* Of sky_texels. */
    uint light;         /* NONE if it is not sampled. */
    Distribution rows, first_row;
    uint row_stride;
};

#endif
