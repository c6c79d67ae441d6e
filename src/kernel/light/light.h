/* Sampling one light from a point, and the density of doing so. */
#ifndef KERNEL_LIGHT_LIGHT_H
#define KERNEL_LIGHT_LIGHT_H
#include "kernel/fields.h"
#include "kernel/light/polygon.h"
#include "kernel/light/selection.h"
#include "kernel/light/sky.h"
#include "kernel/light/sphere.h"
#include "kernel/material/material.h"

/* clang-format off */
#define LIGHT_SAMPLE_FIELDS(FIELD) \
    FIELD(vec3, direction, true) \
    FIELD(vec3, radiance, true) /* Of a delta light: the irradiance on a surface that faces it. */ \
    FIELD(float, density, true) /* Per steradian, times the light's probability. Of a delta light: that alone. */ \
    FIELD(float, distance, true) /* FAR_AWAY for a distant light. */ \
    FIELD(vec3, end, has_light_kind(scene, KINDS_LOCAL)) /* Where a shadow ray stops, just short of the light. */ \
    FIELD(uint, flags, true) /* The light's. */
/* clang-format on */
STRUCT(LightSample){LIGHT_SAMPLE_FIELDS(DECLARE_FIELD)};

FUNCTION LightSample no_light_sample() {
    LightSample none = {LIGHT_SAMPLE_FIELDS(ZERO_FIELD)};
    return none;
}

/* Knowing that the scene has one kind only, a compiler drops the test. */
FUNCTION bool light_is(Context scene, Light light, uint kind) {
    return has_light_kind(scene, kind) && (scene.only.light_kinds == kind || has_flag(light.flags, kind));
}

/* The density, per steradian, of a direction that meets the light at this distance. Light samples and the rays that hit
 * a light both get theirs here. */
FUNCTION float light_density(Context scene, Light light, vec3 position, vec3 direction, float distance) {
    if (light_is(scene, light, KIND_POLYGON)) return polygon_density(light, position, direction, distance);
    if (light_is(scene, light, KIND_SPHERE)) return sphere_density(light, position, direction, distance);
    if (light_is(scene, light, KIND_SKY)) return sky_density(scene, direction);
    return has_flag(light.flags, LIGHT_DELTA) ? 0.0f : 1.0f / (TWO_PI * light.size);
}

FUNCTION bool sun_covers(Light light, vec3 direction) {
    vec3 chord = direction - unpack3(light.edge1); /* A cosine would be too coarse. */
    return dot(chord, chord) < 2.0f * light.size;
}

/* The share of a punctual light's intensity that leaves in this direction. */
FUNCTION float spot_falloff(Light light, vec3 leaving) {
    if (!has_flag(light.flags, LIGHT_CONE)) return 1.0f;
    float measure = dot(leaving, unpack3(light.edge1));
    if (has_flag(light.flags, LIGHT_LINEAR_FALLOFF))
        measure = angle_of(length(cross(leaving, unpack3(light.edge1))), measure);
    float ramp = saturate((measure - light.edge2.x) / (light.edge2.y - light.edge2.x));
    if (has_flag(light.flags, LIGHT_LINEAR_FALLOFF)) return ramp;
    return square(ramp) * (has_flag(light.flags, LIGHT_SMOOTH_FALLOFF) ? 3.0f - 2.0f * ramp : 1.0f);
}

/* The search that a light's numbers go through before light_sample(). Only the sky has one. */
FUNCTION vec2 light_numbers(Context scene, uint index, vec2 u) {
    return has_light_kind(scene, KIND_SKY) && index == constants(scene).sky.light ? sky_draw(scene, u) : u;
}

FUNCTION LightSample light_sample(Context scene, Light light, float probability, vec3 position, vec2 u) {
    LightSample drawn = {splat3(0.0f), unpack3(light.strength), 0.0f, FAR_AWAY, splat3(0.0f), light.flags};
    if (light_is(scene, light, KIND_SKY)) {
        drawn.direction = sky_direction(scene, u);
        drawn.radiance = sky_radiance(scene, drawn.direction);
    } else if (light_is(scene, light, KIND_DIRECTIONAL)) {
        drawn.direction = to_world(frame_around(unpack3(light.edge1)), sample_cap(u, light.size));
    } else {
        vec3 offset = unpack3(light.position) - position, normal = splat3(0.0f);
        if (light_is(scene, light, KIND_POLYGON)) {
            offset = polygon_aim(light, position, u);
            normal = unit_or(cross(unpack3(light.edge1), unpack3(light.edge2)), normal);
        } else if (light_is(scene, light, KIND_SPHERE)) {
            normal = sphere_aim(light, position, u);
            offset += normal * light.size;
        }
        drawn.distance = length(offset), drawn.direction = offset * ratio_or_zero(1.0f, drawn.distance);
        drawn.end = point_beside(position + offset, normal, light.margin + 4.0f * ROUNDING * drawn.distance, -offset);
        if (light_is(scene, light, KIND_PUNCTUAL)) {
            float fade = saturate(1.0f - square(square(drawn.distance * light.size)));
            drawn.radiance *= ratio_or_zero(spot_falloff(light, -drawn.direction) * fade, square(drawn.distance));
            drawn.end -= drawn.direction * (light.margin + 4.0f * ROUNDING * drawn.distance);
        } else if ((dot(normal, offset) < 0.0f) == has_flag(light.flags, LIGHT_FLIPPED) &&
                   !has_flag(light.flags, LIGHT_TWO_SIDED)) {
            drawn.radiance = splat3(0.0f);
        }
    }
    drawn.density = probability * (has_flag(light.flags, LIGHT_DELTA)
                                       ? 1.0f
                                       : light_density(scene, light, position, drawn.direction, drawn.distance));
    return drawn;
}

/* What a light with LIGHT_VARIES sends along the sample: its emission there, times its opacity. */
RARE_FUNCTION vec3 varying_radiance(Context scene, Light light, vec3 position, vec3 direction, float distance) {
    vec2 weights = has_flag(light.flags, KIND_POLYGON) ? polygon_weights(light, position + direction * distance)
                                                       : vec2(0.0f, 0.0f);
    Ray ray = {pack3(position), FAR_AWAY, pack3(direction), 0u};
    Hit hit = {distance, weights.x, weights.y, light.primitive, light.instance};
    Surface surface = surface_at(scene, ray, hit);
    return emitted_radiance(scene, surface, -direction) * opacity_at(scene, surface.shape.material, surface.point);
}

/* The stage after light_sample(). */
FUNCTION LightSample light_sample_with_material(Context scene, uint index, vec3 position, LightSample drawn) {
    if (has_feature(scene, FEATURE_VARYING_LIGHTS) && has_flag(drawn.flags, LIGHT_VARIES) && drawn.density > 0.0f)
        drawn.radiance = varying_radiance(scene, load_lights(scene, index), position, drawn.direction, drawn.distance);
    return drawn;
}

#endif
