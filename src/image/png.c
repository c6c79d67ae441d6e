#include "image/decoders.h"
#include "image/encoders.h"

#include <spng.h>

enum { MOST_PIXELS_PER_BYTE = 8 * 1032 }; /* One bit a pixel, at the best ratio that deflate can reach. */

static bool succeeded(int code, talbot_status status, Error *error) {
    if (code == SPNG_EMEM) return fail(error, TALBOT_ERR_MEMORY, "out of memory");
    return !code || fail(error, status, "PNG: %s", spng_strerror(code));
}

static bool decode(spng_ctx *png, const uint8_t *bytes, size_t size, Image *image, Error *error) {
    struct spng_ihdr header;
    struct spng_trns transparency;
    if (!succeeded(spng_set_png_buffer(png, bytes, size), TALBOT_ERR_INPUT, error) ||
        !succeeded(spng_get_ihdr(png, &header), TALBOT_ERR_INPUT, error) ||
        !check_claimed_size(header.width, header.height, size, MOST_PIXELS_PER_BYTE, error))
        return false;
    bool deep = header.bit_depth == 16;
    uint32_t channels = 4;
    int format = deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8;
    if (header.color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA)
        channels = 2, format = SPNG_FMT_PNG;
    else if (header.color_type == SPNG_COLOR_TYPE_GRAYSCALE && spng_get_trns(png, &transparency))
        channels = 1, format = deep ? SPNG_FMT_PNG : SPNG_FMT_G8;
    return image_create(image, header.width, header.height, channels, deep ? PIXELS_U16 : PIXELS_U8, error) &&
           succeeded(spng_decode_image(png, image->pixels, image_bytes(image), format, SPNG_DECODE_TRNS),
                     TALBOT_ERR_INPUT, error);
}

bool png_decode(const uint8_t *bytes, size_t size, Image *image, Error *error) {
    spng_ctx *png = spng_ctx_new(SPNG_CTX_IGNORE_ADLER32); /* The chunks' own checksums cover the same bytes. */
    bool ok = png ? decode(png, bytes, size, image, error) : fail(error, TALBOT_ERR_MEMORY, "out of memory");
    spng_ctx_free(png);
    return ok;
}

bool png_encode(FILE *file, const Image *image, Error *error) {
    const uint8_t types[] = {0, SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, SPNG_COLOR_TYPE_TRUECOLOR,
                             SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    struct spng_ihdr header = {image->width, image->height, image->type == PIXELS_U16 ? 16 : 8, types[image->channels]};
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    int code = png ? spng_set_png_file(png, file) : SPNG_EMEM;
    if (!code) code = spng_set_ihdr(png, &header);
    /* A render's grain does not compress, so more effort gains little. */
    if (!code) code = spng_set_option(png, SPNG_IMG_COMPRESSION_LEVEL, 1);
    if (!code) code = spng_set_option(png, SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP);
    if (!code) code = spng_encode_image(png, image->pixels, image_bytes(image), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    spng_ctx_free(png);
    return succeeded(code, TALBOT_ERR_IO, error);
}
