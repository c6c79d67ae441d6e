#include "import/deferred.h"
#include "import/mesh.h"
#include "import/pbrt/reader.h"
#include "import/shapes.h"

/* The parameters of a mesh whose faces have `corners` corners. */
typedef struct {
    size_t vertex_count, face_count;
    const double *positions, *normals, *uvs, *indices;
} Faces;

static Faces read_faces(Plugin *shape, size_t corners) {
    static const double one_face[] = {0, 1, 2, 3};
    const Parameter *points = plugin_find(shape, "P", VALUE_NUMBERS),
                    *indices = plugin_find(shape, "indices", VALUE_NUMBERS);
    size_t point_numbers = points ? points->numbers.count : 0, index_count = indices ? indices->numbers.count : corners;
    if (!points || point_numbers % 3)
        REFUSE(shape->reading, shape->where, "the mesh needs P, with 3 numbers for each vertex");
    if (index_count % corners || (!indices && point_numbers != 3 * corners))
        REFUSE(shape->reading, shape->where, "the mesh needs indices, %zu for each face", corners);
    if (!points || shape->reading->failed) return (Faces){0};
    Faces faces = {point_numbers / 3, index_count / corners, points->numbers.items,
                   .indices = indices ? indices->numbers.items : one_face};
    faces.normals = plugin_numbers(shape, "N", 3 * faces.vertex_count);
    faces.uvs = plugin_numbers(shape, "uv", 2 * faces.vertex_count);
    for (size_t i = 0; indices && i < index_count && !shape->reading->failed; i++) {
        double index = faces.indices[i];
        if (index < 0 || index >= (double)faces.vertex_count || index != floor(index))
            REFUSE(shape->reading, indices->where, "a face uses vertex %.10g, but there are only %zu", index,
                   faces.vertex_count);
    }
    plugin_ignore(shape, "faceIndices");
    return shape->reading->failed ? (Faces){0} : faces;
}

static void narrow(float *to, const double *from, size_t count) {
    for (size_t i = 0; from && i < count; i++) to[i] = (float)from[i];
}

static bool make_triangles(Faces faces, const double *tangents, SceneMesh *mesh, Error *error) {
    size_t count = faces.vertex_count;
    if (!mesh_create(mesh, count, faces.face_count, (faces.normals ? MESH_NORMALS : 0) | (faces.uvs ? MESH_UVS : 0),
                     error) ||
        (tangents && !(mesh->tangents = allocate(count, sizeof(float[4]), error))))
        return false;
    narrow(mesh->positions, faces.positions, 3 * count), narrow(mesh->normals, faces.normals, 3 * count);
    narrow(mesh->uvs[0], faces.uvs, 2 * count);
    for (size_t i = 0; tangents && i < count; i++)
        narrow(mesh->tangents + 4 * i, tangents + 3 * i, 3), mesh->tangents[4 * i + 3] = 1;
    for (size_t i = 0; i < 3 * faces.face_count; i++) mesh->indices[i] = (uint32_t)faces.indices[i];
    mesh_wind_to_normals(mesh);
    return true;
}

/* Fills in the triangles of the n-th grid of steps x steps cells, whose vertices run by rows. */
static void connect_grid(SceneMesh *mesh, size_t n, uint32_t steps) {
    uint32_t *index = mesh->indices + 6 * n * steps * steps, row = steps + 1;
    for (uint32_t cell = 0; cell < steps * steps; cell++, index += 6) {
        uint32_t at = (uint32_t)n * row * row + cell / steps * row + cell % steps;
        memcpy(index, (uint32_t[]){at, at + 1, at + row + 1, at, at + row + 1, at + row}, sizeof(uint32_t[6]));
    }
}

static void blend_corners(float *to, const double *from, size_t size, const double *corners, const double weights[4]) {
    for (size_t c = 0; c < size; c++) {
        double sum = 0;
        for (int k = 0; k < 4; k++) sum += weights[k] * from[size * (size_t)corners[k] + c];
        to[c] = (float)sum;
    }
}

