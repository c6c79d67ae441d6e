/* The state of a path between stages, and the first stage. The stages, in order:
 *
 *   path_start
 *   path_fly       in a body, cuts the ray short
 *   (trace)        then path_escape or path_stop for a miss, or surface_at and path_arrive for a hit. At a site:
 *   light_choice_start, light_choice_step, light_numbers, light_sample, light_sample_with_material
 *   path_connect   makes a shadow ray; (trace) and shadow_cross finish it
 *   path_scatter   makes the next ray
 */
#ifndef KERNEL_INTEGRATOR_PATH_H
#define KERNEL_INTEGRATOR_PATH_H
#include "kernel/camera/camera.h"
#include "kernel/fields.h"
#include "kernel/sampling/sobol.h"

/* One sample may be several paths, which share their camera ray. */
#define BRANCH_WHOLE 0u
#define BRANCH_DIFFUSE 1u /* With split lobes: the two halves of the first hit. */
#define BRANCH_SPECULAR 2u
#define BRANCH_LABEL 3u /* Through the pixel's centre. Its "radiance" is the first surface's depth and id. */
#define PATH_BRANCH 0x3u
#define PATH_ALIVE 0x4u
#define PATH_SPREAD 0x8u        /* It has left a lobe that is not a delta. */
#define PATH_GUIDED 0x10u       /* It has given the denoiser's guides. */
#define PATH_WILL_SCATTER 0x20u /* These two say why its ray was cut short. */
#define PATH_WILL_LEAVE 0x40u
#define PATH_UNRIVALLED 0x80u /* Its site draws no light sample. */

/* clang-format off */
#define PATH_FIELDS(FIELD) \
    FIELD(vec3, throughput, true) \
    FIELD(vec3, diffuse_share, FOR_FEATURES(FEATURE_PARTS)) /* Of the first scattering. */ \
    FIELD(uvec2, bodies, FOR_FEATURES(FEATURE_BODIES)) \
    FIELD(vec3, outward, FOR_FEATURES(FEATURE_SCATTERING)) /* Back through the surface that it last left. */ \
    FIELD(float, guided_step, FOR_FEATURES(FEATURE_SCATTERING)) /* The chance that guiding drew its direction. */ \
    FIELD(uint, flights, FOR_FEATURES(FEATURE_SCATTERING)) \
    FIELD(vec3, last_position, has_light_kind(scene, KINDS_LOCAL)) /* Where it last scattered, as light sampling saw it. */ \
    FIELD(vec3, last_normal, has_light_kind(scene, KINDS_LOCAL)) \
    FIELD(float, last_density, true) /* Of its direction. 0 after the camera or a delta lobe, which have no rival. */ \
    FIELD(float, etendue, true) /* Undoes the eta^2 in its throughput. */ \
    FIELD(uint, key, true) /* Its sequence: the seed and the pixel. */ \
    FIELD(uint, index, true) /* Its sample. */ \
    FIELD(uint, sites, true) /* How many it has been to. */ \
    FIELD(uint, bounces, true) /* The same, without those that it went straight through. */ \
    FIELD(uint, flags, true)

/* A Ray, in the registers of a stage. */
#define SEGMENT_FIELDS(FIELD) \
    FIELD(vec3, origin, true) \
    FIELD(vec3, direction, true) \
    FIELD(float, reach, true) \
    FIELD(uint, seed, true)
/* clang-format on */
STRUCT(Path){PATH_FIELDS(DECLARE_FIELD)};
STRUCT(Segment){SEGMENT_FIELDS(DECLARE_FIELD)};

/* A path, and the ray that it takes next. */
STRUCT(Flight) {
    Path path;
    Segment ray;
};

FUNCTION Ray ray_of(Segment segment) {
    Ray ray = {pack3(segment.origin), segment.reach, pack3(segment.direction), segment.seed};
    return ray;
}

FUNCTION Segment segment_of(Ray ray) {
    Segment segment = {unpack3(ray.origin), unpack3(ray.direction), ray.reach, ray.seed};
    return segment;
}

FUNCTION uint path_branch(Path path) { return path.flags & PATH_BRANCH; }

/* The branches of one sample, as a range. */
FUNCTION uint first_branch(Context scene, bool labels) {
    return labels ? BRANCH_LABEL : has_feature(scene, FEATURE_SPLIT_LOBES) ? BRANCH_DIFFUSE : BRANCH_WHOLE;
}
FUNCTION uint last_branch(uint first) { return first == BRANCH_DIFFUSE ? BRANCH_SPECULAR : first; }

/* A site has two groups of numbers. */
#define NUMBERS_FOR_LIGHT 1u   /* x, y: the point; z: which light. */
#define NUMBERS_FOR_SCATTER 2u /* x, y: the direction; z: which lobe; w: roulette. */

FUNCTION uint path_key(Path path) {
    return path.key + path_branch(path) * 0x632be5abu + (path.sites >> 14) * 0x85157af5u;
}
FUNCTION uint path_group(Path path, uint purpose) { return 2u * (path.sites & 0x3fffu) + purpose; }
FUNCTION vec4 path_numbers(Path path, uint purpose) {
    return sobol_point(path_key(path), path.index, path_group(path, purpose));
}
/* x: the distance; y: which channel; z: whether guided. Until its first site, a sample's branches fly together. */
FUNCTION vec4 flight_numbers(Path path) {
    return sobol_point((path.sites == 0u ? path.key : path_key(path)) + 0x2c1b3c6du * (1u + (path.flights >> 16)),
                       path.index, path.flights & 0xffffu);
}
FUNCTION uint ray_seed(Path path, uint purpose) {
    return hash_pair(hash_pair(path_key(path), path.index), path_group(path, purpose));
}

/* x and y are in the whole film, so a crop has the same pixels. */
FUNCTION Flight path_start(Context scene, uint x, uint y, uint index, uint branch) {
    Path path = {PATH_FIELDS(ZERO_FIELD)};
    path.throughput = splat3(1.0f), path.etendue = 1.0f, path.index = index;
    path.bodies = uvec2(constants(scene).camera_bodies_top, constants(scene).camera_bodies_rest);
    path.key = hash_pair(constants(scene).seed, y * constants(scene).film_width + x);
    vec4 u = sobol_point(path.key, index, 0u);
    vec2 film = vec2(to_float(to_int(x)), to_float(to_int(y))) + 0.5f, lens = vec2(0.0f, 0.0f);
    if (branch != BRANCH_LABEL)
        film += vec2(sample_filter(scene, u.x), sample_filter(scene, u.y)), lens = sample_disk(u.zw);
    Flight flight = {path, segment_of(camera_ray(scene, film, lens))};
    flight.ray.seed = ray_seed(path, 0u);
    flight.path.flags = PATH_ALIVE | branch;
    return flight;
}

#endif
