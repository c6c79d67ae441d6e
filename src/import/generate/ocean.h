/* A wind-blown sea, frozen at one time. Lengths are metres, +y is up, and the mean level is y = 0. */
#pragma once
#include "import/importer.h"

typedef struct {
    double wind_speed;     /* m/s, from 0 (a flat sea) to 40. */
    double wind_direction; /* Radians that the waves travel toward: 0 is -z, and a quarter turn is +x. */
    double fetch;          /* How far the wind has blown over water. */
    double size;           /* The side of the square after which the waves repeat. */
    uint32_t resolution;   /* Vertices along that side: a power of two from 16 to 2048. */
    double choppiness;     /* 0 gives round crests; about 1, sharp ones. Up to 3. */
    double foam;           /* From 0 for none to 1 for much. One half is natural for the wind. */
    double time;           /* Seconds. */
    uint32_t seed;
    float ior;
    SceneMedium water;
} OceanOptions;

/* A fresh breeze over the water preset. */
OceanOptions ocean_options_default(void);

/* Appends an open sheet that reaches the horizon, centred on the origin. Its instances name the material "ocean".
 * Options out of range are refused by name, at `where`. */
bool ocean_generate(Importer *importer, const OceanOptions *options, Location where);
