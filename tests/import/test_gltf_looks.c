#include "gltf_files.h"

#define WEBP_3_BY_2 "data:image/webp;base64,UklGRh4AAABXRUJQVlA4TBEAAAAvAkAAAAdQiirUo/+BiOh/AAA="
#define TEXTURES "'textures':[{'source':0}],'images':[{'uri':'grey%20map.tga'}]"
#define MATERIAL(members)                                                                                              \
    ONE_NODE PRIMITIVE("'attributes':{'POSITION':0},'material':0") ",'materials':[{" members "}]," TEXTURES
#define EXTENSION(name, members) MATERIAL("'extensions':{'KHR_materials_" name "':{" members "}}")

static const Scene *import_look(const char *members) {
    begin_gltf();
    write_image("grey map.tga", 128, 128, 128, 255);
    return import_glb(members);
}

static const SceneMaterial *import_material(const char *members) { return material_of(import_look(members), 0); }

TEST(no_material_is_rough_white_metal_seen_from_the_front) {
    const SceneMaterial *m = import_material(ONE_NODE TRIANGLE);
    assert_true(m->inputs[INPUT_METALLIC].value[0] == 1 && m->inputs[INPUT_ROUGHNESS].value[0] == 1);
    assert_int_equal(m->flags, MATERIAL_CULLED_BEHIND);
    assert_int_equal(import_material(MATERIAL("'doubleSided':true"))->flags, MATERIAL_EMITS_BEHIND);
}

TEST(the_slot_decides_an_images_encoding_and_channel) {
    const Scene *scene = import_look(
        MATERIAL("'pbrMetallicRoughness':{'baseColorTexture':{'index':0},'metallicRoughnessTexture':{'index':0},"
                 "'roughnessFactor':0.25},'normalTexture':{'index':0,'scale':2},'emissiveTexture':{'index':0}"));
    assert_int_equal(scene->images.count, 1);
    assert_true(texture_of(scene, 0, INPUT_COLOR)->srgb);
    assert_false(texture_of(scene, 0, INPUT_ROUGHNESS)->srgb || texture_of(scene, 0, INPUT_NORMAL)->srgb);
    assert_int_equal(texture_of(scene, 0, INPUT_ROUGHNESS)->channel, CHANNEL_GREEN);
    assert_int_equal(texture_of(scene, 0, INPUT_METALLIC)->channel, CHANNEL_BLUE);
    const SceneMaterial *m = material_of(scene, 0);
    assert_true(m->inputs[INPUT_ROUGHNESS].value[0] == 0.25f && !(m->flags & MATERIAL_ROUGHNESS_IS_ALPHA));
    EXPECT_XYZ(double3_from(m->inputs[INPUT_NORMAL].value), 2, 2, 1);
    assert_false(scene_material_emits(m));
}

TEST(alpha_counts_only_where_the_mode_says) {
#define FAINT "'pbrMetallicRoughness':{'baseColorFactor':[1,1,1,0.25]}"
    EXPECT_ABOUT(import_material(MATERIAL(FAINT))->inputs[INPUT_OPACITY].value[0], 1);
    EXPECT_ABOUT(import_material(MATERIAL(FAINT ",'alphaMode':'BLEND'"))->inputs[INPUT_OPACITY].value[0], 0.25);
    EXPECT_ABOUT(import_material(MATERIAL(FAINT ",'alphaMode':'MASK'"))->alpha_cutoff, 0.5);
    EXPECT_ABOUT(import_material(MATERIAL(FAINT ",'alphaMode':'MASK','alphaCutoff':0"))->inputs[INPUT_OPACITY].value[0],
                 1);
}

TEST(vertex_colours_multiply_the_base_texture) {
    const Scene *scene = import_look(ONE_NODE PRIMITIVE(
        "'attributes':{'POSITION':0,'COLOR_0':0},'material':0") ",'materials':[{'pbrMetallicRoughness':{'"
                                                                "baseColorTexture':{'index':0}}}]," TEXTURES);
    const SceneTexture *product = texture_of(scene, 0, INPUT_COLOR);
    assert_int_equal(product->kind, TEXTURE_PRODUCT);
    assert_int_equal(scene->textures.items[product->operands[1].texture].kind, TEXTURE_VERTEX_COLOR);
    EXPECT_ABOUT(scene->meshes.items[0].colors[3], 1);
}

