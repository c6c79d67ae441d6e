/* Every way of sampling must find the same image, and the same parts of it. */
#include "render/picture.h"

#include <stdio.h>

static Scene glossy_still_life(float roughness, bool sunny) {
    Scene scene = scene_default();
    SceneMaterial glossy = gltf_material(0.5f, 0, roughness);
    add_level(&scene, glossy, 0, 3), add_sphere(&scene, glossy, XYZ(0, 0.5, 0), 0.5);
    if (sunny) {
        set_sunny_sky(&scene);
        add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(0.2, -1, 1), 1)->angular_radius = 0.25f;
        return scene;
    }
    uint32_t ball = add_mesh(&scene, ball_mesh(6, 4));
    add_instance(&scene, ball, lamp_material(3),
                 transform_compose(transform_translation(XYZ(-1, 2, -2)), transform_scaling(XYZ(1, 0.5, 0.7))));
    add_instance(&scene, ball, lamp_material(1),
                 transform_compose(transform_translation(XYZ(2, 1.5, 0)), transform_scaling(XYZ(-0.6, 1, 1))));
    add_level(&scene, lamp_material(2), 3, -1);
    return scene;
}

static void expect_strategies_agree(bool sunny) {
    const char *const modes[] = {"power", "balance", "light", "bsdf"};
    const float roughnesses[] = {0, 0.3f, 0.6f, 1};
    for (size_t r = 0; r < COUNT_OF(roughnesses); r++) {
        Scene scene = glossy_still_life(roughnesses[r], sunny);
        RenderSettings settings = settings_for(camera_at(XYZ(0, 2, 2.5), XYZ(0, 0.2, 0), 35), 16, 16384);
        settings.parts = true, settings.max_bounces = 3;
        Picture reference = take_picture(&scene, settings);
        for (uint32_t i = 1; i < 8; i++) {
            settings.mis = i % 4, settings.split_lobes = i / 4, settings.seed = i;
            /* One strategy alone is noisier, and light samples seldom find a sharp lobe. */
            settings.samples = settings.mis == MIS_LIGHT && r == 1  ? 16384
                               : settings.mis >= MIS_LIGHT || r < 2 ? 6144
                                                                    : 1024;
            Picture picture = take_picture(&scene, settings);
            for (Layer layer = LAYER_DIFFUSE; layer <= LAYER_SPECULAR; layer++) {
                char what[96];
                snprintf(what, sizeof what, "%s, roughness %g, %s%s", layer == LAYER_DIFFUSE ? "diffuse" : "specular",
                         roughnesses[r], modes[settings.mis], settings.split_lobes ? ", split" : "");
                expect_agreement(&reference.layers[layer], &picture.layers[layer], what);
            }
            picture_free(&picture);
        }
        picture_free(&reference), scene_free(&scene);
    }
}

TEST(strategies_agree_under_a_sunny_sky) { expect_strategies_agree(true); }
TEST(strategies_agree_under_mesh_lights) { expect_strategies_agree(false); }

static Picture foggy_room(uint32_t mis, bool split, Double3 place) {
    Scene scene = scene_default();
    add_sphere(&scene, lamp_material(4), place + XYZ(0, 1.6, 0), 1.2),
        add_box(&scene, diffuse_material(0.6f), place + XYZ(0, -1, 0), XYZ(3, 0.1, 3));
    add_box(&scene, invisible_material((SceneMedium){{0.1f, 0.2f, 0}, {1, 0.5f, 0.2f}, 0.6f}), place, 1.4),
        add_sphere(&scene, solid_material(1.4f, (SceneMedium){{0.3f, 0.3f, 2}, {20, 14, 9}}), place + XYZ(0.5, -0.4, 0),
                   0.5);
    RenderSettings settings = settings_for(camera_at(place + XYZ(0, 0, 3), place + XYZ(0, -0.5, 0), 35), 16, 2048);
    settings.mis = mis, settings.split_lobes = split, settings.seed = mis + 4 * split + 8 * (place.x > 0),
    settings.max_bounces = 24;
    Picture picture = take_picture(&scene, settings);
    assert_true(picture.statistics.has_scattering_media && picture.statistics.volume_scattering_events > 0);
    scene_free(&scene);
    return picture;
}

TEST(strategies_agree_in_fog_and_far_from_the_origin) {
    Picture reference = foggy_room(MIS_POWER, false, 0);
    Picture others[] = {foggy_room(MIS_LIGHT, false, 0), foggy_room(MIS_BSDF, false, 0),
                        foggy_room(MIS_BALANCE, true, 0), foggy_room(MIS_POWER, false, 1e4)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        expect_agreement(&reference.layers[LAYER_COLOR], &others[i].layers[LAYER_COLOR], "fog"),
            picture_free(&others[i]);
    picture_free(&reference);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(strategies_agree_under_a_sunny_sky),
                                       cmocka_unit_test(strategies_agree_under_mesh_lights),
                                       cmocka_unit_test(strategies_agree_in_fog_and_far_from_the_origin)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
