#include "kernel/camera/camera.h"
#include "kernel/chi_square.h"
#include "support/staging.h"

/* The film is 64x48. */
static PackedScene pack_camera_alone(SceneCamera camera, FilterKind filter) {
    Scene scene = scene_default();
    scene.settings.filter = scene_filter_default(filter);
    assert_true(ARRAY_PUSH(scene.cameras, camera, &(Error){0}));
    return pack_and_free(&scene, MIS_POWER);
}

static SceneCamera calibrated(void) {
    SceneCamera camera = scene_camera_default();
    camera.kind = CAMERA_OPENCV;
    camera.opencv = (__typeof__(camera.opencv)){500, 520, 310, 245, 640, 480, {-0.25, 0.08, 0.002, -0.001, 0.01}};
    return camera;
}

static vec3 point_at_depth(Context scene, vec2 film, vec2 lens, float depth) {
    Ray ray = camera_ray(scene, film, lens);
    Camera camera = constants(scene).camera;
    return unpack3(ray.origin) + unpack3(ray.direction) * ((depth - camera_depth(camera, unpack3(ray.origin))) /
                                                           dot(unpack3(ray.direction), unpack3(camera.forward)));
}

TEST(projection_inverts_the_ray_and_gives_its_density) {
    SceneCamera cameras[] = {camera_at(XYZ(1, 2, 3), XYZ(0, 1, 0), 70), camera_at(XYZ(1, 2, 3), XYZ(0, 1, 0), 40),
                             parallel_camera_at(XYZ(1, 2, 3), XYZ(0, 0, 0), 5), calibrated()};
    cameras[0].near = 0.5, cameras[0].shift[0] = 0.2, cameras[1].aperture = 0.3, cameras[1].focus = 2;
    for (size_t c = 0; c < COUNT_OF(cameras); c++) {
        PackedScene packed = pack_camera_alone(cameras[c], FILTER_BOX);
        Context scene = packed_context(&packed);
        for (uint32_t i = 0; i < 200; i++) {
            vec2 film = random_numbers(i).xy * vec2(64, 48), lens = sample_disk(random_numbers(i).zw),
                 across = vec2(0.5f, 0), down = vec2(0, 0.5f);
            Projection seen = camera_project(scene, point_at_depth(scene, film, lens, 4), lens);
            EXPECT(dot(seen.film - film, seen.film - film) < 1e-6f, "camera %zu: %g, %g came back as %g, %g", c, film.x,
                   film.y, seen.film.x, seen.film.y);
            vec3 patch =
                cross(point_at_depth(scene, film + across, lens, 4) - point_at_depth(scene, film - across, lens, 4),
                      point_at_depth(scene, film + down, lens, 4) - point_at_depth(scene, film - down, lens, 4));
            EXPECT_NEAR(seen.density * abs(dot(patch, unpack3(camera_ray(scene, film, lens).direction))), 1, 2e-3);
            assert_true(camera_project(scene, point_at_depth(scene, film, lens, -1), lens).density == 0);
        }
        packed_scene_free(&packed);
    }
}

static void expect_seen_at(SceneCamera camera, vec3 point, vec2 lens, float x, float y) {
    PackedScene packed = pack_camera_alone(camera, FILTER_BOX);
    vec2 film = camera_project(packed_context(&packed), point, lens).film;
    EXPECT(abs(film.x - x) + abs(film.y - y) < 1e-3f, "seen at %g, %g, not %g, %g", film.x, film.y, x, y);
    packed_scene_free(&packed);
}

TEST(cameras_keep_their_conventions) {
    SceneCamera camera = camera_at(XYZ(0, 0, 0), XYZ(0, 0, -1), 90);
    expect_seen_at(camera, vec3(1, 2, -2), 0, 44, 0);
    camera.axis = AXIS_WIDTH, camera.aperture = 0.5, camera.focus = 2;
    expect_seen_at(camera, vec3(2, 0, -2), vec2(0.6f, -0.3f), 64, 24); /* In focus, so the lens does not matter. */
    camera.to_world.m[0][0] = -1;
    expect_seen_at(camera, vec3(2, 0, -2), 0, 0, 24);
    expect_seen_at(parallel_camera_at(XYZ(0, 0, 0), XYZ(0, 0, -1), 4), vec3(1, -1, -7), 0, 44, 36);

    double x = 0.3, y = 0.2, r2 = x * x + y * y,
           radial = 1 - 0.25 * r2 + 0.08 * r2 * r2 + 0.01 * r2 * r2 * r2; /* As OpenCV documents it. */
    double u = 500 * (x * radial + 2 * 0.002 * x * y - 0.001 * (r2 + 2 * x * x)) + 310,
           v = 520 * (y * radial + 0.002 * (r2 + 2 * y * y) - 2 * 0.001 * x * y) + 245;
    expect_seen_at(calibrated(), vec3(0.3f, -0.2f, -1), 0, (float)(u + 0.5) / 10, (float)(v + 0.5) / 10);
}

TEST(pixel_filters_are_sampled_by_their_shape) {
    enum { CELLS = 30, DRAWS = 200000 };
    for (FilterKind kind = FILTER_BOX; kind <= FILTER_GAUSSIAN; kind++) {
        PackedScene packed = pack_camera_alone(scene_camera_default(), kind);
        double seen[CELLS] = {0}, expected[CELLS], total = 0, radius = scene_filter_default(kind).radius;
        for (uint32_t i = 0; i < DRAWS; i++)
            seen[min((int)((sample_filter(packed_context(&packed), random_numbers(i).x) / radius + 1) / 2 * CELLS),
                     CELLS - 1)]++;
        for (int i = 0; i < CELLS; i++) {
            double x = ((i + 0.5) / CELLS * 2 - 1) * radius;
            total += expected[i] = kind == FILTER_BOX    ? 1
                                   : kind == FILTER_TENT ? 1 - fabs(x)
                                                         : exp(-2 * x * x) - exp(-4.5);
        }
        for (int i = 0; i < CELLS; i++) expected[i] *= DRAWS / total;
        expect_counts_fit("filter", seen, expected, CELLS);
        packed_scene_free(&packed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(projection_inverts_the_ray_and_gives_its_density),
                                       cmocka_unit_test(cameras_keep_their_conventions),
                                       cmocka_unit_test(pixel_filters_are_sampled_by_their_shape)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
