#include "import/mitsuba/reader.h"

/* A blend can use one child twice, so the leaves of a small file could otherwise number billions. */
enum { MAX_BRANCHINGS = 8 };

/* What enclosing BSDFs ask of the ones at the bottom. */
typedef struct {
    bool two_sided;
    bool mirrored; /* A twosided BSDF around a bump or normal map shows its mirror image on the back. */
    SceneInput normal, height;
    uint32_t flags;
    unsigned branchings;
} Wrapping;

static SceneMaterial convert(Mitsuba *mitsuba, Plugin *bsdf, Wrapping wrapping);

SceneMaterial mitsuba_diffuse(float albedo) {
    SceneMaterial material = scene_material_default(MODEL_DIFFUSE);
    material.inputs[INPUT_COLOR] = input_scalar(albedo);
    material.flags = MATERIAL_BLACK_BEHIND | MATERIAL_SMOOTH_SIDES;
    return material;
}

static double read_ior(Plugin *bsdf, const char *name, const char *fallback) {
    const Parameter *parameter = plugin_find(bsdf, name, VALUE_NUMBERS | VALUE_TEXTS);
    if (parameter && parameter->kind == VALUE_NUMBERS) return plugin_bounded(bsdf, name, 1, 1e-3, 1e3);
    const char *substance = parameter ? parameter->texts.items[0] : fallback;
    double ior = 1;
    if (!mitsuba_named_ior(substance, &ior))
        REFUSE(bsdf->reading, bsdf->where, "no index of refraction is known for \"%s\"", substance);
    return ior;
}

/* A dielectric boundary, or with `interior` NULL a bare surface. It is rough if its type says so. */
static SceneMaterial read_boundary(Mitsuba *mitsuba, Plugin *bsdf, uint32_t model, const char *interior) {
    SceneMaterial material = scene_material_default(model);
    material.flags = MATERIAL_SEPARABLE_MASKING | MATERIAL_ROUGHNESS_IS_ALPHA;
    material.inputs[interior ? INPUT_SPECULAR_COLOR : INPUT_COLOR] =
        mitsuba_input(mitsuba, bsdf, "specular_reflectance", AS_COLOR, 1);
    if (interior) material.ior = (float)(read_ior(bsdf, "int_ior", interior) / read_ior(bsdf, "ext_ior", "air"));
    if (strncmp(bsdf->type, "rough", 5) != 0) return material;

    if (plugin_choice(bsdf, "distribution", "beckmann ggx") == 0) material.flags |= MATERIAL_BECKMANN;
    plugin_ignore(bsdf, "sample_visible");
    bool anisotropic = plugin_has(bsdf, "alpha_u") || plugin_has(bsdf, "alpha_v");
    material.inputs[INPUT_ROUGHNESS] = mitsuba_input(mitsuba, bsdf, anisotropic ? "alpha_u" : "alpha", AS_SCALAR, 0.1f);
    if (anisotropic) {
        material.inputs[INPUT_ROUGHNESS_V] = mitsuba_input(mitsuba, bsdf, "alpha_v", AS_SCALAR, 0.1f);
        material.flags |= MATERIAL_TWO_ROUGHNESSES;
    }
    return material;
}

static SceneMaterial read_conductor(Mitsuba *mitsuba, Plugin *bsdf) {
    SceneMaterial material = read_boundary(mitsuba, bsdf, MODEL_CONDUCTOR, NULL);
    const char *name = plugin_text(bsdf, "material", "none");
    Double3 eta = 0, k = 1;
    if (!same_text(name, "none") && !mitsuba_named_conductor(name, &eta, &k))
        PROBLEM(&mitsuba->reading, bsdf->where, "the conductor \"%s\" is not known", name);
    if (plugin_has(bsdf, "eta")) eta = mitsuba_constant(mitsuba, bsdf, "eta", AS_COLOR, 0);
    if (plugin_has(bsdf, "k")) k = mitsuba_constant(mitsuba, bsdf, "k", AS_COLOR, 1);
    double outside = read_ior(bsdf, "ext_eta", "vacuum");
    store_rgb(material.conductor_eta, eta / outside), store_rgb(material.conductor_k, k / outside);
    material.flags |= MATERIAL_BLACK_BEHIND;
    return material;
}

static SceneMaterial read_dielectric(Mitsuba *mitsuba, Plugin *bsdf) {
    SceneMaterial material = read_boundary(mitsuba, bsdf, MODEL_GLASS, "bk7");
    material.inputs[INPUT_COLOR] = mitsuba_input(mitsuba, bsdf, "specular_transmittance", AS_COLOR, 1);
    if (!plugin_is(bsdf, "thindielectric")) material.flags |= MATERIAL_SOLID;
    return material;
}

static SceneMaterial read_plastic(Mitsuba *mitsuba, Plugin *bsdf) {
    SceneMaterial material = read_boundary(mitsuba, bsdf, MODEL_PLASTIC, "polypropylene");
    material.inputs[INPUT_COLOR] = mitsuba_input(mitsuba, bsdf, "diffuse_reflectance", AS_COLOR, 0.5f);
    material.flags |= MATERIAL_BLACK_BEHIND | (plugin_flag(bsdf, "nonlinear", false) ? MATERIAL_NONLINEAR : 0);
    return material;
}

