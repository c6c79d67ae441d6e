#include "import/deferred.h"
#include "import/pbrt/reader.h"
#include "import/plugin/sky_image.h"
#include "import/plugin/spectrum.h"

static void add_light(Pbrt *pbrt, Plugin *plugin, SceneLightKind kind) {
    const Transform *to_world = &pbrt->state.transform;
    Double3 from = plugin_vector(plugin, "from", 0);
    SceneLight light = {kind, transform_point(to_world, from)};
    if (kind != LIGHT_POINT)
        light.direction = transform_vector(to_world, plugin_vector(plugin, "to", (Double3){0, 0, 1}) - from);
    double solid_angle = kind == LIGHT_POINT ? 4 * M_PI : 1;
    if (kind == LIGHT_SPOT) {
        double cone = plugin_bounded(plugin, "coneangle", 30, 0, 180);
        light.outer_angle = (float)radians_from(cone), light.falloff = FALLOFF_SMOOTHSTEP;
        light.inner_angle = (float)radians_from(fabs(cone - plugin_bounded(plugin, "conedeltaangle", 5, 0, 180)));
        light.inner_angle = fminf(light.inner_angle, light.outer_angle);
        solid_angle = fmax(1e-12, M_PI * (2 - cos((double)light.inner_angle) - cos((double)light.outer_angle)));
    }
    bool distant = kind == LIGHT_DIRECTIONAL;
    double total = plugin_number(plugin, distant ? "illuminance" : "power", -1);
    store_rgb(light.strength, pbrt_emission(plugin, distant ? "L" : "I") * (total > 0 ? total / solid_angle : 1));
    reading_check(&pbrt->reading, importer_add_light(pbrt->reading.importer, light));
}

static void add_sky(Pbrt *pbrt, Plugin *plugin) {
    Reading *reading = &pbrt->reading;
    double illuminance = plugin_number(plugin, "illuminance", -1);
    Double3 color = pbrt_emission(plugin, "L");
    if (plugin_find(plugin, "portal", VALUE_NUMBERS))
        NOTE(reading, plugin->where, "the portal is left out: the sky also shines through any other opening");
    if (!*plugin_text(plugin, "filename", "")) {
        pbrt->uniform_sky += color * (illuminance > 0 ? illuminance / M_PI : 1);
    } else if (pbrt->sky.image != NONE) {
        PROBLEM(reading, plugin->where, "a second infinite light with an image is not supported");
    } else {
        Transform swap = transform_from_columns((Double3){1, 0, 0}, (Double3){0, 0, 1}, (Double3){0, 1, 0}, 0);
        pbrt->sky.to_world = transform_compose(pbrt->state.transform, swap), pbrt->sky_illuminance = illuminance;
        store_rgb(pbrt->sky.color, color);
        const char *path = plugin_file(plugin, "filename", "sky image");
        reading_check(reading, importer_image_file(reading->importer, path, sky_from_equal_area, plugin->where,
                                                   &pbrt->sky.image));
    }
}

void pbrt_light(Pbrt *pbrt, Plugin *light) {
    static const SceneLightKind kinds[] = {LIGHT_POINT, LIGHT_SPOT, LIGHT_DIRECTIONAL};
    int index = word_index("point spot distant", light->type);
    if (index >= 0)
        add_light(pbrt, light, kinds[index]);
    else if (plugin_is(light, "infinite"))
        add_sky(pbrt, light);
    else
        plugin_unsupported(light);
    plugin_report_unused(light);
}

/* pbrt's measure of a map: half of the illuminance on a surface that faces its top. */
static double measure_sky(const Image *image) {
    double sum = 0, step = M_PI / image->height;
    for (size_t y = 0; y < image->height / 2; y++) {
        double angle = ((double)y + 0.5) * step, weight = cos(angle) * sin(angle);
        for (size_t i = y * image->width; i < (y + 1) * image->width; i++)
            sum += weight * rgb_luminance(double3_from((const float *)image->pixels + 3 * i));
    }
    return sum * step * step / 2;
}

void pbrt_finish_sky(Pbrt *pbrt) {
    Scene *scene = pbrt->reading.importer->scene;
    SceneSky sky = pbrt->sky;
    Image *image = sky.image == NONE ? NULL : &scene->images.items[sky.image];
    if (!image || image->type != PIXELS_F32) { /* The second is the stand-in for a broken file. */
        store_rgb(sky.color, double3_from(sky.color) + pbrt->uniform_sky);
    } else {
        double measure = pbrt->sky_illuminance > 0 ? measure_sky(image) : 0;
        if (measure > 0) store_rgb(sky.color, double3_from(sky.color) * pbrt->sky_illuminance / measure);
        if (double3_length(pbrt->uniform_sky) > 0) {
            float *values = image->pixels;
            for (size_t i = 0; i < 3 * image_pixel_count(image); i++)
                values[i] = values[i] * sky.color[i % 3] + (float)pbrt->uniform_sky[i % 3];
            store_rgb(sky.color, 1);
        }
    }
    if (double3_length(double3_from(sky.color)) > 0) scene->sky = sky;
}

/* pbrt gives the whole power to each piece of a shape, and each triangle of a mesh is a piece. */
static double area_of_piece(Pbrt *pbrt, const Look *look, const SceneInstance *shape) {
    if (shape->mesh == UNIT_SPHERE) return 4 * M_PI * pow(fabs(transform_determinant(&shape->to_world)), 2 / 3.0);
    if (!reading_check(&pbrt->reading, importer_load(pbrt->reading.importer))) return 0;
    const SceneMesh *mesh = &pbrt->reading.importer->scene->meshes.items[shape->mesh];
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Double3 p[3];
        for (size_t k = 0; k < 3; k++)
            p[k] =
                transform_point(&shape->to_world, double3_from(mesh->positions + 3 * (size_t)mesh->indices[3 * i + k]));
        area += double3_length(double3_cross(p[1] - p[0], p[2] - p[0])) / 2;
    }
    return area / fmax(1, look->pieces ? look->pieces : mesh->triangle_count);
}

void pbrt_area_light(Pbrt *pbrt, const Look *look, const SceneInstance *shape, SceneMaterial *material) {
    Reading *reading = &pbrt->reading;
    Plugin *light = look->surface.light;
    if (!plugin_is(light, "diffuse")) return plugin_unsupported(light);
    bool two_sided = plugin_flag(light, "twosided", false), has_image = *plugin_text(light, "filename", "");
    Double3 radiance = pbrt_emission(light, "L");
    double power = plugin_number(light, "power", -1), area = power > 0 ? area_of_piece(pbrt, look, shape) : 0;
    if (area > 0) radiance *= power / (M_PI * area * (two_sided ? 2 : 1));
    SceneInput emission = input_from(radiance);
    SceneTexture texture = scene_texture_default(TEXTURE_IMAGE);
    texture.srgb = true, texture.wrap[0] = texture.wrap[1] = WRAP_CLAMP;
    if (has_image && pbrt_image(light, "filename", &texture))
        emission.texture = build_texture(reading, &texture).texture;
    if (has_image && power > 0) PROBLEM(reading, light->where, "an area light cannot have both an image and a power");
    if (look->alpha <= 0) PROBLEM(reading, light->where, "an area light on an invisible shape is not supported");
    build_emitter(reading, material, emission);
    material->flags |= two_sided ? MATERIAL_EMITS_BEHIND : 0;
    plugin_report_unused(light);
}
