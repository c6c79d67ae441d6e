#include "import_formats/probes.h"
#include "support/import_files.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

/* The tests quote with ', which XML allows. */
#define SCENE(body) "<scene version='3.0.0'>\n" body "</scene>"
#define ON_CUBE(inner) "<shape type='cube'>" inner "</shape>"
#define MIRROR "<transform name='to_world'><scale x='-1'/></transform>"

static const Scene *load(const char *text) { return import_text("scene.xml", text); }
static void refused(const char *text, int line, const char *words) { expect_refusal("scene.xml", text, line, words); }

TEST(camera_looks_along_z_with_x_to_the_left) {
    const Scene *scene =
        load(SCENE("<sensor type='perspective'><transform name='to_world'>"
                   "<lookat origin='0,0,5' target='0,0,0' up='0,1,0'/></transform>"
                   "<film type='hdrfilm'><integer name='width' value='200'/>"
                   "<integer name='crop_offset_x' value='50'/><integer name='crop_width' value='100'/>"
                   "</film></sensor><integrator type='path'><integer name='max_depth' value='2'/></integrator>"));
    const SceneCamera *camera = scene->cameras.items;
    EXPECT_VECTOR(transform_point(&camera->to_world, (Double3){1, 2, -3}), 1, 2, 2, 1e-9);
    assert_int_equal(camera->axis, AXIS_DIAGONAL);
    EXPECT_NEAR(camera->extent, radians_from(46.793), 1e-4); /* A 50 mm lens. */
    assert_int_equal(scene->settings.max_bounces, 1);
    assert_int_equal(scene->settings.height, 576);
    EXPECT_NEAR(scene->settings.crop[2], 0.75, 1e-12);
}

TEST(the_first_step_of_a_transform_acts_first) {
    const Scene *scene = load(SCENE(ON_CUBE("<transform name='to_world'><translate x='1'/><rotate z='1' angle='90'/>"
                                            "<matrix value='2 0 0 0  0 3 0 0  0 0 1 7  0 0 0 1'/></transform>")));
    EXPECT_VECTOR(transform_point(&scene->instances.items[0].to_world, 0), 0, 3, 7, 1e-9);
}

TEST(roughness_is_not_mapped_wrongly) {
    const Scene *scene =
        load(SCENE(ON_CUBE("<bsdf type='roughconductor'><float name='alpha' value='0.25'/></bsdf>")
                       ON_CUBE("<bsdf type='principled'><float name='roughness' value='0.25'/></bsdf>")));
    EXPECT_NEAR(alpha_of(material_of(scene, 0)), 0.25, 1e-7);
    EXPECT_NEAR(alpha_of(material_of(scene, 1)), 0.0625, 1e-7);
    assert_true(material_of(scene, 0)->flags & MATERIAL_BECKMANN);
    EXPECT_NEAR(material_of(scene, 1)->ior, 1.5, 1e-6);
}

TEST(environment_is_not_rotated_or_mirrored) {
    float sky[5][8][3] = {0}; /* Red names the column's axis, and green the pole. */
    for (int y = 0; y < 5; y++)
        for (int x = 0; x < 8; x++) sky[y][x][0] = (float)((x + 1) / 2 % 4), sky[y][x][1] = (float)(4 - y);
    write_pfm("sky.pfm", 8, 5, sky[0][0]);
    const Scene *scene = load(SCENE("<emitter type='envmap'><string name='filename' value='sky.pfm'/></emitter>"));
    const Double3 around[] = {{0, 0, -1}, {1, 0, 0}, {0, 0, 1}, {-1, 0, 0}};
    for (int i = 0; i < 4; i++) EXPECT_VECTOR(sky_toward(scene, around[i]), i, 2, 0, 0.01);
    EXPECT_NEAR(sky_toward(scene, (Double3){0, 1, 0}).y, 4, 0.01);
    EXPECT_NEAR(sky_toward(scene, (Double3){0, 1, 1}).y, 3, 0.01);
    EXPECT_NEAR(sky_toward(scene, (Double3){0, -1, 0}).y, 0, 0.01);
}

TEST(a_sun_of_one_texel_keeps_its_energy) {
    enum { WIDTH = 8, HEIGHT = 600 };
    static float sky[HEIGHT][WIDTH][3];
    sky[77][3][0] = 3e5f;
    write_pfm("sun.pfm", WIDTH, HEIGHT, sky[0][0]);
    const Scene *scene = load(SCENE("<emitter type='envmap'><string name='filename' value='sun.pfm'/></emitter>"));
    double step = M_PI / (HEIGHT - 1);
    EXPECT_NEAR(sky_energy(scene) / (3e5 * sin(77 * step) * step * 2 * M_PI / WIDTH), 1, 1e-4);
}

