#pragma once
#include "paths.h"

/* Prints a table of one core's speed, against Embree's on the same rays. Masks are ignored by both. */
bool race_embree(const Geometry *geometry, PathView view, Error *error);
