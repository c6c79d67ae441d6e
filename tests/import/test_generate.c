#include "import/generate/sky.h"
#include "import/generate/waves.h"
#include "import/mesh.h"
#include "inspect.h"
#include "scene/check.h"

static Error error;
static Scene scene;

static void make_sky(double elevation, double azimuth, double turbidity, double albedo) {
    scene_free(&scene);
    SkyOptions options = {sky_sun_direction(radians_from(elevation), radians_from(azimuth)), turbidity, albedo};
    Image image;
    SceneLight sun;
    EXPECT_OK(sky_generate(&options, 2, &image, &sun, &error), error);
    EXPECT_OK(ARRAY_PUSH(scene.images, image, &error) && ARRAY_PUSH(scene.lights, sun, &error), error);
    scene.sky = (SceneSky){{1, 1, 1}, 0, TRANSFORM_IDENTITY};
    EXPECT_OK(scene_check(&scene, &error), error);
}

/* On level ground, in green. */
static double sky_irradiance(void) {
    const Image *image = scene.images.items;
    double sum = 0;
    for (size_t i = 0; i < image_pixel_count(image) / 2; i++) {
        size_t row = i / image->width;
        float value = ((const float *)image->pixels)[3 * i + 1];
        assert_true(value >= 0);
        sum += value * sin(2 * M_PI * ((double)row + 0.5) / image->height) / 2;
    }
    return sum * 2 * M_PI * M_PI / (double)image_pixel_count(image);
}

TEST(clean_air_sends_down_about_half_of_what_it_scatters) {
    make_sky(90, 0, 1, 0);
    /* Optical depths in green: 0.110 of molecules and 0.028 of ozone. */
    double direct = scene.lights.items[0].strength[1];
    EXPECT_NEAR(direct / 124900, exp(-0.138), 0.005);
    EXPECT_NEAR(sky_irradiance() / (direct * (exp(0.110) - 1)), 0.5, 0.05);
}

TEST(the_sky_is_blue_and_brightest_toward_the_sun_which_reddens_as_it_sets) {
    make_sky(30, 90, 2, 0.3);
    EXPECT_XYZ(scene.lights.items[0].direction, -sqrt(0.75), -0.5, 0);
    Double3 near = sky_toward(&scene, (Double3){1, 0.6, 0}), far = sky_toward(&scene, (Double3){-1, 0.6, 0});
    assert_true(near.y > 5 * far.y && far.z > 2 * far.x);
    EXPECT_NEAR(sky_toward(&scene, (Double3){0.3, 1, 1}).y / sky_toward(&scene, (Double3){0.3, 1, -1}).y, 1, 0.01);
    double ground = 0.3 / M_PI * (sky_irradiance() + scene.lights.items[0].strength[1] / 2);
    EXPECT_NEAR(sky_toward(&scene, (Double3){0.1, -1, 0}).y / ground, 1, 0.03);
    make_sky(3, 90, 2, 0.3);
    assert_true(scene.lights.items[0].strength[0] > 10 * scene.lights.items[0].strength[2]);
    make_sky(-4, 90, 2, 0.3);
    assert_true(scene.lights.items[0].strength[0] == 0 && sky_irradiance() > 1 && sky_irradiance() < 200);
}

static OceanOptions small_sea(void) {
    OceanOptions options = ocean_options_default();
    options.resolution = 64;
    return options;
}

static bool make_sea(OceanOptions options) {
    scene_free(&scene);
    Importer importer = {&scene, &import_options, &error};
    bool ok = ocean_generate(&importer, &options, (Location){"sea", 7}) && scene_check(&scene, &error);
    importer_free(&importer);
    return ok;
}

TEST(waves_are_as_high_as_their_wind_and_fetch_make_them) {
    OceanOptions options = small_sea();
    options.wind_speed = 10, options.fetch = 50e3;
    WaveSample *samples = waves_sample(&options, (WaveBand){600, INFINITY, 256, 1}, 2, &error);
    EXPECT_OK(samples, error);
    double variance = 0;
    for (size_t i = 0; i < 256 * 256; i++) variance += samples[i][WAVE_HEIGHT] * samples[i][WAVE_HEIGHT] / (256 * 256);
    free(samples);
    /* JONSWAP integrates to 0.305 alpha g^2 / peak^4, of which waves under 9.4 m are 4%. */
    double fetch = 9.81 * 50e3 / 100, peak = 22 * 0.981 / cbrt(fetch);
    EXPECT_NEAR(variance / (0.305 * 0.076 * pow(fetch, -0.22) * 9.81 * 9.81 / pow(peak, 4)), 0.96, 0.1);
}

TEST(waves_travel_with_the_wind_and_bunch_up_at_their_crests) {
    OceanOptions options = small_sea();
    options.wind_direction = M_PI_2;
    WaveBand band = {128, INFINITY, 64, 1};
    WaveSample *before = waves_sample(&options, band, 1, &error);
    options.time = 0.1;
    WaveSample *after = waves_sample(&options, band, 1, &error);
    EXPECT_OK(before && after, error);
    Double3 travel = 0;
    double bunching = 0;
    for (size_t i = 0; i < 64 * 64; i++) {
        travel -= (Double3){before[i][WAVE_SLOPE_X], 0, before[i][WAVE_SLOPE_Z]} *
                  (double)(after[i][WAVE_HEIGHT] - before[i][WAVE_HEIGHT]);
        bunching += before[i][WAVE_SHIFT_X] * before[i][WAVE_SLOPE_X];
    }
    free(before), free(after);
    assert_true(double3_unit(travel).x > 0.95 && bunching > 0);
}

