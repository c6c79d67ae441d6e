#pragma once
#include "scene/pack/packer.h"

/* Builds the tree over the lights that follow the distant ones. powers has the peak intensity of every light. */
bool pack_light_tree(PackedScene *packed, const float *powers, Error *error);
