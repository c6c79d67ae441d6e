#include "api/staging.h"

#include <stdio.h>
#include <string.h>

static const double FRAME_MARGIN = 1.1;
enum { FRAMED_POINTS = 1 << 18, SPHERE_POINTS = 128 }; /* Enough of the vertices to find a model's outline. */

Double3 nearest_axis(Double3 direction) {
    Double3 size = __builtin_elementwise_abs(direction), axis = 0;
    int nearest = size.y >= size.x && size.y >= size.z ? 1 : size.z >= size.x ? 2 : 0;
    axis[nearest] = copysign(1, direction[nearest]);
    return axis;
}

static bool given(const double *option) { return !isnan(*option); }

static Double3 option_or(const double *option, Double3 otherwise) {
    return given(option) ? (Double3){option[0], option[1], option[2]} : otherwise;
}

static bool pick_camera(const Scene *scene, const char *name, SceneCamera *camera, Error *error) {
    size_t count = scene->cameras.count, index = scene->settings.camera < count ? scene->settings.camera : 0;
    char list[1024] = "";
    if (name) index = *name && !name[strspn(name, "0123456789")] ? strtoull(name, NULL, 10) : count;
    for (size_t i = count; name && i--;)
        if (scene->cameras.items[i].name && strcmp(scene->cameras.items[i].name, name) == 0) index = i;
    *camera = index < count ? scene->cameras.items[index] : scene_camera_default();
    camera->name = NULL;
    if (index < count || !name) return true;
    for (size_t i = 0, used = 0; i < count && used < sizeof list; i++) {
        const char *known = scene->cameras.items[i].name;
        used += snprintf(list + used, sizeof list - used, "%s%zu%s%s", i ? ", " : "", i, known ? " " : "",
                         known ? known : "");
    }
    return fail(error, TALBOT_ERR_ARGUMENT, "there is no camera \"%s\"; the scene has %s", name, count ? list : "none");
}

static void set_projection(const talbot_camera_options *options, const RenderSettings *settings, SceneCamera *camera) {
    const double *k = options->intrinsics;
    if (given(&options->fov)) camera->kind = CAMERA_PERSPECTIVE, camera->extent = radians_from(options->fov);
    if (given(&options->ortho_height)) camera->kind = CAMERA_ORTHOGRAPHIC, camera->extent = options->ortho_height;
    if (given(&options->fov) || given(&options->ortho_height)) camera->axis = AXIS_HEIGHT;
    if (!given(k)) return;
    camera->kind = CAMERA_OPENCV, camera->pixel_aspect = 1, camera->shift[0] = camera->shift[1] = 0;
    camera->opencv = (__typeof__(camera->opencv)){k[0], k[1], k[2], k[3], settings->width, settings->height};
    memcpy(camera->opencv.distortion, options->distortion, sizeof options->distortion);
}

/* The way from a model to the camera that frames it. Its front is +z, or -y if z is up. */
static Double3 framing_direction(const Stage *stage, Double3 up) {
    Double3 front = fabs(up.z) > 0.7 ? (Double3){0, -copysign(1, up.z), 0} : (Double3){0, 0, 1};
    Double3 right = double3_unit(double3_cross(up, front)), size = stage->bounds.high - stage->bounds.low;
    double width = double3_dot(size, __builtin_elementwise_abs(right));
    double height = double3_dot(size, __builtin_elementwise_abs(up));
    double depth = double3_dot(size, __builtin_elementwise_abs(front));
    const double thin = 0.3;
    if (height < 0.1 * fmin(width, depth)) return double3_unit(front + 1.2 * up);
    /* A room that lights itself is seen through its open side, and a flat model face on. */
    if (stage->lighting == LIT_BY_ITSELF || depth < thin * fmax(width, height)) return front;
    if (width < 0.1 * fmin(depth, height)) return right;
    return double3_unit(front + 0.45 * right + 0.28 * up);
}

/* Looks past an up that lies along the view, unless the user gave it. */
static bool aim(Double3 eye, Double3 target, Double3 up, bool up_given, Transform *frame, Error *error) {
    return transform_look_at(eye, target, up, frame) || (!up_given && transform_look_at(eye, target, -up.zxy, frame)) ||
           fail(error, TALBOT_ERR_ARGUMENT, "eye and target must differ, and up must not lie along the view");
}

