/* Portable float maps: a text header, then rows from the bottom. A negative scale means little-endian. */
#include "base/memory.h"
#include "image/decoders.h"
#include "image/encoders.h"

#include <string.h>

bool pfm_decode(const uint8_t *bytes, size_t size, Image *image, Error *error) {
    char header[128] = {0}, digits[2][11], scale[32];
    memcpy(header, bytes, size < sizeof header ? size : sizeof header - 1);
    int end;
    if (sscanf(header + 2, " %10[0-9] %10[0-9] %31[-+.0-9eE]%n", digits[0], digits[1], scale, &end) != 3)
        return fail(error, TALBOT_ERR_INPUT, "PFM: the header must give a width, a height and a scale");
    uint64_t width = strtoull(digits[0], NULL, 10), height = strtoull(digits[1], NULL, 10);
    uint32_t channels = bytes[1] == 'F' ? 3 : 1;
    size_t start = 2 + end + 1, row = width * channels;
    if (!check_claimed_size(width, height, size > start ? size - start : 0, 1.0 / 4, error)) return false;
    if (size - start < height * row * 4) return fail(error, TALBOT_ERR_INPUT, "the image is cut short");
    if (bytes[start - 1] == '\r' && size - start > height * row * 4 && bytes[start] == '\n') start++;
    if (!image_create(image, width, height, channels, PIXELS_F32, error)) return false;
    uint32_t *words = image->pixels;
    for (size_t y = 0; y < height; y++) memcpy(words + y * row, bytes + start + (height - 1 - y) * row * 4, row * 4);
    if (scale[0] != '-')
        for (size_t i = 0; i < height * row; i++) words[i] = __builtin_bswap32(words[i]);
    return true;
}

bool pfm_encode(FILE *file, const Image *image, Error *error) {
    size_t channels = image->channels < 3 ? 1 : 3;
    float *row = allocate(image->width, channels * sizeof *row, error);
    if (!row) return false;
    fprintf(file, "P%c\n%u %u\n-1.0\n", channels == 3 ? 'F' : 'f', image->width, image->height);
    for (size_t y = image->height; y--;) {
        const float *source = (const float *)image->pixels + y * image->width * image->channels;
        for (size_t x = 0; x < image->width; x++)
            memcpy(row + x * channels, source + x * image->channels, channels * sizeof *row);
        fwrite(row, channels * sizeof *row, image->width, file);
    }
    free(row);
    return true;
}
