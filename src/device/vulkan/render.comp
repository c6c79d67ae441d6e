#version 460
/* All stages fused. A thread takes item after item, and starts a new path as soon as one ends, so its lanes stay busy.
 * After launch.steps rays it pauses, wherever it is, and the next submission goes on from there. One thread adds up
 * an item's samples in order, so neither the pauses nor which thread it was can change a bit. */
#include "device/vulkan/prelude.glsl"

layout(push_constant, scalar) uniform Push { Launch launch; };

struct Thread {
    Flight flight;
    Estimate estimate;
    Tally tally;
    uint item;  /* NONE before the first, and after the last. */
    uint place; /* Of its sample in the item. */
};

struct PausedThread {
    Thread thread;
    Parts parts;
};

/* Bound, because SPIRV-Cross cannot translate atomics on a buffer address. */
layout(set = 0, binding = BINDING_COUNTERS, scalar) buffer CounterBuffer { Counters counters; };

BUFFER_OF(TallyBuffer, Tally);
BUFFER_OF(PartsBuffer, Parts);
BUFFER_OF(ThreadBuffer, PausedThread);

#define paused ThreadBuffer(bits_of(launch.threads)).entries[gl_GlobalInvocationID.x]

const Float3 ZERO = Float3(0.0, 0.0, 0.0);

Thread thread;
Parts parts;

/* A thread finishes a site's shadow ray before it goes on, and never pauses with one. */
const uint PATH_RAY = 0u, SHADOW_RAY = 1u, SHADOW_IN_ORDER = 2u;
uint next_ray = PATH_RAY;
Shadow shadow;

uint rays = 0u, volume_events = 0u;

void add_gain(Context scene, Gain gain) {
    thread.estimate = estimate_with_gain(thread.estimate, gain);
    if (has_feature(scene, FEATURE_PARTS)) parts = parts_with_gain(parts, gain);
}

/* False if there is no work left. */
bool start_next_path(Context scene) {
    uint branch = path_branch(thread.flight.path) + 1u;
    if (thread.item != NONE && branch > last_branch(launch.first_branch)) {
        thread.tally = tally_with_estimate(thread.tally, thread.estimate, thread.place++);
        thread.estimate = Estimate(ZERO, 0u), branch = launch.first_branch;
        if (thread.place == item_at(launch, thread.item).samples) {
            TallyBuffer(bits_of(launch.tallies)).entries[thread.item] = thread.tally;
            if (has_feature(scene, FEATURE_PARTS)) PartsBuffer(bits_of(launch.parts)).entries[thread.item] = parts;
            atomicAdd(counters.finished_items, 1u);
            thread.item = NONE;
        }
    }
    while (thread.item == NONE) {
        uint item = counters.next_item < launch.item_count ? atomicAdd(counters.next_item, 1u) : NONE;
        if (item >= launch.item_count) return false;
        if (item_at(launch, item).samples > 0u)
            thread.item = item;
        else
            atomicAdd(counters.finished_items, 1u);
        thread.estimate = Estimate(ZERO, 0u), thread.tally = Tally(ZERO, 0u, ZERO, 0u),
        parts = Parts(ZERO, ZERO, ZERO, ZERO, ZERO);
        thread.place = 0u, branch = launch.first_branch;
    }
    Item item = item_at(launch, thread.item);
    thread.flight =
        path_start(scene, launch.left + item.x, launch.top + item.y, item.first_sample + thread.place, branch);
    return true;
}

LightSample sample_a_light(Context scene, Path path, Site site) {
    vec4 u = path_numbers(path, NUMBERS_FOR_LIGHT);
    LightChoice choice = light_choice_start(scene, u.z);
    while (has_light_kind(scene, KINDS_LOCAL) && !light_is_chosen(choice))
        choice = light_choice_step(scene, choice, site.position, site.lit_normal);
    if (!(choice.probability > 0.0)) return no_light_sample();
    uint index = choice.at - LIGHT_LEAF;
    LightSample drawn = light_sample(scene, load_lights(scene, index), choice.probability, site.position,
                                     light_numbers(scene, index, u.xy));
    return light_sample_with_material(scene, index, site.position, drawn);
}

