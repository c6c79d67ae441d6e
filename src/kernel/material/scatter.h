/* Evaluating and sampling a BSDF. Directions are unit vectors in world space that leave the surface. */
#ifndef KERNEL_MATERIAL_SCATTER_H
#define KERNEL_MATERIAL_SCATTER_H
#include "kernel/material/lobes.h"
#include "kernel/medium/phase.h"

STRUCT(Scattering) {
    vec3 diffuse, specular; /* f |cos|, of the diffuse lobes and of all others. */
    float density;          /* Per steradian: the mixture over the lobes that bsdf_sample picks from. */
};

/* Radiance grows by eta^2 on its way into a denser body; importance does not. */
FUNCTION float refraction_scale(Context scene, Bsdf bsdf) {
    return has_trait(scene, bsdf, TRAIT_SOLID) && !has_trait(scene, bsdf, TRAIT_IMPORTANCE) ? 1.0f / square(bsdf.eta)
                                                                                            : 1.0f;
}

FUNCTION float tangent_squared(float cosine) { return saturate(1.0f - square(cosine)) / max(square(cosine), 1e-12f); }

/* The share of light from a direction that a normal or bump map lets by (Conty Estevez et al. 2019). */
FUNCTION float relief_visibility(Context scene, Bsdf bsdf, vec3 direction) {
    if (!has_trait(scene, bsdf, TRAIT_RELIEF_SHADOWS)) return 1.0f;
    return 2.0f / (1.0f + sqrt(1.0f + bsdf.relief_alpha2 * tangent_squared(dot(direction, bsdf.smooth_normal))));
}

FUNCTION Scattering spread_scattering(Context scene, Bsdf bsdf, Lobes lobes, vec3 to) {
    bool up = to.z > 0.0f;
    float lambert = abs(to.z) * INV_PI;
    Scattering result = {(up ? lobes.spread.diffuse : lobes.spread.diffuse_through) * lambert, splat3(0.0f),
                         (up ? lobes.pick_up : lobes.pick_down) * lambert};
    if (has_trait(scene, bsdf, TRAIT_COMPENSATED | TRAIT_PLASTIC)) {
        bool refracts = has_trait(scene, bsdf, TRAIT_SOLID) && !up;
        Albedo albedo = base_albedo(scene, bsdf, abs(to.z));
        float lost = refracts
                         ? base_albedo(scene, bsdf_flipped(scene, bsdf), -to.z).lost * refraction_scale(scene, bsdf)
                         : albedo.lost;
        result.diffuse *= admitted_albedo(scene, bsdf, albedo);
        result.specular = ((up ? lobes.spread.metal : lobes.spread.thin) * (1.0f - albedo.white) +
                           (up ? lobes.spread.glass : lobes.spread.glass_through) * lost) *
                          lambert;
    }
    if (has_trait(scene, bsdf, TRAIT_DISNEY) && up)
        result.diffuse *= disney_diffuse_shape(bsdf.disney_roughness, bsdf.disney_flatness, lobes.from, to);
    return result;
}

FUNCTION Scattering add_facet_scattering(Context scene, Bsdf bsdf, Lobes lobes, vec3 to, Scattering sum) {
    bool up = to.z > 0.0f;
    if (!has_trait(scene, bsdf, TRAIT_MICROFACET) || is_delta(bsdf.alpha) ||
        !(up || has_trait(scene, bsdf, TRAIT_THIN | TRAIT_SOLID)))
        return sum;
    if (!has_trait(scene, bsdf, TRAIT_SOLID))
        to.z = abs(to.z); /* A thin wall transmits its reflection's mirror image. */
    Facet facet = facet_between(base_microfacets(scene, bsdf), lobes.from, to, bsdf.eta);
    FacetColors colors = facet_colors(scene, bsdf, facet.cosine);
    float share = reflected_share(colors);
    sum.specular += (up ? colors.reflected : colors.transmitted * refraction_scale(scene, bsdf)) * facet.value;
    sum.density += lobes.pick_facets * (up ? share : 1.0f - share) * facet.density;
    return sum;
}

FUNCTION Scattering add_coat_scattering(Context scene, Bsdf bsdf, Lobes lobes, vec3 to, Scattering sum) {
    if (!has_trait(scene, bsdf, TRAIT_COAT) || is_delta(coat_microfacets(bsdf).alpha) || to.z <= 0.0f) return sum;
    Facet facet = facet_between(coat_microfacets(bsdf), lobes.coat_from, to, 1.0f);
    float fresnel = fresnel_dielectric(facet.cosine, bsdf.coat_eta);
    if (has_trait(scene, bsdf, TRAIT_DISNEY)) {
        facet = disney_coat_facet(bsdf.coat_alpha, lobes.coat_from, to);
        fresnel = mix(0.04f, 1.0f, schlick_rise(facet.cosine));
    }
    sum.specular += splat3(bsdf.coat * fresnel * facet.value);
    sum.density += lobes.pick_coat * facet.density;
    return sum;
}

