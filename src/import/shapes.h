/* Meshes of the simple shapes. All have texture coordinates. */
#pragma once
#include "scene/scene.h"

/* From -1 to 1 in x and y, facing +z, with u = (x + 1) / 2 and v = (y + 1) / 2. */
bool shape_rectangle(SceneMesh *mesh, Error *error);
/* From -1 to 1, facing out, with the whole unit square on each face. */
bool shape_cube(SceneMesh *mesh, Error *error);

/* The round shapes have radius 1 and run from +x toward +y through `sweep` radians. They are fine polygons, made a
 * little larger so that their area is the true shape's. u is the fraction of the sweep. */

/* At z = 0, facing +z. v runs from 0 at the rim to 1 at inner_radius, which may be 0. */
bool shape_disk(double inner_radius, double sweep, SceneMesh *mesh, Error *error);
/* From z = 0 to 1, open, facing out, with smooth normals. v is z. */
bool shape_cylinder(double sweep, SceneMesh *mesh, Error *error);
