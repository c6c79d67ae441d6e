#include "import/generate/air.h"

enum { SUN_STEPS = 32, VIEW_STEPS = 48, GLOW_STEPS = 12, GLOW_DIRECTIONS = 24, GLOW_STRIDE = 5 };
static const double GROUND = 6360, DEPTH = 80, MOLECULE_HEIGHT = 8, HAZE_HEIGHT = 1.2, HAZE_ALBEDO = 0.9, HAZE_G = 0.75;
/* Spectra weighed by sunlight and the Rec. 709 primaries: what molecules scatter at the ground, and Ångström's law for
 * haze, (wavelength / 1 µm)^-1.3. Ozone's absorption, at its densest, is for the middle of each primary. */
static const Double3 MOLECULES = {7.02e-3, 13.81e-3, 33.09e-3}, HAZE = {1.78, 2.20, 2.90},
                     OZONE = {2.3e-3, 1.88e-3, 0.11e-3};

typedef struct {
    Double3 molecules, haze, extinction; /* The first two are what they scatter. */
} Layer;

typedef struct {
    AirLight light;
    Double3 scattered; /* What it would send back of a uniform radiance of 1. */
} Path;

static Double3 fade(Double3 depth) { return (Double3){exp(-depth.x), exp(-depth.y), exp(-depth.z)}; }

static Layer layer_at(const Air *air, double height) {
    Double3 molecules = MOLECULES * exp(-height / MOLECULE_HEIGHT), haze = air->haze * exp(-height / HAZE_HEIGHT);
    return (Layer){molecules, haze * HAZE_ALBEDO, molecules + haze + OZONE * fmax(1 - fabs(height - 25) / 15, 0)};
}

/* To the ground, or else out of the air. */
static double ray_length(double height, double cosine, bool *lands) {
    double along = (GROUND + height) * cosine, below = along * along - height * (2 * GROUND + height);
    *lands = cosine < 0 && below > 0;
    return -along + (*lands ? -sqrt(below) : sqrt(below + DEPTH * (2 * GROUND + DEPTH)));
}

/* Both axes are square roots, since most changes near the ground and near the horizon. */
static double row_height(int row) { return DEPTH * pow(row / (AIR_HEIGHTS - 1.0), 2); }
static double column_cosine(int column) {
    double root = 2 * column / (AIR_SUN_ANGLES - 1.0) - 1;
    return root * fabs(root);
}

static Double3 look_up(const AirTable table, double height, double cosine) {
    double y = sqrt(fmin(fmax(height / DEPTH, 0), 1)) * (AIR_HEIGHTS - 1);
    double x = (copysign(sqrt(fmin(fabs(cosine), 1)), cosine) + 1) / 2 * (AIR_SUN_ANGLES - 1);
    int row = (int)fmin(y, AIR_HEIGHTS - 2), column = (int)fmin(x, AIR_SUN_ANGLES - 2);
    x -= column, y -= row;
    return (table[row][column] * (1 - x) + table[row][column + 1] * x) * (1 - y) +
           (table[row + 1][column] * (1 - x) + table[row + 1][column + 1] * x) * y;
}

/* Steps grow along a ray, as the air thins. */
static double step_start(double length, double step, int steps) { return length * (step / steps) * (step / steps); }

static Double3 transmittance(const Air *air, double height, double cosine) {
    bool lands;
    double length = ray_length(height, cosine, &lands), radius = GROUND + height;
    Double3 depth = 0;
    for (int i = 0; i < SUN_STEPS && !lands; i++) {
        double from = step_start(length, i, SUN_STEPS), to = step_start(length, i + 1, SUN_STEPS), t = (from + to) / 2;
        depth +=
            layer_at(air, sqrt(radius * radius + t * t + 2 * radius * t * cosine) - GROUND).extinction * (to - from);
    }
    return lands ? (Double3){0, 0, 0} : fade(depth);
}

