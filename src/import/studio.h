#pragma once
#include "image/image.h"

/* A photo studio as a sky image: a grey backdrop and three softboxes, set for a camera that looks from +z.
 * A white matte object reaches a radiance of about 1. */
bool studio_sky(Image *image, Error *error);
