/* A clear sky and its sun, from the scattering of light in the Earth's air. +y is up. */
#pragma once
#include "scene/scene.h"

typedef struct {
    Double3 to_sun;       /* Of any length. It may be below the horizon, for twilight. */
    double turbidity;     /* From 1, for air with no haze, to 10. */
    double ground_albedo; /* Of what is seen below the horizon, from 0 to 1. */
} SkyOptions;

/* Radians. An azimuth of 0 is toward -z, and a quarter turn is toward +x, as north and east are on a map. */
Double3 sky_sun_direction(double elevation, double azimuth);
/* The sun 30 degrees up, a turbidity of 2 and an albedo of 0.3. */
SkyOptions sky_options_default(void);

/* Makes an image for SceneSky, in cd/m², to be used with the identity transform. It does not hold the sun's disc: that
 * is *sun, in lux, whose strength is 0 once it has set. Options out of range are refused by name, with no file. */
bool sky_generate(const SkyOptions *options, unsigned threads, Image *image, SceneLight *sun, Error *error);