static SceneMaterial read_principled(Mitsuba *mitsuba, Plugin *bsdf) {
    static const struct {
        const char *name;
        uint32_t input;
        float fallback;
    } scalars[] = {{"roughness", INPUT_ROUGHNESS, 0.5f},
                   {"metallic", INPUT_METALLIC},
                   {"anisotropic", INPUT_ANISOTROPY},
                   {"spec_trans", INPUT_TRANSMISSION},
                   {"spec_tint", INPUT_SPECULAR},
                   {"sheen", INPUT_SHEEN_COLOR},
                   {"sheen_tint", INPUT_SHEEN_ROUGHNESS},
                   {"flatness", INPUT_DIFFUSE_TRANSMISSION},
                   {"clearcoat_gloss", INPUT_COAT_ROUGHNESS},
                   {"clearcoat", INPUT_COAT}};
    SceneMaterial material = scene_material_default(MODEL_DISNEY);
    SceneInput *inputs = material.inputs;
    inputs[INPUT_COLOR] = mitsuba_input(mitsuba, bsdf, "base_color", AS_COLOR, 0.5f);
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        inputs[scalars[i].input] = mitsuba_input(mitsuba, bsdf, scalars[i].name, AS_SCALAR, scalars[i].fallback);
    inputs[INPUT_COAT_ROUGHNESS] =
        build_mix(&mitsuba->reading, input_scalar(1), input_scalar(0), inputs[INPUT_COAT_ROUGHNESS]);
    bool transmits = !input_is_zero(inputs[INPUT_TRANSMISSION]);
    material.flags = MATERIAL_SEPARABLE_MASKING | (transmits ? MATERIAL_SOLID : MATERIAL_BLACK_BEHIND);

    /* Mitsuba keeps a transmitting surface from having an index of exactly 1. */
    if (plugin_has(bsdf, "eta")) {
        material.ior = (float)plugin_bounded(bsdf, "eta", 1.5, 1e-3, 1e3);
        if (transmits && material.ior == 1) material.ior = 1.001f;
    } else {
        double specular = plugin_bounded(bsdf, "specular", 0.5, 0, 12);
        material.ior = (float)(2 / (1 - sqrt(0.08 * (transmits && specular == 0 ? 1e-3 : specular))) - 1);
    }
    plugin_ignore(bsdf, "main_specular_sampling_rate clearcoat_sampling_rate diffuse_reflectance_sampling_rate");
    return material;
}

static SceneMaterial read_surface(Mitsuba *mitsuba, Plugin *bsdf) {
    if (plugin_is(bsdf, "conductor roughconductor")) return read_conductor(mitsuba, bsdf);
    if (plugin_is(bsdf, "dielectric roughdielectric thindielectric")) return read_dielectric(mitsuba, bsdf);
    if (plugin_is(bsdf, "plastic roughplastic")) return read_plastic(mitsuba, bsdf);
    if (plugin_is(bsdf, "principled")) return read_principled(mitsuba, bsdf);
    SceneMaterial material = mitsuba_diffuse(0.5f);
    if (plugin_is(bsdf, "diffuse")) {
        const char *name = plugin_has(bsdf, "diffuse_reflectance") ? "diffuse_reflectance" : "reflectance";
        material.inputs[INPUT_COLOR] = mitsuba_input(mitsuba, bsdf, name, AS_COLOR, 0.5f);
    } else if (plugin_is(bsdf, "difftrans")) {
        material.flags = 0, material.inputs[INPUT_COLOR] = input_scalar(0);
        material.inputs[INPUT_DIFFUSE_TRANSMISSION] = input_scalar(1);
        material.inputs[INPUT_DIFFUSE_TRANSMISSION_COLOR] =
            mitsuba_input(mitsuba, bsdf, "transmittance", AS_COLOR, 0.5f);
    } else if (plugin_is(bsdf, "null")) {
        material.inputs[INPUT_OPACITY] = input_scalar(0);
    } else {
        plugin_unsupported(bsdf);
    }
    return material;
}

static SceneMaterial read_pair(Mitsuba *mitsuba, Plugin *bsdf, uint32_t model, Plugin *children[2], Wrapping wrapping) {
    SceneMaterial material = scene_material_default(model);
    if (!children[1]) REFUSE(&mitsuba->reading, bsdf->where, "the bsdf \"%s\" needs two others inside it", bsdf->type);
    if (++wrapping.branchings > MAX_BRANCHINGS)
        REFUSE(&mitsuba->reading, bsdf->where, "blends are nested more than %d deep", MAX_BRANCHINGS);
    for (int i = 0; i < 2 && children[1]; i++) {
        SceneMaterial child = convert(mitsuba, children[i], wrapping);
        material.children[i] = build_material(&mitsuba->reading, &child, children[i]);
    }
    if (model == MODEL_BLEND) material.inputs[INPUT_BLEND] = mitsuba_input(mitsuba, bsdf, "weight", AS_SCALAR, 0.5f);
    return material;
}

