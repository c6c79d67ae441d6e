/* From radiance to 8-bit sRGB. */
#pragma once
#include "image/image.h"

static inline float luminance_of(const float *rgb) { return 0.2126f * rgb[0] + 0.7152f * rgb[1] + 0.0722f * rgb[2]; }

/* Clips to [0, 1]; NaN is 0. */
uint8_t byte_from_unit(float value);
uint8_t srgb_byte_from_linear(float value);

/* Linear radiance to linear display values. */
void tonemap_apply(talbot_tonemap tonemap, float rgb[3]);

/* In stops: 0, unless most of the lit part of the picture would be burnt out, or nearly all of it black.
 * This and the next take floats with 3 channels, or 4 premultiplied. */
double exposure_automatic(const Image *radiance);
/* Nothing in display is automatic. The result has straight alpha, or no alpha if it would be 1 everywhere. */
bool image_for_display(const Image *radiance, talbot_display display, Image *shown, Error *error);
