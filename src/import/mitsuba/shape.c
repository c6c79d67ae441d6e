#include "import/deferred.h"
#include "import/mesh.h"
#include "import/mitsuba/reader.h"
#include "import/shapes.h"

enum { RECTANGLE, CUBE, DISK, CYLINDER };

/* The directions in which u and v run on Mitsuba's cube, on the faces +x, -x, +y, -y, +z and -z. */
static void map_cube(SceneMesh *cube) {
    static const Double3 axes[6][2] = {{{0, 1, 0}, {0, 0, -1}}, {{0, 1, 0}, {0, 0, 1}}, {{-1, 0, 0}, {0, 0, -1}},
                                       {{0, 0, 1}, {1, 0, 0}},  {{0, 1, 0}, {1, 0, 0}}, {{0, -1, 0}, {1, 0, 0}}};
    for (size_t triangle = 0; triangle < cube->triangle_count; triangle++) {
        const uint32_t *corners = cube->indices + 3 * triangle;
        Double3 p[3];
        for (int i = 0; i < 3; i++) p[i] = double3_from(cube->positions + 3 * (size_t)corners[i]);
        Double3 normal = double3_cross(p[1] - p[0], p[2] - p[0]);
        int axis = normal.x != 0 ? 0 : normal.y != 0 ? 1 : 2, face = 2 * axis + (normal[axis] < 0);
        for (int i = 0; i < 6; i++)
            cube->uvs[0][2 * corners[i / 2] + i % 2] = (float)(double3_dot(p[i / 2], axes[face][i % 2]) + 1) / 2;
    }
}

/* u is the radius, and v the angle. */
static void map_disk(SceneMesh *disk) {
    for (size_t i = 0; i < disk->vertex_count; i++) {
        float *uv = disk->uvs[0] + 2 * i, angle = uv[0];
        uv[0] = 1 - uv[1], uv[1] = angle;
    }
}

static uint32_t simple_mesh(Mitsuba *mitsuba, int kind) {
    if (mitsuba->shape_meshes[kind] != NONE) return mitsuba->shape_meshes[kind];
    Error *error = mitsuba->reading.importer->error;
    SceneMesh mesh = {0};
    bool made = kind == RECTANGLE ? shape_rectangle(&mesh, error)
                : kind == CUBE    ? shape_cube(&mesh, error)
                : kind == DISK    ? shape_disk(0, 2 * M_PI, &mesh, error)
                                  : shape_cylinder(2 * M_PI, &mesh, error);
    if (made && kind == CUBE) map_cube(&mesh);
    if (made && kind == DISK) map_disk(&mesh);
    return mitsuba->shape_meshes[kind] = build_mesh(&mitsuba->reading, &mesh, made);
}

static bool smooth_backward(SceneMesh *mesh, Error *error) {
    if (mesh->normals) return true;
    if (!mesh_smooth_normals(mesh, error)) return false;
    for (size_t i = 0; i < 3 * (size_t)mesh->vertex_count; i++) mesh->normals[i] = -mesh->normals[i];
    mesh_wind_to_normals(mesh);
    return true;
}

/* Mitsuba's front is where the shading normal points. It derives missing normals after the transform, so a mirror
 * turns a mesh inside out unless the mesh has normals of its own. */
static void read_mesh_file(Mitsuba *mitsuba, Plugin *shape, SceneInstance *instance) {
    Reading *reading = &mitsuba->reading;
    bool mirrored = transform_determinant(&instance->to_world) < 0, is_obj = plugin_is(shape, "obj");
    MeshOptions options = {.read = is_obj ? obj_read_mesh : ply_read_mesh, .wind_to_normals = true};
    if (plugin_is(shape, "serialized")) {
        options.read = mitsuba_read_serialized;
        options.part = (uint32_t)plugin_integer(shape, "shape_index", 0, 0, INT32_MAX);
    }
    options.flip_v = plugin_flag(shape, "flip_tex_coords", is_obj);
    if (plugin_flag(shape, "face_normals", false))
        options.normals = NORMALS_FLAT, options.wind_to_normals = false, instance->inside_out ^= mirrored;
    else if (mirrored)
        options.finish = smooth_backward;
    else
        options.normals = NORMALS_GIVEN_OR_SMOOTH;
    plugin_ignore(shape, "collapse srgb");
    const char *path = plugin_file(shape, "filename", "mesh");
    if (path) reading_check(reading, importer_mesh_file(reading->importer, path, options, &instance->mesh));
}

