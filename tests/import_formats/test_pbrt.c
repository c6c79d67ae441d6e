#include "import_formats/probes.h"
#include "support/import_files.h"

#include <stdio.h>
#include <string.h>

#define WORLD "WorldBegin\n"
#define BALL " Shape 'sphere' "
#define TRIANGLE " Shape 'trianglemesh' 'point3 P' [0 0 0  1 0 0  0 1 0] "

/* The tests write ' for ". */
static const char *quoted(const char *text) {
    static char copy[1 << 15];
    snprintf(copy, sizeof copy, "%s", text);
    for (char *c = copy; (c = strchr(c, '\''));) *c = '"';
    return copy;
}

static const Scene *load(const char *text) { return import_text("scene.pbrt", quoted(text)); }
static void refused(const char *text, int line, const char *words) {
    expect_refusal("scene.pbrt", quoted(text), line, words);
}
static double luminance(const float *rgb) { return 0.212671 * rgb[0] + 0.71516 * rgb[1] + 0.072169 * rgb[2]; }

TEST(the_camera_is_left_handed) {
    const Scene *scene = load("LookAt 0 0 5  0 0 0  0 1 0 Camera 'perspective' 'float fov' 40 'float shutterclose' .5\n"
                              "Film 'rgb' 'float iso' 400 'float cropwindow' [.25 .5 0 1] " WORLD);
    const SceneCamera *camera = scene->cameras.items;
    EXPECT_VECTOR(transform_point(&camera->to_world, (Double3){1, 2, -3}), -1, 2, 2, 1e-9);
    assert_int_equal(camera->axis, AXIS_SHORTER);
    EXPECT_NEAR(camera->extent, radians_from(40), 1e-9);
    EXPECT_NEAR(scene->settings.film_scale, 2, 0);
    EXPECT_NEAR(scene->settings.crop[2], 0.5, 0);
    assert_int_equal(scene->settings.max_bounces, 5);
}

TEST(a_screen_window_shifts_and_stretches_the_view) {
    const SceneCamera *camera = load("Camera 'orthographic' 'float screenwindow' [0 8 -1 1] Film 'rgb' "
                                     "'integer xresolution' 100 'integer yresolution' 50 " WORLD)
                                    ->cameras.items;
    assert_int_equal(camera->axis, AXIS_WIDTH);
    EXPECT_VECTOR(((Double3){camera->extent, camera->pixel_aspect, camera->shift[0]}), 8, 2, 0.5, 1e-9);
}

TEST(the_last_transform_acts_first_and_blocks_restore_state) {
    const Scene *scene =
        load("Scale 9 9 9 " WORLD "AttributeBegin Material 'conductor' Attribute 'shape' 'float radius' 2\n"
             "Transform [2 0 0 0  0 3 0 0  0 0 1 0  0 0 7 1] Rotate 90 0 0 1 Translate 1 0 0" BALL "AttributeEnd" BALL);
    EXPECT_VECTOR(transform_point(&scene->instances.items[0].to_world, (Double3){1, 0, 0}), 0, 9, 7, 1e-9);
    EXPECT_VECTOR(transform_point(&scene->instances.items[1].to_world, (Double3){1, 0, 0}), 1, 0, 0, 1e-9);
    assert_int_equal(material_of(scene, 0)->model, MODEL_CONDUCTOR);
    EXPECT_RGB(material_of(scene, 1)->inputs[INPUT_COLOR].value, 0.5, 0.5, 0.5, 0);
}

TEST(roughness_is_not_mapped_wrongly) {
    const Scene *scene = load(WORLD "Material 'conductor' 'float roughness' .25" BALL
                                    "Material 'dielectric' 'float roughness' .25 'bool remaproughness' false" BALL);
    EXPECT_NEAR(alpha_of(material_of(scene, 0)), 0.5, 1e-7);
    EXPECT_NEAR(alpha_of(material_of(scene, 1)), 0.25, 1e-7);
    assert_false(material_of(scene, 0)->flags &
                 (MATERIAL_BECKMANN | MATERIAL_SEPARABLE_MASKING | MATERIAL_BLACK_BEHIND));
}

