/* Decides whether a model lights itself. */
#include "api/staging.h"
#include "image/display.h"
#include "image/pixel.h"

enum { SURVEYED_TRIANGLES = 256, SURVEYED_TEXELS = 4096 }; /* Of each shape, and of each image. */

/* Bright emitters that give the whole model at least this mean radiance are its lamps, wherever they face. */
static const double LAMP_RADIANCE = 0.02;

typedef struct {
    double area, flux;
    double inward_flux;    /* Weighted by the cosine toward the model's centre. */
    double bright_flux;    /* Of emitters above 1. Up to that, emission is how artists paint labels and screens. */
    size_t plain_emitters; /* Shapes whose emission has no texture. */
    bool needs_surroundings;
} Survey;

static double texture_mean(const Scene *scene, uint32_t index) {
    if (index == NONE || scene->textures.items[index].kind != TEXTURE_IMAGE) return 1;
    const Image *image = &scene->images.items[scene->textures.items[index].image];
    size_t pixels = image_pixel_count(image), count = 0;
    double sum = 0;
    for (size_t i = 0; i < pixels; i += (pixels / SURVEYED_TEXELS) | 1, count++) {
        float rgb[3];
        image_linear_pixel(image, i, rgb);
        sum += luminance_of(rgb);
    }
    return sum / (double)count;
}

static void survey_shape(const Stage *stage, const SceneInstance *instance, double radiance, size_t most_triangles,
                         Survey *survey) {
    const Transform *to_world = &instance->to_world;
    double determinant = transform_determinant(to_world), area = 0, inward_area = 0;
    if (instance->mesh == UNIT_SPHERE) {
        area = 4 * M_PI * pow(fabs(determinant), 2.0 / 3);
    } else {
        const SceneMesh *mesh = &stage->scene.meshes.items[instance->mesh];
        size_t step = mesh->triangle_count / most_triangles + 1;
        for (size_t i = 0; i < mesh->triangle_count; i += step) {
            Double3 corners[3];
            for (int c = 0; c < 3; c++)
                corners[c] =
                    transform_point(to_world, double3_from(mesh->positions + 3 * (size_t)mesh->indices[3 * i + c]));
            Double3 facing = double3_cross(corners[1] - corners[0], corners[2] - corners[0]) * ((double)step / 2);
            Double3 to_centre =
                (stage->bounds.low + stage->bounds.high) / 2 - (corners[0] + corners[1] + corners[2]) / 3;
            area += double3_length(facing), inward_area += double3_dot(facing, double3_unit(to_centre));
        }
    }
    survey->area += area, survey->flux += radiance * area;
    const float *emission = stage->scene.materials.items[instance->material].inputs[INPUT_EMISSION].value;
    if (fmaxf(emission[0], fmaxf(emission[1], emission[2])) > 1) survey->bright_flux += radiance * area;
    survey->inward_flux += radiance * ((determinant < 0) != instance->inside_out ? -inward_area : inward_area);
}

static bool survey_scene(const Stage *stage, Survey *survey, Error *error) {
    const Scene *scene = &stage->scene;
    double *radiances = allocate(scene->materials.count, sizeof *radiances, error);
    if (!radiances) return false;
    bool emits = false;
    for (size_t i = 0; i < scene->materials.count; i++) {
        const SceneInput *emission = &scene->materials.items[i].inputs[INPUT_EMISSION];
        if (scene_material_emits(&scene->materials.items[i]))
            radiances[i] = luminance_of(emission->value) * texture_mean(scene, emission->texture), emits = true;
    }
    size_t most_triangles = scene->instances.count > 4096 ? 4 : SURVEYED_TRIANGLES;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.items[i];
        const SceneMaterial *material = &scene->materials.items[instance->material];
        survey->plain_emitters += scene_material_emits(material) && material->inputs[INPUT_EMISSION].texture == NONE;
        survey->needs_surroundings |= material->model == MODEL_CONDUCTOR || material->model == MODEL_GLASS ||
                                      material->inputs[INPUT_METALLIC].value[0] > 0.5f ||
                                      material->inputs[INPUT_TRANSMISSION].value[0] > 0.5f;
        if (emits) survey_shape(stage, instance, radiances[instance->material], most_triangles, survey);
    }
    free(radiances);
    return true;
}

/* The irradiance that point, spot and directional lights give to the model, roughly. */
static double punctual_irradiance(const Stage *stage) {
    Double3 centre = (stage->bounds.low + stage->bounds.high) / 2;
    double sum = 0, radius = double3_length(stage->bounds.high - centre);
    for (size_t i = 0; i < stage->scene.lights.count; i++) {
        const SceneLight *light = &stage->scene.lights.items[i];
        double distance = light->kind == LIGHT_DIRECTIONAL ? 1 : fmax(double3_length(light->position - centre), radius);
        sum += luminance_of(light->strength) / (distance * distance);
    }
    return sum;
}

bool stage_judge_lighting(Stage *stage, Error *error) {
    const Scene *scene = &stage->scene;
    stage->lighting = LIT_BY_ITSELF;
    if (scene->settings.complete || luminance_of(scene->sky.color) > 0) return true;
    Survey survey = {0};
    if (!survey_scene(stage, &survey, error)) return false;
    stage->punctual_irradiance = punctual_irradiance(stage);
    bool punctual = stage->punctual_irradiance > 0;
    bool composed = scene->cameras.count && (punctual || survey.plain_emitters);
    bool has_lamps = survey.bright_flux > LAMP_RADIANCE * survey.area || survey.inward_flux > 0.5 * survey.flux ||
                     (survey.plain_emitters && survey.plain_emitters == scene->instances.count);
    if (!composed && !has_lamps && (!punctual || survey.needs_surroundings))
        stage->lighting = punctual || survey.flux > 0 ? LIT_BY_DETAILS : LIT_BY_NOTHING;
    return true;
}
