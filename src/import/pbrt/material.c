#include "import/pbrt/reader.h"

#include <stdio.h>

static uint32_t convert(Pbrt *pbrt, Plugin *plugin);

/* Reads PREFIXroughness, or its u and v forms. */
static void read_roughness(Pbrt *pbrt, Plugin *plugin, const char *prefix, SceneInput roughness[2]) {
    char name[32];
    (void)snprintf(name, sizeof name, "%sroughness", prefix);
    SceneInput both = pbrt_scalar(pbrt, plugin, name, 0);
    for (int i = 0; i < 2; i++) {
        (void)snprintf(name, sizeof name, "%s%croughness", prefix, "uv"[i]);
        roughness[i] = plugin_has(plugin, name) ? pbrt_scalar(pbrt, plugin, name, 0) : both;
    }
}

static bool same_input(SceneInput a, SceneInput b) { return a.texture == b.texture && a.value[0] == b.value[0]; }

static SceneMaterial rough_material(Pbrt *pbrt, Plugin *plugin, uint32_t model, const char *prefix) {
    SceneMaterial material = scene_material_default(model);
    read_roughness(pbrt, plugin, prefix, &material.inputs[INPUT_ROUGHNESS]);
    bool remapped = plugin_flag(plugin, "remaproughness", true);
    material.flags = remapped ? MATERIAL_ROUGHNESS_IS_ALPHA_SQUARED : MATERIAL_ROUGHNESS_IS_ALPHA;
    if (!same_input(material.inputs[INPUT_ROUGHNESS], material.inputs[INPUT_ROUGHNESS_V]))
        material.flags |= MATERIAL_TWO_ROUGHNESSES;
    return material;
}

static float read_ior(Pbrt *pbrt, Plugin *plugin, const char *name) {
    const Parameter *parameter = plugin_find(plugin, name, ~0u);
    if (parameter && parameter->kind == VALUE_SPECTRUM)
        NOTE(&pbrt->reading, parameter->where, "glass has one index of refraction here, so there is no dispersion");
    double ior = pbrt_constant(pbrt, plugin, name, 1.5).y;
    if (ior < 0) REFUSE(&pbrt->reading, plugin->where, "%s must not be negative", name);
    return ior > 0 ? (float)ior : 1;
}

static void read_metal(Pbrt *pbrt, Plugin *plugin, const char *eta_name, const char *k_name, double outside,
                       SceneMaterial *material) {
    Double3 eta = 0, k = 0;
    pbrt_named_spectrum("metal-Cu-eta", &eta), pbrt_named_spectrum("metal-Cu-k", &k);
    if (!plugin_has(plugin, "reflectance")) {
        eta = pbrt_constant(pbrt, plugin, eta_name, eta), k = pbrt_constant(pbrt, plugin, k_name, k);
    } else {
        SceneInput reflectance = pbrt_color(pbrt, plugin, "reflectance", 1);
        if (reflectance.texture != NONE) {
            NOTE(&pbrt->reading, plugin->where, "a conductor's textured reflectance does not whiten at grazing angles");
            material->inputs[INPUT_COLOR] = reflectance;
            return;
        }
        eta = 1;
        for (int c = 0; c < 3; c++) {
            double head_on = fmax(0, fmin(reflectance.value[c], 0.9999));
            k[c] = 2 * sqrt(head_on / (1 - head_on));
        }
    }
    store_rgb(material->conductor_eta, eta / outside), store_rgb(material->conductor_k, k / outside);
}

/* The layer under a coat absorbs with a coefficient of 1, and pbrt ends its walk there after maxdepth events. */
typedef struct {
    double thickness, bounces;
} Layer;

static Layer read_layer(Pbrt *pbrt, Plugin *plugin) {
    if (!input_is_zero(pbrt_color(pbrt, plugin, "albedo", 0)))
        PROBLEM(&pbrt->reading, plugin->where, "a coat that scatters light is not supported");
    SceneInput thickness = pbrt_scalar(pbrt, plugin, "thickness", 0.01f);
    if (thickness.texture != NONE) PROBLEM(&pbrt->reading, plugin->where, "a textured thickness is not supported");
    plugin_ignore(plugin, "g nsamples");
    return (Layer){thickness.texture == NONE ? fmax(0, thickness.value[0]) : 0.01,
                   floor((double)plugin_integer(plugin, "maxdepth", 10, 0, INT32_MAX) / 2)};
}

/* Seen from inside a layer, over cosine-weighted directions. */
typedef struct {
    double reflected;          /* The share that the boundary sends back. */
    double returned, crossing; /* What reaches the base again; the mean transmittance on the way out. */
} LayerOptics;