static Double3 outline_point(const SceneMesh *mesh, size_t index) {
    if (mesh) return double3_from(mesh->positions + 3 * index);
    double height = 1 - (2 * (double)index + 1) / SPHERE_POINTS, angle = (double)index * M_PI * (3 - sqrt(5));
    return sqrt(1 - height * height) * (Double3){cos(angle), sin(angle), 0} + (Double3){0, 0, height};
}

/* How far back from frame's origin a camera must stand to see all, given the tangent of its vertical half angle.
 * With a tangent of 0 it returns the half height that an orthographic view needs. */
static double reach_to_fit(const Scene *scene, const Transform *frame, double tangent, double aspect) {
    double reach = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.items[i];
        const SceneMesh *mesh = instance->mesh == UNIT_SPHERE ? NULL : &scene->meshes.items[instance->mesh];
        size_t count = mesh ? mesh->vertex_count : SPHERE_POINTS;
        for (size_t k = 0; k < count; k += count / (FRAMED_POINTS / scene->instances.count + 4) + 1) {
            Double3 point = transform_point(&instance->to_world, outline_point(mesh, k));
            Double3 local = transform_normal(frame, point - transform_column(frame, 3));
            double half_height = FRAME_MARGIN * fmax(fabs(local.x) / aspect, fabs(local.y));
            reach = fmax(reach, tangent > 0 ? local.z + half_height / tangent : half_height);
        }
    }
    return reach > 0 ? reach : 1;
}

static double framing_distance(const Stage *stage, const SceneCamera *camera, double aspect) {
    double tangent = camera->kind == CAMERA_PERSPECTIVE ? tan(camera->extent / 2)
                     : camera->kind == CAMERA_OPENCV    ? camera->opencv.height / 2 / camera->opencv.fy
                                                        : 0.3;
    double outside = 0.51 * double3_length(stage->bounds.high - stage->bounds.low);
    return fmax(reach_to_fit(&stage->scene, &camera->to_world, tangent, aspect), outside);
}

/* Places a bare model's camera, or moves the scene's. *target is what it looks at. */
static bool place(const Stage *stage, const talbot_camera_options *options, double aspect, SceneCamera *camera,
                  Double3 *target, Error *error) {
    bool bare = !stage->scene.cameras.count, up_given = given(options->up);
    Transform *frame = &camera->to_world;
    Double3 up = double3_unit(option_or(options->up, nearest_axis(transform_column(frame, 1))));
    Double3 eye = option_or(options->eye, transform_column(frame, 3));
    *target = option_or(options->target, (stage->bounds.low + stage->bounds.high) / 2);
    if (bare && !given(options->eye)) {
        Double3 back = framing_direction(stage, up);
        if (!aim(0, -back, up, up_given, frame, error)) return false;
        *frame = transform_compose(transform_translation(*target), *frame);
        eye = *target + back * framing_distance(stage, camera, aspect);
    }
    if (!bare && !given(options->target) && !up_given) {
        for (int row = 0; row < 3; row++) frame->m[row][3] = eye[row];
        return true;
    }
    bool mirrored = transform_determinant(frame) < 0; /* As pbrt's are: moving one must not flip the picture. */
    Double3 ahead = bare || given(options->target) ? *target : eye - transform_column(frame, 2);
    if (!aim(eye, ahead, up, up_given, frame, error)) return false;
    if (mirrored) *frame = transform_compose(*frame, transform_scaling((Double3){-1, 1, 1}));
    return true;
}

bool stage_camera(const Stage *stage, const talbot_camera_options *options, RenderSettings *settings, Error *error) {
    SceneCamera *camera = &settings->camera;
    if (!pick_camera(&stage->scene, options->name, camera, error)) return false;
    set_projection(options, settings, camera);
    double aspect = (double)settings->width / settings->height;
    Double3 target;
    if (!place(stage, options, aspect, camera, &target, error)) return false;
    if (options->ortho_height == 0) camera->extent = 2 * reach_to_fit(&stage->scene, &camera->to_world, 0, aspect);
    if (options->aperture > 0 && (camera->aperture == 0 || given(options->target))) {
        Double3 offset = transform_column(&camera->to_world, 3) - target;
        double depth = double3_dot(offset, double3_unit(transform_column(&camera->to_world, 2)));
        camera->focus = depth > 0 ? depth : double3_length(stage->bounds.high - stage->bounds.low) / 4;
    }
    if (given(&options->aperture)) camera->aperture = options->aperture;
    if (given(&options->focus)) camera->focus = options->focus;
    return true;
}
