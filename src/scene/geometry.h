/* A scene's packed geometry, as the tree builder sees it. It owns nothing. */
#pragma once
#include "kernel/geometry/records.h"

typedef struct {
    uint32_t first, count;
} TriangleRange;

typedef struct {
    const Vertex *vertices;
    const Triangle *triangles;
    const Sphere *spheres;
    const Shape *shapes;
    const Instance *instances;
    const TriangleRange *prototypes; /* The instanced meshes. */
    const uint32_t *prototype_of_instance;
    uint32_t world_triangle_count; /* The triangles in world space come first. Some may have no area. */
    uint32_t sphere_count, instance_count, prototype_count;
} Geometry;
