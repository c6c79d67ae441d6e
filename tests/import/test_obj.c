#include "inspect.h"

#include <stdio.h>
#include <sys/stat.h>

#define VERTICES "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

static const SceneMesh *import_mesh(const char *text) { return import_text("a.obj", text)->meshes.items; }

static const Scene *import_material(const char *mtl) {
    write_text("a.mtl", mtl);
    return import_text("a.obj", "mtllib a.mtl\n" VERTICES "vt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n");
}

TEST(negative_indices_count_back_from_their_own_line) {
    const SceneMesh *mesh = import_mesh(VERTICES "f -3 -2 -1\nv 0 0 5\nv 2 0 5\nv 0 2 5\nf -3 -2 -1\n");
    EXPECT_ABOUT(area_facing_z(mesh), 2.5);
}

TEST(concave_polygons_do_not_fold_from_any_first_corner) {
    for (int first = 0; first < 8; first++) {
        char text[256] = "v 0 0 0\nv 3 0 0\nv 3 2 0\nv 2 2 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nf";
        for (int k = 0; k < 8; k++) snprintf(text + strlen(text), 4, " %d", (first + k) % 8 + 1);
        const SceneMesh *mesh = import_mesh(text);
        EXPECT_ABOUT(total_area(mesh), 5);
        EXPECT_ABOUT(area_facing_z(mesh), 5);
    }
}

TEST(a_hole_bridged_to_its_outline_stays_open) {
    EXPECT_ABOUT(total_area(import_mesh("v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\n"
                                        "f 1 2 3 4 1 5 6 7 8 5\n")),
                 8);
}

TEST(zero_normals_and_empty_triangles_do_not_stop_a_load) {
    const SceneMesh *mesh = import_mesh(VERTICES "vn 0 0 0\nvn nan nan nan\nf 1//1 2//1 3//2\nf 1 1 2\nf 1 2\n");
    EXPECT_ABOUT(total_area(mesh), 0.5);
    EXPECT_XYZ(at_corner(mesh, mesh->normals, 3, 2), 0, 0, 0);
}