/* If the ray lands, the sunlit ground is in by_glow. */
static Path follow(const Air *air, double height, Double3 direction, Double3 to_sun, int steps, bool with_glow) {
    bool lands;
    double length = ray_length(height, direction.y, &lands);
    Double3 start = {0, GROUND + height, 0}, seen = 1;
    Path path = {0};
    for (int i = 0; i < steps; i++) {
        double from = step_start(length, i, steps), to = step_start(length, i + 1, steps);
        Double3 point = start + direction * ((from + to) / 2);
        double radius = double3_length(point), sun_cosine = double3_dot(point, to_sun) / radius;
        Layer layer = layer_at(air, radius - GROUND);
        Double3 passed = fade(layer.extinction * (to - from)), weight = seen * (1 - passed) / layer.extinction;
        Double3 sunlight = look_up(air->sunlight, radius - GROUND, sun_cosine),
                both = weight * (layer.molecules + layer.haze);
        path.light.by_molecules += weight * layer.molecules * sunlight;
        path.light.by_haze += weight * layer.haze * sunlight;
        if (with_glow) path.light.by_glow += both * look_up(air->glow, radius - GROUND, sun_cosine);
        path.scattered += both, seen *= passed;
    }
    double sun_cosine = fmax(double3_dot(start + direction * length, to_sun) / GROUND, 0);
    if (lands)
        path.light.by_glow += seen * look_up(air->sunlight, 0, sun_cosine) * (sun_cosine * air->ground_albedo / M_PI);
    return path;
}

/* Each further scattering returns the same share, so all of them sum as a geometric series. */
static Double3 glow_at(const Air *air, double height, double sun_cosine) {
    Double3 to_sun = {sqrt(1 - sun_cosine * sun_cosine), sun_cosine, 0}, once = 0, share = 0;
    for (int i = 0; i < GLOW_DIRECTIONS; i++) {
        double y = 1 - (2 * i + 1.0) / GLOW_DIRECTIONS, turn = i * M_PI * (3 - sqrt(5)), across = sqrt(1 - y * y);
        Path path =
            follow(air, height, (Double3){across * cos(turn), y, across * sin(turn)}, to_sun, GLOW_STEPS, false);
        once += (path.light.by_molecules + path.light.by_haze) / (4 * M_PI) + path.light.by_glow;
        share += path.scattered;
    }
    return once / (GLOW_DIRECTIONS - share);
}

void air_init(Air *air, double turbidity, double ground_albedo) {
    air->ground_albedo = ground_albedo;
    air->haze = HAZE * (0.04608 * turbidity - 0.04586) / HAZE_HEIGHT; /* Preetham et al. 1999. */
    for (int row = 0; row < AIR_HEIGHTS; row++)
        for (int column = 0; column < AIR_SUN_ANGLES; column++)
            air->sunlight[row][column] = transmittance(air, row_height(row), column_cosine(column));
    _Static_assert((AIR_SUN_ANGLES - 1) % GLOW_STRIDE == 0, "the last column is computed");
    for (int row = 0; row < AIR_HEIGHTS; row++) {
        Double3 *glow = air->glow[row];
        for (int column = 0; column < AIR_SUN_ANGLES; column += GLOW_STRIDE) {
            glow[column] = glow_at(air, row_height(row), column_cosine(column));
            /* Geometrically in between, since twilight fades by a factor for each degree. */
            for (int back = 1; column && back < GLOW_STRIDE; back++)
                for (int c = 0; c < 3; c++) {
                    double share = (double)back / GLOW_STRIDE;
                    glow[column - back][c] =
                        pow(glow[column][c], 1 - share) * pow(glow[column - GLOW_STRIDE][c], share);
                }
        }
    }
}

Double3 air_sunlight(const Air *air, double cosine) { return transmittance(air, 0, cosine); }

Double3 air_ground_extinction(const Air *air) { return layer_at(air, 0).extinction; }

AirLight air_look(const Air *air, Double3 direction, Double3 to_sun) {
    return follow(air, 0, direction, to_sun, VIEW_STEPS, true).light;
}

/* Rayleigh's phase function, and Henyey and Greenstein's. */
Double3 air_radiance(AirLight light, double cosine) {
    double spread = 1 + HAZE_G * HAZE_G - 2 * HAZE_G * cosine;
    return light.by_molecules * (3 / (16 * M_PI) * (1 + cosine * cosine)) +
           light.by_haze * ((1 - HAZE_G * HAZE_G) / (4 * M_PI * spread * sqrt(spread))) + light.by_glow;
}
