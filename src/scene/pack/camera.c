/* The camera and its pixel filter. */
#include "scene/pack/packer.h"

static double filter_height(SceneFilter filter, double x) {
    double turn = M_PI * x / filter.radius, spread = 2.0 * filter.deviation * filter.deviation;
    switch (filter.kind) {
    case FILTER_TENT: return filter.radius - fabs(x);
    case FILTER_GAUSSIAN: return exp(-x * x / spread) - exp(-(double)filter.radius * filter.radius / spread);
    case FILTER_BLACKMAN_HARRIS:
        return 0.35875 + 0.48829 * cos(turn) + 0.14128 * cos(2 * turn) + 0.01168 * cos(3 * turn);
    case FILTER_BOX: break;
    }
    return 1;
}

static void fill_quantiles(SceneFilter filter, float *quantiles) {
    enum { SLICES = 2048 };
    double width = (double)filter.radius / SLICES, heights[SLICES], total = 0, reached = 0;
    for (int i = 0; i < SLICES; i++) total += heights[i] = filter_height(filter, (i + 0.5) * width - filter.radius);
    for (uint32_t step = 0, slice = 0; step <= FILTER_STEPS; step++) {
        double wanted = total * pow((double)step / FILTER_STEPS, 2);
        while (slice + 1 < SLICES && reached + heights[slice] <= wanted) reached += heights[slice++];
        quantiles[step] =
            (float)((slice + (heights[slice] > 0 ? (wanted - reached) / heights[slice] : 1)) * width - filter.radius);
    }
}

static void set_intrinsics(Camera *camera, const SceneCamera *given, double width, double height) {
    if (given->kind == CAMERA_OPENCV) {
        const double *distortion = given->opencv.distortion;
        camera->scale_x = (float)(given->opencv.width / width / given->opencv.fx);
        camera->scale_y = (float)(given->opencv.height / height / given->opencv.fy);
        camera->offset_x = (float)(-(given->opencv.cx + 0.5) / given->opencv.fx);
        camera->offset_y = (float)(-(given->opencv.cy + 0.5) / given->opencv.fy);
        camera->k1 = (float)distortion[0], camera->k2 = (float)distortion[1], camera->k3 = (float)distortion[4];
        camera->p1 = (float)distortion[2], camera->p2 = (float)distortion[3];
        return;
    }
    double wide = width * given->pixel_aspect;
    const double sides[] = {[AXIS_HEIGHT] = height,
                            [AXIS_WIDTH] = wide,
                            [AXIS_DIAGONAL] = hypot(wide, height),
                            [AXIS_SHORTER] = fmin(wide, height),
                            [AXIS_LONGER] = fmax(wide, height)};
    double pixel =
        (given->kind == CAMERA_ORTHOGRAPHIC ? given->extent : 2 * tan(given->extent / 2)) / sides[given->axis];
    camera->scale_x = (float)(pixel * given->pixel_aspect), camera->scale_y = (float)pixel;
    camera->offset_x = (float)(pixel * wide * (given->shift[0] - 0.5));
    camera->offset_y = (float)(pixel * height * (-given->shift[1] - 0.5));
}

bool pack_camera(Packer *packer, Error *error) {
    const SceneCamera *given = &packer->options->camera;
    PackedScene *packed = packer->packed;
    Double3 forward = -double3_unit(transform_column(&given->to_world, 2));
    Double3 right = double3_unit(double3_cross(forward, transform_column(&given->to_world, 1)));
    Double3 down = double3_cross(forward, right);
    if (!(double3_length(down) > 0.5))
        return fail(error, TALBOT_ERR_INPUT, "the camera's transform has no direction of view");
    if (transform_determinant(&given->to_world) < 0) right = -right;

    Camera *camera = &packed->tables.constants.camera;
    *camera = (Camera){.position = float3_of(transform_column(&given->to_world, 3) - packed->origin),
                       .right = float3_of(right),
                       .down = float3_of(down),
                       .forward = float3_of(forward),
                       .aperture = (float)given->aperture,
                       .focus = given->aperture > 0 ? (float)given->focus : 1,
                       .near = (float)given->near,
                       .far = (float)fmin(given->far, 2.0 * FAR_AWAY),
                       .orthographic = given->kind == CAMERA_ORTHOGRAPHIC};
    set_intrinsics(camera, given, packer->options->width, packer->options->height);
    if (camera->k1 != 0 || camera->k2 != 0 || camera->k3 != 0 || camera->p1 != 0 || camera->p2 != 0)
        packed->uses.features |= FEATURE_DISTORTION;

    if (!ALLOCATE_TABLE(packed, filter_offsets, FILTER_STEPS + 1, error)) return false;
    fill_quantiles(packer->options->filter, packed->tables.filter_offsets);
    return true;
}
