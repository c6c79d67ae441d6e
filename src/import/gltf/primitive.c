#include "import/gltf/primitive.h"

#include "import/mesh.h"

#include <stdio.h>

float *gltf_attribute(Gltf *gltf, const VertexSource *source, const char *name, size_t width) {
    Accessor accessor;
    if (!json_object_get(source->draco_ids, name))
        return accessor_open(gltf, source->attributes, name, &accessor)
                   ? accessor_floats(gltf, &accessor, source->range, width)
                   : NULL;
    if (!accessor_describe(gltf, source->attributes, name, &accessor)) return NULL;
    float *values = gltf_allocate(gltf, source->range.count, width * sizeof(float));
    if (!values) return NULL;
    for (size_t i = 0; i < source->range.count * width; i++) values[i] = 1;
    uint32_t id = (uint32_t)gltf_size(gltf, source->draco_ids, name, 0);
    if (accessor.width <= width &&
        draco_attribute(source->draco, id, accessor.width, accessor_unit(&accessor), width, values))
        return values;
    gltf_fail(gltf, source->draco_ids, name, "is not in the Draco data, or does not match its accessor");
    free(values);
    return NULL;
}

static uint32_t *read_draco_indices(Gltf *gltf, const json_t *packed, VertexSource *source, size_t *count) {
    Block view = gltf_view(gltf, packed);
    size_t triangle_count;
    Error fault;
    if (gltf->failed) return NULL;
    if (!(source->draco = draco_decode(view.data, view.size, &source->range.count, &triangle_count, &fault)))
        return gltf_fail(gltf, packed, NULL, "cannot be decoded: %.500s", fault.message), NULL;
    source->draco_ids = gltf_object(gltf, packed, "attributes");
    uint32_t *indices = gltf_allocate(gltf, *count = 3 * triangle_count, sizeof *indices);
    if (indices) draco_indices(source->draco, indices);
    return indices;
}

static uint32_t *read_plain_indices(Gltf *gltf, const json_t *primitive, VertexSource *source, size_t *count) {
    Accessor positions, accessor;
    if (!accessor_open(gltf, source->attributes, "POSITION", &positions)) return NULL;
    source->range.count = positions.count;
    if (accessor_open(gltf, primitive, "indices", &accessor))
        return *count = accessor.count, accessor_indices(gltf, &accessor);
    uint32_t *indices = gltf_allocate(gltf, *count = positions.count, sizeof *indices);
    for (size_t i = 0; indices && i < positions.count; i++) indices[i] = (uint32_t)i;
    return indices;
}

static void narrow_range(Gltf *gltf, const json_t *primitive, uint32_t *indices, size_t count, VertexSource *source) {
    uint32_t least = NONE, most = 0;
    for (size_t i = 0; i < count; i++)
        least = indices[i] < least ? indices[i] : least, most = indices[i] > most ? indices[i] : most;
    if (most >= source->range.count)
        gltf_fail(gltf, primitive, "indices", "names vertex %u, but there are %zu", most, source->range.count);
    if (source->draco) return;
    source->range = (Range){least, (size_t)most - least + 1};
    for (size_t i = 0; i < count; i++) indices[i] -= least;
}

static void unroll(Gltf *gltf, size_t mode, SceneMesh *mesh) {
    uint32_t *old = mesh->indices,
             *out = mesh->indices = gltf_allocate(gltf, mesh->triangle_count, sizeof(uint32_t[3]));
    for (size_t i = 0; out && i < mesh->triangle_count; i++, out += 3) {
        size_t odd = mode == MODE_STRIP ? i % 2 : 0;
        out[0] = old[mode == MODE_STRIP ? i : 0], out[1] = old[i + 1 + odd], out[2] = old[i + 2 - odd];
    }
    free(old);
}