TEST(only_twosided_surfaces_have_a_back) {
    const Scene *scene = load(SCENE("<bsdf type='diffuse' id='d'/>" ON_CUBE("<ref id='d'/>") ON_CUBE(
        "<bsdf type='mask'><rgb name='opacity' value='0,1,0'/><bsdf type='twosided'><bsdf type='blendbsdf'>"
        "<ref id='d'/><bsdf type='conductor'/></bsdf></bsdf></bsdf>") ON_CUBE("<emitter type='area'/>")));
    assert_true(material_of(scene, 0)->flags & MATERIAL_BLACK_BEHIND);
    const SceneMaterial *blend = material_of(scene, 1);
    for (int i = 0; i < 2; i++) assert_false(scene->materials.items[blend->children[i]].flags & MATERIAL_BLACK_BEHIND);
    EXPECT_NEAR(blend->inputs[INPUT_OPACITY].value[0], 0.7152, 1e-4);
    assert_true(input_is_zero(material_of(scene, 2)->inputs[INPUT_COLOR]));
}

TEST(an_emitter_on_a_null_surface_shines_and_lets_light_through) {
    const SceneMaterial *lamp = material_of(load(SCENE(ON_CUBE("<bsdf type='null'/><emitter type='area'/>"))), 0);
    assert_true(scene_material_emits(lamp) && lamp->inputs[INPUT_OPACITY].value[0] == 1);
    assert_true(lamp->model == MODEL_GLASS && lamp->ior == 1 && !(lamp->flags & MATERIAL_SOLID));
}

TEST(twosided_mirrors_a_bump_map_only_from_outside_it) {
#define BUMP(inner) "<bsdf type='bumpmap'><texture type='checkerboard'/><float name='scale' value='2'/>" inner "</bsdf>"
    const Scene *scene = load(SCENE(ON_CUBE(BUMP("<bsdf type='twosided'><bsdf type='diffuse'/></bsdf>"))
                                        ON_CUBE("<bsdf type='twosided'>" BUMP("<bsdf type='diffuse'/>") "</bsdf>")));
    EXPECT_NEAR(input_at(scene, material_of(scene, 0)->inputs[INPUT_HEIGHT], 0.1, 0.1).x, 0.8, 1e-6);
    assert_int_equal(material_of(scene, 1)->model, MODEL_SIDES);
    const SceneMaterial *back = &scene->materials.items[material_of(scene, 1)->children[1]];
    EXPECT_NEAR(input_at(scene, back->inputs[INPUT_HEIGHT], 0.1, 0.1).x, -0.8, 1e-6);
}

TEST(a_mirror_turns_only_a_mesh_without_normals_inside_out) {
    write_text("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write_text("normals.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\nf 1//1 3//1 2//1\n");
#define OBJ(name, inner) "<shape type='obj'><string name='filename' value='" name ".obj'/>" inner "</shape>"
    const Scene *scene = load(SCENE(
        OBJ("bare", "") OBJ("bare", MIRROR) OBJ("normals", MIRROR)
            OBJ("normals", MIRROR "<boolean name='face_normals' value='true'/>") "<shape type='shapegroup' id='g'>" OBJ(
                "bare", "") "</shape><shape type='instance'><ref id='g'/>" MIRROR "</shape>"));
    const double wanted[] = {1, -1, 1, 1, 1};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) EXPECT_VECTOR(front_of(scene, i), 0, 0, wanted[i], 1e-9);
}

TEST(old_names_and_values_are_understood) {
    const Scene *scene = load("<scene version='0.5.0'>" ON_CUBE(
        "<bsdf type='plastic'><string name='intIOR' value='Water'/><float name='extIOR' value='1'/>"
        "<srgb name='diffuseReflectance' value='#80FF00'/></bsdf><emitter type='area'><spectrum name='radiance' "
        "value='3'/></emitter>") "<integrator type='bdpt'><integer name='maxDepth' value='-1'/></integrator></scene>");
    EXPECT_NEAR(material_of(scene, 0)->ior, 1.333, 1e-6);
    EXPECT_RGB(material_of(scene, 0)->inputs[INPUT_COLOR].value, 0.2159, 1, 0, 1e-4);
    EXPECT_RGB(material_of(scene, 0)->inputs[INPUT_EMISSION].value, 3, 3, 3, 0);
    assert_int_equal(scene->settings.max_bounces, NONE);
    assert_non_null(strstr(scene->warnings.items[0], "bdpt"));
}

