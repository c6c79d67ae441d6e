/* From a material and a point of a surface to a BSDF, and to what the point emits. */
#ifndef KERNEL_MATERIAL_MATERIAL_H
#define KERNEL_MATERIAL_MATERIAL_H
#include "kernel/material/coverage.h"
#include "kernel/material/scatter.h"
#include "kernel/material/shading_normal.h"

FUNCTION float alpha_of(uint flags, float roughness) {
    roughness = max(roughness, 0.0f);
    if (has_flag(flags, MATERIAL_ROUGHNESS_IS_ALPHA)) return roughness;
    return has_flag(flags, MATERIAL_ROUGHNESS_IS_ALPHA_SQUARED) ? sqrt(roughness) : square(min(roughness, 1.0f));
}

/* The roughness by which albedo tables are read. A delta lobe loses nothing, as the first row says. */
FUNCTION float table_roughness(vec2 alpha) { return is_delta(alpha) ? 0.0f : sqrt(0.5f * (alpha.x + alpha.y)); }

/* The colour's hue and saturation at luminance 1, as much as `amount` says. */
FUNCTION vec3 disney_tint(vec3 color, float amount) {
    return mix(splat3(1.0f), luminance(color) > 0.0f ? color / luminance(color) : splat3(1.0f), amount);
}

FUNCTION Bsdf with_roughness(Context scene, Material material, Inputs inputs, Frame frame, Bsdf bsdf) {
    float roughness = inputs.of[INPUT_ROUGHNESS].x, alpha = alpha_of(material.flags, roughness);
    bsdf.alpha = vec2(alpha, alpha), bsdf.disney_roughness = saturate(roughness), bsdf.tangent = frame.x;
    if (has_trait(scene, bsdf, TRAIT_ANISOTROPIC)) {
        float strength = as_fraction(inputs.of[INPUT_ANISOTROPY]), aspect = sqrt(1.0f - 0.9f * strength);
        if (has_flag(material.flags, MATERIAL_TWO_ROUGHNESSES))
            bsdf.alpha.y = alpha_of(material.flags, inputs.of[INPUT_ROUGHNESS_V].x);
        if (has_trait(scene, bsdf, TRAIT_DISNEY))
            bsdf.alpha = vec2(alpha / aspect, alpha * aspect);
        else
            bsdf.alpha.x = mix(alpha, 1.0f, square(strength));
        vec3 along = inputs.of[INPUT_ANISOTROPY_DIRECTION];
        bsdf.tangent = frame.x * (along.x * material.anisotropy_cosine - along.y * material.anisotropy_sine) +
                       frame.y * (along.x * material.anisotropy_sine + along.y * material.anisotropy_cosine);
    }
    float least = has_trait(scene, bsdf, TRAIT_DISNEY) ? 1e-3f : 1e-4f;
    /* Equal indices bend nothing, however rough the boundary. */
    if (has_trait(scene, bsdf, TRAIT_SOLID) && abs(material.ior - 1.0f) < 1e-4f) bsdf.alpha = vec2(0.0f, 0.0f);
    bsdf.alpha = vec2(max(bsdf.alpha.x, least), max(bsdf.alpha.y, least));
    bsdf.albedo_row = albedo_row_of(material.albedo_row, table_roughness(bsdf.alpha));
    bsdf.albedo_row_behind = albedo_row_of(material.albedo_row_behind, table_roughness(bsdf.alpha));
    return bsdf;
}

/* Shares the colour, which is in bsdf.diffuse, out among the lobes of the base. */
FUNCTION Bsdf with_interface(Context scene, Material material, Inputs inputs, Bsdf bsdf) {
    vec3 color = bsdf.diffuse, tint = as_color(inputs.of[INPUT_SPECULAR_COLOR]);
    float head_on = has_trait(scene, bsdf, TRAIT_SCHLICK) ? 1.0f : fresnel_head_on(material.ior);
    bsdf.eta = has_trait(scene, bsdf, TRAIT_SCHLICK) ? 1.0f : material.ior;
    bsdf.metal = color, bsdf.through = color, bsdf.head_on = splat3(head_on), bsdf.specular = 1.0f, bsdf.tint = tint;
    if (has_trait(scene, bsdf, TRAIT_CONDUCTOR)) {
        bsdf.metallic = 1.0f, bsdf.conductor_eta = unpack3(material.conductor_eta),
        bsdf.conductor_k = unpack3(material.conductor_k);
    } else if (has_trait(scene, bsdf, TRAIT_PLASTIC)) {
        float kept_in = dielectric_albedo(mean_albedo(scene, bsdf.albedo_row_behind), head_on);
        /* Mitsuba's rough plastic takes this mean over 64 cosines that include both ends, which lowers it. */
        if (has_trait(scene, bsdf, TRAIT_SEPARABLE) && !is_delta(bsdf.alpha))
            kept_in = mix(kept_in, head_on, 1.0f / 64.0f);
        vec3 returned =
            has_flag(material.flags, MATERIAL_NONLINEAR) ? min(color, splat3(1.0f)) * kept_in : splat3(kept_in);
        bsdf.diffuse = color / ((1.0f - returned) * square(bsdf.eta));
    } else if (has_trait(scene, bsdf, TRAIT_COMPENSATED | TRAIT_DISNEY)) {
        float specular = as_fraction(inputs.of[INPUT_SPECULAR]), transmission = 0.0f;
        if (has_trait(scene, bsdf, TRAIT_THIN | TRAIT_SOLID)) transmission = as_fraction(inputs.of[INPUT_TRANSMISSION]);
        if (has_trait(scene, bsdf, TRAIT_DISNEY))
            bsdf.disney_tinted = specular, tint = disney_tint(color, specular), specular = 1.0f,
            bsdf.through = sqrt(color);
        bsdf.metallic = as_fraction(inputs.of[INPUT_METALLIC]);
        bsdf.head_on = min(tint * head_on, splat3(1.0f)), bsdf.specular = specular, bsdf.tint = splat3(1.0f);
        bsdf.through *= (1.0f - bsdf.metallic) * transmission;
        float opaque = (1.0f - bsdf.metallic) * (1.0f - transmission);
        bsdf.diffuse *= opaque, bsdf.diffuse_through *= opaque;
    }
    return bsdf;
}

