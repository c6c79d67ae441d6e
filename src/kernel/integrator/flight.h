/* A ray's way through a medium: where it scatters, and what it loses.
 *
 * Distances are drawn by the scattering coefficient alone, so absorption is Beer and Lambert's law and adds no noise.
 * One channel draws, as often as its share of the throughput, and the density is the mixture over all three (Chiang et
 * al. 2016) and over plain and guided steps. */
#ifndef KERNEL_INTEGRATOR_FLIGHT_H
#define KERNEL_INTEGRATOR_FLIGHT_H
#include "kernel/integrator/path.h"
#include "kernel/medium/phase.h"
#include "kernel/medium/stack.h"

FUNCTION float distance_out_of(Body body, vec3 origin, vec3 direction) {
    vec3 low = unpack3(body.low) - origin, high = unpack3(body.high) - origin;
    vec3 ahead = vec3(direction.x > 0.0f ? high.x : -low.x, direction.y > 0.0f ? high.y : -low.y,
                      direction.z > 0.0f ? high.z : -low.z);
    vec3 distances = ahead / max(abs(direction), splat3(1e-6f));
    return clamp(min(distances.x, min(distances.y, distances.z)), 0.0f, FAR_AWAY);
}

/* Of the first `distance` of a shadow ray. */
FUNCTION vec3 shadow_transmittance(Context scene, uvec2 stack, Segment ray, float distance) {
    if (!has_feature(scene, FEATURE_MEDIA)) return splat3(1.0f);
    Body body = load_bodies(scene, top_body(stack));
    return exponential3((unpack3(body.absorption) + unpack3(body.scattering)) *
                        -min(distance, distance_out_of(body, ray.origin, ray.direction)));
}

FUNCTION vec3 channel_shares(Path path) {
    return path.throughput / (path.throughput.x + path.throughput.y + path.throughput.z);
}

/* The stage before a ray is traced. It cuts the ray short where it scatters, or gets out of its body's box. */
FUNCTION Flight path_fly(Context scene, Flight flight) {
    Path path = flight.path;
    Body body = load_bodies(scene, top_body(path.bodies));
    float out_of_box = distance_out_of(body, flight.ray.origin, flight.ray.direction), scattering = FAR_AWAY;
    if (has_feature(scene, FEATURE_SCATTERING)) {
        vec4 u = flight_numbers(path);
        vec3 shares = channel_shares(path);
        float red = u.y < shares.x ? 1.0f : 0.0f, blue = u.y < shares.x + shares.y ? 0.0f : 1.0f;
        float rate = dot(unpack3(body.scattering), vec3(red, 1.0f - red - blue, blue));
        if (u.z < path.guided_step)
            rate *= dwivedi_stretch(body.diffusion_length, dot(flight.ray.direction, path.outward));
        if (rate > 0.0f) scattering = -logarithm(1.0f - u.x) / rate;
    }
    path.flags &= ~(PATH_WILL_SCATTER | PATH_WILL_LEAVE);
    if (min(scattering, out_of_box) < flight.ray.reach)
        path.flags |= scattering < out_of_box ? PATH_WILL_SCATTER : PATH_WILL_LEAVE;
    path.flights++;
    flight.path = path, flight.ray.reach = min(flight.ray.reach, min(scattering, out_of_box));
    return flight;
}

/* Whether the stage above has anything to do. */
FUNCTION bool path_needs_flight(Context scene, Path path) {
    return has_feature(scene, FEATURE_BODIES) && path_branch(path) != BRANCH_LABEL &&
           (top_body(path.bodies) != 0u || has_feature(scene, FEATURE_SURROUNDING));
}

/* Weighs a path for having come `distance`, and for scattering there if it does. */
FUNCTION Path path_after_flight(Context scene, Path path, vec3 direction, float distance, bool scatters) {
    if (!path_needs_flight(scene, path) || !has_feature(scene, FEATURE_MEDIA)) return path;
    Body body = load_bodies(scene, top_body(path.bodies));
    vec3 weight = exponential3(unpack3(body.absorption) * -distance), rate = unpack3(body.scattering);
    if (has_feature(scene, FEATURE_SCATTERING) && largest(rate) > 0.0f) {
        vec3 plain = exponential3(rate * -distance) * (scatters ? rate : splat3(1.0f)), density = plain;
        if (path.guided_step > 0.0f) {
            rate *= dwivedi_stretch(body.diffusion_length, dot(direction, path.outward));
            density = mix(plain, exponential3(rate * -distance) * (scatters ? rate : splat3(1.0f)), path.guided_step);
        }
        weight *= plain * ratio_or_zero(1.0f, dot(channel_shares(path), density));
    }
    path.throughput *= weight, path.guided_step = 0.0f;
    return path;
}

#endif