static LayerOptics layer_optics(double ior, double thickness) {
    enum { STEPS = 256 };
    LayerOptics sums = {0};
    for (int i = 0; i < STEPS; i++) {
        double cosine = sqrt((i + 0.5) / STEPS), outside = sqrt(fmax(0, 1 - ior * ior * (1 - cosine * cosine)));
        double s = (ior * cosine - outside) / (ior * cosine + outside),
               p = (cosine - ior * outside) / (cosine + ior * outside);
        double fresnel = (s * s + p * p) / 2, through = exp(-thickness / cosine);
        sums.reflected += fresnel / STEPS;
        sums.returned += fresnel * through * through / STEPS, sums.crossing += (1 - fresnel) * through / STEPS;
    }
    sums.crossing /= fmax(1e-9, 1 - sums.reflected);
    return sums;
}

/* The albedo with which a clear, endless layer returns as much light as pbrt's does with `albedo`. */
static double equivalent_albedo(double albedo, Layer layer, LayerOptics optics) {
    double kept = fmin(albedo * optics.returned, 0.9999);
    double total = albedo * optics.crossing * optics.crossing * (1 - pow(kept, layer.bounces)) / (1 - kept);
    return total / (1 + total * optics.reflected);
}

static SceneMaterial read_coated_diffuse(Pbrt *pbrt, Plugin *plugin) {
    SceneMaterial material = rough_material(pbrt, plugin, MODEL_PLASTIC, "");
    material.flags |= MATERIAL_NONLINEAR, material.ior = read_ior(pbrt, plugin, "eta");
    Layer layer = read_layer(pbrt, plugin);
    LayerOptics optics = layer_optics(material.ior, layer.thickness);
    SceneInput color = pbrt_color(pbrt, plugin, "reflectance", 0.5);
    for (int c = 0; c < 3; c++) {
        double albedo = color.texture == NONE ? fmax(0, fmin(color.value[c], 1)) : 0.5;
        color.value[c] =
            (float)(equivalent_albedo(albedo, layer, optics) * (color.texture == NONE ? 1 : 2 * color.value[c]));
    }
    material.inputs[INPUT_COLOR] = color;
    return material;
}

static SceneMaterial read_coated_conductor(Pbrt *pbrt, Plugin *plugin) {
    Reading *reading = &pbrt->reading;
    SceneMaterial material = rough_material(pbrt, plugin, MODEL_CONDUCTOR, "conductor.");
    SceneInput coat[2], *inputs = material.inputs;
    read_roughness(pbrt, plugin, "interface.", coat);
    if (!same_input(coat[0], coat[1])) PROBLEM(reading, plugin->where, "an anisotropic coat is not supported");
    inputs[INPUT_COAT] = input_scalar(1), inputs[INPUT_COAT_ROUGHNESS] = coat[0];
    float ior = material.coat_ior = read_ior(pbrt, plugin, "interface.eta");
    read_metal(pbrt, plugin, "conductor.eta", "conductor.k", ior, &material);
    float crossing = (float)layer_optics(ior, read_layer(pbrt, plugin).thickness).crossing;
    inputs[INPUT_COLOR] = build_product(reading, inputs[INPUT_COLOR], input_scalar(crossing * crossing));
    /* Refraction on the way out widens the metal's lobe by the coat's index. */
    SceneInput widening = input_scalar(material.flags & MATERIAL_ROUGHNESS_IS_ALPHA ? ior : ior * ior);
    for (uint32_t i = INPUT_ROUGHNESS; i <= INPUT_ROUGHNESS_V; i++)
        inputs[i] = build_product(reading, inputs[i], widening);
    return material;
}

static SceneMaterial read_mix(Pbrt *pbrt, Plugin *plugin) {
    SceneMaterial material = scene_material_default(MODEL_BLEND);
    const Parameter *names = plugin_find(plugin, "materials", VALUE_TEXTS);
    if (!names || names->texts.count != 2) REFUSE(&pbrt->reading, plugin->where, "a mix needs two materials");
    for (size_t i = 0; names && i < 2 && !pbrt->reading.failed; i++)
        material.children[i] = convert(pbrt, pbrt_named(pbrt, NAMED_MATERIAL, names->texts.items[i], names->where));
    material.inputs[INPUT_BLEND] = pbrt_scalar(pbrt, plugin, "amount", 0.5f);
    return material;
}

static SceneMaterial read_surface(Pbrt *pbrt, Plugin *plugin) {
    if (plugin_is(plugin, "coateddiffuse")) return read_coated_diffuse(pbrt, plugin);
    if (plugin_is(plugin, "coatedconductor")) return read_coated_conductor(pbrt, plugin);
    if (plugin_is(plugin, "mix")) return read_mix(pbrt, plugin);
    SceneMaterial material = scene_material_default(MODEL_DIFFUSE);
    if (plugin_is(plugin, "conductor")) {
        material = rough_material(pbrt, plugin, MODEL_CONDUCTOR, "");
        read_metal(pbrt, plugin, "eta", "k", 1, &material);
    } else if (plugin_is(plugin, "dielectric thindielectric")) {
        material = scene_material_default(MODEL_GLASS);
        if (plugin_is(plugin, "dielectric"))
            material = rough_material(pbrt, plugin, MODEL_GLASS, ""), material.flags |= MATERIAL_SOLID;
        material.ior = read_ior(pbrt, plugin, "eta");
    } else if (plugin_is(plugin, "diffusetransmission")) {
        SceneInput scale = material.inputs[INPUT_DIFFUSE_TRANSMISSION] = pbrt_scalar(pbrt, plugin, "scale", 1);
        material.inputs[INPUT_COLOR] =
            build_product(&pbrt->reading, pbrt_color(pbrt, plugin, "reflectance", 0.25), scale);
        material.inputs[INPUT_DIFFUSE_TRANSMISSION_COLOR] = pbrt_color(pbrt, plugin, "transmittance", 0.25);
    } else if (plugin_is(plugin, "interface none") || !*plugin->type) {
        material.inputs[INPUT_OPACITY] = input_scalar(0);
    } else {
        if (!plugin_is(plugin, "diffuse")) plugin_unsupported(plugin);
        material.inputs[INPUT_COLOR] = pbrt_color(pbrt, plugin, "reflectance", 0.5);
    }
    return material;
}

