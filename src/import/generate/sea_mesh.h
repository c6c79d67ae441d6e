#pragma once
#include "import/generate/waves.h"

/* One sheet without cracks, from the origin to the horizon, ever coarser. Its normals all point up, for normal maps to
 * tilt, and (u, v) is (x, z) in squares of the band, before the waves shift it. Overwrites the samples. */
bool sea_mesh(WaveSample *samples, WaveBand band, double choppiness, SceneMesh *mesh, Error *error);
