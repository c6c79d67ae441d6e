/* The stages that end a ray: it escapes to the sky, stops in a medium, or arrives at a surface. */
#ifndef KERNEL_INTEGRATOR_ARRIVE_H
#define KERNEL_INTEGRATOR_ARRIVE_H
#include "kernel/integrator/estimate.h"
#include "kernel/integrator/flight.h"
#include "kernel/light/light.h"
#include "kernel/sampling/mis.h"

/* clang-format off */
#define SITE_FIELDS(FIELD) \
    FIELD(vec3, position, true) \
    FIELD(vec3, normal, true) /* Geometric, on the side that the path comes from. Zero in a medium. */ \
    FIELD(float, margin, true) \
    FIELD(vec3, from, true) /* Back along the path. */ \
    FIELD(vec3, lit_normal, has_light_kind(scene, KINDS_LOCAL)) /* No light counts below it. May be zero. */ \
    FIELD(vec3, lift, FOR_FEATURES(FEATURE_TERMINATOR)) \
    FIELD(uvec2, bodies_beyond, FOR_FEATURES(FEATURE_BODIES))
/* clang-format on */
/* Where a path may scatter. */
STRUCT(Site){SITE_FIELDS(DECLARE_FIELD)};

/* What happened at the end of a ray, whether or not the path goes on. */
STRUCT(Landing) {
    Gain gain;
    Guide guide;
    Densities densities; /* Of the last light that it met, for inspection. */
    uint estimate_flags;
};

/* Both halves of a split sample take the same camera ray, and only the first reports what it finds. */
FUNCTION bool path_repeats(Context scene, Path path) {
    return has_feature(scene, FEATURE_SPLIT_LOBES) && path.sites == 0u && path_branch(path) == BRANCH_SPECULAR;
}

FUNCTION bool path_is_label(Context scene, Path path) {
    return has_feature(scene, FEATURE_LABELS) && path_branch(path) == BRANCH_LABEL;
}

FUNCTION Landing empty_landing(Path path) {
    Landing landing = {
        {splat3(0.0f), path.diffuse_share, path.bounces > 0u}, {splat3(0.0f), splat3(0.0f)}, {0.0f, 0.0f}, 0u};
    return landing;
}

/* Adds the radiance of an emitter that the path's ray met. light may be NONE, for one that is never sampled. */
FUNCTION Landing land_on_light(Context scene, Landing landing, Path path, uint light, vec3 radiance, vec3 direction,
                               float distance) {
    float weight = 1.0f;
    if (path.last_density > 0.0f && light != NONE) {
        landing.densities.bsdf = path.last_density;
        landing.densities.light =
            light_probability(scene, light, path.last_position, path.last_normal) *
            light_density(scene, load_lights(scene, light), path.last_position, direction, distance);
        weight = mis_weights(constants(scene).mis, landing.densities).bsdf;
    }
    radiance *= path.throughput * weight;
    landing.gain.radiance += path.bounces > 0u ? clamped(scene, radiance) : radiance;
    return landing;
}

FUNCTION Landing path_escape(Context scene, Path path, Ray ray) {
    vec3 direction = unpack3(ray.direction);
    path = path_after_flight(scene, path, direction, ray.reach, false);
    Landing landing = empty_landing(path);
    if (path_is_label(scene, path) || path_repeats(scene, path)) return landing;
    if (path.sites == 0u && constants(scene).transparent != 0u) {
        landing.estimate_flags = ESTIMATE_UNCOVERED;
        return landing;
    }
    vec3 sky = sky_radiance(scene, direction);
    landing.guide = path_guide(scene, path, sky, splat3(0.0f));
    Context only_sky = scene, only_suns = scene;
    only_sky.only.light_kinds &= KIND_SKY, only_suns.only.light_kinds &= KIND_DIRECTIONAL;
    landing =
        land_on_light(only_sky, landing, path, has_light_kind(scene, KIND_SKY) ? constants(scene).sky.light : NONE, sky,
                      direction, FAR_AWAY);
    if (!has_light_kind(scene, KIND_DIRECTIONAL)) return landing;
    for (uint index = 0u; index < constants(scene).distant_light_count; index++) {
        Light light = load_lights(scene, index);
        if (sun_covers(light, direction))
            landing = land_on_light(only_suns, landing, path, index, unpack3(light.strength), direction, FAR_AWAY);
    }
    return landing;
}

