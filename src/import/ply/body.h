#pragma once
#include "import/ply/header.h"
#include "scene/scene.h"

/* With smooth, a mesh that has no normals gets them if it looks like a scan. Free the mesh even on failure. */
bool ply_read_body(const char *path, Bytes file, const PlyHeader *header, bool smooth, unsigned threads,
                   SceneMesh *mesh, Error *error);
