/* The images that textures use, one after another in the table `texels`. */
#pragma once
#include "scene/pack/packer.h"

/* Gives each factor that reads an image its source, size and place. Until then its first_word names the scene's image.
 */
bool pack_texels(Packer *packer, Error *error);

/* A texel as the file has it, with integers scaled to [0, 1]. Grey fills three channels; alpha defaults to 1. */
vec4 image_texel(const Image *image, size_t pixel);
