/* Making and completing meshes. On failure a mesh is still fit for scene_mesh_free(). */
#pragma once
#include "scene/scene.h"

enum { MESH_NORMALS = 1, MESH_UVS = 2, MESH_COLORS = 4 };

/* Zeroed positions and indices, and the other arrays that `extras` names. Refuses counts past 2^31. */
bool mesh_create(SceneMesh *mesh, size_t vertex_count, size_t triangle_count, unsigned extras, Error *error);
/* Any new indices are not set. */
bool mesh_resize_triangles(SceneMesh *mesh, size_t triangle_count, Error *error);

static inline void store_double3(float *to, Double3 v) { to[0] = (float)v.x, to[1] = (float)v.y, to[2] = (float)v.z; }

/* Those below need indices that are in range. */

/* All zeros for a triangle with no area. */
typedef struct {
    Double3 normal; /* Of unit length. */
    double angles[3], area;
} MeshFace;

MeshFace mesh_face(const float *positions, const uint32_t corners[3]);

/* Replaces the normals with the mean of the faces', weighted by their angles (Thürmer and Wüthrich 1998). */
bool mesh_smooth_normals(SceneMesh *mesh, Error *error);
/* Whether the normals round off sharp edges over much of the surface, as smooth ones do on a box but not on a scan. */
bool mesh_normals_blur_edges(const SceneMesh *mesh);
/* Gives each corner a vertex of its own. */
bool mesh_unweld(SceneMesh *mesh, Error *error);
/* Replaces the tangents with smooth ones, in the manner of MikkTSpace: w is such that the bitangent points the way that
 * v falls, which is up in the image. Vertices on a mirror seam are split. A flat mesh gains its faces' normals. Does
 * nothing without that set. */
bool mesh_smooth_tangents(SceneMesh *mesh, uint32_t uv_set, Error *error);
/* Reverses each triangle whose front is not the side that its normals point to. */
void mesh_wind_to_normals(SceneMesh *mesh);
/* v becomes 1 - v, in set 0. */
void mesh_flip_v(SceneMesh *mesh);
