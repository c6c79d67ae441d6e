/* Media and nested bodies, in scenes whose answer is known. */
#include "render/picture.h"

static const SceneMedium water = {{0.12f, 0.04f, 0.02f}}, coloured = {{0}, {4, 0.7f, 0}, 0.5f};

static SceneMedium ink(float absorption) { return (SceneMedium){{absorption, absorption, absorption}}; }

static RenderSettings looking_down_from(double y, uint32_t samples) {
    return settings_for(parallel_camera_at(XYZ(0.01, y, 0.02), XYZ(0.01, y - 1, 0.02), 1e-3), 8, samples);
}

/* Frees the scene. */
static void expect_color(Scene *scene, RenderSettings settings, Double3 answer, double tolerance) {
    Picture picture = take_picture(scene, settings);
    for (uint32_t k = 0; k < 3; k++)
        EXPECT_NEAR(image_mean(&picture.layers[LAYER_COLOR], k), answer[k], tolerance * answer[k] + 1e-7);
    picture_free(&picture), scene_free(scene);
}

TEST(a_slab_transmits_by_its_extinction_in_each_channel) {
    SceneMedium medium = {{0.5f, 0, 0}, {0.25f, 1, 0}};
    Double3 answer = {exp(-1.5), exp(-2), 1};
    for (int named = 0; named < 2; named++) {
        SceneMaterial boundary = invisible_material(medium);
        boundary.flags = named ? MATERIAL_RELATIVE_IOR | MATERIAL_NAMES_MEDIA : 0;
        Scene scene = scene_default();
        add_box(&scene, boundary, XYZ(0, 2, 0), 1), add_level(&scene, lamp_material(1), 0, 1);
        RenderSettings settings = looking_down_from(4, 4096);
        settings.max_bounces = 0;
        expect_color(&scene, settings, answer, 0.002);

        /* A shadow ray's transmittance has no noise at all. */
        add_box(&scene, boundary, XYZ(0, 2, 0), 1), add_level(&scene, diffuse_material(1), 0, 1);
        add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(0, -1, 0), (float)M_PI);
        settings = looking_down_from(0.5, 1), settings.max_bounces = 1;
        expect_color(&scene, settings, answer, 1e-4);
    }
}

TEST(a_medium_that_absorbs_nothing_vanishes_in_a_furnace) {
    SceneMedium dense = {{0}, {12, 12, 12}, 0};
    const SceneMaterial boundaries[] = {invisible_material(coloured), solid_material(1.5f, coloured),
                                        solid_material(1.3f, dense)};
    for (size_t i = 0; i < COUNT_OF(boundaries); i++) {
        Scene scene = scene_default();
        set_sky(&scene, 1), add_sphere(&scene, boundaries[i], 0, 1);
        expect_color(&scene, settings_for(parallel_camera_at(XYZ(0, 0, 3), 0, 1.4), 16, i == 2 ? 256 : 1024), 1, 0.003);
    }
}

/* A half space that scatters evenly reflects 1 - H(1) sqrt(1 - albedo) head-on. Chandrasekhar gives H = 1.8501 for
 * albedo 0.9. Under a boundary of IOR 1.001 the walk is guided. */
TEST(a_half_space_has_chandrasekhars_albedo) {
    SceneMedium medium = {{10, 10, 10}, {90, 90, 90}, 0};
    for (int guided = 0; guided < 2; guided++) {
        Scene scene = scene_default();
        set_sky(&scene, 1),
            add_box(&scene, guided ? solid_material(1.001f, medium) : invisible_material(medium), XYZ(0, -1, 0), 1);
        expect_color(&scene, looking_down_from(1, 4096), 1 - 1.8501 * sqrt(0.1), 0.004);
    }
}

/* Light from above, seen from above: the integral of scattering x phase x exp(-2 extinction x depth). */
TEST(one_bounce_is_one_scattering) {
    Scene scene = scene_default();
    add_box(&scene, invisible_material((SceneMedium){{0.5f, 0.5f, 0.5f}, {1, 1, 1}, -0.3f}), 0, 1),
        add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(0, -1, 0), 1);
    RenderSettings settings = looking_down_from(2, 1024);
    settings.max_bounces = 1;
    expect_color(&scene, settings, 1.3 / 0.49 / (4 * M_PI) * (1 - exp(-6)) / 3, 0.002);
}

static Double3 through_water(double depth) {
    return (Double3){exp(-0.12 * depth), exp(-0.04 * depth), exp(-0.02 * depth)};
}

TEST(a_flat_sea_follows_fresnel_and_beer) {
    double fresnel = pow(0.333 / 2.333, 2), squeeze = 1.333 * 1.333;
    for (int i = 0; i < 3; i++) {
        Scene scene = scene_default();
        set_sky(&scene, 1), add_level(&scene, solid_material(1.333f, water), 0, 100),
            add_level(&scene, lamp_material(2), -10, 100);
        RenderSettings settings = looking_down_from(i ? -4 : 1, 1024);
        if (i == 2) settings.camera = parallel_camera_at(XYZ(1, -4, 2), XYZ(1, 0, 2), 1e-3);
        const Double3 answers[] = {fresnel + (1 - fresnel) / squeeze * 2 * through_water(10), 2 * through_water(6),
                                   through_water(4) * ((1 - fresnel) * squeeze + fresnel * 2 * through_water(10))};
        expect_color(&scene, settings, answers[i], 0.002);
    }
}

