#include "import/mesh.h"

#include <string.h>

static bool counts_fit(size_t vertex_count, size_t triangle_count, Error *error) {
    return (vertex_count <= INT32_MAX && triangle_count <= INT32_MAX) ||
           fail(error, TALBOT_ERR_INPUT, "a mesh may have at most %d vertices or triangles", INT32_MAX);
}

bool mesh_create(SceneMesh *mesh, size_t vertex_count, size_t triangle_count, unsigned extras, Error *error) {
    *mesh = (SceneMesh){0};
    if (!counts_fit(vertex_count, triangle_count, error)) return false;
    mesh->vertex_count = (uint32_t)vertex_count, mesh->triangle_count = (uint32_t)triangle_count;
    return (mesh->indices = allocate(triangle_count, sizeof(uint32_t[3]), error)) &&
           (mesh->positions = allocate(vertex_count, sizeof(float[3]), error)) &&
           (!(extras & MESH_NORMALS) || (mesh->normals = allocate(vertex_count, sizeof(float[3]), error))) &&
           (!(extras & MESH_UVS) || (mesh->uvs[0] = allocate(vertex_count, sizeof(float[2]), error))) &&
           (!(extras & MESH_COLORS) || (mesh->colors = allocate(vertex_count, sizeof(float[4]), error)));
}

bool mesh_resize_triangles(SceneMesh *mesh, size_t triangle_count, Error *error) {
    if (!counts_fit(0, triangle_count, error)) return false;
    uint32_t *indices = reallocate(mesh->indices, triangle_count, sizeof(uint32_t[3]), error);
    if (indices) mesh->indices = indices, mesh->triangle_count = (uint32_t)triangle_count;
    return indices != NULL;
}

/* atan2(sine, cosine) for a sine above 0, to 1e-5 (Abramowitz and Stegun 4.4.47). libm's takes most of a scan's load.
 */
static double angle_from(double sine, double cosine) {
    double size = fabs(cosine), x = (sine - size) / (sine + size), x2 = x * x;
    double acute = M_PI_4 + x * (0.9998660 + x2 * (-0.3302995 + x2 * (0.1801410 + x2 * (-0.0851330 + x2 * 0.0208351))));
    return M_PI_2 + copysign(M_PI_2 - acute, -cosine);
}

MeshFace mesh_face(const float *positions, const uint32_t corners[3]) {
    Double3 a = double3_from(positions + 3 * (size_t)corners[0]), b = double3_from(positions + 3 * (size_t)corners[1]),
            c = double3_from(positions + 3 * (size_t)corners[2]), across = double3_cross(b - a, c - a);
    double area = double3_length(across);
    if (!(area > 0)) return (MeshFace){0};
    double at_a = angle_from(area, double3_dot(b - a, c - a)), at_b = angle_from(area, double3_dot(c - b, a - b));
    return (MeshFace){across * (1 / area), {fabs(at_a), fabs(at_b), fabs(M_PI - at_a - at_b)}, area / 2};
}

bool mesh_smooth_normals(SceneMesh *mesh, Error *error) {
    free(mesh->normals);
    mesh->normals = allocate(mesh->vertex_count, sizeof(float[3]), error);
    if (!mesh->normals) return false;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->indices + 3 * i;
        MeshFace face = mesh_face(mesh->positions, corners);
        for (int k = 0; k < 3; k++)
            for (int axis = 0; axis < 3; axis++)
                mesh->normals[3 * (size_t)corners[k] + axis] += (float)(face.normal[axis] * face.angles[k]);
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        store_double3(mesh->normals + 3 * i, double3_unit(double3_from(mesh->normals + 3 * i)));
    return true;
}

bool mesh_normals_blur_edges(const SceneMesh *mesh) {
    const double sharp_cosine = cos(radians_from(30)), sharp_share = 0.2;
    double all = 0, sharp = 0;
    for (size_t i = 0; mesh->normals && i < mesh->triangle_count; i += mesh->triangle_count / 20000 + 1) {
        const uint32_t *corners = mesh->indices + 3 * i;
        MeshFace face = mesh_face(mesh->positions, corners);
        for (int k = 0; k < 3; k++) {
            Double3 normal = double3_unit(double3_from(mesh->normals + 3 * (size_t)corners[k]));
            all += face.area, sharp += double3_dot(normal, face.normal) < sharp_cosine ? face.area : 0;
        }
    }
    return sharp > sharp_share * all;
}

static bool gather_corners(const SceneMesh *mesh, float **array, size_t width, Error *error) {
    if (!*array) return true;
    size_t count = 3 * (size_t)mesh->triangle_count, size = width * sizeof(float);
    float *gathered = allocate(count, size, error);
    if (!gathered) return false;
    for (size_t i = 0; i < count; i++) memcpy(gathered + width * i, *array + width * mesh->indices[i], size);
    free(*array);
    *array = gathered;
    return true;
}

bool mesh_unweld(SceneMesh *mesh, Error *error) {
    bool ok = counts_fit(3 * (size_t)mesh->triangle_count, 0, error) &&
              gather_corners(mesh, &mesh->positions, 3, error) && gather_corners(mesh, &mesh->normals, 3, error) &&
              gather_corners(mesh, &mesh->tangents, 4, error) && gather_corners(mesh, &mesh->colors, 4, error);
    for (uint32_t set = 0; set < UV_SETS; set++) ok = ok && gather_corners(mesh, &mesh->uvs[set], 2, error);
    if (!ok) return false;
    mesh->vertex_count = 3 * mesh->triangle_count;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) mesh->indices[i] = i;
    return true;
}

void mesh_wind_to_normals(SceneMesh *mesh) {
    for (size_t i = 0; mesh->normals && i < mesh->triangle_count; i++) {
        uint32_t *corners = mesh->indices + 3 * i, second = corners[1];
        Double3 given = 0;
        for (int k = 0; k < 3; k++) given += double3_from(mesh->normals + 3 * (size_t)corners[k]);
        if (double3_dot(given, mesh_face(mesh->positions, corners).normal) < 0)
            corners[1] = corners[2], corners[2] = second;
    }
}

void mesh_flip_v(SceneMesh *mesh) {
    for (size_t i = 0; mesh->uvs[0] && i < mesh->vertex_count; i++)
        mesh->uvs[0][2 * i + 1] = 1 - mesh->uvs[0][2 * i + 1];
}
