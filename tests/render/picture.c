#include "render/picture.h"

#include "device/vulkan/instance.h"
#include "scene/check.h"

#include <string.h>

static bool on_vulkan;

void choose_test_device(int argument_count, char **arguments) {
    on_vulkan = argument_count > 1 && strcmp(arguments[1], "vulkan") == 0;
}

void use_vulkan(RenderSettings *settings) {
    EXPECT(vulkan_instance()->count > 0, "these tests need a Vulkan device, such as Mesa's lavapipe");
    VkLayerProperties layers[64];
    uint32_t count = COUNT_OF(layers);
    vkEnumerateInstanceLayerProperties(&count, layers);
    while (count && strcmp(layers[count - 1].layerName, "VK_LAYER_KHRONOS_validation") != 0) count--;
    EXPECT(count, "these tests need the Khronos validation layer");
    settings->device = DEVICE_GPU, settings->gpu = 0;
}

RenderSettings settings_for(SceneCamera camera, uint32_t side, uint32_t samples) {
    RenderSettings settings = {camera,
                               scene_filter_default(FILTER_BOX),
                               side,
                               side,
                               {0, 0, side, side},
                               samples,
                               .max_bounces = NONE,
                               .threads = 2,
                               .device = DEVICE_CPU,
                               .keep_instances = true};
    if (on_vulkan) use_vulkan(&settings);
    return settings;
}

Picture take_picture(const Scene *scene, RenderSettings settings) {
    Error error;
    EXPECT_OK(scene_check(scene, &error), error);
    Render *render = render_create(scene, &settings, &error);
    EXPECT_OK(render && render_run(render, NULL, NULL, &error), error);
    Picture picture = {.statistics = *render_statistics(render),
                       .warning_count = render_statistics(render)->warnings.count};
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        if (layer >= LAYER_DEPTH ? settings.labels : layer < LAYER_EMISSION || settings.parts)
            EXPECT_OK(render_layer(render, layer, &picture.layers[layer], &error), error);
    render_destroy(render);
    assert_int_equal(picture.statistics.non_finite_samples, 0);
    return picture;
}

void picture_free(Picture *picture) {
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) image_free(&picture->layers[layer]);
}

float pixel_at(const Image *image, uint32_t x, uint32_t y, uint32_t channel) {
    return ((const float *)image->pixels)[((size_t)y * image->width + x) * image->channels + channel];
}

double strip_mean(const Image *image, uint32_t channel, uint32_t x0, uint32_t x1) {
    double sum = 0;
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = x0; x < x1; x++) sum += pixel_at(image, x, y, channel);
    return sum / image->height / (x1 - x0);
}

double image_mean(const Image *image, uint32_t channel) { return strip_mean(image, channel, 0, image->width); }

double mean_and_free(Scene *scene, RenderSettings settings) {
    Picture picture = take_picture(scene, settings);
    double mean = image_mean(&picture.layers[LAYER_COLOR], 1);
    picture_free(&picture), scene_free(scene);
    return mean;
}

void expect_agreement(const Image *a, const Image *b, const char *what) {
    double mean = image_mean(a, 1), difference = image_mean(b, 1) - mean, squares = 0,
           count = (double)image_pixel_count(a);
    for (uint32_t y = 0; y < a->height; y++)
        for (uint32_t x = 0; x < a->width; x++)
            squares += pow(pixel_at(b, x, y, 1) - pixel_at(a, x, y, 1) - difference, 2);
    double error = sqrt(squares / (count - 1) / count);
    EXPECT(4 * error < 0.02 * mean, "%s: too noisy to show a 2%% bias: %g +- %g", what, mean, error);
    EXPECT(fabs(difference) <= 4 * error + 1e-5 * mean, "%s: %g against %g, +- %g", what, mean, mean + difference,
           error); /* 1e-5 is rounding. */
}
