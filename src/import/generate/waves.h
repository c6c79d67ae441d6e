/* Random wind waves on a square that repeats, by FFT (Tessendorf 2001, "Simulating ocean water"). */
#pragma once
#include "import/generate/ocean.h"

/* The waves of one square of side `size`, sampled side x side times. None is shorter than four samples. */
typedef struct {
    double size, longest; /* Waves of the length `longest` and above are left out. */
    uint32_t side, seed;
} WaveBand;

/* The slopes are the height's derivatives. The shifts move water toward the crests, at a choppiness of 1. */
typedef enum { WAVE_SHIFT_X, WAVE_HEIGHT, WAVE_SHIFT_Z, WAVE_SLOPE_X, WAVE_SLOPE_Z, WAVE_FIELDS } WaveField;

typedef float WaveSample[WAVE_FIELDS];

static inline double wave_band_shortest(WaveBand band) { return 4 * band.size / band.side; }

/* In rows of rising z. A wave depends on its length and direction alone, so more samples only add detail. NULL on
 * failure; free the result. */
WaveSample *waves_sample(const OceanOptions *options, WaveBand band, unsigned threads, Error *error);
