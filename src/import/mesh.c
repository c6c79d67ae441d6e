#include "import/mesh.h"

bool mesh_create(SceneMesh *mesh, size_t vertex_count, size_t triangle_count, unsigned extras, Error *error) {
    *mesh = (SceneMesh){0};
    if (vertex_count > INT32_MAX || triangle_count > INT32_MAX)
        return fail(error, TALBOT_ERR_INPUT, "a mesh may have at most %d vertices or triangles", INT32_MAX);
    mesh->vertex_count = (uint32_t)vertex_count, mesh->triangle_count = (uint32_t)triangle_count;
    return (mesh->indices = allocate(triangle_count, sizeof(uint32_t[3]), error)) &&
           (mesh->positions = allocate(vertex_count, sizeof(float[3]), error)) &&
           (!(extras & MESH_NORMALS) || (mesh->normals = allocate(vertex_count, sizeof(float[3]), error))) &&
           (!(extras & MESH_UVS) || (mesh->uvs[0] = allocate(vertex_count, sizeof(float[2]), error))) &&
           (!(extras & MESH_COLORS) || (mesh->colors = allocate(vertex_count, sizeof(float[4]), error)));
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
    return (MeshFace){across * (1 / area), {fabs(at_a), fabs(at_b), fabs(M_PI - at_a - at_b)}};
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
