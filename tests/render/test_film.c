/* The film and its AOVs. */
#include "render/picture.h"

#include <string.h>

static RenderSettings facing_the_origin(uint32_t side, uint32_t samples) {
    return settings_for(parallel_camera_at(XYZ(0, 0, 1), 0, 2), side, samples);
}

static void add_wall(Scene *scene, SceneMaterial material, double z) {
    add_rectangle(scene, material, XYZ(0, 0, z), XYZ(50, 0, 0), XYZ(0, 50, 0));
}

TEST(the_film_keeps_its_precision) {
    Scene scene = scene_default();
    set_sky(&scene, 0.1f);
    RenderSettings settings = facing_the_origin(1, 1 << 25);
    if (settings.device == DEVICE_GPU) settings.samples = 1 << 18; /* A software driver would take a minute. */
    EXPECT_NEAR(mean_and_free(&scene, settings), 0.1, 1e-7);
}

TEST(an_empty_scene_is_black) {
    Scene scene = scene_default();
    assert_true(mean_and_free(&scene, facing_the_origin(3, 2)) == 0);
}

TEST(depth_and_id_are_never_mixed) {
    Scene scene = scene_default();
    add_rectangle(&scene, diffuse_material(1), XYZ(2, 2, 0), XYZ(3, 1, 0), XYZ(-1, 3, 0)),
        add_wall(&scene, diffuse_material(1), -9);
    RenderSettings settings = settings_for(camera_at(XYZ(0, 0, 1), 0, 120), 16, 4);
    settings.labels = true, settings.filter = scene_filter_default(FILTER_GAUSSIAN), settings.camera.aperture = 0.2;
    Picture picture = take_picture(&scene, settings);
    for (uint32_t i = 0; i < 256; i++) {
        float id = pixel_at(&picture.layers[LAYER_ID], i % 16, i / 16, 0);
        assert_true(id == 1 || id == 2);
        EXPECT_NEAR(pixel_at(&picture.layers[LAYER_DEPTH], i % 16, i / 16, 0), id == 1 ? 1 : 10, 1e-5);
    }
    EXPECT_NEAR(image_mean(&picture.layers[LAYER_ID], 0), 1.5, 0.3);
    picture_free(&picture), scene_free(&scene);
}

TEST(a_transparent_film_is_premultiplied_and_hides_the_sky) {
    Scene scene = scene_default();
    scene.sky.color[0] = 5, add_sphere(&scene, lamp_material(1), XYZ(0, 0, -1), 0.7);
    RenderSettings settings = facing_the_origin(16, 64);
    settings.transparent = true;
    Picture picture = take_picture(&scene, settings);
    const Image *color = &picture.layers[LAYER_COLOR];
    for (uint32_t i = 0; i < 256; i++)
        assert_true(pixel_at(color, i % 16, i / 16, 0) == pixel_at(color, i % 16, i / 16, 3));
    EXPECT_NEAR(image_mean(color, 3), M_PI * 0.49 / 4, 1e-3);
    picture_free(&picture), scene_free(&scene);
}

TEST(the_parts_add_up_and_go_by_the_first_scattering) {
    for (int split = 0; split < 2; split++) {
        Scene scene = scene_default();
        SceneMaterial material = gltf_material(0.5f, 0, 0);
        material.inputs[INPUT_EMISSION] = input_scalar(3);
        set_sky(&scene, 1), add_wall(&scene, material, 0);
        RenderSettings settings = facing_the_origin(8, 1024);
        settings.parts = true, settings.split_lobes = split;
        Picture picture = take_picture(&scene, settings);
        EXPECT_NEAR(image_mean(&picture.layers[LAYER_EMISSION], 1), 3, 1e-5);
        EXPECT_NEAR(image_mean(&picture.layers[LAYER_DIFFUSE], 1), 0.48, 0.48 * 0.002);
        EXPECT_NEAR(image_mean(&picture.layers[LAYER_SPECULAR], 1), 0.04, split ? 1e-6 : 4e-4);
        for (uint32_t i = 0; i < 64; i++) {
            float sum = 0;
            for (Layer layer = LAYER_EMISSION; layer <= LAYER_SPECULAR; layer++)
                sum += pixel_at(&picture.layers[layer], i % 8, i / 8, 0);
            EXPECT_NEAR(sum, pixel_at(&picture.layers[LAYER_COLOR], i % 8, i / 8, 0), 1e-5);
        }
        EXPECT_NEAR(image_mean(&picture.layers[LAYER_NORMAL], 2), 1, 1e-5);
        picture_free(&picture), scene_free(&scene);
    }
}

/* A checker behind glass, out of focus: under a white sky the albedo guide has the same blur as the colour. */
TEST(guides_follow_glass_and_share_the_colours_samples) {
    Scene scene = scene_default();
    SceneMaterial checked = diffuse_material(0.8f), glass = gltf_glass(0, MATERIAL_SOLID);
    SceneTexture checker = scene_texture_default(TEXTURE_CHECKER);
    checker.uv_transform[0][0] = checker.uv_transform[1][1] = 100,
    checked.inputs[INPUT_COLOR].texture = add_texture(&scene, checker), glass.ior = 1;
    set_sky(&scene, 1), add_wall(&scene, checked, -1), add_sphere(&scene, glass, 0, 0.5);
    RenderSettings settings = settings_for(camera_at(XYZ(0, 0, 2), 0, 40), 8, 32);
    settings.parts = true, settings.camera.aperture = 0.2, settings.filter = scene_filter_default(FILTER_GAUSSIAN);
    Picture picture = take_picture(&scene, settings);
    for (uint32_t i = 0; i < 64; i++) {
        EXPECT_NEAR(pixel_at(&picture.layers[LAYER_ALBEDO], i % 8, i / 8, 1),
                    pixel_at(&picture.layers[LAYER_COLOR], i % 8, i / 8, 1), 1e-4);
        EXPECT_NEAR(pixel_at(&picture.layers[LAYER_NORMAL], i % 8, i / 8, 2), 1, 1e-4);
    }
    EXPECT_NEAR(image_mean(&picture.layers[LAYER_ALBEDO], 1), 0.4, 0.02);
    picture_free(&picture), scene_free(&scene);
}

