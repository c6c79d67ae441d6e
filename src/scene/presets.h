/* Ready materials and media, for scenes in metres. */
#pragma once
#include "scene/scene.h"

SceneMaterial scene_material_water(void);
SceneMaterial scene_material_jade(void);

/* The medium whose deep body gives back `color` of the light that enters it through a smooth boundary of that IOR.
 * radius is the mean free path. */
SceneMedium scene_medium_from_color(Double3 color, Double3 radius, double anisotropy, double ior);