/* The expected colours are what Mitsuba 3.9 gives. */
TEST(spectra_become_the_colours_that_mitsuba_gives) {
    write_text("bump.spd", "# nm value\r\n400 0.1\r\n500 0.8\r\n700 0.2\r\n");
    const Scene *scene = load(
        SCENE(ON_CUBE("<bsdf type='diffuse'><spectrum name='reflectance' filename='bump.spd'/></bsdf>"
                      "<emitter type='area'><spectrum name='radiance' value='400:0.1, 500:0.8, 700:0.2'/></emitter>")));
    EXPECT_RGB(material_of(scene, 0)->inputs[INPUT_COLOR].value, 0.3427, 0.7095, 0.4566, 0.005);
    EXPECT_RGB(material_of(scene, 0)->inputs[INPUT_EMISSION].value, 0.4425, 0.6742, 0.4032, 0.005);
}

TEST(a_checkerboard_has_two_checks_a_unit) {
    const Scene *scene =
        load(SCENE(ON_CUBE("<bsdf type='diffuse'><texture type='checkerboard' name='reflectance'/></bsdf>")));
    SceneInput color = material_of(scene, 0)->inputs[INPUT_COLOR];
    EXPECT_NEAR(input_at(scene, color, 0.25, 0.25).x, 0.4, 1e-6);
    EXPECT_NEAR(input_at(scene, color, 0.75, 0.25).x, 0.2, 1e-6);
}

TEST(variables_includes_aliases_and_later_definitions_resolve) {
    write_text("part.xml", SCENE("<default name='r' value='9'/><bsdf type='diffuse' id='paint'>"
                                 "<rgb name='reflectance' value='0.$r,0.$rg,$rg0e-2'/></bsdf>"));
    import_options.defines = (const char *[]){"r=1"}, import_options.define_count = 1;
    const Scene *scene = load(SCENE("<default name='r' value='2'/><default name='rg' value='3'/>" ON_CUBE(
        "<ref id='coat'/>") "<include filename='part.xml'/><alias id='paint' as='coat'/>"));
    import_options.define_count = 0;
    EXPECT_RGB(material_of(scene, 0)->inputs[INPUT_COLOR].value, 0.1, 0.3, 0.3, 1e-6);
    assert_string_equal(material_of(scene, 0)->name, "paint");
}

TEST(a_medium_absorbs_only_under_a_volume_integrator) {
#define INK                                                                                                            \
    ON_CUBE("<bsdf type='dielectric'/><medium type='homogeneous' name='interior'><float name='albedo' value='0'/>"     \
            "<rgb name='sigma_t' value='1,2,3'/><float name='scale' value='2'/></medium>")
    EXPECT_RGB(material_of(load(SCENE(INK "<integrator type='volpath'/>")), 0)->interior.absorption, 2, 4, 6, 0);
    EXPECT_RGB(material_of(load(SCENE(INK "<integrator type='path'/>")), 0)->interior.absorption, 0, 0, 0, 0);
}

TEST(media_fill_the_sides_of_a_shape_and_surround_the_sensor) {
    const Scene *scene =
        load(SCENE("<medium type='homogeneous' id='fog'><float name='sigma_t' value='4'/><phase type='hg'/></medium>"
                   "<sensor type='perspective'><ref id='fog'/></sensor>" ON_CUBE(
                       "<bsdf type='null'/><ref name='exterior' id='fog'/>") ON_CUBE("")));
    EXPECT_RGB(scene->at_camera.scattering, 3, 3, 3, 0);
    EXPECT_RGB(material_of(scene, 0)->exterior.absorption, 1, 1, 1, 0);
    EXPECT_NEAR(material_of(scene, 0)->exterior.anisotropy, 0.8, 1e-6);
    assert_true(material_of(scene, 0)->flags & MATERIAL_NAMES_MEDIA);
    assert_int_equal(material_of(scene, 1)->flags & (MATERIAL_NAMES_MEDIA | MATERIAL_RELATIVE_IOR),
                     MATERIAL_RELATIVE_IOR);
    scene = load(
        "<scene version='0.6.0'>" ON_CUBE("<medium type='homogeneous' name='interior'><rgb name='sigmaS' "
                                          "value='1,2,3'/><spectrum name='sigmaA' value='0'/></medium>") "</scene>");
    EXPECT_RGB(material_of(scene, 0)->interior.scattering, 1, 2, 3, 0);
    assert_true(input_is_zero(material_of(scene, 0)->inputs[INPUT_OPACITY]));
#define MEDIUM(inner) SCENE(ON_CUBE("<medium type='homogeneous' name='interior'>" inner "</medium>"))
    refused(MEDIUM("<float name='albedo' value='1.1'/>"), 2, "absorption is negative");
    refused(MEDIUM("<phase type='hg'><float name='g' value='1'/></phase>"), 2, "g must be");
}

