/* Through libtalbot and the public header alone. */
#include "support/test.h"

#include <math.h>
#include <string.h>

static talbot_error error;
static talbot_scene *box;

#define EXPECT_STATUS(call, status) EXPECT((call) == (status), "%s", error.message)

static int load_box(void **state __attribute__((unused))) { return talbot_scene_load("cornell-box", NULL, &box, NULL); }

static int destroy_box(void **state __attribute__((unused))) { return talbot_scene_destroy(box), 0; }

static talbot_render_options small(void) {
    talbot_render_options options;
    talbot_render_options_init(&options, sizeof options);
    options.width = 24, options.height = 16, options.samples = 4, options.device = TALBOT_DEVICE_CPU;
    return options;
}

static talbot_image *render_box(talbot_render_options options) {
    talbot_render *render;
    talbot_image *image;
    EXPECT_STATUS(talbot_render_create(box, &options, &render, &error), TALBOT_OK);
    EXPECT_STATUS(talbot_render_run(render, NULL, NULL, &error), TALBOT_OK);
    EXPECT_STATUS(talbot_render_run(render, NULL, NULL, &error), TALBOT_ERR_ARGUMENT);
    EXPECT_STATUS(talbot_render_image(render, &image, &error), TALBOT_OK);
    talbot_render_destroy(render);
    return image;
}

static bool same_colors(const talbot_image *a, const talbot_image *b) {
    talbot_pixels first = talbot_image_layer(a, TALBOT_LAYER_COLOR), second = talbot_image_layer(b, TALBOT_LAYER_COLOR);
    for (size_t i = 0; i < (size_t)first.width * first.height * first.channels; i++)
        if (first.values[i] != second.values[i]) return false;
    return true;
}

TEST(overrides_leave_the_scene_as_it_was) {
    talbot_render_options changed = small();
    changed.sky.kind = TALBOT_SKY_STUDIO, changed.camera.fov = 80;
    talbot_image *images[] = {render_box(small()), render_box(changed), render_box(small())};
    EXPECT(!same_colors(images[0], images[1]) && same_colors(images[0], images[2]),
           "the overrides stuck, or did nothing");
    for (int i = 0; i < 3; i++) talbot_image_destroy(images[i]);
}

TEST(only_the_layers_asked_for_are_there) {
    talbot_render_options options = small();
    options.aovs = 1 << TALBOT_LAYER_SAMPLES, options.crop[0] = 20, options.crop[2] = 24, options.crop[3] = 3;
    talbot_image *image = render_box(options);
    talbot_pixels samples = talbot_image_layer(image, TALBOT_LAYER_SAMPLES);
    EXPECT(samples.width == 4 && samples.height == 3 && samples.channels == 1 && samples.values[11] == 4,
           "wrong layer");
    assert_null(talbot_image_layer(image, TALBOT_LAYER_DEPTH).values);
    talbot_image_destroy(image);
}

static bool stop_at_second_call(void *calls, double fraction) { return fraction <= 1 && ++*(int *)calls < 2; }

TEST(a_cancelled_render_outlives_its_scene_and_keeps_its_picture) {
    talbot_scene *scene;
    talbot_render *render;
    talbot_image *image;
    talbot_render_options options = small();
    options.samples = INT32_MAX;
    int calls = 0;
    char *report;
    EXPECT_STATUS(talbot_scene_load("cornell-box", NULL, &scene, &error), TALBOT_OK);
    EXPECT_STATUS(talbot_render_create(scene, &options, &render, &error), TALBOT_OK);
    talbot_scene_destroy(scene);
    EXPECT_STATUS(talbot_render_run(render, stop_at_second_call, &calls, &error), TALBOT_CANCELLED);
    EXPECT_STATUS(talbot_render_image(render, &image, &error), TALBOT_OK);
    EXPECT_STATUS(talbot_render_report(render, image, &report, &error), TALBOT_OK);
    EXPECT(calls == 2 && talbot_render_samples(render) > 0 && strstr(report, "\"triangles\": 36"), "%s", report);
    talbot_text_destroy(report), talbot_image_destroy(image), talbot_render_destroy(render);
}

TEST(misuse_gives_a_status_and_no_handle) {
    talbot_render_options bad[] = {{0}, small(), small(), small(), small(), small(), small()};
    bad[1].camera.eye[0] = 1; /* The other two stay NaN. */
    bad[2].crop[2] = 25, bad[2].crop[3] = 1;
    bad[3].clamp = 1, bad[3].unbiased = true;
    bad[4].sky.kind = TALBOT_SKY_IMAGE;
    bad[5].camera.name = "absent";
    bad[6].display.exposure = INFINITY;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        talbot_render *render = (talbot_render *)&error;
        EXPECT(talbot_render_create(box, &bad[i], &render, NULL) == TALBOT_ERR_ARGUMENT && !render, "case %zu", i);
    }
    talbot_scene *scene = box;
    EXPECT_STATUS(talbot_scene_load("absent.obj", NULL, &scene, &error), TALBOT_ERR_IO);
    EXPECT(!scene && strcmp(error.file, "absent.obj") == 0, "blamed %s", error.file);
    EXPECT_STATUS(talbot_scene_load(NULL, NULL, &scene, &error), TALBOT_ERR_ARGUMENT);
    talbot_scene_destroy(NULL), talbot_render_destroy(NULL), talbot_image_destroy(NULL), talbot_text_destroy(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(overrides_leave_the_scene_as_it_was),
                                       cmocka_unit_test(only_the_layers_asked_for_are_there),
                                       cmocka_unit_test(a_cancelled_render_outlives_its_scene_and_keeps_its_picture),
                                       cmocka_unit_test(misuse_gives_a_status_and_no_handle)};
    return cmocka_run_group_tests(tests, load_box, destroy_box);
}
