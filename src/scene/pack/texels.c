#include "scene/pack/texels.h"

#include "base/parallel.h"
#include "kernel/material/texture.h"

#include <string.h>

static float channel_value(const Image *image, size_t index) {
    if (image->type == PIXELS_F32) return ((const float *)image->pixels)[index];
    if (image->type == PIXELS_U16) return (float)((const uint16_t *)image->pixels)[index] / 65535;
    return (float)((const uint8_t *)image->pixels)[index] / 255;
}

vec4 image_texel(const Image *image, size_t pixel) {
    size_t first = pixel * image->channels, step = image->channels >= 3;
    return vec4(channel_value(image, first), channel_value(image, first + step), channel_value(image, first + 2 * step),
                image->channels % 2 ? 1 : channel_value(image, first + image->channels - 1));
}

static uint32_t source_of(const Image *image) {
    if (image->type == PIXELS_U8) return image->channels == 1 ? SOURCE_GREY8 : SOURCE_RGBA8;
    return image->type == PIXELS_U16 ? SOURCE_RGBA16 : SOURCE_RGBA_FLOAT;
}

static size_t word_count(const Image *image) {
    size_t pixels = image_pixel_count(image);
    return source_of(image) == SOURCE_GREY8 ? (pixels + 3) / 4 : pixels << image->type;
}

typedef struct {
    const Image *images;
    const uint32_t *first_word; /* NONE for an image that no texture uses. */
    uint32_t *texels;
} Copy;

static bool copy_image(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Copy *copy = context;
    const Image *image = &copy->images[index];
    if (copy->first_word[index] == NONE) return true;
    uint32_t *words = copy->texels + copy->first_word[index];
    if (source_of(image) == SOURCE_GREY8 || (image->channels == 4 && image->type != PIXELS_F32)) {
        words[word_count(image) - 1] = 0;
        memcpy(words, image->pixels, image_bytes(image));
        return true;
    }
    for (size_t i = 0; i < 4 * image_pixel_count(image); i++) {
        float value = image_texel(image, i / 4)[i % 4];
        if (image->type == PIXELS_U8) ((uint8_t *)words)[i] = (uint8_t)lrintf(value * 255);
        if (image->type == PIXELS_U16) ((uint16_t *)words)[i] = (uint16_t)lrintf(value * 65535);
        if (image->type == PIXELS_F32) words[i] = floatBitsToUint(is_finite(value) ? value : 0);
    }
    return true;
}

bool pack_texels(Packer *packer, Error *error) {
    const Scene *scene = packer->scene;
    PackedScene *packed = packer->packed;
    if (!ALLOCATE_TABLE(packed, linear_of_srgb, 512, error)) return false;
    for (int i = 0; i < 256; i++) {
        packed->tables.linear_of_srgb[i] = srgb_to_linear((float)i / 255);
        packed->tables.linear_of_srgb[256 + i] = (float)i / 255;
    }

    uint32_t *first_word = allocate(scene->images.count, sizeof *first_word, error);
    if (!first_word) return false;
    memset(first_word, 0xff, scene->images.count * sizeof *first_word);
    size_t words = 0;
    for (size_t i = 0; i < packed->counts.factors; i++) {
        TextureFactor *factor = &packed->tables.factors[i];
        if (factor->source < SOURCE_CHECKER) {
            const Image *image = &scene->images.items[factor->first_word];
            uint32_t *place = &first_word[factor->first_word];
            if (*place == NONE) *place = (uint32_t)words, words += word_count(image);
            factor->first_word = *place, factor->source = source_of(image);
            factor->width = image->width, factor->height = image->height;
        }
        if (factor->source > SOURCE_RGBA8) packed->uses.features |= FEATURE_RARE_TEXTURES;
    }
    bool ok =
        (words < NONE || fail(error, TALBOT_ERR_INPUT, "the scene's textures take more than the limit of 16 GiB")) &&
        ALLOCATE_TABLE(packed, texels, words, error) &&
        parallel_for(packer->options->threads, scene->images.count, copy_image,
                     &(Copy){scene->images.items, first_word, packed->tables.texels}, error);
    free(first_word);
    return ok;
}
