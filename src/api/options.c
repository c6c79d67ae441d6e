#include "api/handles.h"
#include "base/parallel.h"
#include "image/denoise.h"

#include <string.h>

void talbot_render_options_init(talbot_render_options *options, size_t struct_size) {
    talbot_render_options defaults = {.struct_size = struct_size,
                                      .bounces = TALBOT_BOUNCES_AUTO,
                                      .gpu = TALBOT_BEST_GPU,
                                      .camera = {.eye = {NAN, NAN, NAN},
                                                 .target = {NAN, NAN, NAN},
                                                 .up = {NAN, NAN, NAN},
                                                 .fov = NAN,
                                                 .ortho_height = NAN,
                                                 .intrinsics = {NAN, NAN, NAN, NAN},
                                                 .aperture = NAN,
                                                 .focus = NAN},
                                      .sky = {.turbidity = NAN, .strength = 1},
                                      .display.exposure = NAN};
    memcpy(options, &defaults, struct_size < sizeof defaults ? struct_size : sizeof defaults);
}

static const double LARGEST = 1e30; /* Leaves floats room for a product. */

static bool within(const double *values, size_t count, double low, double high) {
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= low && values[i] <= high)) return false;
    return true;
}

static bool unset_or_within(const double *values, size_t count, double low, double high) {
    return isnan(values[0]) || within(values, count, low, high);
}

bool display_check(talbot_display display, Error *error) {
    return REQUIRE(talbot_tonemap_name(display.tonemap), error, "there is no such tone map") &&
           REQUIRE(unset_or_within(&display.exposure, 1, -100, 100), error, "exposure must be from -100 to 100 stops");
}

static bool check_camera(const talbot_camera_options *c, Error *error) {
    int projections = !isnan(c->fov) + !isnan(c->ortho_height) + !isnan(c->intrinsics[0]);
    Double3 view = {c->target[0] - c->eye[0], c->target[1] - c->eye[1], c->target[2] - c->eye[2]};
    return REQUIRE(unset_or_within(c->eye, 3, -LARGEST, LARGEST) && unset_or_within(c->target, 3, -LARGEST, LARGEST) &&
                       unset_or_within(c->up, 3, -LARGEST, LARGEST),
                   error, "eye, target and up must be finite") &&
           REQUIRE(double3_length(view) != 0, error, "eye and target must differ") &&
           REQUIRE(!within(c->up, 3, 0, 0), error, "up must not be zero") &&
           REQUIRE(projections < 2, error, "fov, ortho and intrinsics exclude each other") &&
           REQUIRE(!(c->fov <= 0 || c->fov >= 180), error, "fov must be above 0 and below 180 degrees") &&
           REQUIRE(unset_or_within(&c->ortho_height, 1, 0, LARGEST), error, "ortho must not be negative") &&
           REQUIRE(unset_or_within(c->intrinsics, 4, -LARGEST, LARGEST) &&
                       within(c->distortion, 5, -LARGEST, LARGEST) && !(c->intrinsics[0] <= 0 || c->intrinsics[1] <= 0),
                   error, "intrinsics must be finite, with fx and fy above 0") &&
           REQUIRE(!isnan(c->intrinsics[0]) || within(c->distortion, 5, 0, 0), error, "distortion needs intrinsics") &&
           REQUIRE(unset_or_within(&c->aperture, 1, 0, LARGEST), error, "aperture must not be negative") &&
           REQUIRE(!(c->focus <= 0 || c->focus > LARGEST), error, "focus must be above 0");
}

static bool check_sky(const talbot_sky_options *sky, Error *error) {
    return REQUIRE(sky->kind <= TALBOT_SKY_DAYLIGHT, error, "there is no such kind of sky") &&
           REQUIRE(sky->kind != TALBOT_SKY_IMAGE || sky->image, error, "the sky's image is NULL") &&
           REQUIRE(within(sky->color, 3, 0, LARGEST) && within(&sky->strength, 1, 0, LARGEST), error,
                   "the sky's colour and strength must be from 0 to 1e30") &&
           REQUIRE(within(sky->sun, 1, -90, 90) && isfinite(sky->sun[1]), error,
                   "the sun's elevation must be from -90 to 90 degrees, and its azimuth finite") &&
           REQUIRE(unset_or_within(&sky->turbidity, 1, 1, 10), error, "turbidity must be from 1 to 10") &&
           REQUIRE(isnan(sky->turbidity) || sky->kind == TALBOT_SKY_DAYLIGHT, error, "turbidity needs a sun") &&
           REQUIRE(isfinite(sky->rotation), error, "the sky's rotation must be finite");
}

static bool check_film(const talbot_render_options *o, Error *error) {
    const uint32_t *crop = o->crop;
    return REQUIRE(!o->width == !o->height, error, "width and height must both be above 0") &&
           REQUIRE(o->width <= IMAGE_MAX_SIDE && o->height <= IMAGE_MAX_SIDE &&
                       (uint64_t)o->width * o->height <= IMAGE_MAX_PIXELS,
                   error, "size must be at most %d pixels a side and %d in all", IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS) &&
           REQUIRE(!(crop[0] | crop[1] | crop[2] | crop[3]) || (crop[0] < crop[2] && crop[1] < crop[3]), error,
                   "the crop is empty: X1 must be above X0, and Y1 above Y0") &&
           REQUIRE(!o->width || (crop[2] <= o->width && crop[3] <= o->height), error,
                   "the crop reaches outside the %ux%u image", o->width, o->height) &&
           REQUIRE(o->filter <= TALBOT_FILTER_BLACKMAN_HARRIS, error, "there is no such filter") &&
           REQUIRE(o->aovs >> TALBOT_LAYER_COUNT == 0, error, "there is no such AOV");
}

static bool check_method(const talbot_render_options *o, Error *error) {
    return REQUIRE(o->samples <= INT32_MAX, error, "samples must be below 2^31") &&
           REQUIRE(within(&o->seconds, 1, 0, LARGEST), error, "time must be finite and not negative") &&
           REQUIRE(o->bounces >= TALBOT_BOUNCES_AUTO, error, "bounces must not be negative") &&
           REQUIRE(o->seed <= INT64_MAX, error, "seed must be below 2^63") &&
           REQUIRE(o->threads <= MAX_THREADS, error, "threads must be at most %d", MAX_THREADS) &&
           REQUIRE(o->device <= TALBOT_DEVICE_GPU && o->gpu >= TALBOT_BEST_GPU, error, "there is no such device") &&
           REQUIRE(o->integrator <= TALBOT_INTEGRATOR_PATH, error, "there is no such integrator") &&
           REQUIRE(o->mis <= TALBOT_MIS_BSDF, error, "there is no such MIS mode") &&
           REQUIRE(within(&o->clamp, 1, 0, LARGEST), error, "clamp must be from 0 to 1e30") &&
           REQUIRE(!(o->unbiased && o->clamp > 0), error, "clamp is biased, so it cannot go with unbiased");
}

talbot_status talbot_render_options_check(const talbot_render_options *options, talbot_error *error) {
    ENSURE_ERROR(error);
    return status_from(
        REQUIRE_GIVEN(options, error) &&
            REQUIRE(options->struct_size == sizeof *options, error, "call talbot_render_options_init first") &&
            check_film(options, error) && check_method(options, error) && check_camera(&options->camera, error) &&
            check_sky(&options->sky, error) && display_check(options->display, error) &&
            (!(options->aovs >> TALBOT_LAYER_DENOISED & 1) || denoiser_available(error)),
        error);
}