/* A grid of n x n cells strays from a patch by its twist over 4 n^2. That is held to 1/2000 of the mesh's size. */
static uint32_t patch_steps(Faces faces) {
    Bounds bounds = BOUNDS_EMPTY;
    double twist = 0;
    for (size_t i = 0; i < faces.face_count; i++) {
        Double3 p[4];
        for (size_t k = 0; k < 4; k++) {
            const double *v = faces.positions + 3 * (size_t)faces.indices[4 * i + k];
            p[k] = (Double3){v[0], v[1], v[2]}, bounds = bounds_with(bounds, p[k]);
        }
        twist = fmax(twist, double3_length(p[0] - p[1] - p[2] + p[3]));
    }
    double steps = ceil(sqrt(500 * twist / double3_length(bounds.high - bounds.low)));
    return (uint32_t)fmin(fmax(1, steps), fmax(1, 256 / sqrt((double)faces.face_count))); /* Bounds the memory. */
}

static bool make_patches(Faces faces, SceneMesh *mesh, Error *error) {
    uint32_t steps = patch_steps(faces);
    size_t row = steps + 1, vertex_count = faces.face_count * row * row;
    if (!mesh_create(mesh, vertex_count, 2 * faces.face_count * steps * steps,
                     MESH_UVS | (faces.normals ? MESH_NORMALS : 0), error))
        return false;
    for (size_t i = 0; i < vertex_count; i++) {
        size_t x = i % row, y = i / row % row, face = i / row / row;
        double u = (double)x / steps, v = (double)y / steps,
               weights[4] = {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
        const double *corners = faces.indices + 4 * face;
        blend_corners(mesh->positions + 3 * i, faces.positions, 3, corners, weights);
        if (faces.normals) blend_corners(mesh->normals + 3 * i, faces.normals, 3, corners, weights);
        narrow(mesh->uvs[0] + 2 * i, (double[]){u, v}, 2);
        if (faces.uvs) blend_corners(mesh->uvs[0] + 2 * i, faces.uvs, 2, corners, weights);
        if (x == 0 && y == 0) connect_grid(mesh, face, steps);
    }
    mesh_wind_to_normals(mesh);
    return faces.normals || steps == 1 || mesh_smooth_normals(mesh, error);
}

/* The part of the unit sphere between two heights. */
static bool make_zone(double low, double high, double sweep, SceneMesh *mesh, Error *error) {
    enum { STEPS = 128, ROW = STEPS + 1 };
    if (!mesh_create(mesh, (size_t)ROW * ROW, (size_t)2 * STEPS * STEPS, MESH_NORMALS | MESH_UVS, error)) return false;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        size_t x = i % ROW, y = i / ROW;
        double u = (double)x / STEPS, v = (double)y / STEPS, latitude = asin(low) + (asin(high) - asin(low)) * v;
        double point[] = {cos(latitude) * cos(u * sweep), cos(latitude) * sin(u * sweep), sin(latitude)};
        narrow(mesh->positions + 3 * i, point, 3), narrow(mesh->normals + 3 * i, point, 3);
        narrow(mesh->uvs[0] + 2 * i, (double[]){u, v}, 2);
    }
    connect_grid(mesh, 0, STEPS);
    return true;
}