/* Each sample is a coin, and lands in one pixel, so neighbours are independent even under a wide filter. */
TEST(variance_is_that_of_independent_pixels) {
    Scene scene = scene_default();
    SceneMaterial veil = diffuse_material(0);
    veil.inputs[INPUT_OPACITY] = input_scalar(0.5f);
    set_sky(&scene, 1), add_wall(&scene, veil, 0);
    RenderSettings settings = facing_the_origin(64, 16);
    settings.filter = scene_filter_default(FILTER_GAUSSIAN);
    Picture picture = take_picture(&scene, settings);
    double variance = 0, covariance = 0;
    for (uint32_t i = 0; i < 4096; i++) {
        double here = pixel_at(&picture.layers[LAYER_COLOR], i % 64, i / 64, 1) - 0.5;
        variance += here * here / 4096,
            covariance += here * (pixel_at(&picture.layers[LAYER_COLOR], (i + 1) % 64, i / 64, 1) - 0.5) / 4096;
    }
    EXPECT_NEAR(variance * 64, 1, 4 * sqrt(2.0 / 4096));
    EXPECT_NEAR(covariance * 64, 0, 4.0 / 64);
    EXPECT_NEAR(image_mean(&picture.layers[LAYER_VARIANCE], 1) * 64, 1, 0.01);
    assert_true(image_mean(&picture.layers[LAYER_SAMPLES], 0) == 16);
    picture_free(&picture), scene_free(&scene);
}

TEST(the_clamp_spares_emitters_and_is_named) {
    Scene scene = scene_default();
    SceneMaterial material = diffuse_material(1);
    material.inputs[INPUT_EMISSION] = input_scalar(7), material.flags = MATERIAL_UNLIT;
    set_sky(&scene, 10), add_wall(&scene, material, 0);
    RenderSettings settings = facing_the_origin(4, 4);
    settings.clamp = 2;
    Picture picture = take_picture(&scene, settings);
    EXPECT_NEAR(image_mean(&picture.layers[LAYER_COLOR], 1), 9, 1e-5);
    assert_string_equal(picture.statistics.biased_by[0], "clamp");
    picture_free(&picture), scene_free(&scene);
}

TEST(a_sample_that_overflows_is_dropped_counted_and_named) {
    Scene scene = scene_default();
    add_rectangle(&scene, lamp_material(1e30f), XYZ(0.75, -0.25, 0), XYZ(0.25, 0, 0), XYZ(0, 0.25, 0));
    RenderSettings settings = facing_the_origin(4, 5);
    Error error;
    Image image;
    Render *render = render_create(&scene, &settings, &error);
    EXPECT_OK(render && render_run(render, NULL, NULL, &error) && render_layer(render, LAYER_COLOR, &image, &error),
              error);
    assert_int_equal(render_statistics(render)->non_finite_samples, 5);
    assert_memory_equal(render_statistics(render)->first_non_finite, ((uint32_t[]){3, 2, 0}), 3 * sizeof(uint32_t));
    assert_true(image_mean(&image, 1) == 0);
    char *text = render_describe_pixel(render, 3, 2, &error);
    assert_non_null(strstr(text, "not finite"));
    free(text), image_free(&image), render_destroy(render), scene_free(&scene);
}

static bool stop_once_under_way(void *context, double fraction) { return (void)context, fraction < 1e-7; }

TEST(a_stopped_or_timed_render_keeps_whole_samples) {
    for (int timed = 0; timed < 2; timed++) {
        Scene scene = scene_default();
        set_sky(&scene, 3);
        RenderSettings settings = facing_the_origin(24, timed ? NONE : 1 << 26);
        settings.seconds = timed ? 0.05 : 0;
        Error error;
        Image image;
        Render *render = render_create(&scene, &settings, &error);
        assert_true(render_run(render, timed ? NULL : stop_once_under_way, NULL, &error)
                        ? timed
                        : !timed && error.status == TALBOT_CANCELLED);
        EXPECT_OK(render_layer(render, LAYER_COLOR, &image, &error), error);
        assert_true(image_mean(&image, 1) == 3);
        assert_in_range(render_statistics(render)->samples_per_pixel, 1, 1 << 25);
        image_free(&image), render_destroy(render), scene_free(&scene);
    }
}

int main(int argument_count, char **arguments) {
    choose_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_film_keeps_its_precision),
        cmocka_unit_test(an_empty_scene_is_black),
        cmocka_unit_test(depth_and_id_are_never_mixed),
        cmocka_unit_test(a_transparent_film_is_premultiplied_and_hides_the_sky),
        cmocka_unit_test(the_parts_add_up_and_go_by_the_first_scattering),
        cmocka_unit_test(guides_follow_glass_and_share_the_colours_samples),
        cmocka_unit_test(variance_is_that_of_independent_pixels),
        cmocka_unit_test(the_clamp_spares_emitters_and_is_named),
        cmocka_unit_test(a_sample_that_overflows_is_dropped_counted_and_named),
        cmocka_unit_test(a_stopped_or_timed_render_keeps_whole_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
