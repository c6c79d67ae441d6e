/* TGA, BMP and Radiance HDR. */
#include "image/decoders.h"

#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PIXELS_PER_BYTE = 64 }; /* TGA's runs of 128 grey pixels in 2 bytes. */

/* Reading from memory, stb_image takes missing bytes for zeros, and an HDR's runs then never end. */
typedef struct {
    const uint8_t *bytes;
    size_t size, position;
    const char *lookahead; /* The first buffer that it asks to fill is its own, which need not be filled up. */
    bool cut_short;
} Stream;

static int stream_read(void *context, char *buffer, int wanted) {
    Stream *stream = context;
    if (!stream->lookahead) stream->lookahead = buffer;
    size_t left = stream->size - stream->position, count = left < (size_t)wanted ? left : (size_t)wanted;
    memcpy(buffer, stream->bytes + stream->position, count);
    stream->position += count;
    if (count == (size_t)wanted || (count && buffer == stream->lookahead)) return (int)count;
    stream->cut_short = true;
    memset(buffer + count, 0xff, wanted - count);
    return wanted;
}

static void stream_skip(void *context, int count) {
    Stream *stream = context;
    stream->position += count;
    if (stream->position > stream->size) stream->position = stream->size, stream->cut_short = true;
}

static int stream_ended(void *context) {
    const Stream *stream = context;
    return stream->position == stream->size;
}

bool stb_decode(const uint8_t *bytes, size_t size, Image *image, Error *error) {
    int width, height, channels, length = size > INT32_MAX ? INT32_MAX : (int)size;
    /* Keeps files away from its other, less tried readers. A TGA's second byte says whether it has a palette. */
    bool ours = size > 2 && (bytes[1] <= 1 || memcmp(bytes, "BM", 2) == 0 || memcmp(bytes, "#?", 2) == 0);
    if (!ours || !stbi_info_from_memory(bytes, length, &width, &height, &channels))
        return fail(error, TALBOT_ERR_INPUT, "not a PNG, JPEG, WebP, TGA, BMP, HDR, EXR or PFM image");
    if (!check_claimed_size(llabs(width), llabs(height), size, MOST_PIXELS_PER_BYTE, error)) return false;
    const stbi_io_callbacks callbacks = {stream_read, stream_skip, stream_ended};
    Stream stream = {bytes, size};
    bool hdr = stbi_is_hdr_from_memory(bytes, length);
    int wanted = hdr ? 3 : channels < 3 ? channels : 4;
    void *pixels = hdr ? (void *)stbi_loadf_from_callbacks(&callbacks, &stream, &width, &height, &channels, wanted)
                       : stbi_load_from_callbacks(&callbacks, &stream, &width, &height, &channels, wanted);
    *image = (Image){width, height, wanted, hdr ? PIXELS_F32 : PIXELS_U8, pixels};
    if (stream.cut_short) return fail(error, TALBOT_ERR_INPUT, "the image is cut short");
    return pixels || fail(error, TALBOT_ERR_INPUT, "cannot decode the image: %s", stbi_failure_reason());
}
