#include "import/json/lathe.h"

#include "import/mesh.h"

enum { SIDES = 96, STEPS = 10 }; /* Around the axis, and along a curved span. */

typedef struct {
    Double3 point, tangent;
    double length; /* Of the profile up to here. */
} Ring;

static size_t trace_profile(const Double3 *points, size_t count, Ring *rings) {
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        Double3 control = points[i];
        Double3 start = (points[i ? i - 1 : i] + control) / 2, end = (points[i + 1 < count ? i + 1 : i] + control) / 2;
        bool straight = double3_length(control - start) == 0 || double3_length(end - control) == 0;
        if (straight && double3_length(end - start) == 0) continue;
        for (int step = 0; step <= STEPS; step += straight ? STEPS : 1) {
            double t = (double)step / STEPS;
            Double3 from = start + t * (control - start), to = control + t * (end - control);
            Ring ring = {from + t * (to - from), double3_unit(straight ? end - start : to - from)};
            if (made) ring.length = rings[made - 1].length + double3_length(ring.point - rings[made - 1].point);
            /* A span's first ring repeats the last one, and is needed only at a corner. */
            if (!step && made) ring.point = rings[made - 1].point;
            if (step || !made || double3_dot(ring.tangent, rings[made - 1].tangent) < 0.9999) rings[made++] = ring;
        }
    }
    return made;
}

static void sweep(const Ring *rings, size_t count, SceneMesh *mesh) {
    uint32_t *index = mesh->indices;
    for (size_t ring = 0, vertex = 0; ring < count; ring++)
        for (uint32_t side = 0; side <= SIDES; side++, vertex++) {
            double angle = 2 * M_PI * (side % SIDES) / SIDES;
            Double3 outward = {cos(angle), 0, -sin(angle)}, up = {0, 1, 0};
            Double3 position = rings[ring].point.x * outward + rings[ring].point.y * up;
            Double3 normal = rings[ring].tangent.y * outward - rings[ring].tangent.x * up;
            for (int c = 0; c < 3; c++)
                mesh->positions[3 * vertex + c] = (float)position[c], mesh->normals[3 * vertex + c] = (float)normal[c];
            mesh->uvs[0][2 * vertex] = (float)side / SIDES;
            mesh->uvs[0][2 * vertex + 1] = (float)(1 - rings[ring].length / rings[count - 1].length);
            if (!ring || !side || double3_length(rings[ring].point - rings[ring - 1].point) == 0) continue;
            uint32_t here = (uint32_t)vertex, below = here - SIDES - 1;
            if (rings[ring - 1].point.x != 0) *index++ = below - 1, *index++ = below, *index++ = here;
            if (rings[ring].point.x != 0) *index++ = below - 1, *index++ = here, *index++ = here - 1;
        }
    mesh->triangle_count = (uint32_t)((index - mesh->indices) / 3);
}

bool shape_lathe(const Double3 *points, size_t count, SceneMesh *mesh, Error *error) {
    Ring *rings = allocate(count * (STEPS + 1), sizeof *rings, error);
    if (!rings) return false;
    size_t made = trace_profile(points, count, rings);
    bool ok = mesh_create(mesh, made * (SIDES + 1), made * SIDES * 2, MESH_NORMALS | MESH_UVS, error);
    if (ok) sweep(rings, made, mesh);
    free(rings);
    return ok;
}
