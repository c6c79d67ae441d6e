/* Lights and materials, in scenes whose answer is known. Each must be met within 0.2%. */
#include "render/picture.h"

#define EXPECT_ANSWER(scene, settings, answer)                                                                         \
    EXPECT_NEAR(mean_and_free(scene, settings), answer, 0.002 * (answer) + 1e-7)

/* Sees a tiny patch of the plane y = 0 around the point, from just above it. */
static RenderSettings looking_down_at(double x, uint32_t samples) {
    return settings_for(parallel_camera_at(XYZ(x, 0.01, 0), XYZ(x, 0, 0), 1e-3), 8, samples);
}

static Scene white_floor(void) {
    Scene scene = scene_default();
    add_level(&scene, diffuse_material(1), 0, 4);
    return scene;
}

/* Of a square of this half side, centred one unit above a point and facing it. */
static double form_factor(double half_side) {
    double x = half_side / hypot(1, half_side);
    return 4 / M_PI * x * atan(x);
}

TEST(a_glowing_room_sums_its_series) {
    const uint32_t bounces[] = {0, 1, 2, NONE};
    const double answers[] = {1, 1.5, 1.75, 2};
    for (uint32_t i = 0; i < 16; i++) {
        Scene scene = scene_default();
        SceneMaterial wall = diffuse_material(0.5f);
        wall.inputs[INPUT_EMISSION] = input_scalar(1);
        (i % 2 ? add_box(&scene, wall, 0, XYZ(1, 2, 3)) : add_sphere(&scene, wall, 0, 2))->inside_out = true;
        RenderSettings settings = settings_for(camera_at(XYZ(0.3, 0.2, 0.1), XYZ(1, 1, 1), 100), 16, 512);
        settings.max_bounces = bounces[i / 2 % 4], settings.mis = i < 8 ? MIS_POWER : MIS_BALANCE;
        EXPECT_ANSWER(&scene, settings, answers[i / 2 % 4]);
    }
}

TEST(punctual_lights_have_gltf_units) {
    Scene scene = white_floor();
    add_light(&scene, LIGHT_POINT, XYZ(0, 1, 0), XYZ(0, -1, 0), 1);
    EXPECT_ANSWER(&scene, looking_down_at(0, 1), M_1_PI);
    scene = white_floor();
    add_light(&scene, LIGHT_POINT, XYZ(0, 1, 0), XYZ(0, -1, 0), 1)->range = 2;
    EXPECT_ANSWER(&scene, looking_down_at(0, 1), M_1_PI * 15 / 16);
    scene = white_floor();
    add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(4, -3, 0), 1);
    EXPECT_ANSWER(&scene, looking_down_at(0, 1), 0.6 * M_1_PI);

    double ramp = (cos(0.5) - cos(0.6)) / (cos(0.2) - cos(0.6));
    const double falloffs[] = {[FALLOFF_COSINE_SQUARED] = ramp * ramp,
                               [FALLOFF_LINEAR_ANGLE] = 0.25,
                               [FALLOFF_SMOOTHSTEP] = ramp * ramp * (3 - 2 * ramp)};
    for (uint32_t falloff = 0; falloff < COUNT_OF(falloffs); falloff++) {
        scene = white_floor();
        add_light(&scene, LIGHT_SPOT, XYZ(0, 1, 0), XYZ(0, -1, 0), 1)->falloff = falloff;
        EXPECT_ANSWER(&scene, looking_down_at(tan(0.5), 16), falloffs[falloff] * pow(cos(0.5), 3) * M_1_PI);
    }
}

TEST(every_strategy_finds_the_form_factor) {
    for (uint32_t mis = MIS_POWER; mis <= MIS_BSDF; mis++) {
        RenderSettings settings = looking_down_at(0, 2048);
        settings.mis = mis;
        Scene scene = white_floor();
        add_level(&scene, lamp_material(3), 1, -0.7);
        EXPECT_ANSWER(&scene, settings, 3 * form_factor(0.7));
        scene = white_floor();
        add_sphere(&scene, lamp_material(3), XYZ(0, 2, 0), 1);
        EXPECT_ANSWER(&scene, settings, 3.0 / 4);
        SceneMaterial bubble = gltf_glass(0, 0); /* Both of its sides shine. */
        bubble.ior = 1, bubble.flags = MATERIAL_EMITS_BEHIND, bubble.inputs[INPUT_EMISSION] = input_scalar(3);
        scene = white_floor();
        add_sphere(&scene, bubble, XYZ(0, 2, 0), 1);
        settings.max_bounces = 1;
        EXPECT_ANSWER(&scene, settings, 2 * 3.0 / 4);
        scene = white_floor();
        add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(3, -4, 0), 2)->angular_radius = 0.6f;
        EXPECT_ANSWER(&scene, settings, 2 * 0.8 * M_1_PI);
    }
}

