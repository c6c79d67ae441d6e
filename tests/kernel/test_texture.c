#include "kernel/material/coverage.h"
#include "support/staging.h"

/* Frees the scene. */
static vec3 value_at(Scene *scene, SceneInput input, float u, float v) {
    SceneMaterial material = diffuse_material(1);
    material.inputs[INPUT_COLOR] = input;
    add_material(scene, material);
    PackedScene packed = pack_and_free(scene, MIS_POWER);
    vec3 value = input_at(packed_context(&packed), 0, INPUT_COLOR, (TexturePoint){.uv = vec2(u, v)});
    packed_scene_free(&packed);
    return value;
}

static float lookup(Image image, SceneTexture texture, float u, float v) {
    Scene scene = scene_default();
    texture.image = add_image(&scene, image);
    return value_at(&scene, input_texture(add_texture(&scene, texture)), u, v).z;
}

TEST(the_texture_decides_whether_an_image_is_srgb) {
    uint8_t bytes[] = {128, 128, 128, 128};
    uint16_t words[] = {32896, 32896, 32896, 32896};
    SceneTexture texture = scene_texture_default(TEXTURE_IMAGE);
    for (uint32_t channels = 1; channels <= 4; channels++) {
        const Image images[] = {{1, 1, channels, PIXELS_U8, bytes}, {1, 1, channels, PIXELS_U16, words}};
        for (int i = 0; i < 2; i++) {
            texture.channel = CHANNEL_RGB, texture.srgb = false;
            EXPECT_NEAR(lookup(images[i], texture, 0.3f, 0.9f), 0.50196, 1e-5);
            texture.srgb = true;
            EXPECT_NEAR(lookup(images[i], texture, 0.3f, 0.9f), 0.21586, 1e-5);
            texture.channel = CHANNEL_ALPHA;
            EXPECT_NEAR(lookup(images[i], texture, 0.3f, 0.9f), channels % 2 ? 1 : 0.50196, 1e-5);
        }
    }
    texture.channel = CHANNEL_RGB; /* Decoded before it is filtered. */
    EXPECT_NEAR(lookup((Image){2, 1, 1, PIXELS_U8, (uint8_t[]){0, 255}}, texture, 0.5f, 0.5f), 0.5, 1e-5);
}

TEST(images_wrap_and_filter) {
    Image image = {4, 2, 1, PIXELS_F32, (float[]){1, 2, 3, 4, 5, 6, 7, 8}};
    SceneTexture texture = scene_texture_default(TEXTURE_IMAGE);
    EXPECT_NEAR(lookup(image, texture, 0.25f, 0.5f), 3.5, 1e-5);
    const float at_edge[] = {[WRAP_REPEAT] = 2.5f, [WRAP_CLAMP] = 4, [WRAP_MIRROR] = 4, [WRAP_BLACK] = 2};
    const float before_start[] = {[WRAP_REPEAT] = 3, [WRAP_CLAMP] = 1, [WRAP_MIRROR] = 2, [WRAP_BLACK] = 0};
    for (uint32_t wrap = WRAP_REPEAT; wrap <= WRAP_BLACK; wrap++) {
        texture.wrap[0] = wrap;
        EXPECT_NEAR(lookup(image, texture, 1, 0.25f), at_edge[wrap], 1e-5);
        EXPECT_NEAR(lookup(image, texture, -0.375f, 0.25f), before_start[wrap], 1e-5);
        assert_true(is_finite(lookup(image, texture, 3e38f, NAN)));
    }
    texture.nearest = true;
    assert_true(lookup(image, texture, 0.49f, 0.51f) == 6);
}

TEST(a_graph_of_textures_keeps_its_value) {
    for (int cell = 0; cell < 2; cell++) {
        Scene scene = scene_default();
        SceneTexture image = scene_texture_default(TEXTURE_IMAGE), inner = scene_texture_default(TEXTURE_MIX),
                     outer = inner, product = scene_texture_default(TEXTURE_PRODUCT);
        image.image = add_image(&scene, (Image){1, 1, 1, PIXELS_F32, (float[]){0.25f}}), image.scale[0] = 2,
        image.bias[0] = 0.1f;
        SceneInput picture = input_texture(add_texture(&scene, image)),
                   checker = input_texture(add_texture(&scene, scene_texture_default(TEXTURE_CHECKER)));
        inner.operands[0] = picture, inner.operands[1] = input_scalar(3), inner.operands[2] = checker,
        inner.bias[0] = 1;
        product.operands[0] = product.operands[1] = input_texture(add_texture(&scene, inner));
        outer.operands[0] = input_scalar(5), outer.operands[1] = input_texture(add_texture(&scene, product)),
        outer.operands[2] = picture;
        float expected = 0.5f * mix(5.0f, square(1 + (cell ? 3 : 0.6f)), 0.6f);
        EXPECT_NEAR(value_at(&scene, (SceneInput){{0.5f}, add_texture(&scene, outer)}, (float)cell + 0.5f, 0.5f).x,
                    expected, 1e-5);
    }
}

TEST(a_graph_past_the_limit_is_refused) {
    Scene scene = scene_default();
    SceneMaterial material = diffuse_material(1);
    material.inputs[INPUT_COLOR] = input_texture(add_texture(&scene, scene_texture_default(TEXTURE_CHECKER)));
    for (int depth = 0; depth < 1000; depth++) {
        SceneTexture product = scene_texture_default(TEXTURE_PRODUCT);
        product.operands[0] = product.operands[1] = material.inputs[INPUT_COLOR];
        material.inputs[INPUT_COLOR].texture = add_texture(&scene, product);
    }
    add_material(&scene, material);
    PackedScene packed;
    Error error;
    assert_false(scene_pack(&scene, &(PackOptions){.threads = 1}, &packed, &error));
    assert_int_equal(error.status, TALBOT_ERR_INPUT);
    scene_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_texture_decides_whether_an_image_is_srgb), cmocka_unit_test(images_wrap_and_filter),
        cmocka_unit_test(a_graph_of_textures_keeps_its_value), cmocka_unit_test(a_graph_past_the_limit_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
