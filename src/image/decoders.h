/* What the readers of the single formats share. A reader may fail with the image allocated. */
#pragma once
#include "image/image.h"

typedef bool Decoder(const uint8_t *bytes, size_t size, Image *image, Error *error);
Decoder png_decode, jpeg_decode, webp_decode, stb_decode, pfm_decode, exr_decode;

/* Refuses a header that claims more pixels than the limits allow, or than its file could hold at the format's best
 * compression. */
bool check_claimed_size(uint64_t width, uint64_t height, size_t file_size, double pixels_per_byte, Error *error);