/* A normal map takes the place of a bump map. */
static void read_relief(Pbrt *pbrt, Plugin *plugin, SceneMaterial *material) {
    SceneTexture normals = scene_texture_default(TEXTURE_IMAGE);
    store_rgb(normals.scale, 2), store_rgb(normals.bias, -1);
    plugin_ignore(plugin, "displacement");
    if (!*plugin_text(plugin, "normalmap", ""))
        material->inputs[INPUT_HEIGHT] = pbrt_scalar(pbrt, plugin, "displacement", 0);
    else if (pbrt_image(plugin, "normalmap", &normals))
        material->inputs[INPUT_NORMAL] = material->inputs[INPUT_COAT_NORMAL] = build_texture(&pbrt->reading, &normals);
}

static uint32_t convert(Pbrt *pbrt, Plugin *plugin) {
    if (!plugin || plugin->index != NONE || !plugin_enter(plugin, &pbrt->depth)) return plugin ? plugin->index : NONE;
    SceneMaterial material = read_surface(pbrt, plugin);
    read_relief(pbrt, plugin, &material);
    plugin_ignore(plugin, "remaproughness");
    plugin_leave(plugin, &pbrt->depth);
    return plugin->index = build_material(&pbrt->reading, &material, plugin);
}

SceneMedium pbrt_medium(Pbrt *pbrt, const Plugin *name) {
    Plugin *medium = name && *name->type ? pbrt_named(pbrt, NAMED_MEDIUM, name->type, name->where) : NULL;
    if (!medium) return (SceneMedium){0};
    if (pbrt->ignores_media) {
        NOTE(&pbrt->reading, name->where, "media are left out, as the file's integrator leaves them out");
        return (SceneMedium){0};
    }
    if (!plugin_is(medium, "homogeneous")) return plugin_unsupported(medium), (SceneMedium){0};
    if (double3_length(pbrt_constant(pbrt, medium, "Le", 0)) > 0)
        PROBLEM(&pbrt->reading, medium->where, "a medium that emits light is not supported");
    Double3 absorption = pbrt_constant(pbrt, medium, "sigma_a", 1),
            scattering = pbrt_constant(pbrt, medium, "sigma_s", 1);
    SceneMedium result = build_medium(medium, absorption, scattering, plugin_number(medium, "g", 0));
    plugin_ignore(medium, "Lescale");
    plugin_report_unused(medium);
    return result;
}

uint32_t pbrt_material(Pbrt *pbrt, Look *look, const SceneInstance *shape) {
    Reading *reading = &pbrt->reading;
    Plugin *plugin = look->surface.material, *light = look->surface.light;
    /* With the same medium on both sides, a ray stays in the one that it is in. */
    bool changes_medium = look->surface.inside && !same_text(look->surface.inside->type, look->surface.outside->type);
    if (plugin && same_text(plugin->category, "name"))
        plugin = pbrt_named(pbrt, NAMED_MATERIAL, plugin->type, plugin->where);
    uint32_t index = convert(pbrt, plugin);
    if (reading->failed || (plugin && !light && !changes_medium && look->alpha >= 1 && !*look->alpha_texture))
        return index;

    SceneMaterial material =
        plugin ? reading->importer->scene->materials.items[index] : scene_material_default(MODEL_DIFFUSE);
    if (!plugin) material.inputs[INPUT_COLOR] = input_scalar(0.5f);
    SceneInput alpha = *look->alpha_texture ? pbrt_texture(pbrt, look->alpha_texture, NAMED_FLOAT_TEXTURE, look->where)
                                            : input_scalar(fmaxf(0, fminf(look->alpha, 1)));
    if (light) pbrt_area_light(pbrt, look, shape, &material);
    material.inputs[INPUT_OPACITY] = build_product(reading, material.inputs[INPUT_OPACITY], alpha);
    if (changes_medium) {
        material.interior = pbrt_medium(pbrt, look->surface.inside),
        material.exterior = pbrt_medium(pbrt, look->surface.outside);
        material.flags |= MATERIAL_NAMES_MEDIA;
    }
    return build_material(reading, &material, plugin);
}