/* The directions are those that Mitsuba 3.9 gives. */
TEST(the_sun_stands_where_mitsuba_puts_it) {
    const Scene *scene = load(SCENE("<emitter type='sunsky'/>"));
    EXPECT_VECTOR(-double3_unit(scene->lights.items[0].direction), 0.0514, 0.6917, 0.7203, 1e-3);
    assert_true(sky_toward(scene, (Double3){0, 0, 1}).z > 0 && sky_toward(scene, (Double3){1, 0, -0.1}).z == 0);
    scene = load(SCENE("<emitter type='sunsky'><float name='hour' value='8'/><integer name='month' value='1'/><float "
                       "name='latitude' value='-30'/>"
                       "<float name='longitude' value='20'/><float name='timezone' value='2'/></emitter>"));
    EXPECT_VECTOR(-double3_unit(scene->lights.items[0].direction), 0.1795, -0.8813, 0.4372, 1e-3);
    scene = load(
        "<scene version='0.6.0'><emitter type='sun'><vector name='sunDirection' value='0,3,4'/></emitter></scene>");
    EXPECT_VECTOR(-double3_unit(scene->lights.items[0].direction), 0, 0.6, 0.8, 1e-6);
    assert_int_equal(scene->sky.image, NONE);
}

TEST(all_that_is_unsupported_is_listed_and_lenient_renders_it) {
    const char *text = SCENE(ON_CUBE("<bsdf type='hair'/>") "\n" ON_CUBE(
        "<bsdf type='diffuse'><float name='reflectence' value='1'/></bsdf>") "\n<emitter type='envmap'><string "
                                                                             "name='filename' "
                                                                             "value='absent.exr'/></emitter>");
    refused(text, 2, "\"hair\""), refused(text, 2, ":3: the parameter \"reflectence\""),
        refused(text, 2, ":4: the sky image");
    import_options.lenient = true;
    const Scene *scene = load(text);
    import_options.lenient = false;
    assert_int_equal(scene->warnings.count, 3);
    assert_int_equal(scene->instances.count, 2);
}

TEST(broken_files_are_refused_at_their_line) {
    refused("<scene version='3.0.0'>\n\n<shape type='cu", 3, "broken XML");
    refused("<svg/>", 1, "starts with <scene>");
    refused("<scene/>", 1, "version");
    refused(SCENE(ON_CUBE("<ref id='nobody'/>")), 2, "\"nobody\"");
    refused(SCENE("<bsdf type='null' id='a'/>\n<bsdf type='null' id='a'/>"), 3, "twice");
    refused(SCENE("<shape type='$kind'/>"), 2, "$kind has no value");
    refused(SCENE("<shape type='sphere'><float name='radius' value='nan'/></shape>"), 2, "finite");
    refused(SCENE("<shape type='sphere'><float name='radius' value='1,5'/></shape>"), 2, "\"1,5\"");
    refused(SCENE("<shape type='sphere'><string name='radius' value='1'/></shape>"), 2, "must be a number");
    refused(SCENE(ON_CUBE("<transform name='to_world'><translate X='1'/></transform>")), 2, "no attribute \"X\"");
    refused(SCENE(ON_CUBE("<transform name='to_world'><matrix value='1 0 0 0 0 1 0 0 0 0 1 0 4 5 6 1'/></transform>")),
            2, "affine");
    refused(SCENE("<sensor type='perspective'><film type='hdrfilm'><integer name='width' "
                  "value='3000000000'/></film></sensor>"),
            2, "65536");
}