FUNCTION Landing land_on_emitter(Context scene, Landing landing, Path path, Hit hit, Surface surface, vec3 direction) {
    bool unlit = has_flag(load_materials(scene, surface.shape.material).flags, MATERIAL_UNLIT);
    if (unlit && has_flag(path.flags, PATH_SPREAD)) return landing;
    uint light = unlit ? NONE : load_light_of_primitive(scene, surface.shape.light_map + hit.primitive);
    scene.only.light_kinds &= KINDS_LOCAL;
    return land_on_light(scene, landing, path, light, emitted_radiance(scene, surface, -direction), direction,
                         length(surface.position - path.last_position));
}

#define ARRIVAL_ENDS 0u
#define ARRIVAL_PASSES 1u /* The path goes on along `onward`, as if nothing were there. */
#define ARRIVAL_SCATTERS 2u

STRUCT(Arrival) {
    uint outcome;
    Landing landing;
    Path path;
    Ray onward;
    Site site;
    Bsdf bsdf;
};

FUNCTION Arrival empty_arrival(Path path, Ray ray) {
    Arrival arrival = {ARRIVAL_ENDS, empty_landing(path), path, ray, {SITE_FIELDS(ZERO_FIELD)}, black_bsdf()};
    if (has_flag(path.flags, PATH_WILL_SCATTER | PATH_WILL_LEAVE)) arrival.onward.reach = FAR_AWAY;
    return arrival;
}

FUNCTION Arrival passing_into(Arrival arrival, Path path, uvec2 bodies) {
    path.bodies = bodies, path.flags &= ~(PATH_WILL_SCATTER | PATH_WILL_LEAVE);
    arrival.path = path, arrival.outcome = largest(path.throughput) > 0.0f ? ARRIVAL_PASSES : ARRIVAL_ENDS;
    return arrival;
}

/* Whether a ray that hit nothing was cut short by path_fly. */
FUNCTION bool path_stops(Context scene, Path path) {
    return has_feature(scene, FEATURE_BODIES) && has_flag(path.flags, PATH_WILL_SCATTER | PATH_WILL_LEAVE);
}

FUNCTION Arrival path_stop(Context scene, Path path, Ray ray) {
    Arrival arrival = empty_arrival(path, ray);
    vec3 direction = unpack3(ray.direction), position = unpack3(ray.origin) + direction * ray.reach;
    bool scatters = has_feature(scene, FEATURE_SCATTERING) && has_flag(path.flags, PATH_WILL_SCATTER);
    path = path_after_flight(scene, path, direction, ray.reach, scatters);
    arrival.onward.origin = pack3(position);
    if (!scatters) return passing_into(arrival, path, stack_without(path.bodies, top_body(path.bodies)));

    Body body = load_bodies(scene, top_body(path.bodies));
    if (!path_repeats(scene, path)) arrival.landing.guide = path_guide(scene, path, splat3(1.0f), splat3(0.0f));
    path.flags |= PATH_GUIDED | (has_flag(body.flags, BODY_UNLIT) ? PATH_UNRIVALLED : 0u);
    arrival.site.position = position, arrival.site.from = -direction;
    arrival.bsdf.traits = TRAIT_PHASE, arrival.bsdf.normal = -direction, arrival.bsdf.tangent = path.outward;
    arrival.bsdf.anisotropy = body.anisotropy, arrival.bsdf.diffusion_length = body.diffusion_length;
    arrival.bsdf.guided_share = dot(path.outward, path.outward) > 0.0f ? body.guided_share : 0.0f;
    arrival.path = path,
    arrival.outcome = path.bounces < constants(scene).max_bounces ? ARRIVAL_SCATTERS : ARRIVAL_ENDS;
    return arrival;
}

