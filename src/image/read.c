#include "image/read.h"

#include "base/file.h"
#include "base/memory.h"
#include "image/decoders.h"

#include <stdio.h>
#include <string.h>

bool check_claimed_size(uint64_t width, uint64_t height, size_t file_size, double pixels_per_byte, Error *error) {
    if (!width || !height || width > IMAGE_MAX_SIDE || height > IMAGE_MAX_SIDE || width * height > IMAGE_MAX_PIXELS)
        return fail(error, TALBOT_ERR_INPUT,
                    "an image may have 1 to %d pixels a side and %d in all, but this is %.0fx%.0f", IMAGE_MAX_SIDE,
                    IMAGE_MAX_PIXELS, (double)width, (double)height);
    if ((double)(width * height) > (double)file_size * pixels_per_byte)
        return fail(error, TALBOT_ERR_INPUT, "the image is cut short: %zu bytes cannot hold %ux%u pixels", file_size,
                    (unsigned)width, (unsigned)height);
    return true;
}

static Decoder *decoder_for(const void *bytes, size_t size) {
    static const struct {
        const char *signature;
        Decoder *decode;
    } formats[] = {{"\x89PNG", png_decode}, {"\xff\xd8", jpeg_decode}, {"RIFF", webp_decode},
                   {"v/1\x01", exr_decode}, {"PF", pfm_decode},        {"Pf", pfm_decode}};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i].signature);
        if (size >= length && memcmp(bytes, formats[i].signature, length) == 0) return formats[i].decode;
    }
    return stb_decode; /* TGA has no signature. */
}

bool image_decode(const void *bytes, size_t size, Image *image, Error *error) {
    *image = (Image){0};
    if (decoder_for(bytes, size)(bytes, size, image, error)) return true;
    image_free(image);
    return false;
}

bool image_read(const char *path, Image *image, Error *error) {
    *image = (Image){0};
    Bytes bytes;
    if (!file_read(path, &bytes, error)) return false;
    bool ok = image_decode(bytes.data, bytes.size, image, error);
    if (!ok) snprintf(error->file, sizeof error->file, "%s", path);
    free(bytes.data);
    return ok;
}
