/* Perspective, thin-lens, orthographic and OpenCV cameras. Film coordinates are pixels from the top left corner. */
#ifndef KERNEL_CAMERA_CAMERA_H
#define KERNEL_CAMERA_CAMERA_H
#include "kernel/sampling/warp.h"
#include "kernel/tables.h"

/* From the pixel's centre, distributed as the filter, so that every sample weighs 1 and lands in one pixel. */
FUNCTION float sample_filter(Context scene, float u) {
    float place = sqrt(2.0f * min(u, 1.0f - u)) * to_float(FILTER_STEPS);
    int entry = min(to_int(place), to_int(FILTER_STEPS) - 1);
    float offset = mix(load_filter_offsets(scene, to_uint(entry)), load_filter_offsets(scene, to_uint(entry + 1)),
                       place - to_float(entry));
    return u < 0.5f ? offset : -offset;
}

/* A distorted point, and the Jacobian there, which is symmetric. */
STRUCT(Distorted) {
    vec2 point;
    float xx, xy, yy;
};

FUNCTION Distorted distort(Camera camera, vec2 p) {
    float r2 = dot(p, p), radial = 1.0f + r2 * (camera.k1 + r2 * (camera.k2 + r2 * camera.k3));
    float slope = 2.0f * (camera.k1 + r2 * (2.0f * camera.k2 + r2 * 3.0f * camera.k3));
    Distorted result;
    result.point = p * radial + vec2(2.0f * camera.p1 * p.x * p.y + camera.p2 * (r2 + 2.0f * p.x * p.x),
                                     2.0f * camera.p2 * p.x * p.y + camera.p1 * (r2 + 2.0f * p.y * p.y));
    result.xx = radial + slope * p.x * p.x + 2.0f * camera.p1 * p.y + 6.0f * camera.p2 * p.x;
    result.yy = radial + slope * p.y * p.y + 6.0f * camera.p1 * p.y + 2.0f * camera.p2 * p.x;
    result.xy = slope * p.x * p.y + 2.0f * (camera.p1 * p.x + camera.p2 * p.y);
    return result;
}

FUNCTION float distortion_determinant(Distorted at) { return at.xx * at.yy - at.xy * at.xy; }

/* By Newton's method. It stops where the model folds over, outside the range that a calibration covers. */
FUNCTION vec2 undistort(Camera camera, vec2 target) {
    vec2 p = target;
    UNROLLED
    for (int turn = 0; turn < 8; turn++) {
        Distorted at = distort(camera, p);
        vec2 miss = at.point - target;
        float determinant = distortion_determinant(at);
        if (determinant > 1e-3f)
            p -= vec2(at.yy * miss.x - at.xy * miss.y, at.xx * miss.y - at.xy * miss.x) / determinant;
    }
    return p;
}

FUNCTION Frame camera_frame(Camera camera) {
    Frame frame = {unpack3(camera.right), unpack3(camera.down), unpack3(camera.forward)};
    return frame;
}

/* lens is a point of the unit disk. The ray spans the clipping planes. */
FUNCTION Ray camera_ray(Context scene, vec2 film, vec2 lens) {
    Camera camera = constants(scene).camera;
    vec2 view = vec2(film.x * camera.scale_x + camera.offset_x, film.y * camera.scale_y + camera.offset_y);
    if (has_feature(scene, FEATURE_DISTORTION)) view = undistort(camera, view);
    bool parallel = camera.orthographic != 0u;
    vec2 start = lens * camera.aperture + (parallel ? view : vec2(0.0f, 0.0f));
    vec2 slope = (parallel ? vec2(0.0f, 0.0f) : view) - lens * (camera.aperture / camera.focus);
    vec3 ahead = vec3(slope.x, slope.y, 1.0f);
    float stretch = length(ahead);
    Frame frame = camera_frame(camera);
    Ray ray = {pack3(unpack3(camera.position) + to_world(frame, vec3(start.x, start.y, 0.0f) + ahead * camera.near)),
               min((camera.far - camera.near) * stretch, FAR_AWAY), pack3(to_world(frame, ahead / stretch)), 0u};
    return ray;
}

/* Along the camera's axis. */
FUNCTION float camera_depth(Camera camera, vec3 position) {
    return dot(position - unpack3(camera.position), unpack3(camera.forward));
}

STRUCT(Projection) {
    vec2 film;
    /* Square pixels of film for a unit of area at the point, across the ray: the camera's importance times the
     * geometry term. 0 if the point is clipped. */
    float density;
};

/* The inverse of camera_ray, for the same point of the lens. */
FUNCTION Projection camera_project(Context scene, vec3 position, vec2 lens) {
    Camera camera = constants(scene).camera;
    vec3 local = to_local(camera_frame(camera), position - unpack3(camera.position));
    bool parallel = camera.orthographic != 0u;
    float spread = parallel ? 1.0f : local.z;
    vec2 blur = lens * (camera.aperture / camera.focus);
    vec2 view = (local.xy - lens * camera.aperture + blur * local.z) / spread;
    vec2 slope = (parallel ? vec2(0.0f, 0.0f) : view) - blur;
    float density = sqrt(1.0f + dot(slope, slope)) / (square(spread) * camera.scale_x * camera.scale_y);
    if (has_feature(scene, FEATURE_DISTORTION)) {
        Distorted at = distort(camera, view);
        view = at.point, density *= max(distortion_determinant(at), 0.0f);
    }
    Projection projection = {
        vec2((view.x - camera.offset_x) / camera.scale_x, (view.y - camera.offset_y) / camera.scale_y),
        local.z > camera.near && local.z < camera.far ? density : 0.0f};
    return projection;
}

#endif
