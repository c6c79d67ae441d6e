/* One scene that uses nearly everything, on every device and schedule. */
#include "device/vulkan/gpu_device.h"
#include "kernel/swatch.h"
#include "render/picture.h"

#include <string.h>

enum { SIDE = 20, SAMPLES = 24 };

static Scene showroom(void) {
    Scene scene = scene_default();
    NamedMaterial zoo[MOST_NAMED_MATERIALS];
    size_t count = material_zoo(0.4f, zoo);
    uint32_t ball = add_mesh(&scene, ball_mesh(40, 20));
    for (size_t i = 0; i < count; i++) {
        Transform place =
            transform_compose(transform_translation(XYZ(i % 5 - 2.0, 0.4, floor(i / 5.0) - 2)), transform_scaling(0.4));
        add_instance(&scene, i % 2 ? ball : UNIT_SPHERE, zoo[i].material, place);
    }
    SceneMaterial floor = diffuse_material(0.7f), veil = gltf_glass(0, 0);
    SceneTexture texture = scene_texture_default(TEXTURE_IMAGE);
    texture.image = add_image(&scene, (Image){2, 2, 1, PIXELS_U8, (uint8_t[]){60, 255, 200, 90}});
    floor.inputs[INPUT_COLOR].texture = veil.inputs[INPUT_OPACITY].texture = add_texture(&scene, texture);
    add_level(&scene, floor, 0, 4), add_level(&scene, veil, 1, 1), add_level(&scene, lamp_material(2), 7, -2),
        add_sphere(&scene, lamp_material(2), XYZ(5, 2, 0), 1);
    add_box(&scene, invisible_material((SceneMedium){{0.1f}, {0.3f, 0.5f, 0.9f}, 0.4f}), XYZ(-1, 1, -1), 0.9);
    add_sphere(&scene, solid_material(1.4f, (SceneMedium){{1, 0, 1}, {20, 20, 20}}), XYZ(1.5, 1.5, 1), 0.4);
    set_sunny_sky(&scene), add_light(&scene, LIGHT_SPOT, XYZ(0, 4, 0), XYZ(0, -1, 0), 5),
        add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(1, -2, 0), 1);
    return scene;
}

static RenderSettings view(void) { return settings_for(camera_at(XYZ(0, 6, 3), 0, 40), SIDE, SAMPLES); }

static bool always(void *context, double fraction) { return (void)context, (void)fraction, true; }

/* Destroys the device. */
static Film film_from(Device *device, uint32_t pass_count) {
    Scene scene = showroom();
    assert_true(ARRAY_PUSH(scene.cameras, view().camera, &(Error){0}));
    PackedScene packed = pack_and_free(&scene, MIS_POWER);
    Film film;
    Error error;
    EXPECT_OK(film_create(&film, (uint32_t[]){20, 12, 44, 36}, false, &error) && device->load(device, &packed, &error),
              error);
    for (uint32_t i = 0; i < pass_count; i++)
        EXPECT_OK(device->run(device, &(Pass){i * SAMPLES, SAMPLES, false, always}, &film, &error), error);
    device->destroy(device), packed_scene_free(&packed);
    return film;
}

static void expect_same_bits(const Film *film, Film other) {
    assert_true(film->pixels[0].radiance[0] > 0);
    assert_memory_equal(film->pixels, other.pixels, film_pixel_count(film) * sizeof *film->pixels);
    film_free(&other);
}

TEST(the_thread_count_changes_no_bit) {
    Film one = film_from(cpu_device_create(1, best_instruction_set(), &(Error){0}), 2);
    expect_same_bits(&one, film_from(cpu_device_create(2, best_instruction_set(), &(Error){0}), 2));
    expect_same_bits(&one, film_from(cpu_device_create(7, best_instruction_set(), &(Error){0}), 2));
    film_free(&one);
}

