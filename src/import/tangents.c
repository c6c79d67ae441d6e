/* After Mikkelsen 2008: corners that agree in position, normal, texture coordinates and handedness share the mean of
 * their faces' dp/du, each projected across the normal and weighted by its angle. */
#include "import/mesh.h"
#include "import/weld.h"

#include <string.h>

enum { PLAIN = 1, MIRRORED = 2, BOTH = PLAIN | MIRRORED };

typedef struct {
    SceneMesh *mesh;
    uint32_t uv_set;
    uint32_t *welded;      /* By vertex: the same number for those that are equal. Later, its mirrored copy. */
    float (*sums)[2][3];   /* By that number, then by handedness. */
    uint8_t *vertex_hands; /* PLAIN, MIRRORED or BOTH; 0 where the texture coordinates span no area. */
    uint8_t *face_hands;
} Tangents;

static void add_face(Tangents *t, size_t triangle) {
    const SceneMesh *mesh = t->mesh;
    const uint32_t *corners = mesh->indices + 3 * triangle;
    Double3 p[3], uv[3];
    for (int k = 0; k < 3; k++) {
        const float *st = mesh->uvs[t->uv_set] + 2 * (size_t)corners[k];
        p[k] = double3_from(mesh->positions + 3 * (size_t)corners[k]), uv[k] = (Double3){st[0], st[1], 0};
    }
    double uv_area = double3_cross(uv[1] - uv[0], uv[2] - uv[0]).z;
    if (uv_area == 0) return;
    Double3 along_u = ((p[1] - p[0]) * (uv[2].y - uv[0].y) - (p[2] - p[0]) * (uv[1].y - uv[0].y)) / uv_area;
    MeshFace face = mesh_face(mesh->positions, corners);
    /* With v running down the image, an unmirrored face turns clockwise in (u, v). */
    bool against_normals = double3_dot(face.normal, double3_from(mesh->normals + 3 * (size_t)corners[0])) < 0;
    bool mirrored = (uv_area > 0) != against_normals;
    t->face_hands[triangle] = mirrored ? MIRRORED : PLAIN;
    for (int k = 0; k < 3; k++) {
        Double3 normal = double3_unit(double3_from(mesh->normals + 3 * (size_t)corners[k]));
        float *sum = t->sums[t->welded[corners[k]]][mirrored];
        Double3 tangent = double3_unit(along_u - normal * double3_dot(normal, along_u));
        store_double3(sum, double3_from(sum) + tangent * face.angles[k]);
        t->vertex_hands[corners[k]] |= t->face_hands[triangle];
    }
}

/* Appends a copy of each vertex that has both hands. */
static bool split(const Tangents *t, float **array, size_t width, size_t total, Error *error) {
    if (!*array) return true;
    float *grown = reallocate(*array, total, width * sizeof(float), error);
    if (!grown) return false;
    *array = grown;
    for (size_t i = 0, copy = t->mesh->vertex_count; i < t->mesh->vertex_count; i++)
        if (t->vertex_hands[i] == BOTH) memcpy(grown + width * copy++, grown + width * i, width * sizeof(float));
    return true;
}

static void store_tangent(float *tangent, const float sum[3], bool mirrored) {
    store_double3(tangent, double3_unit(double3_from(sum)));
    tangent[3] = mirrored ? -1 : 1;
}

static bool store_tangents(Tangents *t, Error *error) {
    SceneMesh *mesh = t->mesh;
    size_t total = mesh->vertex_count;
    for (size_t i = 0; i < mesh->vertex_count; i++) total += t->vertex_hands[i] == BOTH;
    free(mesh->tangents);
    bool ok = (mesh->tangents = allocate(total, sizeof(float[4]), error)) &&
              split(t, &mesh->positions, 3, total, error) && split(t, &mesh->normals, 3, total, error) &&
              split(t, &mesh->colors, 4, total, error);
    for (uint32_t set = 0; set < UV_SETS; set++) ok = ok && split(t, &mesh->uvs[set], 2, total, error);
    if (!ok) return false;
    for (size_t i = 0, copy = mesh->vertex_count; i < mesh->vertex_count; i++) {
        bool mirrored = t->vertex_hands[i] == MIRRORED;
        store_tangent(mesh->tangents + 4 * i, t->sums[t->welded[i]][mirrored], mirrored);
        if (t->vertex_hands[i] != BOTH) continue;
        store_tangent(mesh->tangents + 4 * copy, t->sums[t->welded[i]][1], true);
        t->welded[i] = (uint32_t)copy++;
    }
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        if (t->face_hands[i / 3] == MIRRORED && t->vertex_hands[mesh->indices[i]] == BOTH)
            mesh->indices[i] = t->welded[mesh->indices[i]];
    mesh->vertex_count = (uint32_t)total;
    return true;
}

bool mesh_smooth_tangents(SceneMesh *mesh, uint32_t uv_set, Error *error) {
    if (!mesh->uvs[uv_set] || !mesh->triangle_count) return true;
    if (!mesh->normals && !(mesh_unweld(mesh, error) && mesh_smooth_normals(mesh, error))) return false;
    Tangents t = {.mesh = mesh, .uv_set = uv_set};
    const VertexArray arrays[] = {{mesh->positions, 3}, {mesh->normals, 3}, {mesh->uvs[uv_set], 2}};
    size_t distinct;
    bool ok = (t.welded = weld(arrays, COUNT_OF(arrays), mesh->vertex_count, &distinct, error)) &&
              (t.sums = allocate(distinct, sizeof *t.sums, error)) &&
              (t.vertex_hands = allocate(mesh->vertex_count, 1, error)) &&
              (t.face_hands = allocate(mesh->triangle_count, 1, error));
    for (size_t i = 0; ok && i < mesh->triangle_count; i++) add_face(&t, i);
    ok = ok && store_tangents(&t, error);
    free(t.welded), free(t.sums), free(t.vertex_hands), free(t.face_hands);
    return ok;
}
