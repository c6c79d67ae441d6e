/* Morph targets and skins. */
#include "import/gltf/primitive.h"
#include "import/mesh.h"

#include <stdio.h>

/* Offsets that are three wide leave a tangent's sign and a colour's alpha alone. */
static void add_target(Gltf *gltf, const json_t *target, const char *name, double weight, Range range, float *values,
                       size_t width) {
    Accessor accessor;
    if (!values || !accessor_open(gltf, target, name, &accessor)) return;
    size_t moved = width == 4 && accessor.width == 3 ? 3 : width;
    float *offsets = accessor_floats(gltf, &accessor, range, moved);
    for (size_t i = 0; offsets && i < range.count; i++)
        for (size_t k = 0; k < moved; k++) values[width * i + k] += (float)weight * offsets[moved * i + k];
    free(offsets);
}

void gltf_morph(Gltf *gltf, const Primitive *primitive, Range range, SceneMesh *mesh) {
    const json_t *targets = gltf_array(gltf, primitive->json, "targets");
    size_t count = json_array_size(targets);
    double *weights = count ? gltf_allocate(gltf, count, sizeof *weights) : NULL;
    if (!weights) return;
    if (!gltf_numbers(gltf, primitive->node, "weights", weights, count))
        gltf_numbers(gltf, primitive->parent, "weights", weights, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *target = json_array_get(targets, i);
        if (weights[i] == 0) continue;
        add_target(gltf, target, "POSITION", weights[i], range, mesh->positions, 3);
        add_target(gltf, target, "NORMAL", weights[i], range, mesh->normals, 3);
        add_target(gltf, target, "TANGENT", weights[i], range, mesh->tangents, 4);
        add_target(gltf, target, "COLOR_0", weights[i], range, mesh->colors, 4);
        for (uint32_t set = 0; set < UV_SETS; set++) {
            char name[16];
            snprintf(name, sizeof name, "TEXCOORD_%u", set);
            add_target(gltf, target, name, weights[i], range, mesh->uvs[set], 2);
        }
    }
    free(weights);
}

typedef struct {
    Transform sum;
    double weight;
} Blend;

static Transform *pose_joints(Gltf *gltf, const json_t *skin, size_t *count) {
    const json_t *joints = gltf_array(gltf, skin, "joints");
    size_t bind_count = *count = json_array_size(joints);
    float *binds = gltf_floats(gltf, skin, "inverseBindMatrices", 16, &bind_count);
    if (bind_count < *count) gltf_fail(gltf, skin, "inverseBindMatrices", "has fewer matrices than there are joints");
    Transform *poses = gltf_allocate(gltf, *count, sizeof *poses);
    for (size_t i = 0; i < *count && !gltf->failed; i++) {
        uint32_t node = gltf_index_at(gltf, joints, i, gltf_list(gltf, "nodes"));
        Transform bind = TRANSFORM_IDENTITY;
        for (size_t k = 0; binds && k < 12; k++) bind.m[k % 3][k / 3] = binds[16 * i + 4 * (k / 3) + k % 3];
        if (node != NONE) poses[i] = transform_compose(gltf->world[node], bind);
    }
    free(binds);
    return poses;
}

/* False if there is no such set of four joints. */
static bool add_influences(Gltf *gltf, const VertexSource *source, unsigned set, const Transform *poses,
                           size_t joint_count, Blend *blends) {
    char joints_name[24], weights_name[24];
    snprintf(joints_name, sizeof joints_name, "JOINTS_%u", set),
        snprintf(weights_name, sizeof weights_name, "WEIGHTS_%u", set);
    float *joints = gltf_attribute(gltf, source, joints_name, 4),
          *weights = gltf_attribute(gltf, source, weights_name, 4);
    bool ok = joints && weights;
    for (size_t i = 0; ok && i < 4 * source->range.count; i++) {
        if (!(weights[i] > 0)) continue;
        ok = (joints[i] >= 0 && joints[i] < (double)joint_count) ||
             gltf_fail(gltf, source->attributes, joints_name, "names joint %g, but the skin has %zu", joints[i],
                       joint_count);
        for (int k = 0; ok && k < 12; k++)
            blends[i / 4].sum.m[k / 4][k % 4] += weights[i] * poses[(size_t)joints[i]].m[k / 4][k % 4];
        blends[i / 4].weight += weights[i];
    }
    free(joints), free(weights);
    return ok;
}

/* Whether it mirrors. */
static bool move_vertex(SceneMesh *mesh, size_t vertex, const Blend *blend) {
    float *position = mesh->positions + 3 * vertex;
    Transform inverse;
    bool mirrors = transform_determinant(&blend->sum) < 0;
    store_double3(position, transform_point(&blend->sum, double3_from(position)) / blend->weight);
    if (mesh->normals && transform_invert(&blend->sum, &inverse)) {
        float *normal = mesh->normals + 3 * vertex;
        store_double3(normal, double3_unit(transform_normal(&inverse, double3_from(normal))));
    }
    if (mesh->tangents) {
        float *tangent = mesh->tangents + 4 * vertex;
        store_double3(tangent, double3_unit(transform_vector(&blend->sum, double3_from(tangent))));
        if (mirrors) tangent[3] = -tangent[3];
    }
    return mirrors;
}

void gltf_skin(Gltf *gltf, const json_t *skin, const VertexSource *source, SceneMesh *mesh) {
    size_t joint_count, mirrored = 0;
    Transform *poses = pose_joints(gltf, skin, &joint_count);
    Blend *blends = gltf_allocate(gltf, mesh->vertex_count, sizeof *blends);
    for (unsigned set = 0; blends && add_influences(gltf, source, set, poses, joint_count, blends);) set++;
    for (size_t i = 0; blends && i < mesh->vertex_count; i++)
        if (blends[i].weight > 0) mirrored += move_vertex(mesh, i, &blends[i]);
    for (size_t i = 0; 2 * mirrored > mesh->vertex_count && i < mesh->triangle_count; i++) {
        uint32_t *corners = mesh->indices + 3 * i, second = corners[1];
        corners[1] = corners[2], corners[2] = second;
    }
    free(poses), free(blends);
}