TEST(the_sea_covers_all_to_the_horizon_once_without_cracks) {
    for (uint32_t resolution = 16; resolution <= 256; resolution *= 16) {
        OceanOptions options = small_sea();
        options.resolution = resolution, options.choppiness = 0;
        EXPECT_OK(make_sea(options), error);
        const SceneMesh *mesh = scene.meshes.items;
        double reach = scene_mesh_bounds(mesh).high.x;
        assert_true(reach >= 50e3);
        /* Inside the sheet, each edge that leaves a vertex has a twin that arrives from the same neighbour. */
        int64_t *balance = calloc(mesh->vertex_count, sizeof *balance);
        for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
            const uint32_t *corners = mesh->indices + i / 3 * 3;
            balance[mesh->indices[i]] += (int64_t)corners[(i + 1) % 3] - corners[(i + 2) % 3];
            assert_true(mesh_face(mesh->positions, corners).normal.y > 0);
        }
        for (size_t i = 0; i < mesh->vertex_count; i++)
            assert_true(!balance[i] ||
                        fmaxf(fabsf(mesh->positions[3 * i]), fabsf(mesh->positions[3 * i + 2])) == reach);
        free(balance);
        EXPECT_NEAR(total_area(mesh) / (4 * reach * reach), 1, 1e-5);
    }
}

TEST(the_normal_map_agrees_with_the_mesh) {
    EXPECT_OK(make_sea(small_sea()), error);
    const SceneMesh *mesh = scene.meshes.items;
    double agreement = 0, size = 0;
    for (size_t i = 0; i < 3 * 2000; i += 3) {
        Double3 normal = mesh_face(mesh->positions, mesh->indices + i).normal, uv = 0;
        for (size_t k = 0; k < 3; k++) uv += at_corner(mesh, mesh->uvs[0], 2, i + k) / 3;
        const float *texel = (const float *)scene.images.items[0].pixels +
                             3 * ((lround(64 * uv.y) & 63) * 64 + (lround(64 * uv.x) & 63));
        agreement += texel[0] * normal.x - texel[1] * normal.z, size += normal.x * normal.x + normal.z * normal.z;
    }
    EXPECT_NEAR(agreement / size, 1, 0.1);
}

static double foam_share(double wind_speed) {
    OceanOptions options = ocean_options_default();
    options.wind_speed = wind_speed, options.resolution = 256;
    EXPECT_OK(make_sea(options), error);
    double sum = 0;
    for (size_t i = 0; i < 256 * 256; i++) sum += ((const float *)scene.images.items[0].pixels)[3 * i + 2];
    return sum / (256 * 256);
}

TEST(foam_needs_wind_and_no_wind_is_plain_flat_water) {
    assert_true(foam_share(3) < 1e-3);
    EXPECT_NEAR(0.6 * foam_share(20), 0.105, 0.02); /* Times the lace, against Monahan's law. */
    assert_true(material_of(&scene, 0)->flags & MATERIAL_SOLID && material_of(&scene, 0)->interior.scattering[2] > 0);
    OceanOptions options = small_sea();
    options.wind_speed = 0;
    EXPECT_OK(make_sea(options), error);
    Bounds bounds = scene_mesh_bounds(scene.meshes.items);
    assert_true(bounds.low.y == 0 && bounds.high.y == 0 && !scene.textures.count &&
                alpha_of(material_of(&scene, 0)) == 0);
}

TEST(options_out_of_range_are_refused_by_name) {
    OceanOptions options = small_sea();
    options.resolution = 100;
    assert_true(!make_sea(options) && error.line == 7 && strstr(error.message, "power of two"));
    options.wind_speed = NAN;
    assert_true(!make_sea(options) && strstr(error.message, "wind speed"));
    assert_false(sky_generate(&(SkyOptions){{0, 1, 0}, 0.5, 0}, 1, &(Image){0}, &(SceneLight){0}, &error));
    assert_non_null(strstr(error.message, "turbidity"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clean_air_sends_down_about_half_of_what_it_scatters),
        cmocka_unit_test(the_sky_is_blue_and_brightest_toward_the_sun_which_reddens_as_it_sets),
        cmocka_unit_test(waves_are_as_high_as_their_wind_and_fetch_make_them),
        cmocka_unit_test(waves_travel_with_the_wind_and_bunch_up_at_their_crests),
        cmocka_unit_test(the_sea_covers_all_to_the_horizon_once_without_cracks),
        cmocka_unit_test(the_normal_map_agrees_with_the_mesh),
        cmocka_unit_test(foam_needs_wind_and_no_wind_is_plain_flat_water),
        cmocka_unit_test(options_out_of_range_are_refused_by_name),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scene_free(&scene);
    return failures;
}