/* Returns the transform from the unit shape. */
static Transform read_round_shape(Pbrt *pbrt, Plugin *shape, uint32_t *index) {
    Reading *reading = &pbrt->reading;
    Error *error = reading->importer->error;
    SceneMesh mesh = {0};
    double radius = plugin_bounded(shape, "radius", 1, 0, INFINITY), height = 0, depth = radius;
    double degrees = fmax(0, fmin(plugin_number(shape, "phimax", 360), 360)), sweep = radians_from(degrees);
    if (plugin_is(shape, "disk")) {
        double inner = plugin_bounded(shape, "innerradius", 0, 0, radius);
        bool whole = degrees == 360 && inner == 0;
        height = plugin_number(shape, "height", 0), *index = whole ? pbrt->disk_mesh : NONE;
        if (*index == NONE)
            *index = build_mesh(reading, &mesh, shape_disk(inner > 0 ? inner / radius : 0, sweep, &mesh, error));
        if (whole) pbrt->disk_mesh = *index;
    } else if (plugin_is(shape, "cylinder")) {
        double a = plugin_number(shape, "zmin", -1), b = plugin_number(shape, "zmax", 1);
        height = fmin(a, b), depth = fabs(b - a), *index = degrees == 360 ? pbrt->cylinder_mesh : NONE;
        if (*index == NONE) *index = build_mesh(reading, &mesh, shape_cylinder(sweep, &mesh, error));
        if (degrees == 360) pbrt->cylinder_mesh = *index;
    } else {
        double a = plugin_number(shape, "zmin", -radius) / radius, b = plugin_number(shape, "zmax", radius) / radius;
        double low = fmin(fmax(fmin(a, b), -1), 1), high = fmax(fmin(fmax(a, b), 1), -1);
        if (degrees == 360 && low == -1 && high == 1)
            *index = UNIT_SPHERE, depth = -radius; /* pbrt's v starts at -z, and ours at +z. */
        else
            *index = build_mesh(reading, &mesh, make_zone(low, high, sweep, &mesh, error));
    }
    return transform_compose(transform_translation((Double3){0, 0, height}),
                             transform_scaling((Double3){radius, radius, depth}));
}

uint32_t pbrt_geometry(Pbrt *pbrt, Plugin *shape, SceneInstance *instance) {
    Reading *reading = &pbrt->reading;
    Error *error = reading->importer->error;
    SceneMesh mesh = {0};
    if (plugin_is(shape, "sphere disk cylinder")) {
        instance->to_world = transform_compose(instance->to_world, read_round_shape(pbrt, shape, &instance->mesh));
        return 1;
    }
    if (plugin_is(shape, "bilinearmesh")) {
        Faces faces = read_faces(shape, 4);
        if (faces.face_count) instance->mesh = build_mesh(reading, &mesh, make_patches(faces, &mesh, error));
        return (uint32_t)faces.face_count;
    }
    if (plugin_is(shape, "trianglemesh")) {
        Faces faces = read_faces(shape, 3);
        const double *tangents = plugin_numbers(shape, "S", 3 * faces.vertex_count);
        if (faces.face_count)
            instance->mesh = build_mesh(reading, &mesh, make_triangles(faces, tangents, &mesh, error));
    } else if (plugin_is(shape, "plymesh")) {
        const char *path = plugin_file(shape, "filename", "mesh");
        MeshOptions options = {.read = ply_read_mesh, .wind_to_normals = true};
        if (path) reading_check(reading, importer_mesh_file(reading->importer, path, options, &instance->mesh));
        plugin_ignore(shape, "edgelength");
    } else {
        plugin_unsupported(shape);
    }
    return 0;
}

bool pbrt_default_uvs(SceneMesh *mesh, Error *error) {
    SceneMesh split = {0};
    size_t count = 3 * (size_t)mesh->triangle_count;
    if (!mesh_create(&split, count, mesh->triangle_count, MESH_UVS | (mesh->normals ? MESH_NORMALS : 0), error) ||
        (mesh->tangents && !(split.tangents = allocate(count, sizeof(float[4]), error))))
        return scene_mesh_free(&split), false;
    for (size_t i = 0; i < count; i++) {
        size_t from = mesh->indices[i];
        memcpy(split.positions + 3 * i, mesh->positions + 3 * from, sizeof(float[3]));
        if (mesh->normals) memcpy(split.normals + 3 * i, mesh->normals + 3 * from, sizeof(float[3]));
        if (mesh->tangents) memcpy(split.tangents + 4 * i, mesh->tangents + 4 * from, sizeof(float[4]));
        split.uvs[0][2 * i] = i % 3 > 0, split.uvs[0][2 * i + 1] = i % 3 > 1, split.indices[i] = (uint32_t)i;
    }
    scene_mesh_free(mesh), *mesh = split;
    return true;
}