TEST(cycles_and_explosions_are_refused) {
    write_text("other.xml", SCENE("<include filename='scene.xml'/>"));
    refused(SCENE("<include filename='other.xml'/>"), 2, "includes itself");
    refused(SCENE("<bsdf type='twosided' id='a'><ref id='a'/></bsdf>" ON_CUBE("<ref id='a'/>")), 2, "refers to itself");
    refused(SCENE("<shape type='shapegroup' id='g'><shape type='instance'><ref id='g'/></shape></shape>"
                  "<shape type='instance'><ref id='g'/></shape>"),
            2, "cannot hold instances");
    static const char *const steps[][2] = {
        {"<bsdf type='blendbsdf' id='v%2$d'><ref id='v%1$d'/><ref id='v%1$d'/></bsdf>", "blends are nested"},
        {"<bsdf type='twosided' id='v%2$d'><ref id='v%1$d'/></bsdf>", "nested more than 32"},
        {"<default name='v%2$d' value='$v%1$d $v%1$d'/>", "expand to more"},
        {"<shape type='cube' id='s%1$d-%2$d'>", "nested more than 64"}};
    for (size_t k = 0; k < COUNT_OF(steps); k++) {
        char text[8192] = "<scene version='3.0.0'><bsdf type='diffuse' id='v0'/><default name='v0' value='x'/>",
             *end = text + strlen(text);
        for (int i = 0; i < 70; i++) end += snprintf(end, 100, steps[k][0], i, i + 1);
        snprintf(end, 100, ON_CUBE("<ref id='v70'/>") "</scene>");
        refused(text, 1, steps[k][1]);
    }
}

/* Two meshes, each a triangle, the second twice the size. Drops `cut` bytes from the end of each. */
static void write_serialized(uint64_t vertex_count, uint32_t last_index, size_t cut) {
    uint8_t file[512];
    uint64_t offsets[2], size = 0;
    for (int i = 0; i < 2; i++) {
        struct {
            uint32_t flags;
            char name[4];
            uint64_t counts[2];
            double positions[9];
            uint32_t indices[3];
        } mesh = {0x2000, "abc", {vertex_count, 1}, {[3] = i + 1, [7] = i + 1}, {0, 1, last_index}};
        uLongf packed = 200;
        memcpy(file + (offsets[i] = size), (uint16_t[]){0x041c, 4}, 4);
        assert_int_equal(compress(file + size + 4, &packed, (const Bytef *)&mesh, 108 - cut), Z_OK);
        size += 4 + packed;
    }
    memcpy(file + size, offsets, 16), memcpy(file + size + 16, &(uint32_t){2}, 4);
    write_bytes("mesh.serialized", file, size + 20);
}

TEST(serialized_meshes_are_read_and_checked) {
#define PART(index)                                                                                                    \
    SCENE("<shape type='serialized'><string name='filename' value='mesh.serialized'/><integer name='shape_index' "     \
          "value='" index "'/></shape>")
    write_serialized(3, 2, 0);
    EXPECT_NEAR(area_of(load(PART("0")), 0), 0.5, 1e-9);
    EXPECT_NEAR(area_of(load(PART("1")), 0), 2, 1e-9);
    refused(PART("2"), 0, "has 2 meshes");
    write_serialized(3, 3, 0), refused(PART("0"), 0, "uses vertex 3");
    write_serialized(3, 2, 5), refused(PART("0"), 0, "cut short");
    write_serialized(2000000000, 2, 0), refused(PART("0"), 0, "too small");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(camera_looks_along_z_with_x_to_the_left),
        cmocka_unit_test(the_first_step_of_a_transform_acts_first),
        cmocka_unit_test(roughness_is_not_mapped_wrongly),
        cmocka_unit_test(environment_is_not_rotated_or_mirrored),
        cmocka_unit_test(a_sun_of_one_texel_keeps_its_energy),
        cmocka_unit_test(only_twosided_surfaces_have_a_back),
        cmocka_unit_test(an_emitter_on_a_null_surface_shines_and_lets_light_through),
        cmocka_unit_test(twosided_mirrors_a_bump_map_only_from_outside_it),
        cmocka_unit_test(media_fill_the_sides_of_a_shape_and_surround_the_sensor),
        cmocka_unit_test(the_sun_stands_where_mitsuba_puts_it),
        cmocka_unit_test(a_mirror_turns_only_a_mesh_without_normals_inside_out),
        cmocka_unit_test(old_names_and_values_are_understood),
        cmocka_unit_test(spectra_become_the_colours_that_mitsuba_gives),
        cmocka_unit_test(a_checkerboard_has_two_checks_a_unit),
        cmocka_unit_test(variables_includes_aliases_and_later_definitions_resolve),
        cmocka_unit_test(a_medium_absorbs_only_under_a_volume_integrator),
        cmocka_unit_test(all_that_is_unsupported_is_listed_and_lenient_renders_it),
        cmocka_unit_test(broken_files_are_refused_at_their_line),
        cmocka_unit_test(cycles_and_explosions_are_refused),
        cmocka_unit_test(serialized_meshes_are_read_and_checked),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
