#include "json/scene_text.h"

static void refused(const char *members, int line, const char *words) {
    expect_refusal("scene.json", scene_text(members), line, words);
}

static void expect_near(Double3 found, Double3 wanted) {
    EXPECT(double3_length(found - wanted) < 1e-5, "got %g %g %g", found.x, found.y, found.z);
}

static const SceneMaterial *material_of(const Scene *scene, size_t instance) {
    return &scene->materials.items[scene->instances.items[instance].material];
}

static void write_two_triangles(void) {
    write_text("two.mtl", "newmtl paint\nKd 1 0 0\nnewmtl trim\nKd 0 1 0\n");
    write_text("two.obj", "mtllib two.mtl\nv 2 2 2\nv 6 2 2\nv 2 4 2\nusemtl paint\nf 1 2 3\nusemtl trim\nf 3 2 1\n");
}

TEST(mistakes_are_named_with_their_line) {
    refused("'materials': {'a': {\n'roughnes': 1}}", 2, "did you mean \"roughness\"?");
    refused("'materials': {'a': {'base_color': 1}}", 1, "did you mean \"color\"?");
    refused("'materials': {'a': {'color': 1,\n\n'roughness': 1.7}}", 3, "roughness must be at most 1, but is 1.7");
    refused("'materials': {'a': {'model': 'glas'}}", 1, "did you mean \"glass\"?");
    refused("'materials': {'a': {'model': 'diffuse',\n'metallic': 1}}", 2, "does not apply to the diffuse model");
    refused("'materials': {'a': {'base': 'b'}, 'b': {'base': 'a'}}", 1, "built on itself");
    refused("'materials': {'gold': {}}, 'objects': [{'shape': 'cube',\n'material': 'glod'}]", 2,
            "did you mean \"gold\"?");
    refused("'objects': [\n{'shape': 'cube', 'position': [1, 2]}]", 2, "must be a list of 3");
    refused("'objects': [\n{'shape': 'cube', 'position': [1, 2, true]}]", 2, "must be a number, but is true");
    refused("'objects': [{'shape': 'cube', 'scale': 0}]", 1, "flat");
    refused("'objects': [\n{}]", 2, "needs one of");
    refused("'objects': [{\n'file': 'absent.obj'}]", 2, "\"absent.obj\" is missing");
    refused("'objects': [{\n'file': 'scene.json'}]", 2, "includes itself");
    refused("'surrounding': {'g': 1}", 1, "g must be below 1");
    refused("'surrounding': {'scattering': [1, -1, 1]}", 1, "scattering must be at least 0");
    refused("'surrounding': {'color': 0.5}", 1, "radius");
    refused("'materials': {'a': {\n'interior': {'absorption': 1}}}", 2, "bounds no body");
    refused("'lights': [{'intensity': 1}]", 1, "\"type\" is missing");
    refused("'camera': {'position': [0, 5, 0]}", 1, "up must not lie along the view");
    refused("'render': {'samples': 1.5}", 1, "a whole number");
    refused("'sky': {},\n'sky': {}", 2, "duplicate");
    expect_refusal("scene.json", "{\"talbot\": 2, \"fog\": 1}", 1, "newer Talbot");
    expect_refusal("scene.json", "[]", 1, "not a Talbot scene");
}

TEST(copies_of_copies_and_deep_nesting_are_refused_at_once) {
    for (int depth = 30; depth <= 40; depth += 10) {
        char members[8192];
        int used = snprintf(members, sizeof members, "'objects': [");
        for (int i = 0; i < depth; i++) used += snprintf(members + used, sizeof members - used, "{'objects': [");
        used += snprintf(members + used, sizeof members - used, "{'shape': 'cube'}]");
        for (int i = 0; i < depth; i++)
            used += snprintf(members + used, sizeof members - used, ", 'copies': [{}, {}]}]");
        refused(members, 1, depth == 30 ? "instances" : "nested at most");
    }
}

static void define(const char *setting) {
    static const char *defines[1];
    defines[0] = setting;
    import_options.defines = defines, import_options.define_count = setting != NULL;
}

TEST(parameters_have_defaults_and_are_checked_where_used) {
    const char *members =
        "'parameters': {'place': [1, 2, 3], 'name': 'x'},\n'camera': {'position': '$place', 'name': '$name'}";
    expect_near(transform_column(&load(members)->cameras.items[0].to_world, 3), (Double3){1, 2, 3});
    define("place=4,5,6");
    expect_near(transform_column(&load(members)->cameras.items[0].to_world, 3), (Double3){4, 5, 6});
    define("name=12");
    assert_string_equal(load(members)->cameras.items[0].name, "12");
    define("place=high");
    refused(members, 2, "$place is \"high\"");
    define("plase=1");
    refused(members, 0, "did you mean \"place\"?");
    define(NULL);
    refused("'parameters': {'a': null}, 'sky': {'image': '$a'}", 1, "-D a=VALUE");
    refused("'parameters': {'a': ['$a', 1, 1]}, 'sky': {'color': '$a'}", 1, "must be a number");
    assert_string_equal(load("'camera': {'position': [0, 0, 1], 'name': '$$5'}")->cameras.items[0].name, "$5");
}