static void read_geometry(Mitsuba *mitsuba, Plugin *shape, SceneInstance *instance) {
    Transform local = TRANSFORM_IDENTITY;
    int kind = word_index("rectangle cube disk cylinder", shape->type);
    if (kind >= 0) {
        instance->mesh = simple_mesh(mitsuba, kind);
        plugin_ignore(shape, "face_normals");
    } else if (plugin_is(shape, "sphere")) {
        instance->mesh = UNIT_SPHERE;
        local = transform_compose(transform_translation(plugin_vector(shape, "center", 0)),
                                  transform_scaling(plugin_bounded(shape, "radius", 1, 0, INFINITY)));
    } else if (plugin_is(shape, "obj ply serialized")) {
        read_mesh_file(mitsuba, shape, instance);
    } else {
        plugin_unsupported(shape);
    }
    if (kind == CYLINDER) {
        Double3 start = plugin_vector(shape, "p0", 0), axis = plugin_vector(shape, "p1", (Double3){0, 0, 1}) - start;
        double radius = plugin_bounded(shape, "radius", 1, 0, INFINITY);
        local =
            transform_compose(mitsuba_frame(axis), transform_scaling((Double3){radius, radius, double3_length(axis)}));
        local = transform_compose(transform_translation(start), local);
    }
    instance->to_world = transform_compose(instance->to_world, local);
}

static void read_area_emitter(Mitsuba *mitsuba, Plugin *emitter, SceneMaterial *material) {
    if (!plugin_is(emitter, "area")) return plugin_unsupported(emitter);
    build_emitter(&mitsuba->reading, material, mitsuba_input(mitsuba, emitter, "radiance", AS_EMISSION, 1));
    plugin_ignore(emitter, "sampling_weight");
    plugin_report_unused(emitter);
    mitsuba->has_area_lights = true;
}

static Plugin *medium_of(Plugin *shape, const char *side) {
    const Parameter *parameter = plugin_find(shape, side, VALUE_PLUGIN);
    return parameter ? parameter->plugin : NULL;
}

static uint32_t read_material(Mitsuba *mitsuba, Plugin *shape) {
    Reading *reading = &mitsuba->reading;
    Plugin *bsdf = mitsuba_child(shape, "bsdf"), *emitter = mitsuba_child(shape, "emitter");
    Plugin *interior = medium_of(shape, "interior"), *exterior = medium_of(shape, "exterior");
    bool has_media = interior || exterior;
    uint32_t index = bsdf ? mitsuba_bsdf(mitsuba, bsdf) : NONE;
    if (reading->failed || (bsdf && !emitter && !has_media)) return index;
    SceneMaterial material =
        bsdf ? reading->importer->scene->materials.items[index] : mitsuba_diffuse(emitter ? 0 : 0.5f);
    /* In Mitsuba 0.x, a medium's boundary with no BSDF is invisible. */
    if (!bsdf && !emitter && has_media && mitsuba->legacy) material.inputs[INPUT_OPACITY] = input_scalar(0);
    if (emitter) read_area_emitter(mitsuba, emitter, &material);
    if (has_media && mitsuba->ignores_media) {
        NOTE(reading, shape->where, "media are left out, as the file's integrator leaves them out");
    } else if (has_media) {
        material.interior = mitsuba_medium(mitsuba, interior), material.exterior = mitsuba_medium(mitsuba, exterior);
        material.flags |= MATERIAL_NAMES_MEDIA;
    }
    return build_material(reading, &material, bsdf);
}

static void add_shape(Mitsuba *mitsuba, Plugin *shape, PartList *parts) {
    SceneInstance instance = {mitsuba_transform(shape, "to_world"), NONE};
    instance.inside_out = plugin_flag(shape, "flip_normals", false);
    read_geometry(mitsuba, shape, &instance);
    instance.material = read_material(mitsuba, shape);
    build_shape(&mitsuba->reading, parts, instance);
    plugin_ignore(shape, "silhouette_sampling_weight");
    plugin_report_unused(shape);
}

static void add_instance(Mitsuba *mitsuba, Plugin *instance) {
    Reading *reading = &mitsuba->reading;
    Plugin *group = mitsuba_child(instance, "shape");
    if (!group || !plugin_is(group, "shapegroup"))
        return REFUSE(reading, instance->where, "an instance needs a shapegroup");
    if (group->index == NONE) {
        size_t first = mitsuba->parts.count, cursor = 0;
        for (Plugin *shape; (shape = mitsuba_next_child(group, "shape", &cursor));) {
            if (plugin_is(shape, "instance shapegroup"))
                REFUSE(reading, shape->where, "a shapegroup cannot hold instances or other groups");
            add_shape(mitsuba, shape, &mitsuba->parts);
        }
        plugin_report_unused(group);
        if (!PUSH(reading, mitsuba->groups, ((Group){first, mitsuba->parts.count - first}))) return;
        group->index = (uint32_t)mitsuba->groups.count - 1;
    }
    Transform to_world = mitsuba_transform(instance, "to_world");
    build_group_instance(reading, &mitsuba->parts, mitsuba->groups.items[group->index], &to_world);
    plugin_report_unused(instance);
}

void mitsuba_shape(Mitsuba *mitsuba, Plugin *shape) {
    if (plugin_is(shape, "instance"))
        add_instance(mitsuba, shape);
    else if (!plugin_is(shape, "shapegroup"))
        add_shape(mitsuba, shape, NULL);
}
