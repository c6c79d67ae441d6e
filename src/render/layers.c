/* From the film's sums to images. */
#include "render/state.h"

static double mean_of(double sum, const FilmPixel *pixel) { return pixel->samples ? sum / (double)pixel->samples : 0; }

static double variance_of_mean(const FilmPixel *pixel, uint32_t channel) {
    double mean = mean_of(pixel->radiance[channel], pixel);
    return pixel->samples > 1
               ? fmax(mean_of(pixel->squares[channel], pixel) - mean * mean, 0) / (double)(pixel->samples - 1)
               : 0;
}

static double layer_value(const Render *render, Layer layer, size_t index, uint32_t channel) {
    const FilmPixel *pixel = &render->film.pixels[index];
    switch (layer) {
    case LAYER_COLOR:
        return mean_of(channel < 3 ? pixel->radiance[channel] : (double)(pixel->samples - pixel->uncovered), pixel);
    case LAYER_VARIANCE: return variance_of_mean(pixel, channel);
    case LAYER_SAMPLES: return (double)pixel->samples;
    case LAYER_DEPTH: return render->labels.pixels[index].radiance[0];
    case LAYER_ID: return render->labels.pixels[index].radiance[1];
    default: return mean_of(render->film.parts[index].sums[PART_EMISSION + layer - LAYER_EMISSION][channel], pixel);
    }
}

bool render_layer(const Render *render, Layer layer, Image *image, Error *error) {
    bool label = layer >= LAYER_DEPTH;
    if (label ? !render->labels.pixels : layer >= LAYER_EMISSION && !render->film.parts)
        return fail(error, TALBOT_ERR_ARGUMENT, "that AOV was not asked for before the render");
    uint32_t channels = layer == LAYER_COLOR ? 4 : label || layer == LAYER_SAMPLES ? 1 : 3;
    if (!image_create(image, render->film.width, render->film.height, channels, PIXELS_F32, error)) return false;
    float *value = image->pixels;
    for (size_t i = 0; i < image_pixel_count(image); i++) {
        for (uint32_t channel = 0; channel < channels; channel++)
            *value++ = (float)layer_value(render, layer, i, channel);
        if (layer == LAYER_COLOR && !render->settings.transparent)
            value[-1] = 1; /* Also where an interrupt left no sample. */
    }
    return true;
}

double estimated_relative_error(const Film *film) {
    double sum = 0;
    for (const FilmPixel *pixel = film->pixels; pixel < film->pixels + film_pixel_count(film); pixel++) {
        if (pixel->samples < 2) return NAN;
        for (uint32_t channel = 0; channel < 3; channel++) {
            double mean = mean_of(pixel->radiance[channel], pixel);
            sum += variance_of_mean(pixel, channel) / (mean * mean + 0.01);
        }
    }
    return sqrt(sum / 3 / (double)film_pixel_count(film));
}
