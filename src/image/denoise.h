/* Open Image Denoise 2, found at run time. */
#pragma once
#include "image/image.h"

/* False, with advice, if the library is not there. */
bool denoiser_available(Error *error);
/* Takes float images of one size with 3 or 4 channels; a guide may be empty. Alpha is copied. */
bool image_denoise(const Image *color, const Image *albedo, const Image *normal, unsigned threads, Image *result,
                   Error *error);
