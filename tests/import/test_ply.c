#include "inspect.h"

#include <stdio.h>
#include <unistd.h>

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define FACE(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define TEXT "ply\nformat ascii 1.0\n"
#define HEADER TEXT "element vertex 4\n" XYZ FACE(1) "end_header\n"
#define SQUARE "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"

static const SceneMesh *import_mesh(const char *name, const char *text) {
    return import_text(name, text)->meshes.items;
}

TEST(quads_and_strips_become_triangles) {
    EXPECT_ABOUT(area_facing_z(import_mesh("a.ply", HEADER SQUARE "4 0 1 2 3\n")), 1);
    EXPECT_ABOUT(total_area(import_mesh("a.ply", HEADER "0 0 0\r\n\r\n4 0 0\r\n1 1 0\r\n0 4 0\r\n4 1 2 3 0")), 4);
    EXPECT_ABOUT(area_facing_z(import_mesh("a.ply", TEXT "element vertex 4\n" XYZ
                                                         "element tristrips 1\nproperty list int int vertex_indices\n"
                                                         "end_header\n" SQUARE "8 0 1 3 2 -1 0 1 2\n")),
                 1.5);
}

static size_t binary_triangle(bool big, char file[512]) {
    size_t size =
        (size_t)snprintf(file, 512,
                         "ply\nformat binary_%s_endian 1.0\nelement vertex 3\nproperty short x\nproperty float y\n"
                         "property char z\nelement face 1\nproperty list uchar ushort vertex_index\nend_header\n",
                         big ? "big" : "little");
    const struct {
        uint32_t bits, bytes;
    } fields[] = {{0xfffe, 2},     {0, 4},    {0xff, 1}, {0x100, 2}, {0, 4}, {0xff, 1}, {0, 2},
                  {0x3f800000, 4}, {0xff, 1}, {3, 1},    {0, 2},     {1, 2}, {2, 2}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        for (uint32_t k = 0; k < fields[i].bytes; k++)
            file[size++] = (char)(fields[i].bits >> 8 * (big ? fields[i].bytes - 1 - k : k));
    return size;
}

TEST(binary_files_read_in_either_byte_order_and_gzipped) {
    for (int big = 0; big < 2; big++) {
        char file[512];
        size_t size = binary_triangle(big, file);
        write_gzipped("a.PLY.gz", file, size);
        const SceneMesh *mesh = import_mesh("a.PLY.gz", NULL);
        EXPECT_XYZ(at_corner(mesh, mesh->positions, 3, 0), -2, 0, -1);
        EXPECT_ABOUT(area_facing_z(mesh), 129);
        write_bytes("a.ply", file, size - 1);
        expect_refusal("a.ply", NULL, 0, "cut short");
    }
}

TEST(integer_colours_are_srgb_and_float_ones_linear) {
    const SceneMesh *mesh = import_mesh(
        "a.ply", TEXT "element vertex 3\n" XYZ "property uchar red\nproperty ushort green\nproperty float blue\n" FACE(
                     1) "end_header\n0 0 0 128 32896 0.502\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n");
    EXPECT_XYZ(at_corner(mesh, mesh->colors, 4, 0), 0.216, 0.216, 0.502);
}

TEST(faces_may_have_their_own_texture_coordinates_and_colours) {
    write_image("scan.tga", 1, 2, 3, 255);
    const Scene *scene = import_text(
        "a.ply", TEXT "comment TextureFile scan.tga\nelement vertex 4\n" XYZ FACE(
                     2) "property list uchar float texcoord\nproperty uchar r\nproperty uchar g\nproperty uchar "
                        "b\nend_header\n" SQUARE "3 0 1 2 6 0 0 1 0 1 1 255 0 0\n3 0 2 3 6 0.5 0.25 1 1 0 1 0 255 0\n");
    const SceneMesh *mesh = scene->meshes.items;
    EXPECT_XYZ(at_corner(mesh, mesh->uvs[0], 2, 0), 0, 1, 0);
    EXPECT_XYZ(at_corner(mesh, mesh->uvs[0], 2, 3), 0.5, 0.75, 0);
    EXPECT_XYZ(at_corner(mesh, mesh->colors, 4, 3), 0, 1, 0);
    assert_int_equal(texture_of(scene, 0, INPUT_COLOR)->kind, TEXTURE_IMAGE);
}

TEST(a_file_of_many_chunks_keeps_its_order) {
    enum { FACES = 30000 };
    static char text[FACES * 64];
    size_t used = (size_t)snprintf(text, 200, TEXT "element vertex 90000\n" XYZ FACE(30000) "end_header\n");
    for (int i = 0; i < FACES; i++) used += (size_t)snprintf(text + used, 40, "0 0 %d\n1 0 %d\n0 1 %d\n", i, i, i);
    for (int i = 0; i < FACES; i++)
        used += (size_t)snprintf(text + used, 24, "3 %d %d %d\n", 3 * i, 3 * i + 1, 3 * i + 2);
    const SceneMesh *mesh = import_mesh("a.ply", text);
    for (size_t i = 0; i < FACES; i++) EXPECT_XYZ(at_corner(mesh, mesh->positions, 3, 3 * i + 2), 0, 1, i);
    EXPECT_XYZ(at_corner(mesh, mesh->normals, 3, 0), 0, 0, 1);
}

TEST(broken_files_are_refused_at_their_line) {
    expect_refusal("a.ply", HEADER SQUARE "3 0 1 4\n", 14, "vertex 4");
    expect_refusal("a.ply", HEADER SQUARE "3 0 1 -1\n", 14, "vertex -1");
    expect_refusal("a.ply", HEADER SQUARE "4 0 1 2\n", 14, "fewer numbers");
    expect_refusal("a.ply", HEADER SQUARE "2000000000 0 1 2\n", 14, "a list claims");
    expect_refusal("a.ply", HEADER "0.0 0.0 0.0\n1 0 0\n1 1 0\n0 1 0\n", 14, "cut short");
    expect_refusal("a.ply", HEADER "0 0 0\n1 nan 0\n1 1 0\n0 1 0\n3 0 1 2\n", 11, "not finite");
    expect_refusal("a.ply", TEXT "element vertex 4000000000\n" XYZ "end_header\n" SQUARE, 7, "too short");
    expect_refusal("a.ply", TEXT "element vertex 4\n" XYZ "end_header\n" SQUARE, 0, "no faces");
    expect_refusal("a.ply", TEXT "element vertex 4\n", 0, "end_header");
    expect_refusal("a.ply", TEXT "elment vertex 4\n", 3, "\"elment\"");
    expect_refusal("a.ply", "solid cube\n", 1, "not a PLY file");
}

TEST(damaged_gzip_and_gzip_bombs_are_refused) {
    write_gzipped("a.ply.gz", HEADER, strlen(HEADER));
    assert_int_equal(truncate(scratch_path("a.ply.gz"), 40), 0);
    expect_refusal("a.ply.gz", NULL, 0, "damaged or cut short");
    static char zeros[20 << 20];
    write_gzipped("a.ply.gz", zeros, sizeof zeros);
    expect_refusal("a.ply.gz", NULL, 0, "times its size");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quads_and_strips_become_triangles),
        cmocka_unit_test(binary_files_read_in_either_byte_order_and_gzipped),
        cmocka_unit_test(integer_colours_are_srgb_and_float_ones_linear),
        cmocka_unit_test(faces_may_have_their_own_texture_coordinates_and_colours),
        cmocka_unit_test(a_file_of_many_chunks_keeps_its_order),
        cmocka_unit_test(broken_files_are_refused_at_their_line),
        cmocka_unit_test(damaged_gzip_and_gzip_bombs_are_refused),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