/* Devices take the same paths until a rounding sends one elsewhere, so nearly all pixels are alike. */
static void expect_same_paths(const Film *film, Film other) {
    size_t different = 0;
    double sum = 0, other_sum = 0;
    for (size_t i = 0; i < film_pixel_count(film); i++) {
        different += fabs(other.pixels[i].radiance[1] / film->pixels[i].radiance[1] - 1) > 1e-3;
        sum += film->pixels[i].radiance[1], other_sum += other.pixels[i].radiance[1];
    }
    assert_in_range(different, 0, film_pixel_count(film) / 20);
    EXPECT_NEAR(other_sum / sum, 1, 0.003);
    assert_int_equal(other.non_finite, 0);
    film_free(&other);
}

static GpuDevice *open_gpu(void) {
    use_vulkan(&(RenderSettings){0});
    Error error;
    Device *device = gpu_device_create(0, 2, &error);
    EXPECT_OK(device, error);
    return (GpuDevice *)device;
}

TEST(instruction_sets_and_vulkan_agree) {
    Film best = film_from(cpu_device_create(2, best_instruction_set(), &(Error){0}), 1);
    for (InstructionSet set = 0; set < best_instruction_set(); set++)
        expect_same_paths(&best, film_from(cpu_device_create(2, set, &(Error){0}), 1));
    expect_same_paths(&best, film_from(&open_gpu()->base, 1));
    GpuDevice *chunked = open_gpu();
    chunked->gpu.largest_allocation = 16384;
    expect_same_paths(&best, film_from(&chunked->base, 1));
    film_free(&best);
}

TEST(pausing_paths_changes_no_bit) {
    Film usual = film_from(&open_gpu()->base, 1);
    GpuDevice *halting = open_gpu();
    halting->most_steps = 1, halting->thread_count = 3 * WORKGROUP_SIZE;
    expect_same_bits(&usual, film_from(&halting->base, 1));
    film_free(&usual);
}

static PFN_vkQueueSubmit real_submit;
static int submissions_left;

static VkResult submit_until_lost(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    return submissions_left-- > 0 ? real_submit(queue, count, submits, fence) : VK_ERROR_DEVICE_LOST;
}

TEST(a_lost_gpu_keeps_the_image_so_far) {
    Scene scene = scene_default();
    set_sky(&scene, 2);
    RenderSettings settings = settings_for(scene_camera_default(), 8, 1 << 30);
    use_vulkan(&settings);
    Error error;
    Image image;
    Render *render = render_create(&scene, &settings, &error);
    real_submit = vkQueueSubmit, vkQueueSubmit = submit_until_lost, submissions_left = 20;
    assert_false(render_run(render, NULL, NULL, &error));
    vkQueueSubmit = real_submit;
    assert_true(error.status == TALBOT_ERR_DEVICE && strstr(error.message, "lost"));
    EXPECT_OK(render_layer(render, LAYER_COLOR, &image, &error), error);
    assert_true(image_mean(&image, 1) == 2);
    image_free(&image), render_destroy(render), scene_free(&scene);
}

TEST(a_crop_has_the_whole_images_pixels) {
    Scene scene = showroom();
    RenderSettings settings = view();
    Picture whole = take_picture(&scene, settings);
    memcpy(settings.crop, (uint32_t[]){5, 7, 14, 10}, sizeof settings.crop);
    Picture part = take_picture(&scene, settings);
    for (uint32_t i = 0; i < 27; i++)
        EXPECT_NEAR(pixel_at(&part.layers[LAYER_COLOR], i % 9, i / 9, 1),
                    pixel_at(&whole.layers[LAYER_COLOR], 5 + i % 9, 7 + i / 9, 1), 1e-5);
    picture_free(&whole), picture_free(&part), scene_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_thread_count_changes_no_bit), cmocka_unit_test(instruction_sets_and_vulkan_agree),
        cmocka_unit_test(pausing_paths_changes_no_bit), cmocka_unit_test(a_lost_gpu_keeps_the_image_so_far),
        cmocka_unit_test(a_crop_has_the_whole_images_pixels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
