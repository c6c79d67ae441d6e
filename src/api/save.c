/* Which layer goes to which file, and how it looks there. */
#include "api/handles.h"
#include "base/file.h"
#include "base/output.h"
#include "image/display.h"
#include "image/encoders.h"

#include <string.h>

typedef struct {
    const talbot_image *image;
    talbot_layer layer;
} Selection;

static bool is_saved(const talbot_image *image, talbot_layer layer) {
    return image->layers[layer].pixels && (layer == TALBOT_LAYER_COLOR || image->aovs >> layer & 1);
}

static bool write_exr(FILE *file, const void *selection, Error *error) {
    const talbot_image *image = ((const Selection *)selection)->image;
    ImageLayer layers[TALBOT_LAYER_COUNT];
    size_t count = 0;
    for (talbot_layer i = 0; i < TALBOT_LAYER_COUNT; i++) {
        static const char *const by_count[] = {[1] = "Y", [3] = "RGB", [4] = "RGBA"};
        const char *channels = i == TALBOT_LAYER_NORMAL  ? "XYZ"
                               : i == TALBOT_LAYER_DEPTH ? "Z"
                                                         : by_count[image->layers[i].channels];
        if (is_saved(image, i))
            layers[count++] = (ImageLayer){i ? talbot_layer_name(i) : "", channels, image->layers[i]};
    }
    return exr_encode(file, layers, count, error);
}

static bool write_pfm(FILE *file, const void *contents, Error *error) {
    const Selection *selection = contents;
    return pfm_encode(file, &selection->image->layers[selection->layer], error);
}

/* Neighbouring numbers get colours far apart, and 0 is black. */
static uint8_t label_color(float id, int channel) {
    return (uint8_t)((uint32_t)id * 0x9e3779b1u >> (24 - 8 * channel));
}

/* A picture of a layer that is not radiance. */
static bool illustrate(const Image *data, talbot_layer layer, double exposure, Image *shown, Error *error) {
    uint32_t channels = layer == TALBOT_LAYER_ID ? 3 : data->channels;
    if (!image_create(shown, data->width, data->height, channels, PIXELS_U8, error)) return false;
    const float *in = data->pixels, gain = (float)exp2(exposure);
    uint8_t *out = shown->pixels;
    float largest = 0;
    for (size_t i = 0; channels == 1 && i < image_pixel_count(data); i++) largest = fmaxf(largest, in[i]);
    for (size_t i = 0; i < image_bytes(shown); i++) switch (layer) {
        case TALBOT_LAYER_ALBEDO: out[i] = srgb_byte_from_linear(in[i]); break;
        case TALBOT_LAYER_NORMAL: out[i] = byte_from_unit(0.5f + 0.5f * in[i]); break;
        case TALBOT_LAYER_ID: out[i] = label_color(in[i / 3], (int)(i % 3)); break;
        case TALBOT_LAYER_VARIANCE: out[i] = srgb_byte_from_linear(sqrtf(in[i]) * gain); break;
        default: out[i] = byte_from_unit(in[i] / largest);
        }
    return true;
}

static bool write_png(FILE *file, const void *contents, Error *error) {
    const Selection *selection = contents;
    const Image *layers = selection->image->layers;
    talbot_layer layer = selection->layer;
    if (layer == TALBOT_LAYER_COLOR && layers[TALBOT_LAYER_DENOISED].pixels) layer = TALBOT_LAYER_DENOISED;
    talbot_display display = talbot_image_display(selection->image);
    Image shown = {0};
    bool is_radiance = layer == TALBOT_LAYER_COLOR || layer >= TALBOT_LAYER_EMISSION;
    bool ok = (is_radiance ? image_for_display(&layers[layer], display, &shown, error)
                           : illustrate(&layers[layer], layer, display.exposure, &shown, error)) &&
              png_encode(file, &shown, error);
    image_free(&shown);
    return ok;
}

static FileWriter *writer_for(const char *path, Error *error) {
    if (path_ends_with(path, ".png")) return write_png;
    if (path_ends_with(path, ".exr")) return write_exr;
    if (path_ends_with(path, ".pfm")) return write_pfm;
    fail_in(error, TALBOT_ERR_ARGUMENT, ((Location){path, 0}), "an image's name must end in .png, .exr or .pfm");
    return NULL;
}

talbot_status talbot_layer_path(const char *path, talbot_layer layer, char **file, talbot_error *error) {
    ENSURE_ERROR(error);
    *file = NULL;
    FileWriter *write = REQUIRE_GIVEN(path, error) ? writer_for(path, error) : NULL;
    if (!write || !REQUIRE(talbot_layer_name(layer), error, "there is no such layer")) return error->status;
    if (layer && (write == write_exr || (write == write_png && layer == TALBOT_LAYER_DENOISED))) return TALBOT_OK;
    const char *ending = strrchr(path, '.');
    *file = text_format(error, "%.*s%s%s%s", (int)(ending - path), path, layer ? "-" : "",
                        layer ? talbot_layer_name(layer) : "", ending);
    return status_from(*file, error);
}

talbot_status talbot_image_save(const talbot_image *image, const char *path, talbot_error *error) {
    ENSURE_ERROR(error);
    bool ok = REQUIRE_GIVEN(image, error);
    for (talbot_layer layer = 0; ok && layer < TALBOT_LAYER_COUNT; layer++) {
        if (!is_saved(image, layer)) continue;
        char *file;
        ok = talbot_layer_path(path, layer, &file, error) == TALBOT_OK &&
             (!file || output_write(file, writer_for(path, error), &(Selection){image, layer}, error));
        free(file);
    }
    return status_from(ok, error);
}

talbot_status talbot_check_writable(const char *path, talbot_error *error) {
    ENSURE_ERROR(error);
    return status_from(REQUIRE_GIVEN(path, error) && output_check(path, error), error);
}

bool talbot_same_file(const char *path, const char *other) { return same_file(path, other); }