FUNCTION Cover cover_between(Context scene, Bsdf bsdf, Lobes lobes, vec3 direction) {
    if (has_trait(scene, bsdf, TRAIT_IMPORTANCE)) return cover_toward(scene, bsdf, direction);
    return lobes.cover;
}

FUNCTION float guided_density(Bsdf bsdf, vec3 direction) {
    return bsdf.guided_share * dwivedi(bsdf.diffusion_length, dot(direction, bsdf.tangent));
}

/* In a medium, the normal points back along the path. The phase function counts as a diffuse lobe. */
FUNCTION Scattering phase_scattering(Bsdf bsdf, Lobes lobes, vec3 direction) {
    float value = henyey_greenstein(bsdf.anisotropy, -dot(direction, bsdf.normal));
    Scattering found = {splat3(has_flag(lobes.wanted, LOBES_DIFFUSE) ? value : 0.0f), splat3(0.0f),
                        (1.0f - bsdf.guided_share) * value + guided_density(bsdf, direction)};
    return found;
}

/* Delta lobes add nothing. */
FUNCTION Scattering bsdf_evaluate(Context scene, Bsdf bsdf, Lobes lobes, vec3 direction) {
    if (has_trait(scene, bsdf, TRAIT_PHASE)) return phase_scattering(bsdf, lobes, direction);
    vec3 to = to_local(lobes.frame, direction);
    Cover cover = cover_between(scene, bsdf, lobes, direction);
    Scattering sum = add_facet_scattering(scene, bsdf, lobes, to, spread_scattering(scene, bsdf, lobes, to));
    float film_gain = lobes.mirror.film_gain;
    if (has_trait(scene, bsdf, TRAIT_IMPORTANCE) && has_trait(scene, bsdf, TRAIT_IRIDESCENCE))
        film_gain = facet_colors(scene, bsdf, abs(to.z)).film_gain;
    sum.diffuse *= cover.under_sheen * film_gain, sum.specular *= cover.under_sheen;
    if (has_trait(scene, bsdf, TRAIT_SHEEN) && to.z > 0.0f)
        sum.specular +=
            bsdf.sheen * (has_trait(scene, bsdf, TRAIT_DISNEY) ? schlick_rise(half_cosine(lobes.from, to)) * to.z
                                                               : sheen_value(bsdf.sheen_roughness, lobes.from, to) *
                                                                     cover.sheen_scale * cover.under_coat);
    sum = add_coat_scattering(scene, bsdf, lobes, to_local(lobes.coat_frame, direction), sum);
    float visible = relief_visibility(scene, bsdf, direction);
    sum.diffuse *= visible, sum.specular *= visible;
    if (!has_flag(lobes.wanted, LOBES_DIFFUSE)) sum.diffuse = splat3(0.0f);
    if (!has_flag(lobes.wanted, LOBES_SPECULAR)) sum.specular = splat3(0.0f);
    return sum;
}

/* The density with which a path that came along `direction` would have left along `from`. */
FUNCTION float bsdf_reverse_density(Context scene, Bsdf bsdf, vec3 from, vec3 direction) {
    if (has_trait(scene, bsdf, TRAIT_PHASE)) bsdf.normal = direction;
    if (dot(direction, bsdf.normal) < 0.0f) bsdf = bsdf_flipped(scene, bsdf);
    return bsdf_evaluate(scene, bsdf, lobes_toward(scene, bsdf, direction, LOBES_ALL), from).density;
}

/* The share of light that crosses a smooth thin wall without turning. */
FUNCTION vec3 straight_transmittance(Context scene, Bsdf bsdf, Lobes lobes) {
    return has_trait(scene, bsdf, TRAIT_THIN) && is_delta(bsdf.alpha)
               ? lobes.mirror.transmitted * lobes.cover.under_sheen
               : splat3(0.0f);
}

#define SCATTER_VALID 0x1u
#define SCATTER_DELTA 0x2u
#define SCATTER_THROUGH 0x4u
#define SCATTER_STRAIGHT 0x8u /* Through a smooth thin wall. */

STRUCT(BsdfSample) {
    vec3 direction;
    vec3 diffuse, specular; /* f |cos| / density. */
    float density;          /* 0 for a delta lobe. */
    uint flags;             /* 0: no sample. */
};