FUNCTION Bsdf with_layers(Context scene, Material material, Inputs inputs, Bsdf bsdf) {
    bool disney = has_trait(scene, bsdf, TRAIT_DISNEY);
    if (has_trait(scene, bsdf, TRAIT_IRIDESCENCE)) {
        bsdf.film_thickness = max(inputs.of[INPUT_IRIDESCENCE_THICKNESS].x, 0.0f);
        bsdf.film = bsdf.film_thickness > 0.0f ? as_fraction(inputs.of[INPUT_IRIDESCENCE]) : 0.0f;
        bsdf.film_ior = material.iridescence_ior;
    }
    if (has_trait(scene, bsdf, TRAIT_COAT)) {
        float roughness = as_fraction(inputs.of[INPUT_COAT_ROUGHNESS]);
        bsdf.coat = as_fraction(inputs.of[INPUT_COAT]), bsdf.coat_eta = material.coat_ior;
        bsdf.coat_alpha = disney ? mix(0.001f, 0.1f, roughness) : max(alpha_of(material.flags, roughness), 1e-4f);
        bsdf.coat_albedo_row = albedo_row_of(material.coat_albedo_row, table_roughness(coat_microfacets(bsdf).alpha));
    }
    if (has_trait(scene, bsdf, TRAIT_SHEEN)) {
        bsdf.sheen = as_color(inputs.of[INPUT_SHEEN_COLOR]);
        bsdf.sheen_roughness = as_fraction(inputs.of[INPUT_SHEEN_ROUGHNESS]);
        bsdf.sheen_albedo_row = albedo_row_of(material.sheen_albedo_row, bsdf.sheen_roughness);
        if (disney) bsdf.sheen *= disney_tint(bsdf.metal, bsdf.sheen_roughness) * (1.0f - bsdf.metallic);
    }
    return bsdf;
}

/* From inside, the principled model is its glass alone. */
FUNCTION Bsdf disney_from_inside(Inputs inputs, Bsdf bsdf) {
    bsdf.tint = splat3((1.0f - bsdf.metallic) * as_fraction(inputs.of[INPUT_TRANSMISSION]));
    bsdf.metallic = 0.0f, bsdf.disney_tinted = 0.0f, bsdf.head_on = splat3(fresnel_head_on(bsdf.eta));
    bsdf.traits &= ~(TRAIT_DIFFUSE | TRAIT_COAT | TRAIT_SHEEN);
    return bsdf;
}

