/* An image in memory: rows from the top, channels interleaved, no padding. */
#pragma once
#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { IMAGE_MAX_SIDE = 65536, IMAGE_MAX_PIXELS = 1 << 29 };

typedef enum { PIXELS_U8, PIXELS_U16, PIXELS_F32 } PixelType;

typedef struct {
    uint32_t width, height;
    uint32_t channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA. */
    PixelType type;
    void *pixels; /* As stored in the file: whoever uses them decides whether they are sRGB. */
} Image;

/* The pixels are zero. Refuses an empty image, or one past the limits above. */
bool image_create(Image *image, uint32_t width, uint32_t height, uint32_t channels, PixelType type, Error *error);
void image_free(Image *image);

static inline size_t image_pixel_count(const Image *image) { return (size_t)image->width * image->height; }
static inline size_t image_bytes(const Image *image) {
    return (image_pixel_count(image) * image->channels) << image->type;
}
