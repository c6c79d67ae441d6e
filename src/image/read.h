/* Reads PNG, JPEG, WebP, TGA, BMP, Radiance HDR, OpenEXR and PFM, told apart by their contents. Thread-safe.
 *
 * Values are as stored: gamma chunks, colour profiles and Exif orientation are ignored. 8 and 16 bits stay so, and grey
 * stays grey. Integer colour always has 4 channels, with full alpha if the file has none; float colour has 3 or 4.
 * On failure the image is left empty. */
#pragma once
#include "image/image.h"

/* The error names no file. */
bool image_decode(const void *bytes, size_t size, Image *image, Error *error);
bool image_read(const char *path, Image *image, Error *error);

/* The channels LAYER.R, G and B, or X, Y and Z, of an EXR. Leaves the image empty if the file has no such layer. */
bool exr_decode_layer(const void *bytes, size_t size, const char *layer, Image *image, Error *error);
