#include "trace/fixture.h"

#include "trace/fixture_mask.h"

#define PUSH(array, ...)                                                                                               \
    do {                                                                                                               \
        Error error;                                                                                                   \
        if (!ARRAY_PUSH(array, (__VA_ARGS__), &error)) abort();                                                        \
    } while (0)

static uint32_t random_bits(Fixture *fixture) {
    fixture->random = fixture->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(fixture->random >> 32);
}

float random_unit(Fixture *fixture) { return (float)(random_bits(fixture) >> 8) * 0x1p-24f; }

vec3 random_point(Fixture *fixture) {
    vec3 point = splat3(0);
    for (int k = 0; k < 3; k++) point[k] = 2 * random_unit(fixture) - 1;
    return point;
}

vec3 random_direction(Fixture *fixture) {
    for (;;) {
        vec3 point = random_point(fixture);
        if (length(point) < 1 && length(point) > 0.01f) return normalize(point);
    }
}

Ray ray_towards(vec3 origin, vec3 target) { return (Ray){pack3(origin), FAR_AWAY, pack3(normalize(target - origin))}; }

Ray random_ray(Fixture *fixture) {
    vec3 direction = random_direction(fixture);
    uint32_t kind = random_bits(fixture) >> 28;
    if (kind < 6) direction[kind % 3] = kind & 1 ? 0.0f : -0.0f;
    if (kind < 3) direction[(kind + 1) % 3] = 0;
    Ray ray = {pack3(1.2f * random_point(fixture)), FAR_AWAY, pack3(normalize(direction))};
    ray.seed = random_bits(fixture);
    if (ray.seed >> 31) ray.reach = random_unit(fixture);
    return ray;
}

void add_triangle(Fixture *fixture, vec3 a, vec3 b, vec3 c, uint32_t shape) {
    uint32_t first = (uint32_t)fixture->vertices.count;
    const vec3 corners[3] = {a, b, c};
    for (int i = 0; i < 3; i++) PUSH(fixture->vertices, (Vertex){pack3(corners[i])});
    PUSH(fixture->triangles, (Triangle){first, first + 1, first + 2, shape});
}

void add_soup(Fixture *fixture, uint32_t count, float size, uint32_t shape) {
    for (uint32_t i = 0; i < count; i++) {
        vec3 a = random_point(fixture), b = a + size * random_point(fixture), c = a + size * random_point(fixture);
        add_triangle(fixture, a, b, c, shape);
    }
}

uint32_t add_shape(Fixture *fixture, uint32_t flags) {
    PUSH(fixture->shapes, (Shape){.flags = flags});
    return (uint32_t)fixture->shapes.count - 1;
}

void add_sphere(Fixture *fixture, vec3 center, float radius, uint32_t shape) {
    PUSH(fixture->spheres, (Sphere){pack3(center), radius, .shape = shape});
}

uint32_t end_prototype(Fixture *fixture, size_t first_triangle) {
    PUSH(fixture->prototypes,
         (TriangleRange){(uint32_t)first_triangle, (uint32_t)(fixture->triangles.count - first_triangle)});
    return (uint32_t)fixture->prototypes.count - 1;
}

void add_instance(Fixture *fixture, uint32_t prototype, vec3 scale, vec3 origin, uint32_t flags) {
    vec3 x = random_direction(fixture), y = normalize(cross(x, random_direction(fixture))), z = cross(x, y);
    Affine to_world = {pack3(x * scale.x), pack3(y * scale.y), pack3(z * scale.z), pack3(origin)};
    Affine to_object = {pack3(vec3(x.x, y.x, z.x) / scale), pack3(vec3(x.y, y.y, z.y) / scale),
                        pack3(vec3(x.z, y.z, z.z) / scale)};
    to_object.origin = pack3(-affine_vector(to_object, origin));
    PUSH(fixture->instances, (Instance){to_world, to_object});
    PUSH(fixture->prototype_of_instance, prototype);
    add_shape(fixture, flags);
}

Fixture mixed_fixture(void) {
    enum { INSTANCES = 40, PLAIN = INSTANCES, MASKED = PLAIN + 1 };
    Fixture fixture = {0};
    add_soup(&fixture, 600, 0.1f, PLAIN), add_soup(&fixture, 6, 1, PLAIN), add_soup(&fixture, 20, 0, PLAIN);
    add_soup(&fixture, 300, 0.2f, MASKED), add_soup(&fixture, 6, 1, MASKED);
    const uint32_t sizes[] = {100, 1, 0, 30};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t first = fixture.triangles.count;
        add_soup(&fixture, sizes[i], 0.6f, NONE), end_prototype(&fixture, first);
    }
    for (uint32_t i = 0; i < INSTANCES; i++) {
        vec3 scale = (0.25f + 0.15f * random_point(&fixture)) * vec3(i % 5 ? 1 : -1, 1, 1);
        add_instance(&fixture, i % COUNT_OF(sizes), scale, random_point(&fixture), i % 3 ? 0 : SHAPE_MASKED);
    }
    add_shape(&fixture, 0), add_shape(&fixture, SHAPE_MASKED);
    for (int i = 0; i < 20; i++) {
        float radius = 0.02f + 0.2f * random_unit(&fixture);
        add_sphere(&fixture, random_point(&fixture), radius, i % 2 ? PLAIN : MASKED);
    }
    return fixture;
}