void land_shadow(Context scene, Hit hit) {
    if (hit.primitive == NONE) add_gain(scene, gain_of(scene, shadow));
    bool goes_on = hit.primitive != NONE && blocker_is_see_through(scene, shadow.connection, hit);
    if (goes_on && next_ray == SHADOW_IN_ORDER) shadow = shadow_cross(scene, shadow, hit);
    next_ray = goes_on && carries_light(shadow.connection) ? SHADOW_IN_ORDER : PATH_RAY;
}

void land_path(Context scene, Ray ray, Hit hit) {
    Arrival arrival;
    if (hit.primitive != NONE) {
        arrival = path_arrive(scene, thread.flight.path, ray, hit, surface_at(scene, ray, hit));
    } else if (path_stops(scene, thread.flight.path)) {
        arrival = path_stop(scene, thread.flight.path, ray);
        volume_events += uint(arrival.outcome == ARRIVAL_SCATTERS);
    } else {
        arrival.outcome = ARRIVAL_ENDS, arrival.landing = path_escape(scene, thread.flight.path, ray);
    }
    add_gain(scene, arrival.landing.gain);
    thread.estimate.flags |= arrival.landing.estimate_flags;
    if (has_feature(scene, FEATURE_PARTS)) parts = parts_with_guide(parts, arrival.landing.guide);

    if (arrival.outcome == ARRIVAL_ENDS) thread.flight.path.flags &= ~PATH_ALIVE;
    if (arrival.outcome == ARRIVAL_PASSES) thread.flight = Flight(arrival.path, segment_of(arrival.onward));
    if (arrival.outcome != ARRIVAL_SCATTERS) return;
    LightSample light = no_light_sample();
    if (has_light_kind(scene, KINDS_ALL) && wants_a_light(scene, arrival.path, arrival.bsdf))
        light = sample_a_light(scene, arrival.path, arrival.site);
    Lobes lobes = path_lobes(scene, arrival.path, arrival.site, arrival.bsdf);
    shadow = path_connect(scene, arrival.path, arrival.site, arrival.bsdf, lobes, light);
    thread.flight = path_scatter(scene, arrival.path, arrival.site, arrival.bsdf, lobes);
    if (has_light_kind(scene, KINDS_ALL) && carries_light(shadow.connection)) next_ray = SHADOW_RAY;
}

/* Fields that this scene does not need are not kept, which frees their registers. */
#define RESUME_FIELD(Type, name, needed) thread.flight.path.name = (needed) ? thread.flight.path.name : ZERO_##Type;

void main() {
    Context scene = specialized_scene();
    if (launch.fresh == 0u && subgroupAll(paused.thread.item == NONE)) return;
    thread = paused.thread;
    if (has_feature(scene, FEATURE_PARTS)) parts = paused.parts;
    if (launch.fresh != 0u) thread.item = NONE, thread.flight.path.flags = 0u;

    /* Rays of both kinds share one call of trace(), and the barriers make all lanes come to it together. */
    bool working = true;
    for (uint turn = 0u; subgroupAny(working); turn++) {
        if (working && next_ray == PATH_RAY) {
            working = turn < launch.steps && (has_flag(thread.flight.path.flags, PATH_ALIVE) || start_next_path(scene));
            if (working && path_needs_flight(scene, thread.flight.path)) thread.flight = path_fly(scene, thread.flight);
        }
        PATH_FIELDS(RESUME_FIELD)
        Ray ray = ray_of(next_ray == PATH_RAY ? thread.flight.ray : shadow.ray);
        Hit hit;
        subgroupBarrier();
        if (working) hit = trace(scene, ray, next_ray == SHADOW_RAY), rays++;
        subgroupBarrier();
        if (working && next_ray == PATH_RAY)
            land_path(scene, ray, hit);
        else if (working)
            land_shadow(scene, hit);
    }
    PATH_FIELDS(RESUME_FIELD)
    paused.thread = thread;
    if (has_feature(scene, FEATURE_PARTS)) paused.parts = parts;
    if (rays > 0u) atomicAdd(counters.rays, rays);
    if (volume_events > 0u) atomicAdd(counters.volume_events, volume_events);

    /* Counts bits two ways. They differ only if the driver no longer lets a loop go round. */
    uint bits = 0u;
    for (uint rest = launch.steps + 2u; rest != 0u; rest >>= 1) bits++;
    if (bits != uint(findMSB(launch.steps + 2u)) + 1u) counters.cut_short = 1u;
}
