/* Generated geometry and rays. Only exactly rounded arithmetic is used, so a seed gives the same bits on any machine.
 */
#pragma once
#include "base/memory.h"
#include "scene/geometry.h"

typedef struct {
    ARRAY(Vertex) vertices;
    ARRAY(Triangle) triangles;
    ARRAY(Sphere) spheres;
    ARRAY(Shape) shapes;
    ARRAY(Instance) instances;
    ARRAY(TriangleRange) prototypes;
    ARRAY(uint32_t) prototype_of_instance;
    uint64_t random;
} Fixture;

float random_unit(Fixture *fixture);
vec3 random_point(Fixture *fixture); /* In the cube from -1 to 1. */
vec3 random_direction(Fixture *fixture);
Ray random_ray(Fixture *fixture);
Ray ray_towards(vec3 origin, vec3 target);

/* Add the world's triangles first, then each prototype's with the shape NONE. Instances take the first shapes. */
void add_triangle(Fixture *fixture, vec3 a, vec3 b, vec3 c, uint32_t shape);
void add_soup(Fixture *fixture, uint32_t count, float size, uint32_t shape);
uint32_t add_shape(Fixture *fixture, uint32_t flags);
void add_sphere(Fixture *fixture, vec3 center, float radius, uint32_t shape);
uint32_t end_prototype(Fixture *fixture, size_t first_triangle);
/* Turned at random, stretched by `scale`, and moved to `origin`. */
void add_instance(Fixture *fixture, uint32_t prototype, vec3 scale, vec3 origin, uint32_t flags);

/* Triangles of all sizes, some without area, with spheres and instances. Some of each are masked. */
Fixture mixed_fixture(void);

typedef struct {
    const char *name;
    int cells;       /* Along each edge of the cube that it is made from. */
    float roundness; /* 0 leaves the cube's faces flat, and 1 makes a bumpy ball. */
    Float3 scale, center;
    bool instanced;
    float skew; /* Takes the faces off the axes. */
} ClosedMesh;

enum { CLOSED_MESH_COUNT = 10 };
extern const ClosedMesh closed_meshes[CLOSED_MESH_COUNT];
Fixture closed_fixture(const ClosedMesh *mesh);
/* From inside the mesh to one of its corners, or to a point of an edge. */
Ray ray_at_seam(Fixture *fixture, const ClosedMesh *mesh);

Geometry geometry_of(const Fixture *fixture);
void fixture_free(Fixture *fixture);

/* passes_mask() as a HitFilter. */
bool fixture_mask(const void *context, const Ray *ray, const Hit *hit);
