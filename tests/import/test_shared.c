#include "import/deferred.h"
#include "import/mesh.h"
#include "import/shapes.h"
#include "inspect.h"
#include "scene/check.h"

static Error error;

TEST(generated_shapes_have_their_true_area_and_face_out) {
    SceneMesh mesh;
    EXPECT_OK(shape_disk(0, 2 * M_PI, &mesh, &error), error);
    EXPECT_ABOUT(100 * area_facing_z(&mesh), 100 * M_PI);
    scene_mesh_free(&mesh);
    EXPECT_OK(shape_disk(0.5, M_PI, &mesh, &error), error);
    EXPECT_ABOUT(100 * area_facing_z(&mesh), 100 * 0.375 * M_PI);
    scene_mesh_free(&mesh);
    EXPECT_OK(shape_cylinder(2 * M_PI, &mesh, &error), error);
    EXPECT_ABOUT(100 * total_area(&mesh), 200 * M_PI);
    assert_true(mesh_face(mesh.positions, mesh.indices).normal.x > 0.99);
    scene_mesh_free(&mesh);
    EXPECT_OK(shape_cube(&mesh, &error), error);
    for (size_t i = 0; i < 36; i += 3)
        EXPECT_ABOUT(
            double3_dot(mesh_face(mesh.positions, mesh.indices + i).normal, at_corner(&mesh, mesh.positions, 3, i)), 1);
    scene_mesh_free(&mesh);
}

static SceneMesh read_obj(const char *text) {
    SceneMesh mesh = {0};
    write_text("a.obj", text);
    EXPECT_OK(obj_read_mesh(scratch_path("a.obj"), 0, 1, &mesh, &error), error);
    return mesh;
}

TEST(smooth_normals_weigh_faces_by_angle_and_not_by_count_or_area) {
    SceneMesh mesh = read_obj("v 0 0 0\nv 1 0 0\nv 0 9 0\nv 0 0 1\nv 1 3 0\nf 1 2 5\nf 1 5 3\nf 1 4 2\n");
    EXPECT_OK(mesh_smooth_normals(&mesh, &error), error);
    EXPECT_XYZ(at_corner(&mesh, mesh.normals, 3, 0), 0, M_SQRT1_2, M_SQRT1_2);
    scene_mesh_free(&mesh);
}

TEST(tangents_split_at_a_mirror_seam_and_both_bitangents_point_up) {
    SceneMesh mesh = read_obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 0 0\nvt 0 1\nvt 1 1\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/2/1 "
                              "3/3/1\nf 1/1/1 3/3/1 4/2/1\n");
    EXPECT_OK(mesh_smooth_tangents(&mesh, 0, &error), error);
    assert_int_equal(mesh.vertex_count, 6);
    for (size_t i = 0; i < 6; i++) {
        Double3 tangent = at_corner(&mesh, mesh.tangents, 4, i);
        EXPECT_XYZ(tangent, i < 3 ? 1 : -1, 0, 0);
        EXPECT_XYZ(double3_cross((Double3){0, 0, 1}, tangent) * (double)mesh.tangents[4 * mesh.indices[i] + 3], 0, 1,
                   0);
    }
    scene_mesh_free(&mesh);
}

TEST(a_mesh_file_is_read_once_for_each_set_of_options) {
    write_text("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 -1\nf 1//1 2//1 3//1\n");
    Scene scene = scene_default();
    Importer importer = {&scene, &import_options, &error};
    uint32_t indices[3];
    for (int i = 0; i < 3; i++)
        EXPECT_OK(importer_mesh_file(&importer, scratch_path("a.obj"),
                                     (MeshOptions){obj_read_mesh, .wind_to_normals = i == 1}, &indices[i]),
                  error);
    EXPECT_OK(importer_load(&importer), error);
    assert_true(scene.meshes.count == 2 && indices[0] == indices[2]);
    EXPECT_ABOUT(area_facing_z(&scene.meshes.items[indices[0]]), 0.5);
    EXPECT_ABOUT(area_facing_z(&scene.meshes.items[indices[1]]), -0.5);
    importer_free(&importer), scene_free(&scene);
}

TEST(too_many_problems_for_one_message_are_counted) {
    Scene scene = scene_default();
    Importer importer = {&scene, &import_options, &error};
    for (int i = 0; i < 2000; i++)
        EXPECT_OK(importer_problem(&importer, (Location){"a", i + 1}, "problem %d", i % 1000), error);
    assert_false(importer_report_problems(&importer));
    assert_int_equal(importer.problems.count, 1000);
    assert_non_null(strstr(error.message, " more\n(--lenient"));
    importer_free(&importer);
}

#define EXPECT_FAULT(field, value, words)                                                                              \
    do {                                                                                                               \
        __typeof__(field) kept = (field);                                                                              \
        (field) = (value);                                                                                             \
        EXPECT(!scene_check(scene, &error) && strstr(error.message, words), "%s passed", #field);                      \
        (field) = kept;                                                                                                \
    } while (0)

TEST(the_scene_check_finds_bad_indices_and_numbers) {
    Scene *scene = &(Scene){0};
    *scene = *import_text("a.obj", "v 0 0 0 1 1 1\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    EXPECT_FAULT(scene->meshes.items[0].indices[2], 3, "vertex that does not exist");
    EXPECT_FAULT(scene->meshes.items[0].positions[8], INFINITY, "position");
    EXPECT_FAULT(scene->instances.items[0].material, 1, "material");
    EXPECT_FAULT(scene->instances.items[0].to_world.m[2][3], NAN, "transform");
    EXPECT_FAULT(scene->materials.items[0].inputs[INPUT_EMISSION].value[1], -1, "material \"default\"");
    EXPECT_FAULT(scene->materials.items[0].model, MODEL_BLEND, "child");
    EXPECT_FAULT(scene->textures.items[0].operands[0].texture, 0, "earlier texture");
    EXPECT_FAULT(scene->materials.items[0].interior.scattering[2], -1, "scattering");
    EXPECT_FAULT(scene->materials.items[0].exterior.absorption[0], INFINITY, "absorption");
    EXPECT_FAULT(scene->materials.items[0].flags, MATERIAL_NAMES_MEDIA, "relative");
    EXPECT_FAULT(scene->surrounding.anisotropy, 1, "around the scene: the medium's anisotropy");
    EXPECT_FAULT(scene->at_camera.anisotropy, NAN, "at the camera");
    EXPECT_FAULT(scene->sky.image, 0, "sky");
    EXPECT_FAULT(scene->settings.crop[2], 0, "crop");
    EXPECT_OK(scene_check(scene, &error), error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_shapes_have_their_true_area_and_face_out),
        cmocka_unit_test(smooth_normals_weigh_faces_by_angle_and_not_by_count_or_area),
        cmocka_unit_test(tangents_split_at_a_mirror_seam_and_both_bitangents_point_up),
        cmocka_unit_test(a_mesh_file_is_read_once_for_each_set_of_options),
        cmocka_unit_test(too_many_problems_for_one_message_are_counted),
        cmocka_unit_test(the_scene_check_finds_bad_indices_and_numbers),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
