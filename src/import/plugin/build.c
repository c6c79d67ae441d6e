#include "import/plugin/build.h"

SceneInput build_texture(Reading *reading, const SceneTexture *texture) {
    uint32_t index = NONE;
    if (reading->failed || !reading_check(reading, importer_add_texture(reading->importer, texture, &index)))
        index = NONE;
    return input_texture(index);
}

SceneInput build_product(Reading *reading, SceneInput a, SceneInput b) {
    reading_check(reading, importer_multiply(reading->importer, &a, b));
    return a;
}

SceneInput build_mix(Reading *reading, SceneInput a, SceneInput b, SceneInput weight) {
    SceneTexture mix = scene_texture_default(TEXTURE_MIX);
    mix.operands[0] = a, mix.operands[1] = b, mix.operands[2] = weight;
    if (a.texture != NONE || b.texture != NONE) return build_texture(reading, &mix);
    Double3 start = double3_from(a.value), slope = (double3_from(b.value) - start) * double3_from(weight.value);
    if (weight.texture == NONE) return input_from(start + slope);
    /* Between constants, it is cheaper to rescale a copy of the weight. */
    mix = reading->importer->scene->textures.items[weight.texture];
    store_rgb(mix.bias, start + slope * double3_from(mix.bias));
    store_rgb(mix.scale, slope * double3_from(mix.scale));
    return build_texture(reading, &mix);
}

uint32_t build_material(Reading *reading, const SceneMaterial *material, const Plugin *plugin) {
    uint32_t index = NONE;
    SceneMaterial relative = *material;
    relative.flags |= MATERIAL_RELATIVE_IOR;
    if (!reading->failed)
        reading_check(reading, importer_add_material(reading->importer, &relative, plugin ? plugin->id : NULL, &index));
    return index;
}

SceneMedium build_medium(Plugin *plugin, Double3 absorption, Double3 scattering, double g) {
    double scale = plugin_bounded(plugin, "scale", 1, 0, INFINITY);
    SceneMedium medium = {.anisotropy = (float)g};
    store_rgb(medium.absorption, absorption * scale), store_rgb(medium.scattering, scattering * scale);
    for (int c = 0; c < 3; c++)
        if (absorption[c] < 0 || scattering[c] < 0)
            REFUSE(plugin->reading, plugin->where, "the medium's %s is negative",
                   scattering[c] < 0 ? "scattering" : "absorption");
    if (fabsf(medium.anisotropy) >= 1)
        REFUSE(plugin->reading, plugin->where, "g must be above -1 and below 1, but is %g", g);
    return medium;
}

/* The model's opacity would dim the emission, so a sheet of index 1 lets the light through in its place. */
void build_emitter(Reading *reading, SceneMaterial *material, SceneInput radiance) {
    SceneInput opacity = material->inputs[INPUT_OPACITY];
    SceneMaterial sheet = scene_material_default(MODEL_GLASS), blend = scene_material_default(MODEL_BLEND);
    sheet.ior = 1, material->inputs[INPUT_OPACITY] = input_scalar(1);
    if (input_is_zero(opacity)) {
        *material = sheet;
    } else if (opacity.texture != NONE || opacity.value[0] < 1) {
        blend.children[0] = build_material(reading, &sheet, NULL);
        blend.children[1] = build_material(reading, material, NULL);
        blend.inputs[INPUT_BLEND] = opacity, *material = blend;
    }
    material->inputs[INPUT_EMISSION] = radiance;
}

uint32_t build_mesh(Reading *reading, SceneMesh *mesh, bool made) {
    uint32_t index = NONE;
    if (!reading_check(reading, made)) return scene_mesh_free(mesh), NONE;
    return reading_check(reading, importer_add_mesh(reading->importer, mesh, &index)) ? index : NONE;
}

Transform build_look_at(Reading *reading, Double3 eye, Double3 target, Double3 up, Location where) {
    Transform frame;
    if (transform_look_at(eye, target, up, &frame))
        return transform_compose(frame, transform_scaling((Double3){-1, 1, -1}));
    REFUSE(reading, where, "the target must differ from the eye, and `up` must not lie along the line between them");
    return TRANSFORM_IDENTITY;
}

Transform build_matrix(Reading *reading, const double *elements, int row_step, int column_step, Location where) {
    Transform matrix = TRANSFORM_IDENTITY;
    const double *last_row = elements + (ptrdiff_t)3 * row_step;
    double weight = last_row[(ptrdiff_t)3 * column_step], projection = 0;
    for (ptrdiff_t column = 0; column < 3; column++) projection += fabs(last_row[column * column_step]);
    if (projection >= 1e-5 * fabs(weight)) {
        REFUSE(reading, where, "the matrix is not affine: are its rows and columns swapped?");
        return matrix;
    }
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            matrix.m[row][column] = elements[row * row_step + column * column_step] / weight;
    return matrix;
}

Transform build_rotation(Reading *reading, Double3 axis, double degrees, Location where) {
    if (double3_length(axis) > 0) return transform_rotation(double3_unit(axis), radians_from(degrees));
    if (degrees != 0) REFUSE(reading, where, "a rotation needs an axis");
    return TRANSFORM_IDENTITY;
}

SceneFilter build_gaussian_for(const Plugin *filter) {
    NOTE(filter->reading, filter->where, "the pixel filter \"%s\" is replaced by a Gaussian of like width",
         filter->type);
    return (SceneFilter){FILTER_GAUSSIAN, 1.5f, 0.45f}; /* At half height these filters are all about a pixel wide. */
}

void build_shape(Reading *reading, PartList *parts, SceneInstance shape) {
    if (reading->failed || shape.mesh == NONE) return;
    if (!parts) shape.object = reading->importer->object_count++;
    (void)(parts ? PUSH(reading, *parts, shape)
                 : reading_check(reading, importer_add_instance(reading->importer, shape)));
}

void build_group_instance(Reading *reading, const PartList *parts, Group group, const Transform *to_world) {
    uint32_t object = reading->importer->object_count++;
    for (size_t i = 0; i < group.count && !reading->failed; i++) {
        SceneInstance part = parts->items[group.first + i];
        part.to_world = transform_compose(*to_world, part.to_world), part.object = object;
        reading_check(reading, importer_add_instance(reading->importer, part));
    }
}
