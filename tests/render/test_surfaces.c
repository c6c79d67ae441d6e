/* Ray offsets, transforms, sidedness and shading normals. */
#include "render/picture.h"

#include <string.h>

static float darkest(const Image *image) {
    float least = INFINITY;
    for (uint32_t i = 0; i < image_pixel_count(image); i++)
        least = fminf(least, pixel_at(image, i % image->width, i / image->width, 1));
    return least;
}

/* A convex body never shadows itself, so under a white sky every sample is exactly its albedo. A second copy at the
 * origin keeps recentring from bringing the first one home. */
TEST(no_acne_at_any_scale_or_distance) {
    const double scales[] = {1e-3, 1, 1e3}, distances[] = {0, 1e4};
    for (int i = 0; i < 18; i++) {
        double scale = scales[i % 3];
        Double3 center = XYZ(0.3, 0.5, -0.8) * distances[i / 3 % 2] * scale;
        Transform turned =
            transform_compose(transform_rotation(XYZ(1, 2, 3), 1),
                              transform_scaling(i / 6 == 2 ? XYZ(1, 1, 1) * scale : XYZ(1.5, 0.7, 1) * scale));
        Scene scene = scene_default();
        set_sky(&scene, 1);
        uint32_t mesh = i / 6 == 2 ? UNIT_SPHERE : add_mesh(&scene, cube_mesh());
        add_instance(&scene, mesh, diffuse_material(0.5f), transform_compose(transform_translation(center), turned));
        if (i / 3 % 2)
            add_instance(&scene, i / 6 == 0 ? add_mesh(&scene, cube_mesh()) : mesh, diffuse_material(0.5f), turned);
        Picture picture =
            take_picture(&scene, settings_for(camera_at(center + XYZ(0, 1, 4) * scale, center, 12), 16, 64));
        EXPECT(darkest(&picture.layers[LAYER_COLOR]) > 0.4999f && image_mean(&picture.layers[LAYER_COLOR], 1) < 0.5001,
               "case %d: a pixel of %g", i, darkest(&picture.layers[LAYER_COLOR]));
        picture_free(&picture), scene_free(&scene);
    }
}

static Picture room_moved_by(Transform move, double scale, uint64_t seed) {
    Scene scene = scene_default();
    add_box(&scene, diffuse_material(0.6f), 0, 1), add_box(&scene, diffuse_material(0.6f), XYZ(0.2, -0.7, -0.3), 0.3),
        add_level(&scene, lamp_material(5), 0.999, -0.4);
    for (size_t i = 0; i < scene.instances.count; i++)
        scene.instances.items[i].to_world =
            transform_compose(transform_compose(move, transform_scaling(scale)), scene.instances.items[i].to_world);
    RenderSettings settings = settings_for(
        camera_at(transform_point(&move, XYZ(0, 0, 0.9) * scale), transform_point(&move, XYZ(0, -0.5, 0) * scale), 70),
        16, 128);
    settings.seed = seed;
    Picture picture = take_picture(&scene, settings);
    scene_free(&scene);
    return picture;
}

TEST(a_room_looks_the_same_scaled_or_far_away) {
    Picture home = room_moved_by(TRANSFORM_IDENTITY, 1, 0);
    const double scales[] = {1e-3, 1e3, 1, 1e-3}, distances[] = {0, 0, 1e4, 1e7};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        Picture moved = room_moved_by(transform_translation(distances[i]), scales[i], i + 1);
        expect_agreement(&home.layers[LAYER_COLOR], &moved.layers[LAYER_COLOR], "the moved room");
        picture_free(&moved);
    }
    picture_free(&home);
}

TEST(a_thin_gap_is_not_skipped) {
    Scene scene = scene_default();
    SceneMaterial glass = gltf_glass(0, MATERIAL_SOLID);
    glass.ior = 1;
    add_sphere(&scene, lamp_material(1), 0, 1), add_sphere(&scene, glass, 0, 1.00004);
    EXPECT_NEAR(mean_and_free(&scene, settings_for(camera_at(XYZ(1, 2, 4), 0, 15), 16, 16)), 1, 1e-5);
}

static SceneInput tilted_normals(Scene *scene, float x, float y, float z) {
    SceneTexture texture = scene_texture_default(TEXTURE_IMAGE);
    texture.image = add_image(scene, (Image){1, 1, 3, PIXELS_F32, (float[]){x / 2 + 0.5f, y / 2 + 0.5f, z / 2 + 0.5f}});
    for (int k = 0; k < 3; k++) texture.scale[k] = 2, texture.bias[k] = -1;
    return input_texture(add_texture(scene, texture));
}

