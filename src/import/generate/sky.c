#include "import/generate/sky.h"

#include "base/parallel.h"
#include "import/generate/air.h"
#include "import/mesh.h"

enum { WIDTH = 1024, HEIGHT = 512, KNOTS = 17 };
static const double SUN_RADIUS = 0.00465;                /* Radians. */
static const Double3 SUN_LUX = {142000, 124900, 117500}; /* Above the air: 128,000 lux, at about 5,800 K. */
static const double EYE_HEIGHT = 0.05;                   /* Kilometres, for the haze in front of the ground. */

typedef struct {
    Air air;
    Double3 to_sun;
    float *texels;
    Double3 meridians[WIDTH];
    double knots[WIDTH];             /* Where each column lies between the sun's azimuth and the opposite one. */
    Double3 irradiances[HEIGHT / 2]; /* What each row gives the ground. */
} Painter;

Double3 sky_sun_direction(double elevation, double azimuth) {
    return (Double3){cos(elevation) * sin(azimuth), sin(elevation), -cos(elevation) * cos(azimuth)};
}

SkyOptions sky_options_default(void) { return (SkyOptions){sky_sun_direction(radians_from(30), 0), 2, 0.3}; }

static double row_elevation(size_t row) { return M_PI * (0.5 - ((double)row + 0.5) / HEIGHT); }

/* Apart from the phase functions, a row changes slowly with azimuth, so the air is followed only at a few knots. */
static bool paint_row(void *context, size_t row, unsigned worker, Error *error) {
    (void)worker, (void)error;
    Painter *painter = context;
    double elevation = row_elevation(row), up = sin(elevation), across = cos(elevation);
    Double3 sun_ahead = {0, painter->to_sun.y, -hypot(painter->to_sun.x, painter->to_sun.z)}, sum = 0;
    AirLight knots[KNOTS];
    for (int i = 0; i < KNOTS; i++)
        knots[i] = air_look(&painter->air, sky_sun_direction(elevation, M_PI * i / (KNOTS - 1)), sun_ahead);
    for (size_t x = 0; x < WIDTH; x++) {
        const AirLight *a = &knots[(int)fmin(painter->knots[x], KNOTS - 2)], *b = a + 1;
        double t = painter->knots[x] - (double)(a - knots);
        AirLight light = {a->by_molecules * (1 - t) + b->by_molecules * t, a->by_haze * (1 - t) + b->by_haze * t,
                          a->by_glow * (1 - t) + b->by_glow * t};
        Double3 direction = painter->meridians[x] * across + (Double3){0, up, 0};
        Double3 radiance = SUN_LUX * air_radiance(light, double3_dot(direction, painter->to_sun));
        store_double3(painter->texels + 3 * (row * WIDTH + x), radiance);
        sum += radiance;
    }
    painter->irradiances[row] = sum * (up * across * 2 * M_PI * M_PI / (WIDTH * HEIGHT));
    return true;
}

/* A matt plain, which fades into the sky at the horizon. */
static void paint_ground(Painter *painter, Double3 sun_lux) {
    Double3 irradiance = sun_lux * fmax(painter->to_sun.y, 0), extinction = air_ground_extinction(&painter->air);
    for (size_t row = 0; row < HEIGHT / 2; row++) irradiance += painter->irradiances[row];
    const float *horizon = painter->texels + (size_t)3 * WIDTH * (HEIGHT / 2 - 1);
    for (size_t row = HEIGHT / 2; row < HEIGHT; row++)
        for (size_t c = 0; c < 3; c++) {
            double seen = exp(extinction[c] * EYE_HEIGHT / sin(row_elevation(row)));
            double ground = seen * irradiance[c] * painter->air.ground_albedo / M_PI;
            for (size_t x = 0; x < WIDTH; x++)
                painter->texels[3 * (row * WIDTH + x) + c] = (float)(ground + (1 - seen) * horizon[3 * x + c]);
        }
}

static bool check_options(const SkyOptions *options, Error *error) {
    double length = double3_length(options->to_sun);
    if (!(length > 0 && isfinite(length))) return fail(error, TALBOT_ERR_INPUT, "the sun has no direction");
    if (!(options->turbidity >= 1 && options->turbidity <= 10))
        return fail(error, TALBOT_ERR_INPUT, "the sky's turbidity must be from 1 to 10, but is %g", options->turbidity);
    return (options->ground_albedo >= 0 && options->ground_albedo <= 1) ||
           fail(error, TALBOT_ERR_INPUT, "the ground's albedo must be from 0 to 1, but is %g", options->ground_albedo);
}

bool sky_generate(const SkyOptions *options, unsigned threads, Image *image, SceneLight *sun, Error *error) {
    *image = (Image){0};
    Painter *painter = check_options(options, error) ? allocate(1, sizeof *painter, error) : NULL;
    if (!painter || !image_create(image, WIDTH, HEIGHT, 3, PIXELS_F32, error)) return free(painter), false;
    Double3 to_sun = painter->to_sun = double3_unit(options->to_sun);
    painter->texels = image->pixels;
    air_init(&painter->air, options->turbidity, options->ground_albedo);
    for (size_t x = 0; x < WIDTH; x++) {
        double longitude = 2 * M_PI * (((double)x + 0.5) / WIDTH - 0.5);
        painter->meridians[x] = (Double3){cos(longitude), 0, sin(longitude)};
        painter->knots[x] = fabs(remainder(longitude - atan2(to_sun.z, to_sun.x), 2 * M_PI)) / M_PI * (KNOTS - 1);
    }
    double risen = fmin(fmax(0.5 + to_sun.y / (2 * SUN_RADIUS), 0), 1);
    Double3 sun_lux = SUN_LUX * air_sunlight(&painter->air, fmax(to_sun.y, 0)) * risen;
    *sun = (SceneLight){
        .kind = LIGHT_DIRECTIONAL, .direction = -to_sun, .angular_radius = (float)SUN_RADIUS, .of_sky = true};
    store_double3(sun->strength, sun_lux);
    bool ok = parallel_for(threads, HEIGHT / 2, paint_row, painter, error);
    paint_ground(painter, sun_lux);
    free(painter);
    return ok;
}