const ClosedMesh closed_meshes[CLOSED_MESH_COUNT] = {
    {"plain cube", 1, 0, {1, 1, 1}},
    {"tiled cube", 16, 0, {1, 1, 1}},
    {"corridor", 3, 0, {0.01f, 0.03f, 70}, {0.1f, 0, 5}},
    {"skewed cube", 1, 0, {1, 1, 1}, .skew = 0.3f},
    {"skewed corridor", 2, 0, {0.1f, 0.2f, 9}, .skew = 0.01f},
    {"ball", 40, 1, {1, 1, 1}},
    {"distant ball", 20, 1, {1, 1, 1}, {1e4f, -3e3f, 700}},
    {"tiny needle", 12, 1, {1e-3f, 1e-5f, 1e-5f}},
    {"huge disc", 12, 1, {1e5f, 1e3f, 1e5f}},
    {"instanced ball", 20, 1, {3, -0.2f, 1}, {100, 20, -50}, true},
};

static vec3 placed_point(const ClosedMesh *mesh, vec3 point) {
    point *= unpack3(mesh->scale);
    return point + mesh->skew * point.yzx + unpack3(mesh->center);
}

/* A function of the lattice point alone, so that the faces of the cube meet exactly. */
static vec3 closed_vertex(const ClosedMesh *mesh, int face, int u, int v) {
    int at[3];
    at[face % 3] = face / 3 * mesh->cells, at[(face + 1) % 3] = u, at[(face + 2) % 3] = v;
    vec3 point = vec3((float)at[0], (float)at[1], (float)at[2]) * 2 / (float)mesh->cells - 1;
    float bump = (float)((at[0] * 7 + at[1] * 13 + at[2] * 29) % 11) / 40;
    point = mix(point, normalize(point) * (1 + bump), mesh->roundness);
    return mesh->instanced ? point : placed_point(mesh, point);
}

Fixture closed_fixture(const ClosedMesh *mesh) {
    Fixture fixture = {0};
    uint32_t shape = mesh->instanced ? NONE : add_shape(&fixture, 0);
    for (int face = 0; face < 6; face++)
        for (int cell = 0; cell < mesh->cells * mesh->cells; cell++) {
            int u = cell % mesh->cells, v = cell / mesh->cells;
            vec3 from = closed_vertex(mesh, face, u, v), to = closed_vertex(mesh, face, u + 1, v + 1);
            add_triangle(&fixture, from, closed_vertex(mesh, face, u + 1, v), to, shape);
            add_triangle(&fixture, from, to, closed_vertex(mesh, face, u, v + 1), shape);
        }
    if (mesh->instanced)
        add_instance(&fixture, end_prototype(&fixture, 0), unpack3(mesh->scale), unpack3(mesh->center), 0);
    return fixture;
}

Ray ray_at_seam(Fixture *fixture, const ClosedMesh *mesh) {
    uint32_t vertex = (uint32_t)((uint64_t)random_bits(fixture) * fixture->vertices.count >> 32);
    uint32_t kind = random_bits(fixture) >> 29;
    vec3 target = unpack3(fixture->vertices.items[vertex].position);
    vec3 neighbour = unpack3(fixture->vertices.items[vertex / 3 * 3 + (vertex + 1) % 3].position);
    if (kind & 1) target = mix(target, neighbour, random_unit(fixture));
    /* From the very centre, many rays have zero components. From near a cube's wall, they graze it. */
    vec3 origin = kind < 2 ? splat3(0) : random_point(fixture) * (mesh->roundness > 0 ? 0.5f : 0.999f);
    if (kind > 5 && mesh->roundness == 0) origin[vertex % 3] = 0.9999f;
    /* From just beside the seam, the triangles are large and the distance is not. */
    if (kind / 2 == 1 && mesh->roundness == 0)
        return ray_towards(mix(target, placed_point(mesh, 0.5f * origin), 1e-3f), target);
    if (!mesh->instanced) return ray_towards(placed_point(mesh, origin), target);
    Affine to_world = fixture->instances.items[0].to_world;
    return ray_towards(affine_point(to_world, origin), affine_point(to_world, target));
}

Geometry geometry_of(const Fixture *fixture) {
    return (Geometry){.vertices = fixture->vertices.items,
                      .triangles = fixture->triangles.items,
                      .spheres = fixture->spheres.items,
                      .shapes = fixture->shapes.items,
                      .instances = fixture->instances.items,
                      .prototypes = fixture->prototypes.items,
                      .prototype_of_instance = fixture->prototype_of_instance.items,
                      .world_triangle_count = fixture->prototypes.count ? fixture->prototypes.items[0].first
                                                                        : (uint32_t)fixture->triangles.count,
                      .sphere_count = (uint32_t)fixture->spheres.count,
                      .instance_count = (uint32_t)fixture->instances.count,
                      .prototype_count = (uint32_t)fixture->prototypes.count};
}

void fixture_free(Fixture *fixture) {
    free(fixture->vertices.items), free(fixture->triangles.items), free(fixture->spheres.items);
    free(fixture->shapes.items), free(fixture->instances.items), free(fixture->prototypes.items);
    free(fixture->prototype_of_instance.items);
}

bool fixture_mask(const void *context, const Ray *ray, const Hit *hit) {
    (void)context;
    return passes_mask(*ray, *hit);
}
