#include "gltf_files.h"

#include <meshoptimizer.h>
#include <stdio.h>
#include <unistd.h>

/* The triangle (0,0,0), (2,0,0), (0,2,0), with the colour (255, 51, 0), from Draco's encoder. */
static const uint8_t DRACO_TRIANGLE[] = {
    68, 82, 65,  67, 79,  2,  2,  1,  1,   0,   0,   0, 3,  1,   1,   1,  0,  0,  1, 7,   255, 1,   17,
    1,  1,  0,   2,  255, 0,  0,  0,  0,   0,   1,   0, 9,  3,   0,   0,  2,  1,  2, 2,   3,   0,   1,
    1,  1,  1,   1,  0,   3,  3,  85, 21,  173, 42,  3, 4,  112, 129, 49, 16, 0,  0, 0,   0,   255, 0,
    0,  0,  0,   0,  0,   0,  0,  0,  0,   0,   0,   0, 0,  0,   0,   0,  0,  64, 8, 1,   1,   1,   0,
    8,  3,  173, 42, 19,  85, 21, 3,  175, 90,  129, 1, 51, 0,   0,   0,  0,  0,  0, 255, 0,   0,   0};

static Double3 placed_corner(const Scene *scene, size_t instance, size_t corner) {
    EXPECT(instance < scene->instances.count, "there are only %zu instances", scene->instances.count);
    const SceneMesh *mesh = &scene->meshes.items[scene->instances.items[instance].mesh];
    return transform_point(&scene->instances.items[instance].to_world, at_corner(mesh, mesh->positions, 3, corner));
}

static const Scene *import_at(double time, const char *members) {
    import_options.animated = true, import_options.time = time;
    const Scene *scene = import_glb(members);
    import_options.animated = false;
    return scene;
}

TEST(nodes_compose_and_share_their_mesh) {
    begin_gltf();
    const Scene *scene = import_glb(
        "'scenes':[{'nodes':[1]}],'nodes':[{'mesh':0,'translation':[0,0,1],'rotation':[0,0,1,1],'scale':[2,1,1]},"
        "{'mesh':0,'children':[0,3],'matrix':[1,0,0,0, 0,1,0,0, 0,0,3,0, 10,0,0,1]},{'mesh':0},"
        "{'mesh':0,'extensions':{'KHR_node_visibility':{'visible':false}}}]," TRIANGLE);
    assert_true(scene->meshes.count == 1 && scene->instances.count == 2);
    EXPECT_XYZ(placed_corner(scene, 0, 1), 10, 2, 3);
    EXPECT_XYZ(placed_corner(scene, 1, 1), 11, 0, 0);
}

TEST(gpu_instances_are_placed_inside_their_node) {
    begin_gltf();
    add_accessor(FLOATS(0, 0, 0, 0, 5, 0), "VEC3", GL_F32, 2);
    add_part(SHORTS(0, 0, 0, 32767, 0, 0, 32767, 0), "",
             "'bufferView':2,'type':'VEC4','componentType':5122,'normalized':true,'count':2");
    const Scene *scene = import_glb("'nodes':[{'mesh':0,'scale':[2,2,2],'extensions':{'EXT_mesh_gpu_instancing':{'"
                                    "attributes':{'TRANSLATION':1,'ROTATION':2}}}}]," TRIANGLE);
    assert_true(scene->meshes.count == 1 && scene->instances.count == 2);
    EXPECT_XYZ(placed_corner(scene, 1, 1), -2, 10, 0);
}

TEST(strips_and_fans_keep_their_winding) {
    begin_gltf();
    add_accessor(FLOATS(0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0), "VEC3", GL_F32, 4);
    add_accessor(SHORTS(0, 1, 3, 2), "SCALAR", GL_U16, 4);
    EXPECT_ABOUT(area_facing_z(import_glb(ONE_NODE PRIMITIVE("'attributes':{'POSITION':1},'mode':5"))->meshes.items),
                 1);
    EXPECT_ABOUT(
        area_facing_z(import_glb(ONE_NODE PRIMITIVE("'attributes':{'POSITION':1},'indices':2,'mode':6"))->meshes.items),
        1);
    assert_true(warns_of(import_glb(ONE_NODE PRIMITIVE("'attributes':{'POSITION':1},'mode':1")), "not drawn"));
}

TEST(accessors_may_be_strided_normalised_sparse_and_shared) {
    begin_gltf();
    add_part((const int8_t[]){9, 9, 9, 9, -128, 0, 0, 9, 127, 0, 0, 9, 9, 9, 9, 9}, 16, "'byteStride':4",
             "'bufferView':1,'type':'VEC3','componentType':5120,'normalized':true,'count':4,"
             "'sparse':{'count':1,'indices':{'bufferView':2,'byteOffset':4,'componentType':5123},'values':{'bufferView'"
             ":1,'byteOffset':7}}");
    add_accessor(SHORTS(1, 2, 3), "SCALAR", GL_U16, 3);
    const Scene *scene = import_glb(ONE_NODE PRIMITIVE("'attributes':{'POSITION':1},'indices':2"));
    assert_int_equal(scene->meshes.items[0].vertex_count, 3);
    EXPECT_XYZ(placed_corner(scene, 0, 0), -1, 0, 0);
    EXPECT_XYZ(placed_corner(scene, 0, 2), 9 / 127.0, 1, 0);
}

