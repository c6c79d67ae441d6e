/* Gives a scene the camera and the sky that the options ask for, or that a bare model lacks. */
#pragma once
#include "api/handles.h"

typedef enum {
    LIT_BY_NOTHING,
    LIT_BY_DETAILS, /* It has lights, but would look black without surroundings. */
    LIT_BY_ITSELF
} OwnLighting;

typedef struct {
    Scene scene; /* Borrows all but these three. */
    Image *images, *sky_image;
    SceneLight *lights;
    Bounds bounds; /* Never empty. */
    OwnLighting lighting;
    double punctual_irradiance;
} Stage;

/* Fills lighting and punctual_irradiance. */
bool stage_judge_lighting(Stage *stage, Error *error);
/* Reads the size from settings and fills its camera. */
bool stage_camera(const Stage *stage, const talbot_camera_options *options, RenderSettings *settings, Error *error);
/* The studio turns with the camera. */
bool stage_sky(Stage *stage, const talbot_render_options *options, const RenderSettings *settings, Error *error);
void stage_free(Stage *stage);

/* The axis that is nearest to a direction, with its sign. */
Double3 nearest_axis(Double3 direction);
