#include "image/image.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_BYTES_CLEARED = 64 << 20 };

bool image_create(Image *image, uint32_t width, uint32_t height, uint32_t channels, PixelType type, Error *error) {
    *image = (Image){width, height, channels, type, NULL};
    if (!width || !height || width > IMAGE_MAX_SIDE || height > IMAGE_MAX_SIDE ||
        image_pixel_count(image) > IMAGE_MAX_PIXELS)
        return fail(error, TALBOT_ERR_INPUT, "an image may have 1 to %d pixels a side and %d in all, but this is %ux%u",
                    IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS, width, height);
    /* Huge pages load a fifth faster. A very large image stays untouched until its file has proved to hold it. */
    size_t bytes = image_bytes(image);
    image->pixels = bytes > MOST_BYTES_CLEARED ? allocate(bytes, 1, error) : allocate_aligned(bytes, 1, error);
    if (image->pixels && bytes <= MOST_BYTES_CLEARED) memset(image->pixels, 0, bytes);
    return image->pixels != NULL;
}

void image_free(Image *image) {
    free(image->pixels);
    *image = (Image){0};
}