static bool read_triangles(Gltf *gltf, const json_t *primitive, VertexSource *source, SceneMesh *mesh) {
    const json_t *packed = gltf_extension(gltf, primitive, "KHR_draco_mesh_compression");
    size_t count = 0, mode = packed ? MODE_TRIANGLES : gltf_size(gltf, primitive, "mode", MODE_TRIANGLES);
    mesh->indices =
        packed ? read_draco_indices(gltf, packed, source, &count) : read_plain_indices(gltf, primitive, source, &count);
    if (!mesh->indices || count < 3) return false;
    if (count > INT32_MAX || source->range.count > INT32_MAX)
        return gltf_fail(gltf, primitive, NULL, "has over 2^31 vertices");
    narrow_range(gltf, primitive, mesh->indices, count, source);
    mesh->vertex_count = (uint32_t)source->range.count;
    mesh->triangle_count = (uint32_t)(mode == MODE_TRIANGLES ? count / 3 : count - 2);
    if (mode != MODE_TRIANGLES) unroll(gltf, mode, mesh);
    return !gltf->failed;
}

static void read_vertices(Gltf *gltf, const VertexSource *source, GltfMaterial material, SceneMesh *mesh) {
    mesh->positions = gltf_attribute(gltf, source, "POSITION", 3);
    mesh->normals = gltf_attribute(gltf, source, "NORMAL", 3);
    mesh->colors = gltf_attribute(gltf, source, "COLOR_0", 4);
    if (mesh->normals && material.tangent_uv_set != NONE) mesh->tangents = gltf_attribute(gltf, source, "TANGENT", 4);
    for (uint32_t set = 0; set < UV_SETS; set++) {
        char name[16];
        snprintf(name, sizeof name, "TEXCOORD_%u", set);
        if (!set || material.uv_sets >> set & 1) mesh->uvs[set] = gltf_attribute(gltf, source, name, 2);
    }
}

/* Exporters write NaN for a direction that they could not find. Zero is the scene's way to say that. */
static void zero_bad_directions(float *values, size_t count, size_t width) {
    for (size_t i = 0; values && i < count; i++, values += width)
        if (!isfinite(values[0] + values[1] + values[2] + values[width - 1]))
            values[width - 1] = 1, values[0] = values[1] = values[2] = 0;
}

static void check_vertices(Gltf *gltf, const VertexSource *source, SceneMesh *mesh) {
    bool finite = true;
    for (size_t i = 0; i < 3 * (size_t)mesh->vertex_count; i++) finite &= isfinite(mesh->positions[i]);
    if (!finite) gltf_fail(gltf, source->attributes, "POSITION", "holds a number that is not finite");
    zero_bad_directions(mesh->normals, mesh->vertex_count, 3),
        zero_bad_directions(mesh->tangents, mesh->vertex_count, 4);
    for (size_t i = 0; mesh->colors && i < 4 * (size_t)mesh->vertex_count; i++)
        mesh->colors[i] = fminf(fmaxf(mesh->colors[i], 0), 1);
}

void gltf_read_primitive(Gltf *gltf, const Primitive *primitive, SceneMesh *mesh) {
    VertexSource source = {gltf_object(gltf, primitive->json, "attributes")};
    const json_t *skin = gltf_item(gltf, primitive->node, "skin", "skins");
    if (read_triangles(gltf, primitive->json, &source, mesh)) read_vertices(gltf, &source, primitive->material, mesh);
    if (mesh->positions) gltf_morph(gltf, primitive, source.range, mesh);
    if (mesh->positions && skin) gltf_skin(gltf, skin, &source, mesh);
    draco_free(source.draco);
    if (!mesh->positions || gltf->failed) return scene_mesh_free(mesh);
    check_vertices(gltf, &source, mesh);
    if (mesh->vertex_count > 3 * (size_t)mesh->triangle_count && !gltf->failed)
        gltf_check(gltf, mesh_unweld(mesh, gltf->error));
    if (!mesh->tangents && primitive->material.tangent_uv_set != NONE && !gltf->failed)
        gltf_check(gltf, mesh_smooth_tangents(mesh, primitive->material.tangent_uv_set, gltf->error));
}
