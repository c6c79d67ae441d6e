/* Renders for tests, on the device that the program was started for. */
#pragma once
#include "render/render.h"
#include "support/staging.h"

typedef struct {
    Image layers[LAYER_COUNT];
    RenderStatistics statistics;
    size_t warning_count;
} Picture;

/* With the argument "vulkan", settings_for() names the first Vulkan device. */
void choose_test_device(int argument_count, char **arguments);
/* Fails the test if there is none, or if the validation layer is not installed. */
void use_vulkan(RenderSettings *settings);

/* A square image with a box filter. */
RenderSettings settings_for(SceneCamera camera, uint32_t side, uint32_t samples);

/* Fails the test on an error or on a sample that is not finite. */
Picture take_picture(const Scene *scene, RenderSettings settings);
void picture_free(Picture *picture);

float pixel_at(const Image *image, uint32_t x, uint32_t y, uint32_t channel);
/* Over columns x0 up to x1. */
double strip_mean(const Image *image, uint32_t channel, uint32_t x0, uint32_t x1);
double image_mean(const Image *image, uint32_t channel);

/* The mean of the green channel. Frees the scene. */
double mean_and_free(Scene *scene, RenderSettings settings);

/* For images with different seeds: their means differ by less than four standard errors, and those are so small that a
 * bias of 2% would show. Pixels are independent, so the spread of their differences gives the error. */
void expect_agreement(const Image *a, const Image *b, const char *what);