TEST(a_textured_emitter_equals_a_plain_one) {
    Scene scene = scene_default();
    SceneTexture texture = scene_texture_default(TEXTURE_IMAGE);
    texture.image = add_image(&scene, (Image){2, 1, 1, PIXELS_F32, (float[]){5, 5}});
    SceneMaterial lamp = lamp_material(1);
    lamp.inputs[INPUT_EMISSION].texture = add_texture(&scene, texture);
    uint32_t box = add_mesh(&scene, cube_mesh());
    add_instance(&scene, box, lamp, transform_scaling(XYZ(-2, 3, 5)))->inside_out = true;
    add_instance(&scene, box, diffuse_material(0.5f),
                 transform_compose(transform_translation(XYZ(0, -1, 0)), transform_scaling(1)));
    EXPECT_ANSWER(&scene, looking_down_at(0.2, 2048), 2.5);
}

TEST(tiny_skies_light_evenly) {
    for (uint32_t mis = MIS_POWER; mis <= MIS_BSDF; mis++) {
        RenderSettings settings = looking_down_at(0, 1024);
        settings.mis = mis;
        Scene scene = white_floor();
        set_sky(&scene, 2), scene.sky.image = add_image(&scene, (Image){1, 1, 1, PIXELS_F32, (float[]){1}});
        EXPECT_ANSWER(&scene, settings, 2);

        /* The top row holds 1e6 down to 9 degrees, and fades to nothing at 27. None of it reaches the other pole. */
        float texels[10][10] = {{1e6f, 1e6f, 1e6f, 1e6f, 1e6f, 1e6f, 1e6f, 1e6f, 1e6f, 1e6f}};
        double a = M_PI / 20, b = 3 * a, answer = 1e6 * (0.5 - (sin(2 * b) - sin(2 * a)) / (4 * (b - a)));
        for (int upside_down = 0; upside_down < 2; upside_down++) {
            scene = white_floor();
            set_sky(&scene, 1), scene.sky.image = add_image(&scene, (Image){10, 10, 1, PIXELS_F32, texels});
            scene.sky.to_world = transform_rotation(XYZ(1, 0, 0), upside_down * M_PI);
            EXPECT_ANSWER(&scene, settings, upside_down ? 0 : answer);
        }
    }
}

TEST(bad_texels_of_a_sky_count_as_black) {
    Scene scene = white_floor();
    add_level(&scene, lamp_material(1), 1, -1);
    set_sky(&scene, 1),
        scene.sky.image = add_image(&scene, (Image){4, 2, 1, PIXELS_F32, (float[]){-1, NAN, INFINITY, 0, 0, 0, 0, 0}});
    Picture picture = take_picture(&scene, looking_down_at(0, 1));
    assert_int_equal(picture.warning_count, 1);
    picture_free(&picture);
    EXPECT_ANSWER(&scene, looking_down_at(0, 1024), form_factor(1));
}

/* Just below the delta threshold and just above it, the sun is counted once. */
TEST(a_mirror_shows_the_sun_at_full_strength) {
    const float alphas[] = {0, 0.0009f, 0.0011f, 0.003f};
    for (size_t i = 0; i < COUNT_OF(alphas); i++) {
        Scene scene = scene_default();
        add_level(&scene, gltf_material(1, 1, sqrtf(alphas[i])), 0, 1);
        add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(0, -1, 0), 1)->angular_radius = 0.4f;
        EXPECT_ANSWER(&scene, looking_down_at(0, 256), M_1_PI / pow(sin(0.4), 2));
    }
}

TEST(white_bodies_vanish_in_a_furnace) {
    for (int i = 0; i < 12; i++) {
        float roughness = (float[]){0, 0.4f, 1}[i % 3];
        SceneMaterial layered = gltf_material(1, 0.5f, roughness);
        layered.inputs[INPUT_COAT] = layered.inputs[INPUT_SHEEN_COLOR] = input_scalar(1);
        layered.inputs[INPUT_COAT_ROUGHNESS] = layered.inputs[INPUT_SHEEN_ROUGHNESS] = input_scalar(roughness);
        const SceneMaterial materials[] = {gltf_material(1, 1, roughness), gltf_glass(roughness, 0),
                                           gltf_glass(roughness, MATERIAL_SOLID), layered};
        Scene scene = scene_default();
        for (int other = 0; other < 4; other++)
            add_material(&scene, materials[other]); /* One shader serves them all. */
        add_material(&scene, gltf_glass(0, 0));
        set_sky(&scene, 1), add_sphere(&scene, materials[i / 3], 0, 1);
        EXPECT_NEAR(mean_and_free(&scene, settings_for(parallel_camera_at(XYZ(0, 0, 3), 0, 1.8), 16, 256)), 1, 0.01);
    }
}

static Scene lamp_under_slab(float ior, float absorption, double thickness) {
    Scene scene = scene_default();
    SceneMaterial glass = gltf_glass(0, MATERIAL_SOLID);
    glass.ior = ior, glass.interior.absorption[0] = 1e30f, glass.interior.absorption[1] = absorption;
    add_box(&scene, glass, XYZ(0, -2, 0), XYZ(1, thickness / 2, 1)), add_level(&scene, lamp_material(1), -4, 1);
    return scene;
}

