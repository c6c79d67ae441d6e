#include "image/decoders.h"

#include <webp/decode.h>

bool webp_decode(const uint8_t *bytes, size_t size, Image *image, Error *error) {
    int width, height; /* The format allows 16383 a side, and a flat image of that size takes a few bytes. */
    if (!WebPGetInfo(bytes, size, &width, &height)) return fail(error, TALBOT_ERR_INPUT, "WebP: the header is broken");
    return image_create(image, width, height, 4, PIXELS_U8, error) &&
           (WebPDecodeRGBAInto(bytes, size, image->pixels, image_bytes(image), 4 * width) ||
            fail(error, TALBOT_ERR_INPUT, "WebP: the image is broken, cut short or animated"));
}
