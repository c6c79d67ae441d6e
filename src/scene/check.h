#pragma once
#include "scene/scene.h"

/* Every index is in range, and every number is finite and in its range. What passes can be packed: the packer itself
 * repairs zero normals and bad texels, and drops instances with singular transforms. */
bool scene_check(const Scene *scene, Error *error);
