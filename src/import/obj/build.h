/* From an OBJ file's corners to meshes. */
#pragma once
#include "import/obj/parse.h"

/* Triangles that follow each other in the file and are alike. */
typedef struct {
    uint32_t (*corners)[OBJ_ARRAYS];
    size_t corner_count;
    uint32_t smoothing; /* The group, or 0 for none. */
    uint32_t part;      /* The mesh that they go to. */
} ObjRun;

/* Makes normals for the corners that lack one and are in a smoothing group. */
bool obj_smooth(ObjFile *file, const ObjRun *runs, size_t run_count, Error *error);
/* Free the mesh even on failure. */
bool obj_build_mesh(const ObjFile *file, const ObjRun *runs, size_t run_count, SceneMesh *mesh, Error *error);
