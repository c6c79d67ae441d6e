/* The stages at a site: a shadow ray toward a light, and the path's next ray. */
#ifndef KERNEL_INTEGRATOR_SHADE_H
#define KERNEL_INTEGRATOR_SHADE_H
#include "kernel/integrator/arrive.h"

/* clang-format off */
#define CONNECTION_FIELDS(FIELD) \
    FIELD(vec3, radiance, true) /* What the camera gains if the shadow ray is clear. Zero: there is no shadow ray. */ \
    FIELD(vec3, diffuse_share, FOR_FEATURES(FEATURE_PARTS)) \
    FIELD(uvec2, bodies, FOR_FEATURES(FEATURE_BODIES)) /* That the shadow ray is in. */ \
    FIELD(float, bsdf_density, true) /* For inspection. */
/* clang-format on */
STRUCT(Connection){CONNECTION_FIELDS(DECLARE_FIELD)};

STRUCT(Shadow) {
    Connection connection;
    Segment ray;
};

/* Of a shadow ray that met nothing more. */
FUNCTION Gain gain_of(Context scene, Shadow shadow) {
    Gain gain = {shadow.connection.radiance *
                     shadow_transmittance(scene, shadow.connection.bodies, shadow.ray, shadow.ray.reach),
                 shadow.connection.diffuse_share, true};
    return gain;
}

FUNCTION Lobes path_lobes(Context scene, Path path, Site site, Bsdf bsdf) {
    uint wanted = LOBES_ALL;
    if (has_feature(scene, FEATURE_SPLIT_LOBES) && path.sites == 0u && path_branch(path) != BRANCH_WHOLE)
        wanted = path_branch(path) == BRANCH_DIFFUSE ? LOBES_DIFFUSE : LOBES_SPECULAR;
    return lobes_toward(scene, bsdf, site.from, wanted);
}

/* A direction counts only if the real surface and the shading normal agree on its side. Otherwise light would leak. */
FUNCTION bool sides_agree(Context scene, Site site, Bsdf bsdf, vec3 direction) {
    return has_trait(scene, bsdf, TRAIT_PHASE) || dot(direction, site.normal) * dot(direction, bsdf.normal) > 0.0f;
}

FUNCTION bool goes_through(Context scene, Site site, Bsdf bsdf, vec3 direction) {
    return has_trait(scene, bsdf, TRAITS_TRANSMITTING) && dot(direction, site.normal) < 0.0f;
}

FUNCTION vec3 diffuse_share_after(Path path, vec3 diffuse, vec3 specular) {
    return path.bounces > 0u ? path.diffuse_share : ratio_or_zero3(diffuse, diffuse + specular);
}

/* A shadow ray toward a delta light is lifted fully below this cosine to the real surface, and not at all above twice
 * it. */
#define TERMINATOR_COSINE 0.15f

FUNCTION Shadow path_connect(Context scene, Path path, Site site, Bsdf bsdf, Lobes lobes, LightSample light) {
    Scattering found = bsdf_evaluate(scene, bsdf, lobes, light.direction);
    bool delta = has_flag(light.flags, LIGHT_DELTA), counts = sides_agree(scene, site, bsdf, light.direction);
    vec3 origin = point_beside(site.position, site.normal, site.margin, light.direction);
    if (has_feature(scene, FEATURE_TERMINATOR) && delta && dot(light.direction, bsdf.normal) > 0.0f &&
        dot(site.lift, site.normal) > site.margin) {
        origin = site.position + site.normal * site.margin +
                 site.lift * saturate(2.0f - dot(light.direction, site.normal) / TERMINATOR_COSINE);
        counts = true;
    }
    Shadow shadow;
    Segment endless = {origin, light.direction, FAR_AWAY, ray_seed(path, NUMBERS_FOR_LIGHT)};
    shadow.ray = endless;
    if (has_light_kind(scene, KINDS_LOCAL) && light.distance < FAR_AWAY)
        shadow.ray = segment_of(ray_between(origin, light.end, endless.seed));

    Densities densities;
    densities.light = light.density, densities.bsdf = delta ? 0.0f : found.density;
    shadow.connection.bodies = goes_through(scene, site, bsdf, light.direction) ? site.bodies_beyond : path.bodies;
    vec3 radiance = path.throughput * (found.diffuse + found.specular) * light.radiance *

                    (mis_weights(constants(scene).mis, densities).light / light.density);
    counts = counts && light.density > 0.0f && path.bounces < constants(scene).max_bounces && shadow.ray.reach > 0.0f;
    shadow.connection.radiance = counts ? clamped(scene, radiance) : splat3(0.0f);
    shadow.connection.diffuse_share = diffuse_share_after(path, found.diffuse, found.specular);
    shadow.connection.bsdf_density = densities.bsdf;
    return shadow;
}

/* Also true for NaN, so that the film gets to count it. */
FUNCTION bool carries_light(Connection connection) {
    return !(connection.radiance.x + connection.radiance.y + connection.radiance.z <= 0.0f);
}