static Scene lamp_below(void) {
    Scene scene = scene_default();
    add_level(&scene, lamp_material(1), -9, 1);
    return scene;
}

static double head_on(double a, double b) { return 1 - pow((a - b) / (a + b), 2); }

/* With just enough bounces for the direct way, each real boundary shows in the answer, and a false one would too. */
TEST(nested_and_overlapping_bodies_have_the_right_boundaries) {
    RenderSettings settings = looking_down_from(9, 2048);
    Scene scene = lamp_below(); /* Equal IORs. */
    add_sphere(&scene, solid_material(1.5f, ink(0)), XYZ(0.01, 0, 0.02), 2),
        add_sphere(&scene, solid_material(1.5f, ink(0.25f)), XYZ(0.01, 0, 0.02), 1);
    settings.max_bounces = 2;
    expect_color(&scene, settings, 0.96 * 0.96 * exp(-0.5), 0.002);

    scene = lamp_below(); /* Ice in water in glass. */
    add_box(&scene, solid_material(1.5f, ink(0.1f)), 0, 3), add_box(&scene, solid_material(1.1f, ink(0.2f)), 0, 1),
        add_box(&scene, solid_material(2, ink(0)), 0, 2);
    settings.max_bounces = 6;
    expect_color(&scene, settings, pow(0.96 * head_on(1.5, 2) * head_on(2, 1.1), 2) * exp(-0.6), 0.003);

    for (int priority = -1; priority <= 0;
         priority++) { /* The overlap from 0 to 1 goes to the smaller, or by priority. */
        SceneMaterial small = solid_material(2, ink(0.3f));
        small.priority = priority, scene = lamp_below();
        add_box(&scene, small, XYZ(0, 1, 0), 1), add_box(&scene, solid_material(1.5f, ink(0.1f)), XYZ(0, -1, 0), 2);
        settings.max_bounces = 3;
        expect_color(&scene, settings, head_on(1, 2) * head_on(2, 1.5) * 0.96 * exp(priority ? -0.7 : -0.9), 0.002);
    }
}

TEST(a_path_that_gets_out_through_a_hole_leaves_the_medium) {
    Scene scene = lamp_below();
    SceneMaterial boundary = invisible_material(ink(0.5f));
    uint32_t material = add_level(&scene, boundary, 1, 1)->material;
    for (int side = 0; side < 4; side++) { /* Four tall walls and no floor. */
        Double3 out = {side == 0 ? 1 : -(side == 1), 0, side == 2 ? 1 : -(side == 3)};
        add_rectangle(&scene, boundary, out, double3_cross(XYZ(0, 1, 0), out), XYZ(0, 1, 0))->material = material;
    }
    expect_color(&scene, looking_down_from(9, 4), exp(-1), 0.003); /* Its box is a thousandth larger. */
}

TEST(a_surrounding_medium_dims_lamps_and_hides_the_sky) {
    for (int named = 0; named < 2; named++) {
        Scene scene = lamp_below();
        *(named ? &scene.at_camera : &scene.surrounding) = water;
        expect_color(&scene, looking_down_from(0, 4), through_water(9), 1e-4);
        set_sky(&scene, 1), *(named ? &scene.at_camera : &scene.surrounding) = (SceneMedium){{1, 0, 1e-3f}};
        expect_color(&scene, looking_down_from(0, 4), XYZ(0, 1, 0), 1e-6);
    }
}

TEST(an_unbiased_render_warns_of_light_that_it_cannot_reach) {
    Scene scene = scene_default();
    add_sphere(&scene, solid_material(1.5f, ink(0)), 0, 1), add_light(&scene, LIGHT_POINT, 0, XYZ(0, 1, 0), 1);
    RenderSettings settings = looking_down_from(3, 1);
    settings.unbiased = true, settings.device = DEVICE_CPU;
    Picture picture = take_picture(&scene, settings);
    assert_int_equal(picture.warning_count, 1);
    picture_free(&picture), scene_free(&scene);
}

int main(int argument_count, char **arguments) {
    choose_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slab_transmits_by_its_extinction_in_each_channel),
        cmocka_unit_test(a_medium_that_absorbs_nothing_vanishes_in_a_furnace),
        cmocka_unit_test(a_half_space_has_chandrasekhars_albedo),
        cmocka_unit_test(an_unbiased_render_warns_of_light_that_it_cannot_reach),
        cmocka_unit_test(one_bounce_is_one_scattering),
        cmocka_unit_test(a_flat_sea_follows_fresnel_and_beer),
        cmocka_unit_test(nested_and_overlapping_bodies_have_the_right_boundaries),
        cmocka_unit_test(a_path_that_gets_out_through_a_hole_leaves_the_medium),
        cmocka_unit_test(a_surrounding_medium_dims_lamps_and_hides_the_sky),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