TEST(glass_is_thin_unless_it_has_thickness) {
    assert_false(import_material(EXTENSION("volume", "'thicknessFactor':0"))->flags & MATERIAL_SOLID);
    const SceneMaterial *m = import_material(EXTENSION("volume", "'thicknessFactor':9,'attenuationColor':[0.5,0,1]"));
    assert_int_equal(m->flags, MATERIAL_SOLID);
    EXPECT_XYZ(double3_from(m->interior.absorption), 0, 0, 0);
    m = import_material(
        EXTENSION("volume", "'thicknessFactor':9,'attenuationColor':[0.5,0,1],'attenuationDistance':2"));
    EXPECT_XYZ(((Double3){exp(-2.0 * m->interior.absorption[0]), exp(-2.0 * m->interior.absorption[1]),
                          exp(-2.0 * m->interior.absorption[2])}),
               0.5, 0, 1);
}

TEST(a_texture_transform_scales_then_turns_then_moves) {
    const Scene *scene = import_look(
        MATERIAL("'pbrMetallicRoughness':{'baseColorTexture':{'index':0,'extensions':{'KHR_texture_transform':"
                 "{'offset':[0,1],'rotation':1.5707963,'scale':[0.5,0.25],'texCoord':1}}}}"));
    const SceneTexture *texture = texture_of(scene, 0, INPUT_COLOR);
    EXPECT_XYZ(double3_from(texture->uv_transform[0]), 0, 0.25, 0);
    EXPECT_XYZ(double3_from(texture->uv_transform[1]), -0.5, 0, 1);
    assert_int_equal(texture->uv_set, 1);
}

TEST(extensions_keep_their_own_conventions) {
    const Scene *scene = import_look(
        EXTENSION("pbrSpecularGlossiness", "'glossinessFactor':0.75,'specularGlossinessTexture':{'index':0}"));
    const SceneTexture *texture = texture_of(scene, 0, INPUT_ROUGHNESS);
    assert_true(texture->channel == CHANNEL_ALPHA && texture->bias[0] == 1 && texture->scale[0] == -0.75f);
    assert_true(material_of(scene, 0)->ior == 0 && input_is_zero(material_of(scene, 0)->inputs[INPUT_METALLIC]));
    const SceneMaterial *m =
        import_material(EXTENSION("iridescence", "'iridescenceFactor':1,'iridescenceThicknessMaximum':50"));
    EXPECT_ABOUT(m->inputs[INPUT_IRIDESCENCE_THICKNESS].value[0], 50);
    m = import_material(EXTENSION("anisotropy", "'anisotropyStrength':1,'anisotropyTexture':{'index':0}"));
    EXPECT_XYZ(double3_from(m->inputs[INPUT_ANISOTROPY_DIRECTION].value), 1, 1, 0);
    m = import_material(EXTENSION("unlit", ""));
    assert_true(m->flags & MATERIAL_UNLIT && input_is_zero(m->inputs[INPUT_COLOR]) &&
                m->inputs[INPUT_EMISSION].value[0] == 1);
    m = import_material(
        MATERIAL("'emissiveFactor':[1,0.5,0],'extensions':{'KHR_materials_emissive_strength':{'emissiveStrength':8}}"));
    EXPECT_XYZ(double3_from(m->inputs[INPUT_EMISSION].value), 8, 4, 0);
}

TEST(a_variant_is_chosen_by_name) {
    const char *members = ONE_NODE PRIMITIVE(
        "'attributes':{'POSITION':0},'material':0,'extensions':{'KHR_materials_variants':{'mappings':[{'material':1,'"
        "variants':[1]}]}}") ",'materials':[{'name':'plain'},{'name':'red'}],'extensions':{'KHR_materials_variants':{'"
                             "variants':[{'name':'A'},{'name':'B'}]}}";
    import_options.variant = "A";
    assert_string_equal(import_material(members)->name, "plain");
    import_options.variant = "B";
    assert_string_equal(import_material(members)->name, "red");
    import_options.variant = "C";
    expect_glb_refusal(members, 0, "only \"A\", \"B\"");
    import_options.variant = NULL;
}

