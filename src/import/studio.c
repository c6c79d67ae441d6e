#include "import/studio.h"

#include "base/memory.h"
#include "base/transform.h"

enum { WIDTH = 384, HEIGHT = 192 };

/* The azimuth runs from the camera toward its right. Half sizes are on a plane at distance 1. */
static const struct {
    double azimuth, elevation, half_width, half_height;
    Double3 radiance;
} SOFTBOXES[] = {{-42, 42, 0.36, 0.28, {6.6, 6.3, 5.9}},  /* Key. */
                 {68, 14, 0.17, 0.42, {1.9, 2.05, 2.3}},  /* Fill. */
                 {160, 54, 0.55, 0.12, {5.0, 5.1, 5.4}}}; /* Rim. */

static double smoothstep(double from, double to, double x) {
    double t = fmin(fmax((x - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}

static Double3 backdrop(Double3 direction) {
    double level = 0.11 + 0.24 * smoothstep(-0.9, 0.35, direction.y);
    return level * (Double3){0.97, 1, 1.05};
}

static Double3 softbox(const Transform *frame, size_t index, Double3 direction) {
    double depth = -double3_dot(direction, transform_column(frame, 2));
    if (depth < 0.7) return 0;
    double across = fabs(double3_dot(direction, transform_column(frame, 0))) / depth - SOFTBOXES[index].half_width;
    double along = fabs(double3_dot(direction, transform_column(frame, 1))) / depth - SOFTBOXES[index].half_height;
    const double feather = 0.03;
    return SOFTBOXES[index].radiance * smoothstep(feather, -feather, across) * smoothstep(feather, -feather, along);
}

bool studio_sky(Image *image, Error *error) {
    if (!image_create(image, WIDTH, HEIGHT, 3, PIXELS_F32, error)) return false;
    Transform frames[COUNT_OF(SOFTBOXES)];
    for (size_t i = 0; i < COUNT_OF(SOFTBOXES); i++)
        frames[i] = transform_compose(transform_rotation((Double3){0, 1, 0}, radians_from(180 + SOFTBOXES[i].azimuth)),
                                      transform_rotation((Double3){1, 0, 0}, radians_from(SOFTBOXES[i].elevation)));
    Double3 meridians[WIDTH];
    for (int x = 0; x < WIDTH; x++) {
        double longitude = 2 * M_PI * ((x + 0.5) / WIDTH - 0.5);
        meridians[x] = (Double3){cos(longitude), 0, sin(longitude)};
    }
    float *texel = image->pixels;
    for (int y = 0; y < HEIGHT; y++) {
        double polar = M_PI * (y + 0.5) / HEIGHT, radius = sin(polar);
        Double3 axis = {0, cos(polar), 0}, grey = backdrop(axis);
        for (int x = 0; x < WIDTH; x++) {
            Double3 radiance = grey;
            for (size_t i = 0; i < COUNT_OF(SOFTBOXES); i++)
                radiance += softbox(&frames[i], i, axis + radius * meridians[x]);
            for (int c = 0; c < 3; c++) *texel++ = (float)radiance[c];
        }
    }
    return true;
}