static void read_relief(Mitsuba *mitsuba, Plugin *bsdf, Wrapping *wrapping) {
    Reading *reading = &mitsuba->reading;
    bool is_normal = plugin_is(bsdf, "normalmap");
    if (wrapping->normal.texture != NONE || wrapping->height.texture != NONE)
        PROBLEM(reading, bsdf->where, "a bump or normal map inside another is not supported");
    Plugin *texture = mitsuba_child(bsdf, "texture");
    if (!texture) return REFUSE(reading, bsdf->where, "the bsdf \"%s\" needs a texture", bsdf->type);
    SceneInput map = mitsuba_texture(mitsuba, texture, is_normal ? AS_COLOR : AS_SCALAR);
    if (is_normal)
        wrapping->normal = build_mix(reading, input_scalar(-1), input_scalar(1), map);
    else
        wrapping->height = build_product(reading, map, input_scalar((float)plugin_number(bsdf, "scale", 1)));
    wrapping->mirrored = wrapping->two_sided;
    if (plugin_flag(bsdf, "use_shadowing_function", true)) wrapping->flags = MATERIAL_RELIEF_SHADOWS;
    plugin_ignore(bsdf, "flip_invalid_normals");
}

static SceneMaterial read_wrapper(Mitsuba *mitsuba, Plugin *bsdf, Wrapping wrapping) {
    size_t cursor = 0;
    Plugin *children[2] = {mitsuba_next_child(bsdf, "bsdf", &cursor)};
    if (!children[0]) {
        REFUSE(&mitsuba->reading, bsdf->where, "the bsdf \"%s\" needs another inside it", bsdf->type);
        return mitsuba_diffuse(0);
    }
    if (plugin_is(bsdf, "twosided blendbsdf")) children[1] = mitsuba_next_child(bsdf, "bsdf", &cursor);
    if (plugin_is(bsdf, "blendbsdf")) return read_pair(mitsuba, bsdf, MODEL_BLEND, children, wrapping);
    if (plugin_is(bsdf, "twosided")) wrapping.two_sided = true;
    if (children[1]) return read_pair(mitsuba, bsdf, MODEL_SIDES, children, wrapping);
    if (plugin_is(bsdf, "bumpmap bump normalmap")) read_relief(mitsuba, bsdf, &wrapping);
    SceneMaterial material = convert(mitsuba, children[0], wrapping);
    if (plugin_is(bsdf, "mask"))
        material.inputs[INPUT_OPACITY] = build_product(&mitsuba->reading, material.inputs[INPUT_OPACITY],
                                                       mitsuba_input(mitsuba, bsdf, "opacity", AS_SCALAR, 0.5f));
    return material;
}

/* Seen from behind, the model's hills are hollows. */
static SceneMaterial with_mirrored_back(Reading *reading, SceneMaterial material) {
    SceneMaterial sides = scene_material_default(MODEL_SIDES);
    sides.children[0] = build_material(reading, &material, NULL);
    SceneInput *inputs = material.inputs;
    inputs[INPUT_NORMAL] = build_product(reading, inputs[INPUT_NORMAL], input_rgb(-1, -1, 1));
    inputs[INPUT_HEIGHT] = build_product(reading, inputs[INPUT_HEIGHT], input_scalar(-1));
    sides.children[1] = build_material(reading, &material, NULL);
    return sides;
}

static SceneMaterial convert(Mitsuba *mitsuba, Plugin *bsdf, Wrapping wrapping) {
    if (!plugin_enter(bsdf, &mitsuba->depth)) return mitsuba_diffuse(0);
    bool wraps = plugin_is(bsdf, "twosided mask blendbsdf bumpmap bump normalmap");
    SceneMaterial material = wraps ? read_wrapper(mitsuba, bsdf, wrapping) : read_surface(mitsuba, bsdf);
    if (!wraps) {
        material.inputs[INPUT_NORMAL] = wrapping.normal, material.inputs[INPUT_HEIGHT] = wrapping.height;
        material.flags |= wrapping.flags;
        if (wrapping.two_sided) material.flags &= ~MATERIAL_BLACK_BEHIND;
        if (wrapping.two_sided && material.flags & MATERIAL_SOLID)
            PROBLEM(&mitsuba->reading, bsdf->where, "the bsdf \"%s\" refracts, so it cannot be twosided", bsdf->type);
        if (wrapping.mirrored) material = with_mirrored_back(&mitsuba->reading, material);
    }
    plugin_leave(bsdf, &mitsuba->depth);
    return material;
}

uint32_t mitsuba_bsdf(Mitsuba *mitsuba, Plugin *bsdf) {
    if (bsdf->index != NONE) return bsdf->index;
    SceneMaterial material = convert(mitsuba, bsdf, (Wrapping){false, false, input_scalar(0), input_scalar(0)});
    return bsdf->index = build_material(&mitsuba->reading, &material, bsdf);
}
