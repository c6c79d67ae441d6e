/* The sky: a latitude-longitude map, sampled texel by texel. */
#ifndef KERNEL_LIGHT_SKY_H
#define KERNEL_LIGHT_SKY_H
#include "kernel/material/texture.h"
#include "kernel/sampling/warp.h"

#define DISTRIBUTION_TOTAL 16777216.0f

FUNCTION float distribution_probability(Context scene, Distribution table, uint entry) {
    uint at = table.first + entry;
    return to_float(to_int(load_distributions(scene, at + 1u) - load_distributions(scene, at))) / DISTRIBUTION_TOTAL;
}

STRUCT(Draw) {
    uint entry;
    float place; /* Within the entry, in (0, 1). */
};

/* Inverts the running totals, which keeps the strata that an alias table would break. The guide (Chen and Asau 1974)
 * leaves little to search. The totals are whole multiples of u's steps, so the probabilities are exact. */
FUNCTION Draw distribution_draw(Context scene, Distribution table, float u) {
    uint target = to_uint(u * DISTRIBUTION_TOTAL);
    uint guide = table.first + table.count + 1u + (target >> (DISTRIBUTION_BITS - table.guide_bits));
    uint low = load_distributions(scene, guide), high = load_distributions(scene, guide + 1u);
    while (low < high) {
        uint middle = (low + high + 1u) / 2u;
        bool reached = load_distributions(scene, table.first + middle) <= target;
        low = reached ? middle : low, high = reached ? high : middle - 1u;
    }
    uint start = load_distributions(scene, table.first + low), end = load_distributions(scene, table.first + low + 1u);
    Draw draw = {low, min((to_float(target - start) + 0.5f) / to_float(end - start), BELOW_ONE)};
    return draw;
}

FUNCTION Distribution sky_row(Sky sky, uint row) {
    Distribution table = {sky.first_row.first + row * sky.row_stride, sky.first_row.count, sky.first_row.guide_bits};
    return table;
}

/* A point of the map, for a point of the unit square. */
FUNCTION vec2 sky_draw(Context scene, vec2 u) {
    Sky sky = constants(scene).sky;
    Draw row = distribution_draw(scene, sky.rows, u.y), column = distribution_draw(scene, sky_row(sky, row.entry), u.x);
    return vec2((to_float(column.entry) + column.place) / to_float(sky.width),
                (to_float(row.entry) + row.place) / to_float(sky.height));
}

FUNCTION Frame sky_frame(Sky sky) {
    Frame frame = {unpack3(sky.x), unpack3(sky.y), unpack3(sky.z)};
    return frame;
}

FUNCTION vec3 sky_direction(Context scene, vec2 uv) {
    vec2 around = circle_point(uv.x - 0.5f), down = circle_point(0.5f * uv.y);
    return to_world(sky_frame(constants(scene).sky), vec3(down.y * around.x, down.x, down.y * around.y));
}

STRUCT(SkyPoint) {
    vec2 uv;
    float sine; /* Of the angle from the pole. */
};

FUNCTION SkyPoint sky_point(Context scene, vec3 direction) {
    vec3 local = to_local(sky_frame(constants(scene).sky), direction);
    float sine = sqrt(square(local.x) + square(local.z));
    SkyPoint point = {vec2(0.5f + angle_of(local.z, local.x) * (0.5f * INV_PI), angle_of(sine, local.y) * INV_PI),
                      sine};
    return point;
}

/* Per steradian. A unit of the map's area covers 2 pi^2 sin(theta) steradians. */
FUNCTION float sky_density(Context scene, vec3 direction) {
    Sky sky = constants(scene).sky;
    SkyPoint point = sky_point(scene, direction);
    uint column = texel_pair(point.uv.x, sky.width, WRAP_CLAMP, true).first,
         row = texel_pair(point.uv.y, sky.height, WRAP_CLAMP, true).first;
    float per_area = distribution_probability(scene, sky.rows, row) *
                     distribution_probability(scene, sky_row(sky, row), column) * to_float(sky.width) *
                     to_float(sky.height);
    return ratio_or_zero(per_area, 2.0f * square(PI) * point.sine);
}

FUNCTION vec3 sky_row_at(Context scene, uint row, TexelPair x) {
    uint start = row * constants(scene).sky.width;
    return mix(unpack3(load_sky_texels(scene, start + x.first)), unpack3(load_sky_texels(scene, start + x.second)),
               x.second_weight);
}

/* Only the longitude wraps, so one pole never bleeds into the other. */
FUNCTION vec3 sky_radiance(Context scene, vec3 direction) {
    Sky sky = constants(scene).sky;
    if (!has_feature(scene, FEATURE_SKY_IMAGE)) return unpack3(sky.color);
    vec2 uv = sky_point(scene, direction).uv;
    TexelPair x = texel_pair(uv.x, sky.width, WRAP_REPEAT, false), y = texel_pair(uv.y, sky.height, WRAP_CLAMP, false);
    return unpack3(sky.color) * mix(sky_row_at(scene, y.first, x), sky_row_at(scene, y.second, x), y.second_weight);
}

#endif