enum { SKY_SIDE = 300 };
static float sky[SKY_SIDE][SKY_SIDE][3];
#define SKY "LightSource 'infinite' 'string filename' 'sky.pfm' "

/* Each texel holds its own direction, by Clarberg's formula, plus 1. */
TEST(environment_is_not_rotated_or_mirrored) {
    for (int y = 0; y < SKY_SIDE; y++)
        for (int x = 0; x < SKY_SIDE; x++) {
            double u = (2 * x + 1.0) / SKY_SIDE - 1, v = (2 * y + 1.0) / SKY_SIDE - 1, side = 1 - fabs(u) - fabs(v);
            double r = 1 - fabs(side), angle = ((fabs(v) - fabs(u)) / r + 1) * M_PI / 4, sine = r * sqrt(2 - r * r);
            sky[y][x][0] = (float)(1 + copysign(cos(angle), u) * sine),
            sky[y][x][1] = (float)(1 + copysign(sin(angle), v) * sine);
            sky[y][x][2] = (float)(1 + copysign(1 - r * r, side));
        }
    write_pfm("sky.pfm", SKY_SIDE, SKY_SIDE, sky[0][0]);
    const Scene *scene = load(WORLD "Rotate -90 1 0 0 " SKY);
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        Double3 d = double3_unit((Double3){x, 2 * y, 3 * z});
        if (x || y || z) EXPECT_VECTOR(sky_toward(scene, d), 1 + d.x, 1 - d.z, 1 + d.y, 0.02);
    }
    write_pfm("sky.pfm", 4, 2, sky[0][0]);
    refused(WORLD SKY, 0, "square");
}

TEST(a_sun_of_one_texel_keeps_its_energy_and_place) {
    const struct {
        int x, y;
        Double3 direction;
    } suns[] = {{224, 75, {0.7071, -0.7071, 0.0133}}, {0, 150, {-1, 0, 0}}, {37, 262, {-0.4677, 0.4677, -0.75}}};
    for (size_t i = 0; i < COUNT_OF(suns); i++) {
        memset(sky, 0, sizeof sky), sky[suns[i].y][suns[i].x][0] = 3e5f;
        write_pfm("sky.pfm", SKY_SIDE, SKY_SIDE, sky[0][0]);
        const Scene *scene = load(WORLD SKY "LightSource 'infinite' 'rgb L' [1 1 1]");
        EXPECT_NEAR(sky_energy(scene) / (4 * M_PI) - 1, 3e5 / (SKY_SIDE * SKY_SIDE), 1e-3);
        double brightest = 0;
        for (int k = 0; k < 27; k++) {
            int x = k % 3 - 1, y = k / 3 % 3 - 1, z = k / 9 - 1;
            brightest = fmax(brightest, sky_toward(scene, suns[i].direction + 0.006 * (Double3){x, y, z}).x);
        }
        assert_true(brightest > 3e4);
    }
}

TEST(only_rgb_lights_keep_their_magnitude) {
    const SceneLight *lights = load(WORLD "LightSource 'point' 'rgb I' [2 4 6] 'float scale' 2 'point3 from' [1 2 3]\n"
                                          "LightSource 'point' 'blackbody I' 2856 'float power' 10 LightSource "
                                          "'distant' 'spectrum L' [300 50 800 50]\n"
                                          "LightSource 'spot' 'spectrum I' 'stdillum-A'")
                                   ->lights.items;
    EXPECT_RGB(lights[0].strength, 4, 8, 12, 0);
    EXPECT_VECTOR(lights[0].position, 1, 2, 3, 0);
    EXPECT_NEAR(luminance(lights[1].strength), 10 / (4 * M_PI), 1e-5);
    EXPECT_RGB(lights[2].strength, 1.2048, 0.9483, 0.9089, 1e-3);
    /* Illuminant A is a blackbody at 2856 K, so this holds the fitted observer against the CIE's figures. */
    EXPECT_VECTOR(double3_from(lights[1].strength) * 4 * M_PI / 10 - double3_from(lights[3].strength), 0, 0, 0, 0.02);
    EXPECT_NEAR(lights[3].inner_angle, radians_from(25), 1e-6);
}

