/* The Earth's air, after Hillaire 2020, "A scalable and production ready sky and atmosphere rendering technique":
 * molecules, haze and ozone on a sphere, with light that has scattered twice or more taken as isotropic.
 * Lengths are kilometres, a Double3 is a colour unless it is a direction, and the sun gives an irradiance of 1. */
#pragma once
#include "base/transform.h"

enum { AIR_HEIGHTS = 24, AIR_SUN_ANGLES = 96 };

typedef Double3 AirTable[AIR_HEIGHTS][AIR_SUN_ANGLES];

typedef struct {
    Double3 haze; /* Its extinction at the ground. */
    double ground_albedo;
    AirTable sunlight; /* The share that arrives directly. */
    AirTable glow;     /* The mean radiance of what has scattered before. */
} Air;

/* What the air along a ray sends back along it. The first two still lack their phase functions. */
typedef struct {
    Double3 by_molecules, by_haze, by_glow;
} AirLight;

void air_init(Air *air, double turbidity, double ground_albedo);
/* At the ground. cosine is that of the sun's angle from the zenith, and at least 0. */
Double3 air_sunlight(const Air *air, double cosine);
Double3 air_ground_extinction(const Air *air);
/* From the ground, along a unit direction that is above the horizon. +y is up. */
AirLight air_look(const Air *air, Double3 direction, Double3 to_sun);
/* cosine is between the direction of the ray and the direction to the sun. */
Double3 air_radiance(AirLight light, double cosine);