/* The left half of the image is the mirror image of the right. */
TEST(mirrored_instances_are_mirror_images) {
    for (int i = 0; i < 12; i++) {
        Scene scene = scene_default();
        SceneMaterial materials[] = {lamp_material(1), gltf_glass(0, MATERIAL_SOLID), diffuse_material(1)};
        materials[1].interior.absorption[1] = 0.5f,
        materials[2].inputs[INPUT_NORMAL] = tilted_normals(&scene, 0.4f, 0.5f, 0.7f);
        for (int other = 0; other < 3; other++)
            add_material(&scene, materials[other]); /* One shader serves them all. */
        set_sky(&scene, i % 3 == 1 ? 1 : 0), add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(0, -1, -1), 1);
        uint32_t mesh = add_mesh(&scene, cube_mesh());
        Transform right =
            transform_compose(transform_translation(XYZ(1, 0, 0)), transform_scaling(XYZ(0.9, i < 6 ? 1 : -1, 1)));
        add_instance(&scene, mesh, materials[i % 3], right);
        add_instance(&scene, mesh, materials[i % 3], transform_compose(transform_scaling(XYZ(-1, 1, 1)), right));
        RenderSettings settings = settings_for(parallel_camera_at(XYZ(0, 0, 3), 0, 1), 10, 256);
        settings.keep_instances = i / 3 % 2;
        Picture picture = take_picture(&scene, settings);
        double left_mean = strip_mean(&picture.layers[LAYER_COLOR], 1, 0, 4);
        assert_true(left_mean > 0.02 && (i % 3 != 1 || left_mean < 0.5));
        EXPECT_NEAR(strip_mean(&picture.layers[LAYER_COLOR], 1, 6, 10) / left_mean, 1, 0.005);
        picture_free(&picture), scene_free(&scene);
    }
}

TEST(shading_normals_leave_no_black_rims) {
    Scene scene = scene_default();
    set_sky(&scene, 1),
        add_instance(&scene, add_mesh(&scene, ball_mesh(10, 10)), gltf_material(1, 1, 0), TRANSFORM_IDENTITY);
    Picture picture = take_picture(&scene, settings_for(camera_at(XYZ(3, 1, 2), 0, 35), 32, 4));
    assert_true(darkest(&picture.layers[LAYER_COLOR]) > 0.999f);
    picture_free(&picture), scene_free(&scene);

    for (int i = 0; i < 4; i++) { /* Tilted 60 degrees, away from a camera at 80 and toward it. */
        SceneMaterial material = gltf_material(1, (float)(i % 2), i % 2 ? 0 : 0.5f);
        material.inputs[INPUT_NORMAL] = tilted_normals(&scene, i < 2 ? -0.866f : 0.866f, 0, 0.5f);
        set_sky(&scene, 1), add_level(&scene, material, 0, 1);
        double mean = mean_and_free(
            &scene, settings_for(camera_at(XYZ(0, 0.1736, 0.9848), 0, 1), 4,
                                 256)); /* A rough lobe loses what it sends below the real surface: at most half. */
        EXPECT(mean > (i % 2 ? 0.999 : 0.5), "case %d: %g", i, mean);
    }
}

static Picture floor_with(uint32_t which, SceneInput (*make)(Scene *)) {
    Scene scene = scene_default();
    SceneMaterial material = diffuse_material(1);
    material.inputs[which] = make(&scene);
    add_level(&scene, material, 0, 1), add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(0, -4, -3), (float)M_PI);
    Picture picture = take_picture(&scene, settings_for(parallel_camera_at(XYZ(0, 1, 0), 0, 0.5), 4, 4));
    scene_free(&scene);
    return picture;
}

static SceneInput flat_map(Scene *scene) { return tilted_normals(scene, 0, 0, 1); }
static SceneInput tilted_map(Scene *scene) { return tilted_normals(scene, 0.6f, 0, 0.8f); }

/* Falls by 0.75 a unit along u, which is +z. */
static SceneInput ramp(Scene *scene) {
    SceneTexture texture = scene_texture_default(TEXTURE_IMAGE);
    texture.image = add_image(scene, (Image){2, 1, 1, PIXELS_F32, (float[]){0.75f, 0}});
    return input_texture(add_texture(scene, texture));
}