TEST(files_as_people_save_them_read_like_clean_ones) {
    const char *const texts[] = {"\xef\xbb\xbfv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n",
                                 "v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3",
                                 "\tV\t0 0 0\n  v +1. 0 0 1 # one\nv 0 .1e1 -0\n\nF 1 \\\r\n 2 3 # face",
                                 "# from C:\\models\\\n" VERTICES "f 1/ 2/ 3/\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) EXPECT_ABOUT(area_facing_z(import_mesh(texts[i])), 0.5);
    expect_refusal("a.obj", "\xff\xfev", 0, "UTF-16");
}

TEST(smoothing_groups_share_normals_only_within_themselves) {
#define ROOF VERTICES "v 0 0 1\ns 1\nf 1 2 3\n"
    const SceneMesh *mesh = import_mesh(ROOF "f 1 4 2\n");
    EXPECT_XYZ(double3_unit(at_corner(mesh, mesh->normals, 3, 0)), 0, M_SQRT1_2, M_SQRT1_2);
    mesh = import_mesh(ROOF "s 2\nf 1 4 2\n");
    EXPECT_XYZ(double3_unit(at_corner(mesh, mesh->normals, 3, 0)), 0, 0, 1);
    assert_null(import_mesh(VERTICES "s off\nf 1 2 3\n")->normals);
}

TEST(without_groups_a_gentle_surface_is_smooth_and_a_sharp_one_flat) {
    assert_non_null(import_mesh(VERTICES "v 0 -1 0.2\nf 1 2 3\nf 1 4 2\n")->normals);
    assert_null(import_mesh(VERTICES "v 0 0 1\nf 1 2 3\nf 1 4 2\n")->normals);
}

TEST(a_file_of_many_chunks_keeps_its_indices_materials_and_lines) {
    enum { FACES = 20000 };
    static char text[FACES * 80];
    size_t used = 0;
    for (int i = 0; i < FACES; i++)
        used +=
            (size_t)snprintf(text + used, 80, "usemtl m%d\nv 0 0 %d\nv 1 0 %d\nv 0 1 %d\nf -3 -2 -1\n", i % 2, i, i, i);
    const Scene *scene = import_text("a.obj", text);
    assert_int_equal(scene->meshes.count, 2);
    const SceneMesh *odd = &scene->meshes.items[1];
    for (size_t i = 0; i < FACES / 2; i++) EXPECT_XYZ(at_corner(odd, odd->positions, 3, 3 * i + 1), 1, 0, 2.0 * i + 1);
    snprintf(text + used, 20, "f 1 2 99999\n");
    expect_refusal("a.obj", text, 5 * FACES + 1, "vertex 99999");
}

TEST(broken_files_are_refused_at_their_line) {
    expect_refusal("a.obj", VERTICES "f 1 2 4\n", 4, "vertex 4");
    expect_refusal("a.obj", VERTICES "f 0 1 2\n", 4, "vertex 0");
    expect_refusal("a.obj", VERTICES "f -4 1 2\n", 4, "vertex -4");
    expect_refusal("a.obj", VERTICES "f 1 2", 4, "cut short");
    expect_refusal("a.obj", "v 0 \\\n0 0\nv 0 nan 0\n", 3, "\"nan\"");
    expect_refusal("a.obj", "v 1e99 0 0\n", 1, "finite");
    expect_refusal("a.obj", "v 0,5 0 0\n", 1, "\"0,5\"");
    expect_refusal("a.obj", "v 0 0", 1, "the line ends");
    expect_refusal("a.obj", VERTICES "f 1 2 3\ndeg 3 3\nsurf 0 1\n", 6, "\"surf\" is unsupported");
    expect_refusal("a.obj", VERTICES, 0, "no faces");
}

TEST(all_that_is_missing_comes_in_one_message_or_as_warnings) {
    write_text("a.mtl", "newmtl m\nmap_Kd one.png\nnorm a.mtl\nnewmtl unused\nmap_Kd three.png\n");
    const char *text = "mtllib a.mtl\n" VERTICES "usemtl m\nf 1 2 3\nusemtl n\nf 1 2 3\n";
    expect_refusal("a.obj", text, 2, "\"one.png\" is missing\n");
    expect_refusal("a.obj", text, 2, "a.obj:7: the material \"n\" is in no library");
    expect_refusal("a.obj", text, 2, "a.mtl:3: cannot read the image");
    import_options.lenient = true;
    const Scene *scene = import_text("a.obj", text);
    import_options.lenient = false;
    assert_int_equal(scene->warnings.count, 3);
    assert_true(warns_of(scene, "a.mtl:2: the texture \"one.png\""));
    assert_int_equal(material_of(scene, 0)->inputs[INPUT_NORMAL].texture, NONE);
}

TEST(texture_paths_from_windows_are_found_and_recorded) {
    mkdir(scratch_path("Maps"), 0700);
    write_image("Maps/Old Brick.tga", 128, 128, 128, 255);
    const Scene *scene = import_material("newmtl m\nmap_Kd maps\\old brick.TGA\nmap_Pr C:\\me\\Maps\\Old Brick.tga\n");
    assert_int_equal(scene->images.count, 1);
    assert_int_equal(scene->files.count, 3);
    assert_true(texture_of(scene, 0, INPUT_COLOR)->srgb);
    assert_false(texture_of(scene, 0, INPUT_ROUGHNESS)->srgb);
}

TEST(map_options_act_on_the_files_own_v) {
    write_image("1.tga", 9, 9, 9, 255);
    const Scene *scene = import_material("newmtl m\nmap_Kd -s 2 0.5 -o 0.1 0.25 0 -clamp on -mm 0.2 0.5 1.tga\n");
    const SceneTexture *texture = texture_of(scene, 0, INPUT_COLOR);
    const SceneMesh *mesh = scene->meshes.items;
    double v = at_corner(mesh, mesh->uvs[0], 2, 2).y; /* 1 in the file, so 0.75 up the image. */
    EXPECT_ABOUT(texture->uv_transform[1][1] * v + texture->uv_transform[1][2], 0.25);
    EXPECT_ABOUT(texture->uv_transform[0][0] + texture->uv_transform[0][2], 2.1);
    EXPECT_ABOUT(texture->bias[0] + texture->scale[0], 0.7);
    assert_int_equal(texture->wrap[1], WRAP_CLAMP);
}

TEST(an_image_decides_what_a_bump_or_a_mask_is) {
    write_image("grey.tga", 90, 90, 90, 255), write_image("blue.tga", 128, 128, 255, 100);
    const Scene *scene = import_material("newmtl m\nbump grey.tga -bm 2\nmap_d grey.tga\n");
    EXPECT_ABOUT(100 * material_of(scene, 0)->inputs[INPUT_HEIGHT].value[0], 1);
    assert_int_equal(texture_of(scene, 0, INPUT_OPACITY)->channel, CHANNEL_LUMINANCE);
    scene = import_material("newmtl m\nmap_Bump blue.tga\nmap_d blue.tga\n");
    assert_false(texture_of(scene, 0, INPUT_NORMAL)->srgb);
    assert_non_null(scene->meshes.items[0].tangents);
    assert_int_equal(texture_of(scene, 0, INPUT_OPACITY)->channel, CHANNEL_ALPHA);
}

TEST(illumination_models_become_their_nearest_materials) {
    const SceneMaterial *m = material_of(import_material("newmtl m\nKd 0.1 0.2 0.3\nKe 4 5 6\nTr 0.25\n"), 0);
    assert_int_equal(m->model, MODEL_DIFFUSE);
    EXPECT_XYZ(double3_from(m->inputs[INPUT_EMISSION].value), 4, 5, 6);
    EXPECT_ABOUT(m->inputs[INPUT_OPACITY].value[0], 0.75);
    m = material_of(import_material("newmtl m\nillum 2\nKs 0.5\nNs 30\n"), 0);
    EXPECT_ABOUT(m->inputs[INPUT_ROUGHNESS].value[0], 0.5);
    m = material_of(import_material("newmtl m\nillum 5\nKs 0.9\nNs 1000\n"), 0);
    assert_true(m->ior == 0 && input_is_zero(m->inputs[INPUT_ROUGHNESS]));
    m = material_of(import_material("newmtl m\nillum 7\nNi 1.33\nTf 1 0.25 0\n"), 0);
    assert_true(m->model == MODEL_GLASS && m->ior == 1.33f && m->flags & MATERIAL_SOLID && alpha_of(m) == 0);
    EXPECT_XYZ(double3_from(m->inputs[INPUT_COLOR].value), 1, 0.5, 0);
    m = material_of(import_material("newmtl m\nPr 0.25\nPm 1\nPc 0.5\nNs 900\n"), 0);
    assert_true(m->inputs[INPUT_ROUGHNESS].value[0] == 0.25f && m->inputs[INPUT_METALLIC].value[0] == 1 &&
                m->inputs[INPUT_COAT].value[0] == 0.5f);
    m = material_of(import_material("# Blender 4.2\nnewmtl m\nNs 250\nKa 1 1 1\nKs 0.5\nillum 2\n"), 0);
    assert_true(m->inputs[INPUT_ROUGHNESS].value[0] == 0.5f && input_is_zero(m->inputs[INPUT_METALLIC]));
}

TEST(vertex_colours_are_srgb) {
    const SceneMesh *mesh = import_mesh("v 0 0 0 0.502 0 1\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    EXPECT_XYZ(at_corner(mesh, mesh->colors, 4, 0), 0.216, 0, 1);
    EXPECT_XYZ(at_corner(mesh, mesh->colors, 4, 1), 1, 1, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(negative_indices_count_back_from_their_own_line),
        cmocka_unit_test(concave_polygons_do_not_fold_from_any_first_corner),
        cmocka_unit_test(a_hole_bridged_to_its_outline_stays_open),
        cmocka_unit_test(zero_normals_and_empty_triangles_do_not_stop_a_load),
        cmocka_unit_test(files_as_people_save_them_read_like_clean_ones),
        cmocka_unit_test(smoothing_groups_share_normals_only_within_themselves),
        cmocka_unit_test(without_groups_a_gentle_surface_is_smooth_and_a_sharp_one_flat),
        cmocka_unit_test(a_file_of_many_chunks_keeps_its_indices_materials_and_lines),
        cmocka_unit_test(broken_files_are_refused_at_their_line),
        cmocka_unit_test(all_that_is_missing_comes_in_one_message_or_as_warnings),
        cmocka_unit_test(texture_paths_from_windows_are_found_and_recorded),
        cmocka_unit_test(map_options_act_on_the_files_own_v),
        cmocka_unit_test(an_image_decides_what_a_bump_or_a_mask_is),
        cmocka_unit_test(illumination_models_become_their_nearest_materials),
        cmocka_unit_test(vertex_colours_are_srgb),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
