/* Turn other renderers' sky images into the model's: float RGB, latitude and longitude, texel-centred. Both keep the
 * energy of a sun as small as one texel. They have the form of an ImageFinisher. */
#pragma once
#include "image/image.h"

/* From a latitude-longitude map whose first and last rows lie on the poles, as Mitsuba's do. */
bool sky_from_pole_rows(Image *image, Error *error);
/* From pbrt's square equal-area map (Clarberg 2008). Its x, y and z become the sky's x, z and y. */
bool sky_from_equal_area(Image *image, Error *error);