TEST(meshopt_and_draco_are_unpacked) {
    begin_gltf();
    uint8_t packed[1024];
    size_t size =
        meshopt_encodeVertexBuffer(packed, sizeof packed, (const int32_t[]){0, 0, 0, 0x01000003, 0, 0, 0, 1, 0}, 3, 12);
    char view[256];
    snprintf(view, sizeof view,
             "'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':36,'byteLength':%zu,"
             "'byteStride':12,'count':3,'mode':'ATTRIBUTES','filter':'EXPONENTIAL'}}",
             size);
    add_part(packed, size, view, "'bufferView':1,'type':'VEC3','componentType':5126,'count':3");
    EXPECT_XYZ(placed_corner(import_glb(ONE_NODE PRIMITIVE("'attributes':{'POSITION':1}")), 0, 1), 6, 0, 0);
    add_part(DRACO_TRIANGLE, sizeof DRACO_TRIANGLE, "",
             "'type':'VEC3','componentType':5121,'normalized':true,'count':3");
#define DRACO(view)                                                                                                    \
    ONE_NODE PRIMITIVE(                                                                                                \
        "'attributes':{'POSITION':0,'COLOR_0':2},'extensions':{'KHR_draco_mesh_compression':{'bufferView':" #view      \
        ",'attributes':{'POSITION':0,'COLOR_0':1}}}")
    const SceneMesh *mesh = import_glb(DRACO(2))->meshes.items;
    EXPECT_ABOUT(area_facing_z(mesh), 2);
    EXPECT_XYZ(at_corner(mesh, mesh->colors, 4, 1), 1, 0.2, 0);
    expect_glb_refusal(DRACO(0), 2, "cannot be decoded");
}

TEST(a_nodes_morph_weights_override_its_meshs) {
    begin_gltf();
    const Scene *scene = import_glb(
        "'nodes':[{'mesh':0},{'mesh':0,'weights':[2]}],"
        "'meshes':[{'weights':[0.5],'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':0}]}]}]");
    EXPECT_XYZ(placed_corner(scene, 0, 1), 1.5, 0, 0);
    EXPECT_XYZ(placed_corner(scene, 1, 1), 3, 0, 0);
}

TEST(a_skinned_mesh_follows_its_joints_and_not_its_node) {
    begin_gltf();
    add_accessor(SHORTS(0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0), "VEC4", GL_U16, 3);
    add_accessor(FLOATS(1, 0, 0, 0, 0.5f, 0.5f, 0, 0, 1, 0, 0, 0), "VEC4", GL_F32, 3);
    add_accessor(
        FLOATS(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1), "MAT4",
        GL_F32, 2);
#define SKINNED(joints)                                                                                                \
    "'nodes':[{'mesh':0,'skin':0,'translation':[9,9,9]},{},{'scale':[1,1,4]}],'skins':[{'joints':" joints              \
    ",'inverseBindMatrices':3}]," PRIMITIVE("'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}")
    const Scene *scene = import_glb(SKINNED("[1,2]"));
    EXPECT_XYZ(placed_corner(scene, 0, 1), 1, 0, -2);
    EXPECT_XYZ(placed_corner(scene, 0, 2), 0, 1, -4);
    expect_glb_refusal(SKINNED("[1]"), 2, "names joint 1");
}

#define CLIP(name, path, output, interpolation)                                                                        \
    "{'name':'" name "','samplers':[{'input':1,'output':" #output ",'interpolation':'" interpolation "'}],"            \
    "'channels':[{'sampler':0,'target':{'node':0,'path':'" path "'}}]}"
#define ANIMATED(clips) ONE_NODE TRIANGLE ",'animations':[" clips "]"

static void begin_animation(void) {
    begin_gltf();
    add_accessor(FLOATS(1, 3), "SCALAR", GL_F32, 2);
    add_accessor(FLOATS(0, 0, 2, 0, 0, 6), "VEC3", GL_F32, 2);
    add_accessor(FLOATS(0, 0, 0, 1, 0, 0, -0.8660254f, -0.5f), "VEC4", GL_F32, 2);
    add_accessor(FLOATS(9, 9, 9, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 9, 9, 9), "VEC3", GL_F32, 6);
}

