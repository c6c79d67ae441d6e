#include "import/obj/build.h"

#include "import/deferred.h"
#include "import/mesh.h"
#include "import/weld.h"

#include <string.h>

/* Each distinct pair of position and group is a new normal: shared[i] for the i-th corner that needs one. */
static bool sum_normals(ObjFile *file, const ObjRun *runs, size_t run_count, const uint32_t *shared, size_t distinct,
                        Error *error) {
    size_t first = file->counts[OBJ_NORMAL];
    float *normals = reallocate(file->arrays[OBJ_NORMAL], first + distinct, sizeof(float[3]), error);
    if (!normals) return false;
    file->arrays[OBJ_NORMAL] = normals, file->counts[OBJ_NORMAL] += distinct;
    memset(normals + 3 * first, 0, distinct * sizeof(float[3]));
    for (size_t r = 0; r < run_count; r++)
        for (size_t i = 0; runs[r].smoothing && i < runs[r].corner_count; i += 3) {
            uint32_t(*corners)[OBJ_ARRAYS] = runs[r].corners + i;
            MeshFace face = {0};
            for (int k = 0; k < 3; k++) {
                if (corners[k][OBJ_NORMAL] != NONE) continue;
                if (face.area == 0)
                    face = mesh_face(file->arrays[OBJ_POSITION], (uint32_t[]){*corners[0], *corners[1], *corners[2]});
                corners[k][OBJ_NORMAL] = (uint32_t)first + *shared++;
                float *sum = normals + 3 * (size_t)corners[k][OBJ_NORMAL];
                store_double3(sum, double3_from(sum) + face.normal * face.angles[k]);
            }
        }
    return true;
}

bool obj_smooth(ObjFile *file, const ObjRun *runs, size_t run_count, Error *error) {
    ARRAY(uint64_t) pairs = {0};
    bool ok = true;
    for (size_t r = 0; r < run_count; r++)
        for (size_t i = 0; ok && runs[r].smoothing && i < runs[r].corner_count; i++)
            if (runs[r].corners[i][OBJ_NORMAL] == NONE)
                ok = ARRAY_PUSH(pairs, (uint64_t)runs[r].smoothing << 32 | runs[r].corners[i][OBJ_POSITION], error);
    if (!ok || !pairs.count) return free(pairs.items), ok;
    size_t distinct;
    uint32_t *shared = weld(&(VertexArray){pairs.items, 2}, 1, pairs.count, &distinct, error);
    free(pairs.items);
    ok = shared && sum_normals(file, runs, run_count, shared, distinct, error);
    free(shared);
    return ok;
}

static void copy_vertex(const ObjFile *file, const uint32_t corner[OBJ_ARRAYS], SceneMesh *mesh, size_t vertex) {
    float *arrays[] = {mesh->positions, mesh->uvs[0], mesh->normals};
    for (int array = 0; array < OBJ_ARRAYS; array++) {
        size_t width = obj_array_width(array);
        if (corner[array] != NONE)
            memcpy(arrays[array] + width * vertex, file->arrays[array] + width * corner[array], width * sizeof(float));
    }
    if (file->colors && mesh->colors)
        memcpy(mesh->colors + 4 * vertex, file->colors + 4 * (size_t)corner[OBJ_POSITION], sizeof(float[4]));
}

static bool weld_corners(const ObjFile *file, uint32_t (*corners)[OBJ_ARRAYS], size_t count, SceneMesh *mesh,
                         Error *error) {
    unsigned extras = file->colors ? MESH_COLORS : 0;
    for (size_t i = 0; i < count; i++)
        extras |= (corners[i][OBJ_UV] != NONE ? MESH_UVS : 0) | (corners[i][OBJ_NORMAL] != NONE ? MESH_NORMALS : 0);
    size_t distinct;
    uint32_t *indices = weld(&(VertexArray){corners, OBJ_ARRAYS}, 1, count, &distinct, error);
    if (!indices || !mesh_create(mesh, distinct, count / 3, extras, error)) return free(indices), false;
    free(mesh->indices);
    mesh->indices = indices;
    for (size_t i = 0, next = 0; i < count; i++)
        if (indices[i] == next) copy_vertex(file, corners[i], mesh, next++);
    return true;
}

bool obj_build_mesh(const ObjFile *file, const ObjRun *runs, size_t run_count, SceneMesh *mesh, Error *error) {
    size_t count = 0;
    for (size_t r = 0; r < run_count; r++) count += runs[r].corner_count;
    uint32_t(*corners)[OBJ_ARRAYS] = allocate(count, sizeof *corners, error);
    if (!corners) return false;
    for (size_t r = 0, at = 0; r < run_count; at += runs[r++].corner_count)
        if (runs[r].corner_count) memcpy(corners + at, runs[r].corners, runs[r].corner_count * sizeof *corners);
    bool ok = weld_corners(file, corners, count, mesh, error);
    free(corners);
    return ok;
}

bool obj_read_mesh(const char *path, uint32_t part, unsigned threads, SceneMesh *mesh, Error *error) {
    (void)part;
    ObjFile file;
    ObjRun *runs = obj_parse(path, threads, &file, error) ? allocate(file.chunk_count, sizeof *runs, error) : NULL;
    for (size_t i = 0; runs && i < file.chunk_count; i++)
        runs[i] = (ObjRun){(void *)file.chunks[i].faces.words.items, file.chunks[i].faces.words.count / OBJ_ARRAYS};
    bool ok = runs && obj_build_mesh(&file, runs, file.chunk_count, mesh, error);
    free(runs), obj_free(&file);
    if (!ok) scene_mesh_free(mesh);
    return ok;
}
