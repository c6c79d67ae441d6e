#include "kernel/chi_square.h"

#include "support/test.h"

enum { RINGS = 12, SECTORS = 24, CELLS = RINGS * SECTORS, DRAWS = 100000, POINTS_IN_CELL = 1024 };

/* A right sampler fails once in 300,000 tries, so the whole suite fails less than once in a thousand. */
#define MOST_DEVIATIONS 4.5

vec4 random_numbers(uint32_t index) {
    uint bits = hash(index);
    return vec4(unit_float(hash_pair(bits, 1)), unit_float(hash_pair(bits, 2)), unit_float(hash_pair(bits, 3)),
                unit_float(hash_pair(bits, 4)));
}

static double misfit(const double *seen, const double *expected, size_t cells) {
    double statistic = 0, pooled_seen = 0, pooled_expected = 0, freedom = 0;
    for (size_t i = 0; i < cells; i++) {
        if (expected[i] < 5)
            pooled_seen += seen[i], pooled_expected += expected[i];
        else
            statistic += pow(seen[i] - expected[i], 2) / expected[i], freedom++;
    }
    statistic += pow(pooled_seen - pooled_expected, 2) / fmax(pooled_expected, 5);
    double spread = 2 / (9 * freedom); /* Wilson and Hilferty's normal approximation. */
    return (cbrt(statistic / freedom) - 1 + spread) / sqrt(spread);
}

void expect_counts_fit(const char *name, const double *seen, const double *expected, size_t cells) {
    double deviations = misfit(seen, expected, cells);
    EXPECT(deviations < MOST_DEVIATIONS, "%s: off by %.1f standard deviations", name, deviations);
}

double sampler_misfit(DirectionSampler sampler) {
    double seen[CELLS + 1] = {0}, expected[CELLS + 1] = {[CELLS] = DRAWS};
    Frame frame = frame_around(normalize(sampler.axis));
    for (uint32_t i = 0; i < DRAWS; i++) {
        vec3 direction;
        if (!sampler.draw(sampler.context, random_numbers(i), &direction)) {
            seen[CELLS]++;
            continue;
        }
        vec3 local = to_local(frame, direction), chord = direction - frame.z;
        int ring = min((int)(dot(chord, chord) / 2 / sampler.cap_height * RINGS), RINGS - 1);
        seen[ring * SECTORS + (int)((atan2f(local.y, local.x) / TWO_PI + 1) * SECTORS) % SECTORS]++;
    }
    for (uint32_t cell = 0; cell < CELLS; cell++) {
        uint32_t ring = cell / SECTORS;
        for (uint32_t i = 0; i < POINTS_IN_CELL; i++) {
            vec2 u = sobol_point(cell, i, 0).xy;
            /* The rings at the poles get more points near the pole, where a density may be infinite. */
            float slope = ring == 0 ? 2 * u.x : ring == RINGS - 1 ? 2 * (1 - u.x) : 1;
            u.x = ring == 0 ? square(u.x) : ring == RINGS - 1 ? 1 - square(1 - u.x) : u.x;
            vec3 direction = to_world(
                frame, sample_cap((u + vec2(ring, cell % SECTORS)) / vec2(RINGS, SECTORS), sampler.cap_height));
            expected[cell] += (double)sampler.density(sampler.context, direction) * slope * TWO_PI *
                              sampler.cap_height / CELLS / POINTS_IN_CELL * DRAWS;
        }
        expected[CELLS] -= expected[cell];
    }
    /* The failures' cell holds the error of the whole quadrature, so it gets room for a thousandth of the draws. */
    seen[CELLS] += 0.01 * DRAWS, expected[CELLS] += 0.01 * DRAWS;
    return misfit(seen, expected, CELLS + 1);
}

void expect_sampler_follows_density(DirectionSampler sampler) {
    double deviations = sampler_misfit(sampler);
    EXPECT(deviations < MOST_DEVIATIONS, "%s: off by %.1f standard deviations", sampler.name, deviations);
}