TEST(animations_interpolate_between_keys_and_hold_outside_them) {
    begin_animation();
    const char *linear = ANIMATED(CLIP("a", "translation", 2, "LINEAR"));
    EXPECT_ABOUT(placed_corner(import_glb(linear), 0, 0).z, 0);
    const double times[][2] = {{0, 2}, {1.5, 3}, {9, 6}};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        EXPECT_ABOUT(placed_corner(import_at(times[i][0], linear), 0, 0).z, times[i][1]);
    EXPECT_ABOUT(placed_corner(import_at(2.9, ANIMATED(CLIP("a", "translation", 2, "STEP"))), 0, 0).z, 2);
    /* A quarter of the shorter way to 120 degrees. */
    Double3 turned = placed_corner(import_at(1.5, ANIMATED(CLIP("a", "rotation", 3, "LINEAR"))), 0, 1);
    EXPECT_XYZ(turned, sqrt(0.75), 0.5, 0);
    /* The Hermite basis at a quarter, with the tangents times the span of 2. */
    Double3 splined = placed_corner(import_at(1.5, ANIMATED(CLIP("a", "translation", 4, "CUBICSPLINE"))), 0, 0);
    EXPECT_XYZ(splined, 2 * 9 / 64.0, 2 * -3 / 64.0, 10 / 64.0);
}

TEST(rival_clips_do_not_mix_and_one_can_be_chosen) {
    begin_animation();
    const char *clips = ANIMATED(CLIP("walk", "translation", 2, "LINEAR") "," CLIP("run", "translation", 2, "STEP"));
    EXPECT_ABOUT(placed_corner(import_at(2, clips), 0, 0).z, 4);
    import_options.defines = (const char *const[]){"animation=run"}, import_options.define_count = 1;
    EXPECT_ABOUT(placed_corner(import_at(2, clips), 0, 0).z, 2);
    import_options.defines = (const char *const[]){"animation=fly"};
    expect_glb_refusal(clips, 0, "only \"walk\", \"run\"");
    import_options.define_count = 0;
}

TEST(a_pointer_animates_a_material) {
    begin_animation();
    const Scene *scene = import_at(
        2, ONE_NODE PRIMITIVE(
               "'attributes':{'POSITION':0},'material':0") ",'materials':[{}],"
                                                           "'animations':[{'samplers':[{'input':1,'output':2}],'"
                                                           "channels':[{'sampler':0,'target':{'path':'pointer',"
                                                           "'extensions':{'KHR_animation_pointer':{'pointer':'/"
                                                           "materials/0/emissiveFactor'}}}}]}]");
    EXPECT_ABOUT(material_of(scene, 0)->inputs[INPUT_EMISSION].value[2], 4);
}

TEST(broken_files_are_refused_with_their_line_and_place) {
    begin_gltf();
    expect_glb_refusal("'nodes':[{'children':[1]},{'children':[0]}]", 2, "cycle");
    expect_glb_refusal("'nodes':[{'children':[1,1]},{}]", 2, "already has a parent");
    expect_glb_refusal("'nodes':[{'name':'[\\'{'},\n{'mesh':1}]," TRIANGLE, 3, "nodes[1].mesh is 1");
    expect_glb_refusal("'nodes':[{\n\n'scale':true}]", 4, "nodes[0].scale must be an array");
    expect_glb_refusal("'nodes':[}", 2, "not valid JSON");
    add_accessor(SHORTS(0, 1, 3), "SCALAR", GL_U16, 3);
    expect_glb_refusal(ONE_NODE PRIMITIVE("'attributes':{'POSITION':0},'indices':1"), 2, "names vertex 3");
    add_accessor(FLOATS(0, 0, 0, 1, NAN, 0, 0, 1, 0), "VEC3", GL_F32, 3);
    expect_glb_refusal(ONE_NODE PRIMITIVE("'attributes':{'POSITION':2}"), 2, "not finite");
    add_accessor(FLOATS(0), "VEC3", GL_F32, 4000000000);
    expect_glb_refusal(ONE_NODE PRIMITIVE("'attributes':{'POSITION':3}"), 3, "accessors[3] claims 4000000000");
    add_part(FLOATS(0), "", "'type':'VEC3','componentType':5126,'count':2000000000");
    expect_glb_refusal(ONE_NODE PRIMITIVE("'attributes':{'POSITION':4}"), 3, "far more than");
    assert_int_equal(truncate(scratch_path("a.glb"), 100), 0);
    expect_refusal("a.glb", NULL, 0, "cut short");
    expect_refusal("a.gltf", "{\"asset\":{\"version\":\"1.0\"}}", 1, "only glTF 2");
    expect_refusal("a.gltf", "{\"asset\":{\"version\":\"2.0\"},\n\"buffers\":[{\"uri\":\"no.bin\"}]}", 2, "missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_compose_and_share_their_mesh),
        cmocka_unit_test(gpu_instances_are_placed_inside_their_node),
        cmocka_unit_test(strips_and_fans_keep_their_winding),
        cmocka_unit_test(accessors_may_be_strided_normalised_sparse_and_shared),
        cmocka_unit_test(meshopt_and_draco_are_unpacked),
        cmocka_unit_test(a_nodes_morph_weights_override_its_meshs),
        cmocka_unit_test(a_skinned_mesh_follows_its_joints_and_not_its_node),
        cmocka_unit_test(animations_interpolate_between_keys_and_hold_outside_them),
        cmocka_unit_test(rival_clips_do_not_mix_and_one_can_be_chosen),
        cmocka_unit_test(a_pointer_animates_a_material),
        cmocka_unit_test(broken_files_are_refused_with_their_line_and_place),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
