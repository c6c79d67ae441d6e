#include "import/shapes.h"

#include "import/mesh.h"

#include <string.h>

enum { SEGMENTS = 128 }; /* The outline is then within 0.02% of the circle. */

static void set_vertex(SceneMesh *mesh, size_t index, Double3 position, double u, double v) {
    store_double3(mesh->positions + 3 * index, position);
    mesh->uvs[0][2 * index] = (float)u, mesh->uvs[0][2 * index + 1] = (float)v;
}

static void set_quad(SceneMesh *mesh, size_t quad, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    memcpy(mesh->indices + 6 * quad, (uint32_t[]){a, b, c, a, c, d}, sizeof(uint32_t[6]));
}

static void set_square(SceneMesh *mesh, uint32_t square, Double3 centre, Double3 along_u, Double3 along_v) {
    uint32_t first = 4 * square;
    for (uint32_t k = 0; k < 4; k++) {
        double u = k & 1, v = k >> 1;
        set_vertex(mesh, first + k, centre + along_u * (2 * u - 1) + along_v * (2 * v - 1), u, v);
    }
    set_quad(mesh, square, first, first + 1, first + 3, first + 2);
}

bool shape_rectangle(SceneMesh *mesh, Error *error) {
    if (!mesh_create(mesh, 4, 2, MESH_UVS, error)) return false;
    set_square(mesh, 0, (Double3){0, 0, 0}, (Double3){1, 0, 0}, (Double3){0, 1, 0});
    return true;
}

bool shape_cube(SceneMesh *mesh, Error *error) {
    if (!mesh_create(mesh, 24, 12, MESH_UVS, error)) return false;
    for (uint32_t side = 0; side < 6; side++) {
        Double3 normal = 0, along_u = 0;
        normal[side / 2] = side % 2 ? -1 : 1, along_u[(side / 2 + 1) % 3] = 1;
        set_square(mesh, side, normal, along_u, double3_cross(normal, along_u));
    }
    return true;
}

/* A full turn ends exactly where it began, so leaves no crack. */
static Double3 on_circle(uint32_t step, double sweep) {
    double angle = step == SEGMENTS && sweep > 2 * M_PI - 1e-6 ? 0 : sweep * step / SEGMENTS;
    return (Double3){cos(angle), sin(angle), 0};
}

/* Joins the vertex pairs (v = 0, v = 1) of successive steps. */
static void join_steps(SceneMesh *mesh) {
    for (uint32_t i = 0; i < SEGMENTS; i++) set_quad(mesh, i, 2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1);
}

static double arc_over_sine(double angle) { return angle > 0 ? angle / sin(angle) : 1; }

bool shape_disk(double inner_radius, double sweep, SceneMesh *mesh, Error *error) {
    if (!mesh_create(mesh, 2 * (size_t)(SEGMENTS + 1), 2 * (size_t)SEGMENTS, MESH_UVS, error)) return false;
    double radius = sqrt(arc_over_sine(sweep / SEGMENTS));
    for (uint32_t i = 0; i <= SEGMENTS; i++)
        for (uint32_t v = 0; v < 2; v++)
            set_vertex(mesh, 2 * i + v, on_circle(i, sweep) * radius * (v ? inner_radius : 1), (double)i / SEGMENTS, v);
    join_steps(mesh);
    if (inner_radius > 0) return true;
    for (size_t i = 0; i < SEGMENTS; i++) /* Each quad's second triangle has no area. */
        memmove(mesh->indices + 3 * i, mesh->indices + 6 * i, sizeof(uint32_t[3]));
    mesh->triangle_count = SEGMENTS;
    return true;
}

bool shape_cylinder(double sweep, SceneMesh *mesh, Error *error) {
    if (!mesh_create(mesh, 2 * (size_t)(SEGMENTS + 1), 2 * (size_t)SEGMENTS, MESH_UVS | MESH_NORMALS, error))
        return false;
    double radius = arc_over_sine(sweep / SEGMENTS / 2);
    for (uint32_t i = 0; i <= SEGMENTS; i++)
        for (size_t v = 0, index = 2 * (size_t)i; v < 2; v++, index++) {
            Double3 out = on_circle(i, sweep);
            set_vertex(mesh, index, out * radius + (Double3){0, 0, (double)v}, (double)i / SEGMENTS, (double)v);
            store_double3(mesh->normals + 3 * index, out);
        }
    join_steps(mesh);
    return true;
}
