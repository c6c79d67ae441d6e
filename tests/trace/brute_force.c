#include "trace/brute_force.h"

#include "trace/fixture.h"

typedef double Double3 __attribute__((ext_vector_type(3)));

typedef struct {
    const Geometry *geometry;
    const Ray *ray;
    Hit nearest;
    double nearest_doubt; /* The distance of the first close call. */
} Search;

static const double DOUBT = 1e-4;

static Double3 widen(Float3 v) { return (Double3){v.x, v.y, v.z}; }
static double inner(Double3 a, Double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Double3 outer(Double3 a, Double3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

static Double3 placed(const Search *search, uint32_t vertex, uint32_t instance) {
    Double3 p = widen(search->geometry->vertices[vertex].position);
    if (instance == NONE) return p;
    Affine map = search->geometry->instances[instance].to_world;
    return widen(map.x) * p.x + widen(map.y) * p.y + widen(map.z) * p.z + widen(map.origin);
}

/* margin is positive inside the primitive. */
static void consider(Search *search, Hit hit, double margin, uint32_t shape) {
    double lead = search->nearest.distance - hit.distance;
    if (!(margin > -DOUBT && hit.distance > -DOUBT && lead > -DOUBT)) return;
    if (margin < DOUBT || hit.distance < DOUBT || lead < DOUBT)
        search->nearest_doubt = fmin(search->nearest_doubt, hit.distance);
    if (margin < 0 || hit.distance <= 0 || lead <= 0) return;
    if (!(search->geometry->shapes[shape].flags & SHAPE_MASKED) || fixture_mask(NULL, search->ray, &hit))
        search->nearest = hit;
}

static void try_triangles(Search *search, TriangleRange range, uint32_t instance) {
    Double3 direction = widen(search->ray->direction);
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        Triangle triangle = search->geometry->triangles[i];
        Double3 a = placed(search, triangle.a, instance), from_a = widen(search->ray->origin) - a;
        Double3 ab = placed(search, triangle.b, instance) - a, ac = placed(search, triangle.c, instance) - a;
        Double3 normal = outer(ab, ac), turn = outer(from_a, direction);
        double facing = -inner(direction, normal), u = inner(ac, turn) / facing, v = -inner(ab, turn) / facing;
        if (facing == 0 || u < -1 || v < -1 || u + v > 2) continue;
        consider(search, (Hit){(float)(inner(from_a, normal) / facing), (float)u, (float)v, i, instance},
                 fmin(fmin(u, v), 1 - u - v), instance == NONE ? triangle.shape : instance);
    }
}

static void try_sphere(Search *search, uint32_t index) {
    Sphere sphere = search->geometry->spheres[index];
    Double3 offset = widen(search->ray->origin) - widen(sphere.center), direction = widen(search->ray->direction);
    double a = inner(direction, direction), b = inner(offset, direction), area = (double)sphere.radius * sphere.radius;
    double discriminant = b * b - a * (inner(offset, offset) - area);
    for (int side = -1; side < 2; side += 2) {
        double distance = (side * sqrt(fmax(discriminant, 0)) - b) / a;
        consider(search, (Hit){(float)distance, 0, 0, SPHERE_PRIMITIVE + index, NONE}, discriminant / area,
                 sphere.shape);
    }
}

Verdict brute_force(const Geometry *geometry, const Ray *ray) {
    Search search = {geometry, ray, {ray->reach, 0, 0, NONE, NONE}, INFINITY};
    try_triangles(&search, (TriangleRange){0, geometry->world_triangle_count}, NONE);
    for (uint32_t i = 0; i < geometry->instance_count; i++)
        try_triangles(&search, geometry->prototypes[geometry->prototype_of_instance[i]], i);
    for (uint32_t i = 0; i < geometry->sphere_count; i++) try_sphere(&search, i);
    return (Verdict){search.nearest, search.nearest_doubt < search.nearest.distance + DOUBT};
}

bool same_hit(Hit a, Hit b) {
    return a.primitive == b.primitive && a.instance == b.instance && abs(a.distance - b.distance) < 1e-4f &&
           abs(a.u - b.u) < 1e-3f && abs(a.v - b.v) < 1e-3f;
}
