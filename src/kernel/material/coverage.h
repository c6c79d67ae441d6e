/* Whether a ray sees a partly opaque surface, and which child of a blend. Both follow from a hash of the ray and the
 * primitive, so a triangle that the tree holds twice gets one answer. */
#ifndef KERNEL_MATERIAL_COVERAGE_H
#define KERNEL_MATERIAL_COVERAGE_H
#include "kernel/material/texture.h"
#include "kernel/sampling/sobol.h"

FUNCTION float opacity_at(Context scene, uint material, TexturePoint point) {
    float opacity = as_fraction(input_at(scene, material, INPUT_OPACITY, point)),
          cutoff = load_materials(scene, material).alpha_cutoff;
    return cutoff > 0.0f ? (opacity >= cutoff ? 1.0f : 0.0f) : opacity;
}

FUNCTION uint hit_hash(Context scene, Ray ray, Hit hit) {
    /* The two sides of a sphere are two decisions. */
    bool far_side = hit_is_sphere(scene, hit) &&
                    dot(sphere_outward(hit_sphere(scene, hit), ray, hit), unpack3(ray.direction)) > 0.0f;
    return hash_pair(hash_pair(ray.seed, hit.primitive), far_side ? 0u : hit.instance);
}

FUNCTION bool hit_is_present(Context scene, Ray ray, Hit hit) {
    Shape shape = hit_shape(scene, hit);
    return unit_float(hit_hash(scene, ray, hit)) <
           opacity_at(scene, shape.material, texture_point_at(scene, ray, hit, shape));
}

/* Follows blends down to a material that has a BSDF. The ray did hit, so the more opaque child is the likelier. */
FUNCTION uint material_seen(Context scene, Ray ray, Hit hit, Surface surface, bool behind) {
    uint material = surface.shape.material;
    if (!has_feature(scene, FEATURE_BLENDS)) return material;
    for (uint bits = hit_hash(scene, ray, hit); load_materials(scene, material).model >= MODEL_BLEND;) {
        Material blend = load_materials(scene, material);
        bool second = behind;
        if (blend.model == MODEL_BLEND) {
            float share = as_fraction(input_at(scene, material, INPUT_BLEND, surface.point));
            float second_cover = share * opacity_at(scene, blend.second_child, surface.point);
            bits = hash(bits + 1u);
            second = unit_float(bits) *
                         ((1.0f - share) * opacity_at(scene, blend.first_child, surface.point) + second_cover) <
                     second_cover;
        }
        material = second ? blend.second_child : blend.first_child;
    }
    return material;
}

#endif
