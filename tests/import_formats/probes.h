/* Questions that the tests of both formats ask of a scene. */
#pragma once
#include "scene/scene.h"
#include "support/test.h"

#define EXPECT_VECTOR(value, a, b, c, tolerance)                                                                       \
    do {                                                                                                               \
        Double3 seen = value;                                                                                          \
        EXPECT(double3_length(seen - (Double3){a, b, c}) <= (tolerance), "%s is (%g, %g, %g)", #value, seen.x, seen.y, \
               seen.z);                                                                                                \
    } while (0)
#define EXPECT_RGB(floats, r, g, b, tolerance) EXPECT_VECTOR(double3_from(floats), r, g, b, tolerance)

const SceneMaterial *material_of(const Scene *scene, size_t instance);
/* The microfacets' alpha along the tangent. */
double alpha_of(const SceneMaterial *material);
/* An input at a point. It takes the nearest texel of an image, and does not repeat it. */
Double3 input_at(const Scene *scene, SceneInput input, double u, double v);
/* In world space: the unit normal on the front of an instance's first triangle, and the area of all of them. */
Double3 front_of(const Scene *scene, size_t instance);
double area_of(const Scene *scene, size_t instance);
/* The nearest texel's radiance from a direction. */
Double3 sky_toward(const Scene *scene, Double3 direction);
/* The integral of the sky's red radiance over all directions. */
double sky_energy(const Scene *scene);
/* Writes rows, from the top, as a PFM file. */
void write_pfm(const char *name, int width, int height, const float *rgb);
