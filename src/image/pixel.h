/* Reading single pixels as linear colour. */
#pragma once
#include "image/image.h"

#include <math.h>

static inline float srgb_to_linear(float value) {
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

/* A channel as stored, with integers scaled to [0, 1]. */
static inline float image_value(const Image *image, size_t pixel, uint32_t channel) {
    size_t at = pixel * image->channels + channel;
    if (image->type == PIXELS_F32) return ((const float *)image->pixels)[at];
    return image->type == PIXELS_U8 ? (float)((const uint8_t *)image->pixels)[at] / 255
                                    : (float)((const uint16_t *)image->pixels)[at] / 65535;
}

/* Takes integers as sRGB. */
static inline void image_linear_pixel(const Image *image, size_t pixel, float rgb[3]) {
    for (uint32_t c = 0; c < 3; c++) {
        float value = image_value(image, pixel, image->channels < 3 ? 0 : c);
        rgb[c] = image->type == PIXELS_F32 ? value : srgb_to_linear(value);
    }
}