/* Whether a shadow ray that found this blocker has to be followed from its start, surface by surface. */
FUNCTION bool blocker_is_see_through(Context scene, Connection connection, Hit hit) {
    if (!has_feature(scene, FEATURE_SEE_THROUGH | FEATURE_BODIES)) return false;
    Shape shape = hit_shape(scene, hit);
    return has_flag(shape.flags, SHAPE_SEE_THROUGH) || (shape.body != NONE && top_body(connection.bodies) != 0u);
}

/* Takes a shadow ray through its nearest hit. */
RARE_FUNCTION Shadow shadow_cross(Context scene, Shadow shadow, Hit hit) {
    Ray ray = ray_of(shadow.ray);
    Surface surface = surface_at(scene, ray, hit);
    vec3 passing = splat3(0.0f), from = -shadow.ray.direction;
    bool behind = dot(from, surface.normal) < 0.0f;
    Crossing crossing = crossing_at(scene, surface.shape, shadow.connection.bodies, behind);
    if (crossing.unseen) {
        passing = splat3(1.0f);
    } else if (has_flag(scene.only.traits, TRAIT_THIN) && has_flag(surface.shape.flags, SHAPE_SEE_THROUGH)) {
        Bsdf bsdf = bsdf_at(scene, material_seen(scene, ray, hit, surface, behind), hit, surface, from, 1.0f);
        passing = straight_transmittance(scene, bsdf, lobes_toward(scene, bsdf, from, LOBES_SPECULAR));
    }
    shadow.connection.radiance *=
        passing * shadow_transmittance(scene, shadow.connection.bodies, shadow.ray, hit.distance);
    shadow.connection.bodies = crossing.beyond;
    shadow.ray = segment_of(ray_beyond(ray, hit, surface));
    return shadow;
}

/* Roulette keeps a path's throughput from falling below this. Measured: see the manual's page on light transport. */
#define ROULETTE_LEVEL 0.4f
/* From these counts of sites on, even a path that loses nothing may end: one trapped in clear glass would hold a whole
 * pass up. Its weight then grows only as the square of its length, so the variance stays finite. */
#define LOSSLESS_SITES_ON_SURFACES 64u
#define LOSSLESS_SITES_IN_MEDIA 1024u

FUNCTION float survival_probability(Path path, bool in_medium) {
    float survival = path.sites > 1u ? largest(path.throughput) * path.etendue / ROULETTE_LEVEL : 1.0f;
    return min(survival, path.sites > (in_medium ? LOSSLESS_SITES_IN_MEDIA : LOSSLESS_SITES_ON_SURFACES)
                             ? 1.0f - 2.0f / to_float(to_int(path.sites))
                             : 1.0f);
}

FUNCTION Flight path_scatter(Context scene, Path path, Site site, Bsdf bsdf, Lobes lobes) {
    vec4 u = path_numbers(path, NUMBERS_FOR_SCATTER);
    BsdfSample drawn = bsdf_sample(scene, bsdf, lobes, u.xyz);
    bool straight = has_trait(scene, bsdf, TRAIT_THIN) && has_flag(drawn.flags, SCATTER_STRAIGHT);
    vec3 direction = straight ? -site.from : normalize(drawn.direction);
    Flight flight;
    Segment ray = {point_beside(site.position, site.normal, site.margin, direction), direction, FAR_AWAY,
                   ray_seed(path, NUMBERS_FOR_SCATTER)};
    flight.ray = ray;

    /* Going straight is no scattering: the last site's shadow rays come this way too, so its density stays. */
    bool alive =
        drawn.flags != 0u &&
        (straight || (path.bounces < constants(scene).max_bounces && sides_agree(scene, site, bsdf, direction)));
    if (!straight) {
        path.diffuse_share = diffuse_share_after(path, drawn.diffuse, drawn.specular);
        path.last_position = site.position, path.last_normal = site.lit_normal,
        path.last_density = has_flag(path.flags, PATH_UNRIVALLED) ? 0.0f : drawn.density;
        path.flags |= has_flag(drawn.flags, SCATTER_DELTA) ? 0u : PATH_SPREAD;
        path.bounces++;
    }
    if (goes_through(scene, site, bsdf, direction))
        path.bodies = site.bodies_beyond, path.etendue *= has_trait(scene, bsdf, TRAIT_SOLID) ? square(bsdf.eta) : 1.0f;
    if (has_trait(scene, bsdf, TRAIT_PHASE))
        path.guided_step = ratio_or_zero(guided_density(bsdf, direction), drawn.density);
    else
        path.outward = -facing(site.normal, direction);
    path.throughput *= drawn.diffuse + drawn.specular;
    path.sites++;

    float survival = survival_probability(path, has_trait(scene, bsdf, TRAIT_PHASE));
    alive = alive && u.w < survival && path.throughput.x + path.throughput.y + path.throughput.z != 0.0f;
    path.throughput *= 1.0f / survival;
    path.flags &= ~(PATH_WILL_SCATTER | PATH_WILL_LEAVE | PATH_UNRIVALLED | (alive ? 0u : PATH_ALIVE));
    flight.path = path;
    return flight;
}

#endif
