/* Mesh files and images get their index at once and are read later, all together: in parallel, biggest first.
 * The same path with the same options is read once. */
#pragma once
#include "import/importer.h"

/* Reads a file, or one part of a file that holds several, as one mesh. Runs on any thread, so has no Importer. */
typedef bool MeshReader(const char *path, uint32_t part, unsigned threads, SceneMesh *mesh, Error *error);
/* Both give texture coordinates as the file has them, and only the normals that it has. OBJ's materials and groups are
 * ignored. Colours are linear. */
MeshReader obj_read_mesh, ply_read_mesh;

typedef enum {
    NORMALS_AS_GIVEN,        /* Flat if there are none. */
    NORMALS_GIVEN_OR_SMOOTH, /* mesh_smooth_normals() if there are none. */
    NORMALS_FLAT
} NormalRule;

typedef struct {
    MeshReader *read;
    uint32_t part;
    NormalRule normals;
    bool flip_v;          /* v becomes 1 - v. */
    bool wind_to_normals; /* mesh_wind_to_normals(). */
    bool keep_colors;
    bool (*finish)(SceneMesh *mesh, Error *error); /* May be NULL. Runs last, on any thread. */
} MeshOptions;

/* path comes from importer_need(). If NULL, the mesh stays empty. A broken mesh file is an error, even if lenient. */
bool importer_mesh_file(Importer *importer, const char *path, MeshOptions options, uint32_t *index);

/* Changes or replaces an image that has just been read. Runs on any thread. On failure the caller frees it. */
typedef bool ImageFinisher(Image *image, Error *error);

/* path comes from importer_need(). If NULL, *index is NONE. An image that cannot be decoded is a problem, and its
 * stand-in is one grey pixel. finish may be NULL. */
bool importer_image_file(Importer *importer, const char *path, ImageFinisher *finish, Location where, uint32_t *index);
/* The same for an encoded image in memory, which must last until importer_load(). */
bool importer_image_bytes(Importer *importer, const void *bytes, size_t size, Location where, uint32_t *index);

/* Reads all that is waiting. import_scene() does so last; call it sooner only to look at a mesh or an image. */
bool importer_load(Importer *importer);
/* Forgets all that is waiting. */
void importer_drop_deferred(Importer *importer);