TEST(power_is_spread_over_area_and_sides) {
    const Scene *scene =
        load(WORLD "AreaLightSource 'diffuse' 'float power' 6 'bool twosided' true Scale 2 2 2" TRIANGLE BALL
                   "Shape 'disk'");
    const double areas[] = {2, 16 * M_PI, 4 * M_PI};
    for (size_t i = 0; i < 3; i++)
        EXPECT_NEAR(material_of(scene, i)->inputs[INPUT_EMISSION].value[0] * areas[i] * 2 * M_PI, 6, 1e-3);
    assert_true(material_of(scene, 0)->flags & MATERIAL_EMITS_BEHIND);
}

TEST(normals_choose_the_front_before_winding) {
    const Scene *scene = load(WORLD TRIANGLE TRIANGLE "'normal N' [0 0 -1 0 0 -1 0 0 -1] Scale -1 1 1" TRIANGLE
                                                      "ReverseOrientation" TRIANGLE);
    const double wanted[] = {1, -1, 1, -1};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) EXPECT_VECTOR(front_of(scene, i), 0, 0, wanted[i], 1e-9);
}

TEST(curved_shapes_have_their_true_areas) {
    const Scene *scene =
        load(WORLD "Shape 'disk' 'float radius' 2 'float innerradius' 1 'float phimax' 90\n"
                   "Shape 'cylinder' 'float zmin' 1 'float zmax' 4  Shape 'sphere' 'float radius' 2 'float zmin' 1\n"
                   "Shape 'bilinearmesh' 'point3 P' [0 0 0  1 0 0  0 1 0  1 1 1]  Shape 'bilinearmesh' 'point3 P' [0 0 "
                   "0  2 0 0  0 1 0  2 1 0]");
    const double areas[] = {0.75 * M_PI, 6 * M_PI, 4 * M_PI, 1.28079, 2}; /* The fourth is that of z = xy. */
    for (size_t i = 0; i < COUNT_OF(areas); i++) EXPECT_NEAR(area_of(scene, i) / areas[i], 1, 1e-3);
    assert_true(front_of(scene, 2).z > 0);
    EXPECT_VECTOR(front_of(scene, 4), 0, 0, 1, 1e-9);
}

TEST(textures_start_at_the_bottom_and_combine) {
    write_pfm("tall.pfm", 1, 2, (float[]){1, 0, 0, 0, 0, 1});
    const Scene *scene =
        load(WORLD "Texture 'a' 'spectrum' 'imagemap' 'string filename' 'tall.pfm' 'float scale' .5\n"
                   "Texture 'c' 'float' 'checkerboard' 'float uscale' 2  Texture 's' 'spectrum' 'scale' 'texture tex' "
                   "'a' 'texture scale' 'c'\n"
                   "Texture 'm' 'spectrum' 'mix' 'texture tex1' 's' 'rgb tex2' [0 1 0] 'float amount' .25\n"
                   "Material 'diffuse' 'texture reflectance' 'm'" TRIANGLE "'texture alpha' 'c'");
    const SceneInput *inputs = material_of(scene, 0)->inputs;
    EXPECT_VECTOR(input_at(scene, inputs[INPUT_COLOR], 0.2, 0.2), 0, 0.25, 0.375, 1e-6);
    EXPECT_VECTOR(input_at(scene, inputs[INPUT_COLOR], 0.2, 0.8), 0.375, 0.25, 0, 1e-6);
    EXPECT_VECTOR(input_at(scene, inputs[INPUT_COLOR], 0.7, 0.8), 0, 0.25, 0, 1e-6);
    EXPECT_NEAR(input_at(scene, inputs[INPUT_OPACITY], 0.7, 0.8).x, 0, 1e-6);
    assert_memory_equal(scene->meshes.items[0].uvs[0], ((float[]){0, 0, 1, 0, 1, 1}), sizeof(float[6]));
}