TEST(punctual_lights_keep_their_units_whatever_the_nodes_scale) {
    const Scene *scene = import_look(
        "'nodes':[{'scale':[5,5,5],'translation':[0,1,0],'extensions':{'KHR_lights_punctual':{'light':0}}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':2,'color':[1,0.5,0],'range':3}]}}");
    const SceneLight *light = scene->lights.items;
    EXPECT_XYZ(double3_from(light->strength), 2, 1, 0);
    EXPECT_XYZ(double3_unit(light->direction), 0, 0, -1);
    EXPECT_XYZ(((Double3){light->range, light->inner_angle, light->outer_angle}), 3, 0, M_PI_4);
}

TEST(cameras_span_the_height) {
    const Scene *scene = import_look("'nodes':[{'camera':0},{'camera':1,'name':'top'}],'cameras':[{'type':'perspective'"
                                     ",'perspective':{'yfov':0.7,'znear':0.1,'aspectRatio':2}},"
                                     "{'type':'orthographic','orthographic':{'xmag':1,'ymag':3,'znear':0,'zfar':9}}]");
    const SceneCamera *cameras = scene->cameras.items;
    assert_true(cameras[0].axis == AXIS_HEIGHT && cameras[0].extent == 0.7 && isinf(cameras[0].far));
    assert_true(scene->settings.width && scene->settings.width == 2 * scene->settings.height);
    assert_true(cameras[1].kind == CAMERA_ORTHOGRAPHIC && cameras[1].extent == 6);
    assert_string_equal(cameras[1].name, "top");
}

#define TEXTURED                                                                                                       \
    ONE_NODE PRIMITIVE("'attributes':{'POSITION':0},'material':0") ",'materials':[{'normalTexture':{'index':0}}],"

TEST(webp_is_preferred_to_its_fallback) {
    const Scene *scene =
        import_look(TEXTURED "'textures':[{'source':0,'extensions':{'EXT_texture_webp':{'source':1}}}],"
                             "'images':[{'uri':'no.png'},{'uri':'" WEBP_3_BY_2 "'}]");
    assert_true(scene->images.count == 1 && scene->images.items[0].width == 3);
}

TEST(required_extensions_and_missing_images_are_refused_but_optional_ones_noted) {
    assert_true(warns_of(import_look("'extensionsUsed':['VENDOR_x']"), "VENDOR_x is ignored"));
    const char *members =
        "'extensionsRequired':['VENDOR_x']," TEXTURED "'textures':[{'source':0}],\n'images':[{'uri':'scheme://a.png'}]";
    expect_glb_refusal(members, 2, "VENDOR_x is unsupported");
    expect_glb_refusal(members, 2, "a.glb:3: the texture \"scheme://a.png\" is a URL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_material_is_rough_white_metal_seen_from_the_front),
        cmocka_unit_test(the_slot_decides_an_images_encoding_and_channel),
        cmocka_unit_test(alpha_counts_only_where_the_mode_says),
        cmocka_unit_test(vertex_colours_multiply_the_base_texture),
        cmocka_unit_test(glass_is_thin_unless_it_has_thickness),
        cmocka_unit_test(a_texture_transform_scales_then_turns_then_moves),
        cmocka_unit_test(extensions_keep_their_own_conventions),
        cmocka_unit_test(a_variant_is_chosen_by_name),
        cmocka_unit_test(punctual_lights_keep_their_units_whatever_the_nodes_scale),
        cmocka_unit_test(cameras_span_the_height),
        cmocka_unit_test(webp_is_preferred_to_its_fallback),
        cmocka_unit_test(required_extensions_and_missing_images_are_refused_but_optional_ones_noted),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
