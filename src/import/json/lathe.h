#pragma once
#include "scene/scene.h"

/* Turns a profile about the y axis. The profile is a quadratic B-spline over points (radius, y): it starts and ends on
 * its end points, and has a sharp corner at a point that is given twice. Where it rises, the surface faces outward.
 * u runs around the axis, and v from 1 at the start to 0 at the end. */
bool shape_lathe(const Double3 *points, size_t count, SceneMesh *mesh, Error *error);