TEST(a_float_texture_is_alpha_only_if_its_image_has_any) {
    uint8_t tga[22] = {[2] = 2, [12] = 1, [14] = 1, [16] = 32, [17] = 8, [18] = 9, 9, 9, 255};
    for (int i = 0; i < 2; i++, tga[21] = 7) {
        write_bytes("leaf.tga", tga, sizeof tga);
        const Scene *scene =
            load(WORLD "Texture 'a' 'float' 'imagemap' 'string filename' 'leaf.tga'" BALL "'texture alpha' 'a'");
        assert_int_equal(scene->textures.items[0].channel, i ? CHANNEL_ALPHA : CHANNEL_AVERAGE);
    }
}

TEST(names_may_be_used_before_they_are_defined) {
    write_text("part.pbrt",
               quoted("Translate 5 0 0 ObjectBegin 'pair' NamedMaterial 'both'" BALL TRIANGLE "ObjectEnd"));
    const Scene *scene =
        load(WORLD "ObjectInstance 'pair' Import 'part.pbrt' Translate 0 1 0 ObjectInstance 'pair'\n"
                   "MakeNamedMaterial 'both' 'string type' 'mix' 'string materials' ['leaf' 'gap'] 'float amount' .2\n"
                   "MakeNamedMaterial 'leaf' 'string type' 'diffusetransmission' MakeNamedMaterial 'gap' 'string type' "
                   "'interface'");
    assert_int_equal(scene->instances.count, 4);
    assert_int_equal(scene->meshes.count, 1);
    assert_int_equal(scene->instances.items[0].object, scene->instances.items[1].object);
    EXPECT_VECTOR(transform_point(&scene->instances.items[1].to_world, 0), 5, 1, 0, 0);
    const SceneMaterial *mix = material_of(scene, 3);
    assert_string_equal(scene->materials.items[mix->children[0]].name, "leaf");
    assert_true(input_is_zero(scene->materials.items[mix->children[1]].inputs[INPUT_OPACITY]));
}

TEST(only_a_shape_with_two_media_changes_the_medium) {
    const Scene *scene = load(
        "MakeNamedMedium 'fog' 'string type' 'homogeneous' 'rgb sigma_s' [1 2 3] 'float scale' 2 'float g' -.5\n"
        "MediumInterface 'fog' Camera 'perspective' " WORLD BALL "MediumInterface '' 'fog' Material 'interface'" BALL);
    EXPECT_RGB(scene->at_camera.scattering, 2, 4, 6, 0);
    assert_false(material_of(scene, 0)->flags & MATERIAL_NAMES_MEDIA);
    const SceneMaterial *bubble = material_of(scene, 1);
    assert_true(bubble->flags & MATERIAL_NAMES_MEDIA && input_is_zero(bubble->inputs[INPUT_OPACITY]));
    EXPECT_RGB(bubble->interior.absorption, 0, 0, 0, 0);
    EXPECT_RGB(bubble->exterior.absorption, 2, 2, 2, 0);
    EXPECT_NEAR(bubble->exterior.anisotropy, -0.5, 0);
}

TEST(a_coat_darkens_only_by_what_its_layer_loses) {
    const Scene *scene = load(WORLD "Material 'coateddiffuse' 'float thickness' 0 'integer maxdepth' 999" BALL
                                    "Material 'coateddiffuse' 'float eta' 1 'float thickness' .1" BALL
                                    "Material 'conductor' 'rgb reflectance' [.5 .5 .5]" BALL);
    EXPECT_NEAR(material_of(scene, 0)->inputs[INPUT_COLOR].value[0], 0.5, 1e-5);
    /* With no boundary, diffuse light crosses the layer twice, each time keeping 2 E3(0.1). */
    EXPECT_NEAR(material_of(scene, 1)->inputs[INPUT_COLOR].value[0], 0.5 * 0.83258 * 0.83258, 1e-3);
    EXPECT_NEAR(material_of(scene, 2)->conductor_k[0], 2, 1e-6); /* k^2 / (4 + k^2) is a half. */
}

