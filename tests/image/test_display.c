#include "image/display.h"
#include "support/test.h"

#include <math.h>

enum { SIDE = 64, PIXELS = SIDE * SIDE };
static float values[PIXELS][4];
static const Image picture = {SIDE, SIDE, 4, PIXELS_F32, values};

/* The top share of the picture is grey at one level, and the rest at another. */
static void paint(double share, float top, float rest) {
    for (int i = 0; i < PIXELS; i++)
        values[i][0] = values[i][1] = values[i][2] = i < share * PIXELS ? top : rest, values[i][3] = 1;
}

static float mapped_grey(talbot_tonemap tonemap, float level) {
    float rgb[3] = {level, level, level};
    tonemap_apply(tonemap, rgb);
    return rgb[1];
}

TEST(neutral_shows_a_base_colour_as_itself) {
    float rgb[3] = {0.7f + 0.04f, 0.3f + 0.04f, 0.05f + 0.04f};
    tonemap_apply(TALBOT_TONEMAP_NEUTRAL, rgb);
    assert_float_equal(rgb[0], 0.7f, 1e-6f);
    assert_float_equal(rgb[2], 0.05f, 1e-6f);
    assert_float_equal(mapped_grey(TALBOT_TONEMAP_NEUTRAL, 1.04f), 0.88f, 1e-6f);
}

TEST(curves_rise_from_black_to_white_and_survive_bad_values) {
    for (talbot_tonemap map = TALBOT_TONEMAP_NEUTRAL; map <= TALBOT_TONEMAP_SRGB; map++) {
        int last = 0;
        for (int step = -200; step < 200; step++) {
            int byte = srgb_byte_from_linear(mapped_grey(map, exp2f((float)step / 10)));
            EXPECT(byte >= last, "map %d falls at step %d", map, step);
            last = byte;
        }
        EXPECT(last >= 254 && srgb_byte_from_linear(mapped_grey(map, INFINITY)) == last, "map %d ends at %d", map,
               last);
        EXPECT(mapped_grey(map, NAN) == 0 && mapped_grey(map, -1) == 0, "map %d shows a bad value", map);
    }
    assert_int_equal(srgb_byte_from_linear(0.216f), 128);
    assert_in_range(srgb_byte_from_linear(mapped_grey(TALBOT_TONEMAP_AGX, 0.18f)), 126,
                    129); /* AgX centres middle grey. */
}

TEST(ordinary_pictures_keep_their_exposure) {
    const float cases[][3] = {{0.03f, 3e4f, 0.1f}, {0.2f, 30, 0.2f},      {1, 1, 1},
                              {0.02f, 0.5f, 0},    {0.5f, 0.05f, 0.001f}, {1, 0, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        paint(cases[i][0], cases[i][1], cases[i][2]);
        EXPECT(exposure_automatic(&picture) == 0, "case %zu gets %g stops", i, exposure_automatic(&picture));
    }
}

TEST(sunlight_and_dim_light_are_well_exposed) {
    const float cases[][3] = {
        {1, 2.5e4f, 0}, {0.05f, 2.5e4f, 0}, {0.3f, 2.5e4f, 1}, {1, 1e-6f, 0}, {0.3f, 1e-4f, 1e-5f}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        paint(cases[i][0], cases[i][1], cases[i][2]);
        values[0][0] = INFINITY;
        double shown = cases[i][1] * exp2(exposure_automatic(&picture));
        EXPECT(shown > 0.2 && shown < 1, "case %zu is shown at %g", i, shown);
    }
}

TEST(a_half_covered_pixel_has_the_colour_of_a_full_one) {
    const Image edge = {3, 1, 4, PIXELS_F32, (float[]){2, 1, 0.5f, 1, 1, 0.5f, 0.25f, 0.5f, 0, 0, 0, 0}};
    Image shown;
    Error error;
    EXPECT_OK(image_for_display(&edge, (talbot_display){TALBOT_TONEMAP_NEUTRAL, 0}, &shown, &error), error);
    const uint8_t *bytes = shown.pixels;
    assert_memory_equal(bytes, bytes + 4, 3);
    EXPECT(bytes[3] == 255 && bytes[7] == 128 && bytes[11] == 0, "alpha is %d, %d, %d", bytes[3], bytes[7], bytes[11]);
    image_free(&shown);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(neutral_shows_a_base_colour_as_itself),
                                       cmocka_unit_test(curves_rise_from_black_to_white_and_survive_bad_values),
                                       cmocka_unit_test(ordinary_pictures_keep_their_exposure),
                                       cmocka_unit_test(sunlight_and_dim_light_are_well_exposed),
                                       cmocka_unit_test(a_half_covered_pixel_has_the_colour_of_a_full_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
