/* A sphere that is stretched unevenly is no sphere, and is traced as triangles. */
#pragma once
#include "scene/scene.h"

enum { ELLIPSOID_RINGS = 192 }; /* Within 0.01% of the true surface. */

/* Whether the transform keeps a sphere round. */
bool keeps_spheres(const Transform *transform);
/* UNIT_SPHERE as a mesh. */
bool unit_sphere_mesh(uint32_t segments, uint32_t rings, SceneMesh *mesh, Error *error);