TEST(normal_and_bump_maps_tilt_the_normal_as_they_say) {
    Picture pictures[] = {floor_with(INPUT_NORMAL, flat_map), floor_with(INPUT_NORMAL, tilted_map),
                          floor_with(INPUT_HEIGHT, ramp)};
    for (int i = 0; i < 3; i++) {
        EXPECT_NEAR(image_mean(&pictures[i].layers[LAYER_COLOR], 1), i ? 1 : 0.8, 1e-4);
        picture_free(&pictures[i]);
    }
}

/* Against the true sphere, under a light from the side. */
TEST(the_shadow_terminator_is_not_stepped) {
    double worst[2] = {0, 0};
    for (int exact = 0; exact < 2; exact++) {
        Scene scene = scene_default();
        add_instance(&scene, add_mesh(&scene, ball_mesh(16, 8)), diffuse_material(1),
                     transform_rotation(XYZ(1, 2, 0.5), 1));
        add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(-1, 0, 0), (float)M_PI);
        RenderSettings settings = settings_for(parallel_camera_at(XYZ(0, 0, 3), 0, 1), 32, 4);
        settings.unbiased = exact;
        Picture picture = take_picture(&scene, settings);
        for (uint32_t i = 0; i < 32 * 32; i++)
            worst[exact] = fmax(worst[exact], fmax((i % 32 + 0.5) / 32 - 0.5, 0) -
                                                  pixel_at(&picture.layers[LAYER_COLOR], i % 32, i / 32, 1));
        assert_true(exact ? !picture.statistics.biased_by[0]
                          : strcmp(picture.statistics.biased_by[0], "shadow_terminator") == 0);
        picture_free(&picture), scene_free(&scene);
    }
    EXPECT(worst[0] < 0.03 && worst[1] > 0.08, "too dark by %g, and by %g without the lift", worst[0], worst[1]);
}

TEST(a_culled_wall_hides_from_the_camera_but_casts_its_shadow) {
    for (int facing_up = 0; facing_up < 2; facing_up++) {
        Scene scene = scene_default();
        SceneMaterial wall = diffuse_material(0.5f), floor = diffuse_material(1);
        wall.flags = MATERIAL_CULLED_BEHIND, floor.inputs[INPUT_EMISSION] = input_scalar(0.01f);
        add_level(&scene, floor, 0, 1), add_level(&scene, wall, 1, facing_up ? 1 : -1),
            add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(0, -1, 0), (float)M_PI);
        RenderSettings settings = settings_for(parallel_camera_at(XYZ(0, 2, 0), 0, 1), 4, 1024);
        settings.max_bounces = 1;
        EXPECT_NEAR(mean_and_free(&scene, settings), facing_up ? 0.5 : 0.01, 0.002);
    }
}

TEST(only_the_front_emits_or_reflects_unless_the_material_says_so) {
    const uint32_t flags[] = {MATERIAL_BLACK_BEHIND, 0, MATERIAL_EMITS_BEHIND, MATERIAL_EMITS_BEHIND | MATERIAL_UNLIT};
    const double answers[] = {0, 0.5, 2.5, 2.5};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        Scene scene = scene_default();
        SceneMaterial material = diffuse_material(0.5f);
        material.inputs[INPUT_EMISSION] = input_scalar(2), material.flags = flags[i];
        set_sky(&scene, 1), add_level(&scene, material, 0, -1);
        EXPECT_NEAR(mean_and_free(&scene, settings_for(parallel_camera_at(XYZ(0, 2, 0), 0, 1), 4, 4)), answers[i],
                    1e-5);
    }
}

int main(int argument_count, char **arguments) {
    choose_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_acne_at_any_scale_or_distance),
        cmocka_unit_test(a_room_looks_the_same_scaled_or_far_away),
        cmocka_unit_test(a_thin_gap_is_not_skipped),
        cmocka_unit_test(mirrored_instances_are_mirror_images),
        cmocka_unit_test(shading_normals_leave_no_black_rims),
        cmocka_unit_test(normal_and_bump_maps_tilt_the_normal_as_they_say),
        cmocka_unit_test(the_shadow_terminator_is_not_stepped),
        cmocka_unit_test(a_culled_wall_hides_from_the_camera_but_casts_its_shadow),
        cmocka_unit_test(only_the_front_emits_or_reflects_unless_the_material_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
