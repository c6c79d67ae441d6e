/* Small files to import, and measures of what they become. */
#pragma once
#include "import_formats/probes.h"
#include "support/import_files.h"

#include <string.h>

#define EXPECT_ABOUT(value, wanted) EXPECT_NEAR(value, wanted, 1e-3)
#define EXPECT_XYZ(value, x, y, z) EXPECT_VECTOR(value, x, y, z, 1e-3)

/* One pixel. */
void write_image(const char *name, uint8_t red, uint8_t green, uint8_t blue, uint8_t alpha);
void write_gzipped(const char *name, const void *bytes, size_t size);

/* Positive where triangles face +z, so folded or reversed ones show. */
double area_facing_z(const SceneMesh *mesh);
double total_area(const SceneMesh *mesh);
/* Of an array that is `width` wide, at a triangle's corner. A missing z is 0. */
Double3 at_corner(const SceneMesh *mesh, const float *array, size_t width, size_t corner);
const SceneTexture *texture_of(const Scene *scene, size_t instance, uint32_t input);
bool warns_of(const Scene *scene, const char *words);