FUNCTION bool wants_a_light(Context scene, Path path, Bsdf bsdf) {
    return has_trait(scene, bsdf, TRAIT_PHASE) ? !has_flag(path.flags, PATH_UNRIVALLED) : has_spread_lobe(scene, bsdf);
}

FUNCTION Site site_at(Context scene, Hit hit, Surface surface, uvec2 beyond, Bsdf bsdf, vec3 from) {
    Site site = {
        surface.position, facing(surface.normal, from), surface.margin, from, bsdf.normal, splat3(0.0f), beyond};
    if (has_trait(scene, bsdf, TRAITS_TRANSMITTING | TRAIT_COAT)) site.lit_normal = splat3(0.0f);
    if (has_feature(scene, FEATURE_TERMINATOR)) site.lift = terminator_lift(scene, hit, surface, site.normal);
    return site;
}

FUNCTION Arrival path_arrive(Context scene, Path path, Ray ray, Hit hit, Surface surface) {
    Arrival arrival = empty_arrival(path, ray);
    vec3 from = -unpack3(ray.direction);
    bool behind = dot(from, surface.normal) < 0.0f;
    Material named = load_materials(scene, surface.shape.material);
    Crossing crossing = crossing_at(scene, surface.shape, path.bodies, behind);
    path = path_after_flight(scene, path, -from, hit.distance, false);
    bool emits = has_feature(scene, FEATURE_EMISSION) && named.emits != 0u;
    bool culled = has_feature(scene, FEATURE_CULLING) && behind && path.sites == 0u &&
                  has_flag(named.flags, MATERIAL_CULLED_BEHIND) && surface.shape.body == NONE;
    if (emits && !culled && !path_repeats(scene, path) && !path_is_label(scene, path))
        arrival.landing = land_on_emitter(scene, arrival.landing, path, hit, surface, -from);
    if (culled || crossing.unseen) {
        arrival.onward = ray_beyond(arrival.onward, hit, surface);
        return passing_into(arrival, path, crossing.beyond);
    }
    if (path_is_label(scene, path)) {
        arrival.landing.gain.radiance =
            vec3(camera_depth(constants(scene).camera, surface.position), to_float(surface.shape.object + 1u), 0.0f);
        return arrival;
    }

    /* Past its last bounce, a path can still go straight through thin glass, as its last shadow ray did. */
    bool goes_on = path.bounces < constants(scene).max_bounces || has_flag(surface.shape.flags, SHAPE_SEE_THROUGH);
    if (!goes_on && (!has_feature(scene, FEATURE_PARTS) || has_flag(path.flags, PATH_GUIDED))) return arrival;
    uint material = material_seen(scene, ray, hit, surface, behind);
    arrival.bsdf = bsdf_at(scene, material, hit, surface, from, crossing.outer_ior);
    arrival.site = site_at(scene, hit, surface, crossing.beyond, arrival.bsdf, from);
    goes_on = goes_on && arrival.bsdf.traits != 0u;
    if (has_feature(scene, FEATURE_PARTS) && (has_spread_lobe(scene, arrival.bsdf) || !goes_on)) {
        vec3 albedo =
            bsdf_albedo(scene, arrival.bsdf, from) + (emits ? emitted_radiance(scene, surface, from) : splat3(0.0f));
        if (!path_repeats(scene, path)) arrival.landing.guide = path_guide(scene, path, albedo, arrival.bsdf.normal);
        path.flags |= PATH_GUIDED;
    }
    arrival.path = path, arrival.outcome = goes_on ? ARRIVAL_SCATTERS : ARRIVAL_ENDS;
    return arrival;
}

#endif