TEST(a_slab_transmits_by_fresnel_and_beer) {
    Scene scene = lamp_under_slab(1.5f, 0, 1);
    EXPECT_ANSWER(&scene, looking_down_at(0.3, 1024), 0.96 / 1.04);
    scene = lamp_under_slab(1, logf(2), 1);
    EXPECT_ANSWER(&scene, looking_down_at(0.3, 1024), 0.5);
    scene = lamp_under_slab(1, logf(2), 2);
    EXPECT_ANSWER(&scene, looking_down_at(0.3, 1024), 0.25);
}

TEST(radiance_inside_glass_is_eta_squared_times_that_outside) {
    Scene scene = scene_default();
    set_sky(&scene, 1), add_sphere(&scene, gltf_glass(0, MATERIAL_SOLID), 0, 1);
    EXPECT_ANSWER(&scene, settings_for(camera_at(0, XYZ(0, 0, 1), 60), 8, 1024), 2.25);
}

TEST(light_passes_through_thin_glass_and_is_counted_once) {
    SceneMaterial pane = gltf_glass(0, 0);
    pane.inputs[INPUT_COLOR] = input_scalar(0.8f);
    Scene scene = white_floor();
    add_level(&scene, pane, 0.3, 4), add_level(&scene, pane, 0.6, -4),
        add_light(&scene, LIGHT_POINT, XYZ(0, 1, 0), XYZ(0, -1, 0), 1);
    RenderSettings settings = looking_down_at(0, 2048);
    settings.max_bounces = 1;
    EXPECT_ANSWER(&scene, settings, pow(0.8 * 0.96, 2) * M_1_PI);
    pane.ior = 1;
    for (settings.mis = MIS_POWER; settings.mis <= MIS_BSDF; settings.mis++) {
        scene = white_floor();
        add_level(&scene, pane, 0.3, 4), add_level(&scene, pane, 0.6, -4), add_level(&scene, lamp_material(1), 1, -1);
        EXPECT_ANSWER(&scene, settings, 0.64 * form_factor(1));
    }
}

TEST(cut_outs_cast_no_shadow_and_use_no_bounce) {
    for (int veiled = 0; veiled < 2; veiled++) {
        Scene scene = white_floor();
        SceneTexture texture = scene_texture_default(TEXTURE_IMAGE);
        texture.image = add_image(&scene, (Image){1, 1, 1, PIXELS_U8, (uint8_t[]){127}});
        SceneMaterial leaf = diffuse_material(0), veil = diffuse_material(0);
        leaf.inputs[INPUT_OPACITY].texture = add_texture(&scene, texture), leaf.alpha_cutoff = 0.5f,
        veil.inputs[INPUT_OPACITY] = input_scalar(0.5f);
        for (int i = 0; i < 100; i++) add_level(&scene, leaf, 0.005 + 0.009 * i, 1);
        if (veiled) add_level(&scene, veil, 0.95, 1);
        add_light(&scene, LIGHT_POINT, XYZ(0, 1, 0), XYZ(0, -1, 0), 1);
        RenderSettings settings = looking_down_at(0, veiled ? 1024 : 4);
        settings.max_bounces = 1;
        EXPECT_NEAR(mean_and_free(&scene, settings) * M_PI, veiled ? 0.5 : 1,
                    veiled ? 4 * 0.5 / 256 : 1e-4); /* Four standard errors of a coin. */
    }
}

TEST(a_blend_is_the_mean_of_its_children) {
    Scene scene = scene_default();
    SceneMaterial veil = diffuse_material(1), blend = scene_material_default(MODEL_BLEND),
                  sides = scene_material_default(MODEL_SIDES);
    veil.inputs[INPUT_OPACITY] = input_scalar(0.5f);
    sides.children[0] = add_material(&scene, diffuse_material(0)),
    sides.children[1] = add_material(&scene, diffuse_material(0.8f));
    blend.children[0] = add_material(&scene, sides), blend.children[1] = add_material(&scene, veil),
    blend.inputs[INPUT_BLEND] = input_scalar(0.25f);
    add_level(&scene, blend, 0, -1), add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(0, -1, 0), (float)M_PI);
    EXPECT_ANSWER(&scene, looking_down_at(0, 16384), 0.75 * 0.8 + 0.25 * 0.5);
}

int main(int argument_count, char **arguments) {
    choose_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_glowing_room_sums_its_series),
        cmocka_unit_test(punctual_lights_have_gltf_units),
        cmocka_unit_test(every_strategy_finds_the_form_factor),
        cmocka_unit_test(a_textured_emitter_equals_a_plain_one),
        cmocka_unit_test(tiny_skies_light_evenly),
        cmocka_unit_test(bad_texels_of_a_sky_count_as_black),
        cmocka_unit_test(a_mirror_shows_the_sun_at_full_strength),
        cmocka_unit_test(white_bodies_vanish_in_a_furnace),
        cmocka_unit_test(a_slab_transmits_by_fresnel_and_beer),
        cmocka_unit_test(radiance_inside_glass_is_eta_squared_times_that_outside),
        cmocka_unit_test(light_passes_through_thin_glass_and_is_counted_once),
        cmocka_unit_test(cut_outs_cast_no_shadow_and_use_no_bounce),
        cmocka_unit_test(a_blend_is_the_mean_of_its_children),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