TEST(materials_are_replaced_or_adjusted_by_name) {
    write_two_triangles();
    const Scene *scene = load(
        "'objects': [{'file': 'two.obj', 'replace': {'paint': {'transmission': 1}}, 'adjust': {'trim': {'coat': 1}}},"
        "{'file': 'two.obj'}]");
    EXPECT(material_of(scene, 0)->flags & MATERIAL_SOLID && material_of(scene, 0)->inputs[INPUT_COLOR].value[1] == 1,
           "not clear glass");
    EXPECT(material_of(scene, 1)->inputs[INPUT_COAT].value[0] == 1 &&
               material_of(scene, 1)->inputs[INPUT_COLOR].value[0] == 0,
           "not coated green");
    EXPECT(material_of(scene, 3)->inputs[INPUT_COAT].value[0] == 0, "the second placement changed too");
    refused("'objects': [{'file': 'two.obj', 'replace': {\n'Paint': {}}}]", 2, "did you mean \"paint\"?");
}

TEST(placement_is_fit_scale_rotation_position_then_copies) {
    write_two_triangles();
    const Scene *scene =
        load("'objects': [{'file': 'two.obj', 'fit': 2, 'scale': 3, 'rotation': [0, 90, 0], 'position': [10, 0, 0],"
             "'copies': [{}, {'position': [0, 0, 7]}]}]");
    const SceneInstance *instances = scene->instances.items;
    expect_near(transform_point(&instances[0].to_world, (Double3){6, 2, 2}), (Double3){10, 0, -3});
    expect_near(transform_point(&instances[2].to_world, (Double3){6, 2, 2}), (Double3){10, 0, 4});
    EXPECT(instances[0].mesh == instances[2].mesh && instances[0].object != instances[2].object,
           "copies share a mesh, not an id");
}

TEST(a_placed_scene_brings_what_this_one_does_not_set) {
    write_text("inner.json",
               scene_text("'camera': {'position': [0, 0, 5]}, 'sky': {'color': 2}, 'lights': [{'type': 'point'}],"
                          "'render': {'samples': 7, 'bounces': 3}"));
    const Scene *scene = load("'objects': [{'file': 'inner.json', 'position': [1, 0, 0]}], 'render': {'samples': 9}");
    expect_near(transform_column(&scene->cameras.items[scene->settings.camera].to_world, 3), (Double3){1, 0, 5});
    expect_near(scene->lights.items[0].position, (Double3){1, 0, 0});
    EXPECT(scene->sky.color[0] == 2 && scene->settings.samples == 9 && scene->settings.max_bounces == 3,
           "wrong settings");
}

TEST(a_placed_gltf_takes_its_time_and_variant) {
    write_text(
        "a.gltf",
        scene_text("'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0}], 'materials': "
                   "[{'name': 'day'}, {'name': 'night'}],"
                   "'extensions': {'KHR_materials_variants': {'variants': [{'name': 'dark'}]}},"
                   "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0,"
                   "'extensions': {'KHR_materials_variants': {'mappings': [{'material': 1, 'variants': [0]}]}}}]}],"
                   "'buffers': [{'byteLength': 36, 'uri': 'a.bin'}], 'bufferViews': [{'buffer': 0, 'byteLength': 36}],"
                   "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"
                   "{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'SCALAR'}],"
                   "'animations': [{'samplers': [{'input': 1, 'output': 0}], 'channels': [{'sampler': 0, 'target': "
                   "{'node': 0, 'path': 'translation'}}]}]"));
    write_bytes("a.bin", (float[]){0, 1, 2, 5, 0, 0, 0, 0, 9}, 36);
    const Scene *scene = load("'objects': [{'file': 'a.gltf', 'time': 1, 'variant': 'dark'}]");
    assert_string_equal(material_of(scene, 0)->name, "night");
    expect_near(transform_column(&scene->instances.items[0].to_world, 3), (Double3){5, 0, 0});
}

TEST(a_lathe_is_closed_and_faces_outward) {
    const SceneMesh *mesh =
        load("'objects': [{'shape': 'lathe', 'profile': [[0, 0], [1, 0], [1, 0], [1, 2], [1, 2], [0, 2]]}]")
            ->meshes.items;
    double volume = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Double3 corners[3];
        for (size_t c = 0; c < 3; c++)
            corners[c] = double3_from(mesh->positions + 3 * (size_t)mesh->indices[3 * i + c]);
        Double3 facing = double3_cross(corners[1] - corners[0], corners[2] - corners[0]);
        volume += double3_dot(corners[0] + 5, facing) / 6;
        Double3 normal = double3_from(mesh->normals + 3 * (size_t)mesh->indices[3 * i]);
        EXPECT(double3_dot(double3_unit(facing), normal) > 0.999, "triangle %zu has a rounded or reversed normal", i);
    }
    assert_float_equal(volume, 2 * M_PI, 0.005);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(mistakes_are_named_with_their_line),
                                       cmocka_unit_test(copies_of_copies_and_deep_nesting_are_refused_at_once),
                                       cmocka_unit_test(parameters_have_defaults_and_are_checked_where_used),
                                       cmocka_unit_test(materials_are_replaced_or_adjusted_by_name),
                                       cmocka_unit_test(placement_is_fit_scale_rotation_position_then_copies),
                                       cmocka_unit_test(a_placed_scene_brings_what_this_one_does_not_set),
                                       cmocka_unit_test(a_placed_gltf_takes_its_time_and_variant),
                                       cmocka_unit_test(a_lathe_is_closed_and_faces_outward)};
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
