#include "image/image.h"

#include "base/memory.h"

bool image_create(Image *image, uint32_t width, uint32_t height, uint32_t channels, PixelType type, Error *error) {
    *image = (Image){width, height, channels, type, NULL};
    if (!width || !height || width > IMAGE_MAX_SIDE || height > IMAGE_MAX_SIDE ||
        image_pixel_count(image) > IMAGE_MAX_PIXELS)
        return fail(error, TALBOT_ERR_INPUT, "an image may have 1 to %d pixels a side and %d in all, but this is %ux%u",
                    IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS, width, height);
    image->pixels = allocate(image_bytes(image), 1, error);
    return image->pixels != NULL;
}

void image_free(Image *image) {
    free(image->pixels);
    *image = (Image){0};
}
