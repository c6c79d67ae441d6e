#include "kernel/chi_square.h"
#include "kernel/sampling/mis.h"
#include "support/test.h"

TEST(elementary_functions_match_libm) {
    for (uint32_t i = 0; i < 100000; i++) {
        vec4 u = random_numbers(i) * 2 - 1;
        float turns = 3 * u.x, exponent = 80 * u.y, positive = expf(exponent);
        assert_true(fabs(circle_point(turns).x - cos(2 * M_PI * turns)) < 4e-7 &&
                    fabs(circle_point(turns).y - sin(2 * M_PI * turns)) < 4e-7);
        assert_true(fabs(angle_of(u.z, u.w) - atan2((double)u.z, (double)u.w)) < 5e-7);
        assert_true(fabs(exponential(exponent) / exp((double)exponent) - 1) < 1e-7 * (4 + fabsf(exponent)));
        assert_true(fabs(logarithm(positive) - log((double)positive)) < 2e-7 * (1 + fabsf(exponent)));
    }
    assert_true(exponential(0) == 1 && exponential(-1e30f) == 0 && angle_of(0, 0) == 0);
}

/* How many of `count` points share their cell with an earlier one, in a grid of 2^bits cells on each axis. */
static int collisions(uint key, uint first, uint count, uvec4 bits) {
    bool taken[4096] = {0};
    int shared = 0;
    for (uint i = first; i < first + count; i++) {
        vec4 u = sobol_point(key, i, 3);
        uint cell = 0;
        for (int axis = 0; axis < 4; axis++) cell = cell << bits[axis] | (uint)(u[axis] * (float)(1 << bits[axis]));
        shared += taken[cell], taken[cell] = true;
    }
    return shared;
}

TEST(sobol_points_are_stratified) {
    const uint firsts[] = {0, 4096, 1 << 16, 1 << 25};
    for (uint key = 0; key < 4; key++) {
        for (uint bits = 0; bits <= 12; bits++)
            assert_int_equal(collisions(key, firsts[key], 4096, (uvec4){bits, 12 - bits, 0, 0}), 0);
        assert_int_equal(collisions(key, firsts[key], 4096, (uvec4){0, 0, 12, 0}) +
                             collisions(key, firsts[key], 4096, (uvec4){0, 0, 0, 12}),
                         0);
        /* The first four coordinates have t = 3, so cells of eight points are all filled. */
        assert_int_equal(collisions(key, firsts[key], 4096, (uvec4){2, 2, 3, 2}), 4096 - 512);
    }
}

TEST(groups_of_numbers_are_independent) {
    enum { KEYS = 20000 };
    double seen[256] = {0}, expected[256];
    for (uint key = 0; key < KEYS; key++) {
        vec4 first = sobol_point(key, 5, 1), second = sobol_point(key, 5, 2);
        seen[(int)(4 * first.x) * 64 + (int)(4 * first.w) * 16 + (int)(4 * second.x) * 4 + (int)(4 * second.w)]++;
    }
    for (int i = 0; i < 256; i++) expected[i] = KEYS / 256.0;
    expect_counts_fit("two groups", seen, expected, 256);
}

TEST(mis_weights_are_a_partition) {
    const float densities[] = {0, 1e-38f, 1e-20f, 1, 3, 1e20f, 3e38f};
    for (uint mode = MIS_POWER; mode <= MIS_BSDF; mode++) {
        for (int i = 0; i < 49; i++) {
            Densities pair = {densities[i / 7], densities[i % 7]};
            MisWeights weights = mis_weights(mode, pair);
            EXPECT_NEAR(weights.light + weights.bsdf, i ? 1 : 0, 1e-6);
            assert_true((pair.light > 0 || weights.light == 0) && (pair.bsdf > 0 || weights.bsdf == 0));
        }
    }
    const float light_weights[] = {[MIS_POWER] = 0.1f, [MIS_BALANCE] = 0.25f, [MIS_LIGHT] = 1, [MIS_BSDF] = 0};
    for (uint mode = MIS_POWER; mode <= MIS_BSDF; mode++)
        EXPECT_NEAR(mis_weights(mode, (Densities){.light = 1, .bsdf = 3}).light, light_weights[mode], 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementary_functions_match_libm), cmocka_unit_test(sobol_points_are_stratified),
        cmocka_unit_test(groups_of_numbers_are_independent), cmocka_unit_test(mis_weights_are_a_partition)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
