#include "import/plugin/sky_image.h"

#include "base/transform.h"
#include "image/pixel.h"

static Double3 texel_at(const Image *image, size_t x, size_t y) {
    float rgb[3];
    image_linear_pixel(image, y * image->width + x, rgb);
    return double3_from(rgb);
}

static void add_to(Image *sky, size_t x, size_t y, Double3 rgb) {
    float *texel = (float *)sky->pixels + 3 * (y * sky->width + x);
    for (int c = 0; c < 3; c++) texel[c] += (float)rgb[c];
}

/* With a whole number of new rows between two old ones, each old row's weights sum to the same. */
bool sky_from_pole_rows(Image *image, Error *error) {
    if (image->height == 1) return true;
    uint32_t gaps = image->height - 1, rows_per_gap = gaps <= 512 && image->width <= 4096 ? 1024 / gaps : 1;
    if (rows_per_gap == 1 && image->type == PIXELS_F32) { /* Large maps need no second copy. */
        float *values = image->pixels;
        size_t row = (size_t)image->width * image->channels;
        for (size_t i = 0; i < gaps * row; i++) values[i] = 0.5f * values[i] + 0.5f * values[i + row];
        image->height = gaps;
        return true;
    }
    Image sky;
    if (!image_create(&sky, image->width, gaps * rows_per_gap, 3, PIXELS_F32, error)) return false;
    for (size_t gap = 0; gap < gaps; gap++)
        for (size_t x = 0; x < sky.width; x++) {
            Double3 above = texel_at(image, x, gap), below = texel_at(image, x, gap + 1);
            for (uint32_t i = 0; i < rows_per_gap; i++)
                add_to(&sky, x, gap * rows_per_gap + i, above + (below - above) * ((i + 0.5) / rows_per_gap));
        }
    image_free(image), *image = sky;
    return true;
}

static size_t cell_of(double fraction, size_t count) {
    return (size_t)fmin(fraction * (double)count, (double)count - 1);
}

/* In each quarter of the square, a parallel is a straight line on which longitude is linear. */
static void gather(const Image *square, Double3 ceiling, Image *sky) {
    enum { STEPS = 2 }; /* A texel's samples, on each axis. */
    size_t rows = STEPS * (size_t)sky->height, columns = STEPS * (size_t)sky->width;
    for (size_t y = 0; y < rows; y++) {
        double z = cos(M_PI * ((double)y + 0.5) / (double)rows), radius = sqrt(1 - fabs(z));
        for (size_t x = 0; x < columns; x++) {
            double quarters = 4 * ((double)x + 0.5) / (double)columns - 2, from_axis = 1 - fabs(1 - fabs(quarters));
            double v = radius * from_axis, u = radius - v, fold = z < 0 ? 1 - radius : 0;
            u = copysign(u + fold, 1 - fabs(quarters)), v = copysign(v + fold, quarters);
            Double3 rgb = texel_at(square, cell_of((u + 1) / 2, square->width), cell_of((v + 1) / 2, square->width));
            add_to(sky, x / STEPS, y / STEPS, __builtin_elementwise_min(rgb, ceiling) / (STEPS * STEPS));
        }
    }
}

/* Adds radiance times solid angle at a point of the square, whose sides run from -1 to 1. */
static void deposit(double u, double v, Double3 energy, Image *sky) {
    double side = 1 - fabs(u) - fabs(v), radius = 1 - fabs(side);
    double from_axis = radius > 0 ? ((fabs(v) - fabs(u)) / radius + 1) / 2 : 0;
    double quarters = copysign(u < 0 ? 2 - from_axis : from_axis, v), step = M_PI / sky->height;
    size_t y = cell_of(acos(copysign(1 - radius * radius, side)) / M_PI, sky->height);
    double solid_angle = (cos((double)y * step) - cos((double)(y + 1) * step)) * 2 * M_PI / sky->width;
    add_to(sky, cell_of(fmax(0, (quarters + 2) / 4), sky->width), y, energy / solid_angle);
}

static void scatter(const Image *square, Double3 ceiling, Image *sky) {
    size_t size = square->width, steps = 8 * (size_t)sky->height / size;
    double cell = 2 / (double)(size * steps);
    for (size_t i = 0; i < size * size; i++) {
        size_t x = i % size, y = i / size;
        Double3 excess = __builtin_elementwise_max(texel_at(square, x, y) - ceiling, (Double3)0);
        if (excess.x + excess.y + excess.z == 0) continue;
        for (size_t row = y * steps; row < (y + 1) * steps; row++)
            for (size_t column = x * steps; column < (x + 1) * steps; column++)
                deposit(((double)column + 0.5) * cell - 1, ((double)row + 0.5) * cell - 1, excess * M_PI * cell * cell,
                        sky);
    }
}

/* Looking texels up is smooth, but could miss a part of the sun or count it twice. Depositing them keeps energy, but
 * leaves a faint pattern. So only what stands far above the mean is deposited. */
bool sky_from_equal_area(Image *image, Error *error) {
    if (image->width != image->height)
        return fail(error, TALBOT_ERR_INPUT,
                    "pbrt-v4 needs a square equal-area sky, but this one is %ux%u; `imgtool makeequiarea` converts it",
                    image->width, image->height);
    Image sky;
    uint32_t height = image->width > 256 ? image->width : 256;
    if (!image_create(&sky, 2 * height, height, 3, PIXELS_F32, error)) return false;
    Double3 sum = 0;
    for (size_t i = 0; i < image_pixel_count(image); i++) sum += texel_at(image, i, 0);
    Double3 ceiling = 32 * fmax(sum.x, fmax(sum.y, sum.z)) / (double)image_pixel_count(image);
    if (!(ceiling.x > 0 && isfinite(ceiling.x))) ceiling = INFINITY;
    gather(image, ceiling, &sky), scatter(image, ceiling, &sky);
    image_free(image), *image = sky;
    return true;
}
