#include "api/handles.h"
#include "base/file.h"
#include "base/parallel.h"
#include "image/denoise.h"
#include "image/display.h"
#include "image/pixel.h"
#include "image/read.h"

#include <stdio.h>

const char *talbot_layer_name(talbot_layer layer) {
    static const char *const names[TALBOT_LAYER_COUNT] = {"color",   "albedo",   "normal",   "depth",
                                                          "id",      "samples",  "variance", "emission",
                                                          "diffuse", "specular", "denoised"};
    return layer < COUNT_OF(names) ? names[layer] : NULL;
}

const char *talbot_tonemap_name(talbot_tonemap tonemap) {
    static const char *const names[] = {"auto", "neutral", "agx", "srgb"};
    return tonemap < COUNT_OF(names) ? names[tonemap] : NULL;
}

static bool to_rgba(const Image *image, Image *rgba, Error *error) {
    if (image->type != PIXELS_F32) return fail(error, TALBOT_ERR_INPUT, "expected a linear image: EXR, PFM or HDR");
    if (!image_create(rgba, image->width, image->height, 4, PIXELS_F32, error)) return false;
    float *out = rgba->pixels;
    for (size_t i = 0; i < image_pixel_count(image); i++, out += 4) {
        image_linear_pixel(image, i, out);
        out[3] = image->channels % 2 ? 1 : image_value(image, i, image->channels - 1);
    }
    return true;
}

static bool load(talbot_image *image, const char *path, Error *error) {
    Bytes bytes;
    if (!file_read(path, &bytes, error)) return false;
    Image stored;
    bool ok = image_decode(bytes.data, bytes.size, &stored, error) && to_rgba(&stored, image->layers, error);
    image_free(&stored);
    for (talbot_layer guide = TALBOT_LAYER_ALBEDO; ok && guide <= TALBOT_LAYER_NORMAL && path_ends_with(path, ".exr");
         guide++) {
        ok = exr_decode_layer(bytes.data, bytes.size, talbot_layer_name(guide), &image->layers[guide], error);
        if (image->layers[guide].channels < 3) image_free(&image->layers[guide]);
    }
    if (!ok) snprintf(error->file, sizeof error->file, "%s", path);
    free(bytes.data);
    return ok;
}

talbot_status talbot_image_load(const char *path, const talbot_display *display, talbot_image **image,
                                talbot_error *error) {
    ENSURE_ERROR(error);
    talbot_display wanted = display ? *display : (talbot_display){TALBOT_TONEMAP_AUTO, NAN};
    if (!wanted.tonemap) wanted.tonemap = TALBOT_TONEMAP_NEUTRAL;
    *image = NULL;
    bool ok = REQUIRE_GIVEN(path, error) && display_check(wanted, error) &&
              (*image = allocate(1, sizeof **image, error)) && load(*image, path, error);
    if (ok)
        (*image)->display = wanted;
    else
        talbot_image_destroy(*image), *image = NULL;
    return status_from(ok, error);
}

talbot_pixels talbot_image_layer(const talbot_image *image, talbot_layer layer) {
    Image found = layer < TALBOT_LAYER_COUNT ? image->layers[layer] : (Image){0};
    return (talbot_pixels){found.width, found.height, found.channels, found.pixels};
}

talbot_display talbot_image_display(const talbot_image *image) {
    talbot_display display = image->display;
    if (isnan(display.exposure)) display.exposure = exposure_automatic(&image->layers[TALBOT_LAYER_COLOR]);
    return display;
}

talbot_status talbot_image_denoise(talbot_image *image, talbot_layer into, uint32_t threads, talbot_error *error) {
    ENSURE_ERROR(error);
    Image result;
    bool ok =
        REQUIRE_GIVEN(image, error) &&
        REQUIRE(into == TALBOT_LAYER_COLOR || into == TALBOT_LAYER_DENOISED, error,
                "the result can go only into the colour or the denoised layer") &&
        image_denoise(&image->layers[TALBOT_LAYER_COLOR], &image->layers[TALBOT_LAYER_ALBEDO],
                      &image->layers[TALBOT_LAYER_NORMAL], threads ? threads : available_threads(), &result, error);
    if (!ok) return error->status;
    image_free(&image->layers[into]);
    image->layers[into] = result;
    image->aovs |= 1u << into;
    return TALBOT_OK;
}

void talbot_image_destroy(talbot_image *image) {
    for (int i = 0; image && i < TALBOT_LAYER_COUNT; i++) image_free(&image->layers[i]);
    free(image);
}
