#include "image/display.h"

#include <math.h>
#include <stdlib.h>

uint8_t byte_from_unit(float value) { return value > 0 ? value < 1 ? (uint8_t)lrintf(value * 255) : 255 : 0; }

uint8_t srgb_byte_from_linear(float value) {
    return byte_from_unit(value <= 0.0031308f ? 12.92f * value : 1.055f * powf(value, 1 / 2.4f) - 0.055f);
}

/* The Khronos PBR Neutral specification: takes off a dielectric's 4% reflection, then compresses only highlights. */
static void tonemap_neutral(float rgb[3]) {
    const float reflection = 0.04f, knee = 0.8f - reflection, desaturation = 0.15f;
    float least = fminf(rgb[0], fminf(rgb[1], rgb[2]));
    float offset = least < 2 * reflection ? least - least * least / (4 * reflection) : reflection;
    for (int c = 0; c < 3; c++) rgb[c] -= offset;
    float peak = fmaxf(rgb[0], fmaxf(rgb[1], rgb[2]));
    if (peak <= knee) return;
    float new_peak = 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee);
    float kept = 1 / (desaturation * (peak - new_peak) + 1);
    for (int c = 0; c < 3; c++) rgb[c] = new_peak * (rgb[c] / peak * kept + 1 - kept);
}

static void multiply(const float rows[3][3], float rgb[3]) {
    float red = rgb[0], green = rgb[1], blue = rgb[2];
    for (int c = 0; c < 3; c++) rgb[c] = rows[c][0] * red + rows[c][1] * green + rows[c][2] * blue;
}

/* Troy Sobotka's AgX, with the polynomial that Benjamin Wrensch fitted to its curve ("Minimal AgX", 2023). */
static void tonemap_agx(float rgb[3]) {
    static const float inset[3][3] = {{0.8424791f, 0.0784336f, 0.0792237f},
                                      {0.0423282f, 0.8784686f, 0.0791661f},
                                      {0.0423757f, 0.0784336f, 0.8791430f}};
    static const float outset[3][3] = {{1.1968790f, -0.0980209f, -0.0990297f},
                                       {-0.0528969f, 1.1519031f, -0.0989612f},
                                       {-0.0529716f, -0.0980435f, 1.1510737f}};
    const float lowest_stop = -12.47393f, stops = 16.5f;
    multiply(inset, rgb);
    for (int c = 0; c < 3; c++) {
        float x = fminf(fmaxf((log2f(rgb[c]) - lowest_stop) / stops, 0), 1);
        rgb[c] = (((((15.5f * x - 40.14f) * x + 31.96f) * x - 6.868f) * x + 0.4298f) * x + 0.1191f) * x - 0.00232f;
    }
    multiply(outset, rgb);
    for (int c = 0; c < 3; c++) rgb[c] = powf(fmaxf(rgb[c], 0), 2.2f);
}

void tonemap_apply(talbot_tonemap tonemap, float rgb[3]) {
    for (int c = 0; c < 3; c++) rgb[c] = fminf(fmaxf(rgb[c], 0), 1e30f); /* Also turns NaN into 0. */
    if (tonemap == TALBOT_TONEMAP_NEUTRAL) tonemap_neutral(rgb);
    if (tonemap == TALBOT_TONEMAP_AGX) tonemap_agx(rgb);
}

enum { METER_CELLS = 48 }; /* A side. Metering cells in place of pixels keeps noise out of the result. */

static float meter_cell(const Image *image, size_t column, size_t row) {
    double sum = 0, coverage = 0;
    for (size_t y = row * image->height / METER_CELLS; y < (row + 1) * image->height / METER_CELLS; y++)
        for (size_t x = column * image->width / METER_CELLS; x < (column + 1) * image->width / METER_CELLS; x++) {
            const float *pixel = (const float *)image->pixels + (y * image->width + x) * image->channels;
            if (isfinite(luminance_of(pixel)))
                sum += luminance_of(pixel), coverage += image->channels == 4 ? pixel[3] : 1;
        }
    return coverage > 0 ? (float)(sum / coverage) : 0;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

double exposure_automatic(const Image *radiance) {
    float cells[METER_CELLS * METER_CELLS];
    size_t lit = 0;
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
        cells[lit] = meter_cell(radiance, i % METER_CELLS, i / METER_CELLS);
        lit += cells[lit] > 0 && isfinite(cells[lit]);
    }
    if (!lit) return 0;
    qsort(cells, lit, sizeof *cells, compare_floats);
    double median = cells[lit / 2], bright = cells[lit * 9 / 10];
    /* Lamps and windows are far above 1 in ordinary scenes, so the bright tenth alone must be extreme to count. */
    if (median < 3 && bright < 500 && bright > 0.02) return 0;
    return round(10 * log2(fmin(0.25 / median, 0.9 / bright))) / 10;
}

static bool is_opaque(const Image *image) {
    const float *values = image->pixels;
    for (size_t i = 0; image->channels == 4 && i < image_pixel_count(image); i++)
        if (values[4 * i + 3] < 0.999f) return false;
    return true;
}

bool image_for_display(const Image *radiance, talbot_display display, Image *shown, Error *error) {
    bool opaque = is_opaque(radiance);
    if (!image_create(shown, radiance->width, radiance->height, opaque ? 3 : 4, PIXELS_U8, error)) return false;
    const float *in = radiance->pixels, gain = (float)exp2(display.exposure);
    uint8_t *out = shown->pixels;
    for (size_t left = image_pixel_count(shown); left--; in += radiance->channels, out += shown->channels) {
        /* The curve must see the surface's own colour, or an edge would get a dark outline when composited. */
        float scale = opaque ? gain : in[3] > 0 ? gain / in[3] : 0;
        float rgb[3] = {in[0] * scale, in[1] * scale, in[2] * scale};
        tonemap_apply(display.tonemap, rgb);
        for (int c = 0; c < 3; c++) out[c] = srgb_byte_from_linear(rgb[c]);
        if (!opaque) out[3] = byte_from_unit(in[3]);
    }
    return true;
}