/* A sample of a delta lobe is complete. Of any other it has only a direction and flags. */
FUNCTION BsdfSample sample_facets(Context scene, Bsdf bsdf, Lobes lobes, vec2 u, float choice) {
    bool delta = is_delta(bsdf.alpha);
    vec3 normal = delta ? vec3(0.0f, 0.0f, 1.0f) : sample_facet_normal(base_microfacets(scene, bsdf), lobes.from, u);
    vec3 to = mirrored(lobes.from, normal);
    float share = 1.0f;
    if (has_trait(scene, bsdf, TRAIT_THIN | TRAIT_SOLID))
        share = reflected_share(facet_colors(scene, bsdf, saturate(dot(lobes.from, normal))));
    bool through = has_trait(scene, bsdf, TRAIT_THIN | TRAIT_SOLID) && choice >= share;
    if (through)
        to = has_trait(scene, bsdf, TRAIT_SOLID) ? refracted(lobes.from, normal, bsdf.eta) : vec3(to.x, to.y, -to.z);

    BsdfSample drawn = {to_world(lobes.frame, to), splat3(0.0f), splat3(0.0f), 0.0f,
                        SCATTER_VALID | (through ? SCATTER_THROUGH : 0u)};
    if (delta) {
        vec3 color = through ? lobes.mirror.transmitted * refraction_scale(scene, bsdf) : lobes.mirror.reflected;
        drawn.specular = color * (cover_between(scene, bsdf, lobes, drawn.direction).under_sheen /
                                  (lobes.pick_facets * (through ? 1.0f - share : share)));
        if (!(through && has_trait(scene, bsdf, TRAIT_THIN)))
            drawn.specular *= relief_visibility(scene, bsdf, drawn.direction);
        drawn.flags |= SCATTER_DELTA | (through && has_trait(scene, bsdf, TRAIT_THIN) ? SCATTER_STRAIGHT : 0u);
    }
    if (dot(lobes.from, normal) <= 0.0f || (through ? to.z >= 0.0f : to.z <= 0.0f)) drawn.flags = 0u;
    return drawn;
}

FUNCTION BsdfSample sample_coat(Context scene, Bsdf bsdf, Lobes lobes, vec2 u) {
    bool delta = is_delta(coat_microfacets(bsdf).alpha);
    vec3 normal = delta ? vec3(0.0f, 0.0f, 1.0f) : sample_facet_normal(coat_microfacets(bsdf), lobes.coat_from, u);
    if (has_trait(scene, bsdf, TRAIT_DISNEY)) normal = disney_coat_normal(bsdf.coat_alpha, u);
    vec3 to = mirrored(lobes.coat_from, normal);
    BsdfSample drawn = {to_world(lobes.coat_frame, to), splat3(0.0f),
                        splat3(bsdf.coat * fresnel_dielectric(lobes.coat_from.z, bsdf.coat_eta) / lobes.pick_coat),
                        0.0f, to.z > 0.0f ? SCATTER_VALID | (delta ? SCATTER_DELTA : 0u) : 0u};
    return drawn;
}

/* u is uniform on [0, 1)^3: x and y make the direction, z picks the lobe. */
FUNCTION BsdfSample bsdf_sample(Context scene, Bsdf bsdf, Lobes lobes, vec3 u) {
    /* The last lobe that has any weight also takes what rounding leaves over. */
    float spread = lobes.pick_up + lobes.pick_down, base = spread + lobes.pick_facets;
    BsdfSample drawn;
    if (has_trait(scene, bsdf, TRAIT_PHASE)) {
        vec3 direction = u.z < bsdf.guided_share
                             ? to_world(frame_around(bsdf.tangent), sample_dwivedi(bsdf.diffusion_length, u.xy))
                             : -to_world(lobes.frame, sample_henyey_greenstein(bsdf.anisotropy, u.xy));
        BsdfSample in_medium = {direction, splat3(0.0f), splat3(0.0f), 0.0f, SCATTER_VALID};
        drawn = in_medium;
    } else if (has_trait(scene, bsdf, TRAIT_COAT) && lobes.pick_coat > 0.0f && u.z >= base) {
        drawn = sample_coat(scene, bsdf, lobes, u.xy);
    } else if (has_trait(scene, bsdf, TRAIT_MICROFACET) && lobes.pick_facets > 0.0f && u.z >= spread) {
        drawn = sample_facets(scene, bsdf, lobes, u.xy, reuse(u.z, spread, lobes.pick_facets));
    } else {
        bool through = has_trait(scene, bsdf, TRAITS_TRANSMITTING) && lobes.pick_down > 0.0f && u.z >= lobes.pick_up;
        vec3 to = sample_cosine(u.xy);
        BsdfSample cosine = {to_world(lobes.frame, vec3(to.x, to.y, through ? -to.z : to.z)), splat3(0.0f),
                             splat3(0.0f), 0.0f, SCATTER_VALID | (through ? SCATTER_THROUGH : 0u)};
        drawn = cosine;
    }
    if (!has_flag(drawn.flags, SCATTER_DELTA)) {
        /* The weight comes from the code that the light samples use, so the two cannot disagree. */
        Scattering found = bsdf_evaluate(scene, bsdf, lobes, drawn.direction);
        float inverse = ratio_or_zero(1.0f, found.density);
        drawn.diffuse = found.diffuse * inverse, drawn.specular = found.specular * inverse,
        drawn.density = found.density;
        if (!(found.density > 1e-20f)) drawn.flags = 0u;
    }
    return drawn;
}

#endif
