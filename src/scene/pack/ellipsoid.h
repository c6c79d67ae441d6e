/* A sphere that is stretched unevenly is no sphere, and is traced as triangles. */
#pragma once
#include "scene/scene.h"

/* Whether the transform keeps a sphere round. */
bool keeps_spheres(const Transform *transform);
/* UNIT_SPHERE as a mesh, within 0.01% of its radius. */
bool unit_sphere_mesh(SceneMesh *mesh, Error *error);
