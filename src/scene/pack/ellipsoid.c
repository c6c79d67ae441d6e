#include "scene/pack/ellipsoid.h"

bool keeps_spheres(const Transform *transform) {
    double size = double3_dot(transform_column(transform, 0), transform_column(transform, 0));
    for (int i = 0; i < 3; i++) {
        Double3 axis = transform_column(transform, i), next = transform_column(transform, (i + 1) % 3);
        if (fabs(double3_dot(axis, axis) - size) > 2e-5 * size || fabs(double3_dot(axis, next)) > 2e-5 * size)
            return false;
    }
    return true;
}

bool unit_sphere_mesh(uint32_t segments, uint32_t rings, SceneMesh *mesh, Error *error) {
    *mesh = (SceneMesh){.vertex_count = (rings + 1) * (segments + 1), .triangle_count = 2 * rings * segments};
    mesh->positions = allocate(mesh->vertex_count, 3 * sizeof(float), error);
    mesh->normals = allocate(mesh->vertex_count, 3 * sizeof(float), error);
    mesh->uvs[0] = allocate(mesh->vertex_count, 2 * sizeof(float), error);
    mesh->indices = allocate(mesh->triangle_count, 3 * sizeof(uint32_t), error);
    if (!mesh->positions || !mesh->normals || !mesh->uvs[0] || !mesh->indices) return false;
    uint32_t *index = mesh->indices;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        uint32_t ring = i / (segments + 1), segment = i % (segments + 1), below = i + segments + 1;
        /* The remainders make the seam and the poles close exactly. */
        double around = 2 * M_PI * (segment % segments) / segments, radius = sin(M_PI * (ring % rings) / rings);
        Double3 point = {radius * cos(around), radius * sin(around), cos(M_PI * ring / rings)};
        for (uint32_t k = 0; k < 3; k++) mesh->positions[3 * i + k] = mesh->normals[3 * i + k] = (float)point[k];
        mesh->uvs[0][2 * (size_t)i] = (float)segment / (float)segments,
                         mesh->uvs[0][2 * i + 1] = (float)ring / (float)rings;
        const uint32_t corners[] = {i, below, below + 1, i, below + 1, i + 1};
        for (int k = 0; k < 6 && ring < rings && segment < segments; k++) *index++ = corners[k];
    }
    return true;
}