/* `index` is what material_seen() gives, and `from` points back along the path. No traits means a black surface. */
FUNCTION Bsdf bsdf_at(Context scene, uint index, Hit hit, Surface surface, vec3 from, float outer_ior) {
    Material material = load_materials(scene, index);
    bool immersed = has_flag(material.traits, scene.only.traits & TRAIT_SOLID) && outer_ior != 1.0f;
    if (immersed) material.ior /= outer_ior;
    bool behind = dot(from, surface.normal) < 0.0f;
    Bsdf bsdf = black_bsdf();
    bsdf.normal = facing(surface.smooth_normal, facing(surface.normal, from));
    if (behind && has_flag(material.flags, MATERIAL_BLACK_BEHIND)) return bsdf;
    bsdf.traits = material.traits, bsdf.normal = surface.smooth_normal, bsdf.coat_normal = surface.smooth_normal;

    bool only_diffuse = !has_flag(scene.only.traits, ~TRAIT_DIFFUSE);
    Inputs inputs = inputs_at(scene, index, only_diffuse ? (1u << INPUT_COLOR) | (1u << INPUT_NORMAL) : INPUTS_OF_BSDF,
                              surface.point);
    Frame frame = {splat3(0.0f), splat3(0.0f), surface.smooth_normal};
    if (has_trait(scene, bsdf, TRAIT_ANISOTROPIC) || input_is_textured(scene, index, INPUT_NORMAL) ||
        input_is_textured(scene, index, INPUT_HEIGHT) || input_is_textured(scene, index, INPUT_COAT_NORMAL)) {
        Tangents tangents = tangents_at(scene, hit, surface);
        frame = tangents.frame;
        if (input_is_textured(scene, index, INPUT_NORMAL)) bsdf.normal = mapped_normal(frame, inputs.of[INPUT_NORMAL]);
        bsdf.normal = bumped_normal(scene, index, surface, tangents, bsdf.normal);
        if (material.model != MODEL_GLTF)
            bsdf.coat_normal = bsdf.normal; /* Only glTF gives its coat a normal of its own. */
        if (input_is_textured(scene, index, INPUT_COAT_NORMAL))
            bsdf.coat_normal = mapped_normal(frame, inputs.of[INPUT_COAT_NORMAL]);
    }

    if (has_trait(scene, bsdf, TRAIT_RELIEF_SHADOWS)) {
        bsdf.smooth_normal = surface.smooth_normal;
        bsdf.relief_alpha2 = min(0.125f * tangent_squared(dot(bsdf.normal, surface.smooth_normal)), 1.0f);
    }

    bsdf.diffuse = as_color(inputs.of[INPUT_COLOR]);
    float passing = 0.0f;
    if (has_trait(scene, bsdf, TRAIT_DIFFUSE_TRANSMISSION | TRAIT_DISNEY))
        passing = as_fraction(inputs.of[INPUT_DIFFUSE_TRANSMISSION]);
    if (has_trait(scene, bsdf, TRAIT_DIFFUSE_TRANSMISSION))
        bsdf.diffuse_through = as_color(inputs.of[INPUT_DIFFUSE_TRANSMISSION_COLOR]) * passing;
    bsdf.disney_flatness = passing;
    if (has_trait(scene, bsdf, TRAIT_MICROFACET)) {
        bsdf = with_interface(scene, material, inputs, with_roughness(scene, material, inputs, frame, bsdf));
        if (has_trait(scene, bsdf, TRAIT_COMPENSATED)) bsdf.diffuse *= 1.0f - passing;
        /* Its albedo tables hold for air alone. */
        if (immersed) bsdf.traits &= ~TRAIT_COMPENSATED, bsdf.diffuse *= 1.0f - bsdf.head_on;
        /* A bare metal is then known to be a pure mirror, if it is smooth. */
        if (largest(bsdf.diffuse) <= 0.0f) bsdf.traits &= ~TRAIT_DIFFUSE;
    }
    if (!has_trait(scene, bsdf, TRAIT_DIFFUSE)) bsdf.diffuse = splat3(0.0f);
    bsdf = with_layers(scene, material, inputs, bsdf);

    if (behind) bsdf = bsdf_flipped(scene, bsdf);
    if (behind && has_trait(scene, bsdf, TRAIT_DISNEY) && has_trait(scene, bsdf, TRAIT_SOLID))
        bsdf = disney_from_inside(inputs, bsdf);
    if (has_flag(material.flags, MATERIAL_SMOOTH_SIDES) &&
        dot(from, facing(surface.smooth_normal, facing(surface.normal, from))) < 0.0f) {
        bsdf.normal = -bsdf.normal;
        if (has_flag(material.flags, MATERIAL_BLACK_BEHIND)) bsdf.diffuse = splat3(0.0f);
    }
    /* Lambert's lobe does not depend on `from`, and needs no repair. */
    if (has_trait(scene, bsdf, TRAIT_MICROFACET))
        bsdf.normal = repaired_normal(bsdf.normal, facing(surface.normal, from), from);
    if (has_trait(scene, bsdf, TRAIT_COAT))
        bsdf.coat_normal = repaired_normal(bsdf.coat_normal, facing(surface.normal, from), from);
    return bsdf;
}

/* The radiance that a point sends along `toward`, where it is present. Rays that hit it and light samples both ask
 * here. */
FUNCTION vec3 emitted_radiance(Context scene, Surface surface, vec3 toward) {
    uint index = surface.shape.material;
    Material material = load_materials(scene, index);
    if (dot(toward, surface.normal) < 0.0f && !has_flag(material.flags, MATERIAL_EMITS_BEHIND)) return splat3(0.0f);
    vec3 radiance = as_color(input_at(scene, index, INPUT_EMISSION, surface.point));
    if (material.model == MODEL_GLTF && has_flag(material.traits, scene.only.traits & TRAIT_COAT))
        radiance *= 1.0f - as_fraction(input_at(scene, index, INPUT_COAT, surface.point)) *
                               fresnel_dielectric(abs(dot(toward, surface.smooth_normal)), material.coat_ior);
    return radiance;
}

#endif
