/* Works out which traits each material has, so that devices shade no more than they must. */
#include "kernel/material/material.h"
#include "scene/pack/albedo_tables.h"

static bool is_textured(const Input *inputs, uint32_t which) { return inputs[which].first_factor != NONE; }
static bool is_used(const Input *inputs, uint32_t which) {
    return is_textured(inputs, which) || largest(unpack3(inputs[which].value)) > 0;
}

static uint32_t base_traits(const SceneMaterial *material, const Input *inputs) {
    uint32_t diffuse = is_used(inputs, INPUT_COLOR) ? TRAIT_DIFFUSE : 0;
    uint32_t passing = is_used(inputs, INPUT_DIFFUSE_TRANSMISSION) ? TRAIT_DIFFUSE_TRANSMISSION : 0;
    uint32_t glass = material->flags & MATERIAL_SOLID && material->ior != 0 ? TRAIT_SOLID : TRAIT_THIN;
    uint32_t transmission = is_used(inputs, INPUT_TRANSMISSION) ? glass : 0;
    switch (material->model) {
    case MODEL_CONDUCTOR: return TRAIT_MICROFACET | TRAIT_CONDUCTOR;
    case MODEL_GLASS: return TRAIT_MICROFACET | glass | (glass == TRAIT_THIN ? TRAIT_SHEET : 0);
    case MODEL_PLASTIC: return TRAIT_MICROFACET | TRAIT_PLASTIC | diffuse;
    case MODEL_DISNEY: return TRAIT_MICROFACET | TRAIT_DISNEY | diffuse | transmission;
    case MODEL_GLTF:
        if (!is_used(inputs, INPUT_SPECULAR) && !is_used(inputs, INPUT_METALLIC) &&
            !is_used(inputs, INPUT_IRIDESCENCE) && !passing && !transmission)
            return diffuse;
        return TRAIT_MICROFACET | TRAIT_COMPENSATED | diffuse | passing | transmission;
    default: return diffuse | passing;
    }
}

static uint32_t traits_of(const SceneMaterial *material, const Input *inputs) {
    uint32_t traits = base_traits(material, inputs);
    if (is_used(inputs, INPUT_COAT)) traits |= TRAIT_COAT;
    if (is_used(inputs, INPUT_SHEEN_COLOR)) traits |= TRAIT_SHEEN;
    if (material->flags & MATERIAL_RELIEF_SHADOWS) traits |= TRAIT_RELIEF_SHADOWS;
    if (!(traits & TRAIT_MICROFACET)) return traits;
    if (material->flags & MATERIAL_BECKMANN) traits |= TRAIT_BECKMANN;
    if (material->flags & MATERIAL_SEPARABLE_MASKING) traits |= TRAIT_SEPARABLE;
    if (material->flags & MATERIAL_TWO_ROUGHNESSES || is_used(inputs, INPUT_ANISOTROPY)) traits |= TRAIT_ANISOTROPIC;
    if (material->ior == 0) traits |= TRAIT_SCHLICK;
    if (is_used(inputs, INPUT_IRIDESCENCE)) traits |= TRAIT_IRIDESCENCE;
    return traits;
}

/* As the kernel will find it, or -1 if it varies. */
static float fixed_roughness(const Material *material, const Input *inputs, uint32_t which) {
    float alpha = alpha_of(material->flags, inputs[which].value.x);
    bool varies =
        is_textured(inputs, which) ||
        (which == INPUT_ROUGHNESS && (material->traits & TRAIT_ANISOTROPIC || abs(material->ior - 1) < 1e-4f));
    return varies ? -1 : table_roughness(vec2(alpha, alpha));
}

static bool ask_for_albedos(Material *material, const Input *inputs, AlbedoTables *tables, Error *error) {
    uint32_t traits = material->traits,
             kind = traits & (TRAIT_BECKMANN | TRAIT_SEPARABLE | TRAIT_SCHLICK | TRAIT_SOLID | TRAIT_PLASTIC);
    if (traits & TRAIT_DISNEY) return true;
    if (traits & (TRAIT_COMPENSATED | TRAIT_PLASTIC)) {
        float roughness = fixed_roughness(material, inputs, INPUT_ROUGHNESS),
              eta = traits & TRAIT_SCHLICK ? 1 : material->ior;
        if (!albedo_table_ask(tables, kind, eta, roughness, &material->albedo_row, error)) return false;
        if (traits & (TRAIT_SOLID | TRAIT_PLASTIC) &&
            !albedo_table_ask(tables, kind, 1 / eta, roughness, &material->albedo_row_behind, error))
            return false;
    }
    float sheen_roughness =
        is_textured(inputs, INPUT_SHEEN_ROUGHNESS) ? -1 : saturate(inputs[INPUT_SHEEN_ROUGHNESS].value.x);
    return (!(traits & TRAIT_COAT) ||
            albedo_table_ask(tables, 0, material->coat_ior, fixed_roughness(material, inputs, INPUT_COAT_ROUGHNESS),
                             &material->coat_albedo_row, error)) &&
           (!(traits & TRAIT_SHEEN) ||
            albedo_table_ask(tables, TRAIT_SHEEN, 1, sheen_roughness, &material->sheen_albedo_row, error));
}

