/* Steps of building a scene that Mitsuba's and pbrt's importers have in common. */
#pragma once
#include "import/plugin/plugin.h"

static inline SceneInput input_from(Double3 rgb) { return input_rgb((float)rgb.x, (float)rgb.y, (float)rgb.z); }
static inline void store_rgb(float to[3], Double3 rgb) { memcpy(to, input_from(rgb).value, 3 * sizeof *to); }

SceneInput build_texture(Reading *reading, const SceneTexture *texture);
SceneInput build_product(Reading *reading, SceneInput a, SceneInput b);
/* a * (1 - weight) + b * weight. */
SceneInput build_mix(Reading *reading, SceneInput a, SceneInput b, SceneInput weight);
/* Names the material after the plugin, which may be NULL. In both formats its IOR is relative. */
uint32_t build_material(Reading *reading, const SceneMaterial *material, const Plugin *plugin);
/* In both formats a surface emits in full even where its material lets light through. */
void build_emitter(Reading *reading, SceneMaterial *material, SceneInput radiance);
/* Multiplies the coefficients by the plugin's `scale`, and refuses what is out of range. */
SceneMedium build_medium(Plugin *plugin, Double3 absorption, Double3 scattering, double g);
/* If `made`, adds the mesh to the scene. Otherwise frees it, and keeps the importer's error. */
uint32_t build_mesh(Reading *reading, SceneMesh *mesh, bool made);

/* The frame that both formats give their cameras looks down +z, with +x = cross(up, z). */
Transform build_look_at(Reading *reading, Double3 eye, Double3 target, Double3 up, Location where);
/* From a 4x4 matrix in which the element of a row and a column is at row * row_step + column * column_step. */
Transform build_matrix(Reading *reading, const double *elements, int row_step, int column_step, Location where);
Transform build_rotation(Reading *reading, Double3 axis, double degrees, Location where);
/* The stand-in for a pixel filter with negative lobes. */
SceneFilter build_gaussian_for(const Plugin *filter);

/* Shapes that are defined once and placed many times. */
typedef ARRAY(SceneInstance) PartList;
typedef struct {
    size_t first, count;
} Group;

/* Adds a shape to the scene as a new object or, if parts is not NULL, to those. */
void build_shape(Reading *reading, PartList *parts, SceneInstance shape);
void build_group_instance(Reading *reading, const PartList *parts, Group group, const Transform *to_world);