TEST(all_that_is_unsupported_is_listed_and_lenient_renders_it) {
    const char *text = WORLD "Shape 'curve'\nMaterial 'hair'" BALL
                             "\nShape 'disk' 'float raduis' 2\nShape 'plymesh' 'string filename' 'no.ply'";
    refused(text, 2, "\"curve\""), refused(text, 2, ":3: the material \"hair\"");
    refused(text, 2, ":4: the parameter \"raduis\""), refused(text, 2, ":5: the mesh \"no.ply\"");
    import_options.lenient = true;
    const Scene *scene = load(text);
    import_options.lenient = false;
    assert_int_equal(scene->warnings.count, 4);
    assert_int_equal(scene->instances.count, 2);
}

TEST(broken_files_are_refused_at_their_line) {
    refused(WORLD "# A comment\r\n\rShape 'trianglemesh' 'point3 P' [0 0", 4, "the file ends");
    refused(WORLD "Shape 'sphere\n", 2, "closing quote");
    refused(WORLD TRIANGLE "\n'integer indices' [0 1 3]", 3, "uses vertex 3");
    refused(WORLD TRIANGLE "'point2 uv' [0 0]", 2, "needs 6 numbers");
    refused(WORLD "Translate 0 nan 0", 2, "finite");
    refused(WORLD BALL "'radius' 2", 2, "a type and a name");
    refused(WORLD "AttributeBegin\n" BALL, 2, "no AttributeEnd");
    refused(WORLD "AttributeBegin ObjectEnd", 2, "nothing to end");
    refused(WORLD "NamedMaterial 'x'" BALL, 2, "no material is called");
    refused(WORLD "ObjectInstance 'x'", 2, "no object is called");
    refused(WORLD "Shap 'sphere'", 2, "not a directive");
    refused(BALL, 1, "before WorldBegin");
    refused("", 0, "no WorldBegin");
    refused(WORLD "LightSource 'point' 'spectrum I' [500 1 400 1]", 2, "rising");
}

TEST(cycles_and_endless_nesting_are_refused) {
    refused("Include 'scene.pbrt'", 1, "includes itself");
    refused(WORLD "Texture 't' 'float' 'scale' 'texture tex' 't'" BALL "'texture alpha' 't'", 2, "refers to itself");
    refused(WORLD "MakeNamedMaterial 'm' 'string type' 'mix' 'string materials' ['m' 'm'] NamedMaterial 'm'" BALL, 2,
            "refers to itself");
    refused(WORLD "ObjectBegin 'o' ObjectInstance 'o' ObjectEnd", 2, "cannot hold instances");
    static char text[1 << 15];
    for (size_t i = 0; i < 2000; i++) snprintf(text + 15 * i, 16, "AttributeBegin\n");
    refused(text, 1025, "nested more than 1024");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_camera_is_left_handed),
        cmocka_unit_test(a_screen_window_shifts_and_stretches_the_view),
        cmocka_unit_test(the_last_transform_acts_first_and_blocks_restore_state),
        cmocka_unit_test(roughness_is_not_mapped_wrongly),
        cmocka_unit_test(environment_is_not_rotated_or_mirrored),
        cmocka_unit_test(a_sun_of_one_texel_keeps_its_energy_and_place),
        cmocka_unit_test(only_rgb_lights_keep_their_magnitude),
        cmocka_unit_test(power_is_spread_over_area_and_sides),
        cmocka_unit_test(normals_choose_the_front_before_winding),
        cmocka_unit_test(curved_shapes_have_their_true_areas),
        cmocka_unit_test(textures_start_at_the_bottom_and_combine),
        cmocka_unit_test(a_float_texture_is_alpha_only_if_its_image_has_any),
        cmocka_unit_test(names_may_be_used_before_they_are_defined),
        cmocka_unit_test(only_a_shape_with_two_media_changes_the_medium),
        cmocka_unit_test(a_coat_darkens_only_by_what_its_layer_loses),
        cmocka_unit_test(all_that_is_unsupported_is_listed_and_lenient_renders_it),
        cmocka_unit_test(broken_files_are_refused_at_their_line),
        cmocka_unit_test(cycles_and_endless_nesting_are_refused),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
