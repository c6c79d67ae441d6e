#include "import/generate/waves.h"

#include "base/parallel.h"
#include "kernel/sampling/sobol.h"

#include <kiss_fftnd.h>

static const double GRAVITY = 9.81;
static const double FULLY_GROWN =
    2e4; /* The fetch, times gravity over the wind squared, past which waves grow no more. */

typedef struct {
    WaveBand band;
    const kiss_fft_cpx *amplitudes;
    WaveSample *samples;
} Transforms;

/* JONSWAP (Hasselmann et al. 1973), spread as Donelan et al. 1985 and Banner 1990 found. The variance of the height,
 * for each unit of frequency and radian from the wind. */
static double spectrum(const OceanOptions *options, double frequency, double angle) {
    double wind = options->wind_speed, fetch = fmin(GRAVITY * options->fetch / (wind * wind), FULLY_GROWN);
    double ratio = frequency / (22 * GRAVITY / (wind * cbrt(fetch))), width = ratio <= 1 ? 0.07 : 0.09;
    if (!(ratio > 0.3)) return 0;
    double variance = 0.076 * pow(fetch, -0.22) * GRAVITY * GRAVITY / pow(frequency, 5) * exp(-1.25 / pow(ratio, 4)) *
                      pow(3.3, exp(-(ratio - 1) * (ratio - 1) / (2 * width * width)));
    double focus = ratio < 0.95  ? 2.61 * pow(ratio, 1.3)
                   : ratio < 1.6 ? 2.28 * pow(ratio, -1.3)
                                 : pow(10, -0.4 + 0.8393 * pow(ratio, -1.134));
    return variance * focus / (2 * tanh(focus * M_PI) * pow(cosh(focus * angle), 2));
}

/* Crests along the square's side, for an index into the FFT. */
static int32_t crests(size_t index, uint32_t side) { return (int32_t)index - (index < side / 2 ? 0 : (int32_t)side); }

/* The height is the real part of the sum of amplitude * exp(i k.x). */
static kiss_fft_cpx amplitude_of(const OceanOptions *options, WaveBand band, int32_t x, int32_t z) {
    double step = 2 * M_PI / band.size, number = step * hypot(x, z), length = 2 * M_PI / number;
    if (length >= band.longest || length < wave_band_shortest(band)) return (kiss_fft_cpx){0, 0};
    double frequency = sqrt(GRAVITY * number), angle = remainder(atan2(x, -z) - options->wind_direction, 2 * M_PI);
    double variance = spectrum(options, frequency, angle) * GRAVITY / (2 * frequency) / number * step * step;
    uint32_t bits = hash_pair(hash_pair(hash(band.seed), (uint32_t)x), (uint32_t)z);
    double size = sqrt(-2 * variance * log(1.0 - unit_float(bits)));
    double phase = 2 * M_PI * unit_float(hash(bits)) - frequency * options->time;
    return (kiss_fft_cpx){(float)(size * cos(phase)), (float)(size * sin(phase))};
}

static kiss_fft_cpx amplitude_in_field(const Transforms *transforms, WaveField field, size_t index) {
    WaveBand band = transforms->band;
    kiss_fft_cpx height = transforms->amplitudes[index];
    if (field == WAVE_HEIGHT || (height.r == 0 && height.i == 0)) return height;
    double x = crests(index % band.side, band.side), z = crests(index / band.side, band.side);
    double along = field == WAVE_SHIFT_X || field == WAVE_SLOPE_X ? x : z;
    float factor = (float)(field >= WAVE_SLOPE_X ? along * 2 * M_PI / band.size : along / hypot(x, z));
    return (kiss_fft_cpx){-height.i * factor, height.r * factor};
}

static bool transform_field(void *context, size_t field, unsigned worker, Error *error) {
    (void)worker;
    const Transforms *transforms = context;
    const int sides[] = {(int)transforms->band.side, (int)transforms->band.side};
    size_t count = (size_t)sides[0] * (size_t)sides[1], plan_bytes = 0;
    kiss_fftnd_alloc(sides, 2, 1, NULL, &plan_bytes);
    void *plan = allocate(plan_bytes, 1, error);
    kiss_fft_cpx *values = plan ? allocate(count, sizeof *values, error) : NULL;
    if (!values) return free(plan), false;
    for (size_t i = 0; i < count; i++) values[i] = amplitude_in_field(transforms, (WaveField)field, i);
    kiss_fftnd(kiss_fftnd_alloc(sides, 2, 1, plan, &plan_bytes), values, values);
    for (size_t i = 0; i < count; i++) transforms->samples[i][field] = values[i].r;
    free(plan), free(values);
    return true;
}

WaveSample *waves_sample(const OceanOptions *options, WaveBand band, unsigned threads, Error *error) {
    size_t count = (size_t)band.side * band.side;
    kiss_fft_cpx *amplitudes = allocate(count, sizeof *amplitudes, error);
    WaveSample *samples = amplitudes ? allocate(count, sizeof *samples, error) : NULL;
    for (size_t i = 0; samples && i < count; i++)
        amplitudes[i] = amplitude_of(options, band, crests(i % band.side, band.side), crests(i / band.side, band.side));
    bool ok =
        samples && parallel_for(threads, WAVE_FIELDS, transform_field, &(Transforms){band, amplitudes, samples}, error);
    free(amplitudes);
    if (!ok) free(samples);
    return ok ? samples : NULL;
}