/* A quarter of the finest texel. */
static float bump_step(const PackedScene *packed, Input height) {
    float finest = 64;
    if (height.first_factor == NONE) return 0;
    for (const TextureFactor *factor = &packed->tables.factors[height.first_factor];; factor++) {
        finest = max(finest, (float)factor->width * hypotf(factor->u_from.x, factor->u_from.y));
        finest = max(finest, (float)factor->height * hypotf(factor->v_from.x, factor->v_from.y));
        if (factor->flags & FACTOR_ENDS_TEXTURE) return 0.25f / finest;
    }
}

static uint32_t shape_flags_of(const Packer *packer, const Material *material, const Input *inputs) {
    uint32_t flags = 0;
    if (material->model >= MODEL_BLEND) {
        const uint32_t children[] = {packer->shape_flags[material->first_child],
                                     packer->shape_flags[material->second_child]};
        for (int i = 0; i < 2; i++) flags |= children[i] == NONE ? 0 : children[i] & SHAPE_SEE_THROUGH;
    } else if (material->traits & TRAIT_THIN && fixed_roughness(material, inputs, INPUT_ROUGHNESS) <= 0) {
        flags = SHAPE_SEE_THROUGH;
    }
    if (is_textured(inputs, INPUT_OPACITY)) return flags | SHAPE_MASKED;
    float opacity = inputs[INPUT_OPACITY].value.x;
    if (material->alpha_cutoff > 0) opacity = opacity >= material->alpha_cutoff ? 1 : 0;
    return opacity <= 0 ? NONE : opacity < 1 ? flags | SHAPE_MASKED : flags;
}

static bool is_one(const Input *inputs, uint32_t which) {
    return !is_textured(inputs, which) && largest(abs(unpack3(inputs[which].value) - 1)) == 0;
}

static bool is_clear_solid(const Material *material, const Input *inputs) {
    bool all_glass =
        material->model == MODEL_GLASS ||
        (material->model == MODEL_GLTF && is_one(inputs, INPUT_TRANSMISSION) && !is_used(inputs, INPUT_METALLIC));
    return all_glass &&
           (material->traits & (TRAIT_SOLID | TRAIT_COAT | TRAIT_SHEEN | TRAIT_IRIDESCENCE)) == TRAIT_SOLID &&
           is_one(inputs, INPUT_COLOR) && is_one(inputs, INPUT_OPACITY);
}

static bool pack_material(Packer *packer, size_t index, AlbedoTables *tables, Error *error) {
    const SceneMaterial *given = &packer->scene->materials.items[index];
    PackedScene *packed = packer->packed;
    const Input *inputs = &packed->tables.inputs[index * INPUT_COUNT];
    Material *material = &packed->tables.materials[index];
    *material = (Material){.model = given->model,
                           .flags = given->flags,
                           .emits = is_used(inputs, INPUT_EMISSION),
                           .alpha_cutoff = given->alpha_cutoff,
                           .ior = given->ior,
                           .coat_ior = given->coat_ior,
                           .iridescence_ior = given->iridescence_ior,
                           .anisotropy_cosine = cosf(given->anisotropy_rotation),
                           .anisotropy_sine = sinf(given->anisotropy_rotation),
                           .bump_step = bump_step(packed, inputs[INPUT_HEIGHT]),
                           .conductor_eta = pack3(rgb_of(given->conductor_eta)),
                           .conductor_k = pack3(rgb_of(given->conductor_k)),
                           .exterior = NONE,
                           .first_child = given->children[0],
                           .second_child = given->children[1]};
    for (uint32_t which = 0; which < INPUT_COUNT; which++)
        material->textured_inputs |= (uint)is_textured(inputs, which) << which;
    bool blends = given->model >= MODEL_BLEND;
    material->traits = blends ? packed->tables.materials[given->children[0]].traits |
                                    packed->tables.materials[given->children[1]].traits
                              : traits_of(given, inputs);
    uint32_t flags = shape_flags_of(packer, material, inputs);
    if (flags == NONE) material->flags |= MATERIAL_INVISIBLE, material->emits = false, material->traits = 0;
    if (is_clear_solid(material, inputs)) material->flags |= MATERIAL_CLEAR;
    bool may_be_unseen = flags == NONE || (material->flags & MATERIAL_CLEAR && abs(material->ior - 1) < 1e-4f);
    if (may_be_unseen && material_bounds_a_body(given, material)) flags = SHAPE_SEE_THROUGH;
    packer->shape_flags[index] = flags;

    packed->uses.traits |= material->traits;
    if (blends) packed->uses.features |= FEATURE_BLENDS;
    if (material->emits) packed->uses.features |= FEATURE_EMISSION;
    if (given->flags & MATERIAL_CULLED_BEHIND) packed->uses.features |= FEATURE_CULLING;
    if (flags != NONE && flags & SHAPE_MASKED) packed->uses.features |= FEATURE_MASKS;
    if (flags != NONE && flags & SHAPE_SEE_THROUGH) packed->uses.features |= FEATURE_SEE_THROUGH;
    return blends || ask_for_albedos(material, inputs, tables, error);
}

bool pack_materials(Packer *packer, Error *error) {
    size_t count = packer->scene->materials.count;
    AlbedoTables tables = {0};
    packer->shape_flags = allocate(count, sizeof *packer->shape_flags, error);
    bool ok = packer->shape_flags && ALLOCATE_TABLE(packer->packed, materials, count, error);
    for (size_t i = 0; ok && i < count; i++) ok = pack_material(packer, i, &tables, error);
    ok = ok && albedo_tables_pack(&tables, packer->options->threads, packer->packed, error);
    free(tables.items);
    return ok;
}
