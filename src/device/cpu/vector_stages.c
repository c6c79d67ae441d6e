#include "device/cpu/vector_stages.h"

#define STAGE static __attribute__((noinline)) void

/* A local copy of the tables cannot alias the block, so their addresses and constants stay in registers. */
#define FOR_EACH_LANE(scene, given, block)                                                                             \
    const Tables tables = *(given)->tables;                                                                            \
    (scene).tables = &tables;                                                                                          \
    const size_t lane_count = ((size_t)(block)->count + WIDEST_VECTOR - 1) & ~(size_t)(WIDEST_VECTOR - 1);             \
    _Pragma("clang loop vectorize(assume_safety) interleave(disable) unroll(disable)") for (size_t lane = 0;           \
                                                                                            lane < lane_count; lane++)

FUNCTION void start_with(const Context *given, Block *block, uint features) {
    Context scene = {
        .only = {.features = features | FEATURE_PARTS | FEATURE_BODIES | FEATURE_SCATTERING, .light_kinds = KINDS_ALL}};
    FOR_EACH_LANE(scene, given, block) {
        Flight flight = path_start(scene, block->x[lane], block->y[lane], block->index[lane], block->branch[lane]);
        write_path(scene, &block->path, lane, flight.path);
        write_segment(scene, &block->ray, lane, flight.ray);
    }
}

STAGE start_plain(const Context *scene, Block *restrict block) { start_with(scene, block, 0); }
STAGE start_distorted(const Context *scene, Block *restrict block) { start_with(scene, block, FEATURE_DISTORTION); }

void FOR_THIS_ISA(start_paths)(const Context *scene, Block *restrict block) {
    (has_feature(*scene, FEATURE_DISTORTION) ? start_distorted : start_plain)(scene, block);
}

void FOR_THIS_ISA(fly_paths)(const Context *given, Block *restrict block) {
    Context scene = {
        .only = {.features = FEATURE_BODIES | FEATURE_SCATTERING | (given->only.features & FEATURE_SURROUNDING)}};
    FOR_EACH_LANE(scene, given, block) {
        Flight flight = {read_path(scene, &block->path, lane), read_segment(scene, &block->ray, lane)};
        Flight cut = path_fly(scene, flight);
        bool flies = path_needs_flight(scene, flight.path);
        block->path.flags[lane] = flies ? cut.path.flags : flight.path.flags;
        block->path.flights[lane] = flies ? cut.path.flights : flight.path.flights;
        block->ray.reach[lane] = flies ? cut.ray.reach : flight.ray.reach;
    }
}

void FOR_THIS_ISA(draw_light_numbers)(const Context *given, Block *restrict block) {
    Context scene = {0};
    FOR_EACH_LANE(scene, given, block) {
        vec4 u = path_numbers(read_path(scene, &block->path, lane), NUMBERS_FOR_LIGHT);
        WRITE_vec3(block->light_numbers, u);
    }
}

FUNCTION void sample_kind(const Context *given, Block *block, uint kind) {
    Context scene = {.only = {.features = FEATURE_SKY_IMAGE, .light_kinds = kind}};
    FOR_EACH_LANE(scene, given, block) {
        if (block->light_kind[lane] != kind) continue;
        LightSample drawn = light_sample(scene, load_lights(scene, block->light[lane]), block->light_probability[lane],
                                         READ_vec3(block->site.position), READ_vec2(block->light_numbers));
        write_light_sample(scene, &block->light_sample, lane, drawn);
    }
}

STAGE sample_polygons(const Context *scene, Block *restrict block) { sample_kind(scene, block, KIND_POLYGON); }
STAGE sample_spheres(const Context *scene, Block *restrict block) { sample_kind(scene, block, KIND_SPHERE); }
STAGE sample_punctual(const Context *scene, Block *restrict block) { sample_kind(scene, block, KIND_PUNCTUAL); }
STAGE sample_directional(const Context *scene, Block *restrict block) { sample_kind(scene, block, KIND_DIRECTIONAL); }
STAGE sample_sky(const Context *scene, Block *restrict block) { sample_kind(scene, block, KIND_SKY); }

void FOR_THIS_ISA(sample_lights)(const Context *scene, Block *restrict block, uint kinds) {
    if (kinds & KIND_POLYGON) sample_polygons(scene, block);
    if (kinds & KIND_SPHERE) sample_spheres(scene, block);
    if (kinds & KIND_PUNCTUAL) sample_punctual(scene, block);
    if (kinds & KIND_DIRECTIONAL) sample_directional(scene, block);
    if (kinds & KIND_SKY) sample_sky(scene, block);
}

/* The fields of a feature that is off stay zero, which is neutral, and in lanes that costs less than asking. */
FUNCTION void shade_class(const Context *given, Block *block, uint traits) {
    Context scene = {.only = {.features = FEATURE_PARTS | FEATURE_BODIES | FEATURE_SCATTERING | FEATURE_TERMINATOR |
                                          FEATURE_SPLIT_LOBES,
                              .traits = traits,
                              .light_kinds = KINDS_ALL}};
    FOR_EACH_LANE(scene, given, block) {
        Path path = read_path(scene, &block->path, lane);
        Site site = read_site(scene, &block->site, lane);
        Bsdf bsdf = read_bsdf(scene, &block->bsdf, lane);
        Lobes lobes = path_lobes(scene, path, site, bsdf);
        Shadow shadow =
            path_connect(scene, path, site, bsdf, lobes, read_light_sample(scene, &block->light_sample, lane));
        write_connection(scene, &block->connection, lane, shadow.connection);
        write_segment(scene, &block->shadow_ray, lane, shadow.ray);
        Flight flight = path_scatter(scene, path, site, bsdf, lobes);
        write_path(scene, &block->path, lane, flight.path);
        write_segment(scene, &block->ray, lane, flight.ray);
    }
}

#define DEFINE_SHADE(name, traits)                                                                                     \
    STAGE shade_##name(const Context *scene, Block *restrict block) { shade_class(scene, block, traits); }
MATERIAL_CLASSES(DEFINE_SHADE)
DEFINE_SHADE(medium, TRAIT_PHASE)

void FOR_THIS_ISA(shade_sites)(const Context *scene, Block *restrict block, MaterialClass group) {
#define LIST_SHADE(name, traits) shade_##name,
    static void (*const stages[])(const Context *, Block *) = {MATERIAL_CLASSES(LIST_SHADE) shade_medium};
    stages[group](scene, block);
}
