#include "scene/check.h"

/* Each of these gives what is wrong with one item, or NULL. Comparisons are written so that NaN fails them. */
typedef const char *Fault(const Scene *scene, size_t index);

static bool all_finite(const float *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; values && i < count; i++) finite &= isfinite(values[i]);
    return finite;
}

static bool all_at_least(const float *values, size_t count, float least) {
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= least)) return false;
    return all_finite(values, count);
}

static bool positive(double value) { return value > 0 && isfinite(value); }
static bool double3_finite(Double3 v) { return isfinite(v.x) && isfinite(v.y) && isfinite(v.z); }
static bool none_or_below(uint32_t index, size_t count) { return index == NONE || index < count; }

static const char *mesh_fault(const Scene *scene, size_t index) {
    const SceneMesh *mesh = &scene->meshes.items[index];
    size_t vertices = mesh->vertex_count, corners = 3 * (size_t)mesh->triangle_count;
    if ((vertices && !mesh->positions) || (corners && !mesh->indices)) return "it has no positions or no indices";
    bool in_range = true;
    for (size_t i = 0; i < corners; i++) in_range &= mesh->indices[i] < mesh->vertex_count;
    if (!in_range) return "a triangle names a vertex that does not exist";
    if (!all_finite(mesh->positions, 3 * vertices)) return "a position is not finite";
    if (!all_finite(mesh->normals, 3 * vertices)) return "a normal is not finite";
    if (!all_finite(mesh->tangents, 4 * vertices)) return "a tangent is not finite";
    if (mesh->colors && !all_at_least(mesh->colors, 4 * vertices, 0)) return "a colour is negative or not finite";
    for (uint32_t set = 0; set < UV_SETS; set++)
        if (!all_finite(mesh->uvs[set], 2 * vertices)) return "a texture coordinate is not finite";
    return NULL;
}

static const char *instance_fault(const Scene *scene, size_t index) {
    const SceneInstance *instance = &scene->instances.items[index];
    if (instance->mesh != UNIT_SPHERE && instance->mesh >= scene->meshes.count) return "its mesh does not exist";
    if (instance->material >= scene->materials.count) return "its material does not exist";
    return transform_is_finite(&instance->to_world) ? NULL : "its transform is not finite";
}

static const char *image_fault(const Scene *scene, size_t index) {
    const Image *image = &scene->images.items[index];
    if (!image->pixels || !image->width || !image->height) return "it is empty";
    return image->channels >= 1 && image->channels <= 4 && image->type <= PIXELS_F32 ? NULL : "its layout is unknown";
}

static const char *texture_fault(const Scene *scene, size_t index) {
    const SceneTexture *texture = &scene->textures.items[index];
    if (texture->kind > TEXTURE_MIX || texture->channel > CHANNEL_AVERAGE || texture->uv_set >= UV_SETS ||
        texture->wrap[0] > WRAP_BLACK || texture->wrap[1] > WRAP_BLACK)
        return "its kind, channel, UV set or wrapping is unknown";
    if (texture->kind == TEXTURE_IMAGE && texture->image >= scene->images.count) return "its image does not exist";
    bool finite = all_finite(texture->scale, 3) && all_finite(texture->bias, 3) &&
                  all_finite(texture->uv_transform[0], 3) && all_finite(texture->uv_transform[1], 3);
    for (int i = 0; i < 3; i++) {
        if (!none_or_below(texture->operands[i].texture, index)) return "an operand is not an earlier texture";
        finite = finite && all_finite(texture->operands[i].value, 3);
    }
    return finite ? NULL : "a number is not finite";
}

static const char *medium_fault(const SceneMedium *medium) {
    if (!all_at_least(medium->absorption, 3, 0)) return "the medium's absorption is negative or not finite";
    if (!all_at_least(medium->scattering, 3, 0)) return "the medium's scattering is negative or not finite";
    return fabsf(medium->anisotropy) < 1 ? NULL : "the medium's anisotropy g must be above -1 and below 1";
}

static const char *material_fault(const Scene *scene, size_t index) {
    const SceneMaterial *material = &scene->materials.items[index];
    if (material->model > MODEL_SIDES) return "its model is unknown";
    for (uint32_t i = 0; i < INPUT_COUNT; i++) {
        const SceneInput *input = &material->inputs[i];
        bool signed_input = i == INPUT_NORMAL || i == INPUT_COAT_NORMAL || i == INPUT_HEIGHT ||
                            i == INPUT_ANISOTROPY_DIRECTION || i == INPUT_ANISOTROPY;
        if (!none_or_below(input->texture, scene->textures.count)) return "a texture does not exist";
        if (!all_at_least(input->value, 3, signed_input ? -INFINITY : 0))
            return "a colour or factor is negative or not finite";
    }
    if ((material->model == MODEL_BLEND || material->model == MODEL_SIDES) &&
        (material->children[0] >= index || material->children[1] >= index))
        return "a child is not an earlier material";
    if (!(positive(material->ior) || (material->ior == 0 && material->model == MODEL_GLTF)) ||
        !positive(material->coat_ior) || !positive(material->iridescence_ior) ||
        !all_at_least(material->conductor_eta, 3, 0) || !all_at_least(material->conductor_k, 3, 0))
        return "an index of refraction is not positive and finite";
    if (material->flags & MATERIAL_NAMES_MEDIA && !(material->flags & MATERIAL_RELATIVE_IOR))
        return "it names its media, but its index of refraction is not relative";
    const char *fault = medium_fault(&material->interior);
    if (fault || (fault = medium_fault(&material->exterior))) return fault;
    return isfinite(material->alpha_cutoff) && isfinite(material->anisotropy_rotation)
               ? NULL
               : "its alpha cutoff or rotation is not finite";
}

static const char *light_fault(const Scene *scene, size_t index) {
    const SceneLight *light = &scene->lights.items[index];
    if (light->kind > LIGHT_DIRECTIONAL || light->falloff > FALLOFF_SMOOTHSTEP) return "its kind is unknown";
    if (!double3_finite(light->position)) return "its position is not finite";
    if (light->kind != LIGHT_POINT && !positive(double3_length(light->direction))) return "it has no direction";
    if (!all_at_least(light->strength, 3, 0)) return "its strength is negative or not finite";
    if (!all_at_least(&light->range, 1, 0)) return "its range is negative or not finite";
    if (light->kind == LIGHT_SPOT &&
        !(light->inner_angle >= 0 && light->inner_angle <= light->outer_angle && light->outer_angle <= (float)M_PI))
        return "its cones must have 0 <= inner <= outer <= 180 degrees";
    return light->angular_radius >= 0 && light->angular_radius <= (float)M_PI_2
               ? NULL
               : "its angular radius must be from 0 to 90 degrees";
}

static const char *intrinsics_fault(const SceneCamera *camera) {
    bool finite = isfinite(camera->opencv.cx) && isfinite(camera->opencv.cy);
    for (size_t i = 0; i < COUNT_OF(camera->opencv.distortion); i++) finite &= isfinite(camera->opencv.distortion[i]);
    return finite && positive(camera->opencv.fx) && positive(camera->opencv.fy) && positive(camera->opencv.width) &&
                   positive(camera->opencv.height)
               ? NULL
               : "its intrinsics must be finite, with positive focal lengths and size";
}

static const char *camera_fault(const Scene *scene, size_t index) {
    const SceneCamera *camera = &scene->cameras.items[index];
    if (camera->kind > CAMERA_OPENCV || camera->axis > AXIS_LONGER) return "its kind is unknown";
    if (!transform_invert(&camera->to_world, &(Transform){0})) return "its transform is singular or not finite";
    if (!positive(camera->pixel_aspect) || !isfinite(camera->shift[0]) || !isfinite(camera->shift[1]))
        return "its pixel aspect or shift is out of range";
    if (camera->aperture != 0 && !(positive(camera->aperture) && positive(camera->focus)))
        return "its aperture and focus distance must be positive";
    if (!(camera->near >= 0 && camera->near < camera->far)) return "its clipping planes must have 0 <= near < far";
    if (camera->kind == CAMERA_OPENCV) return intrinsics_fault(camera);
    if (camera->kind == CAMERA_ORTHOGRAPHIC) return positive(camera->extent) ? NULL : "its view has no size";
    return camera->extent > 0 && camera->extent < M_PI ? NULL : "its field of view must be between 0 and 180 degrees";
}

static const char *whole_scene_fault(const Scene *scene) {
    const SceneSettings *settings = &scene->settings;
    const double *crop = settings->crop;
    if (!all_at_least(scene->sky.color, 3, 0)) return "the sky's colour is negative or not finite";
    if (!none_or_below(scene->sky.image, scene->images.count)) return "the sky's image does not exist";
    if (!transform_invert(&scene->sky.to_world, &(Transform){0}))
        return "the sky's transform is singular or not finite";
    if (settings->width > IMAGE_MAX_SIDE || settings->height > IMAGE_MAX_SIDE)
        return "the image may have at most 65536 pixels a side";
    if (!(0 <= crop[0] && crop[0] < crop[2] && crop[2] <= 1 && 0 <= crop[1] && crop[1] < crop[3] && crop[3] <= 1))
        return "the crop window is empty or outside the image";
    if (settings->camera && settings->camera >= scene->cameras.count) return "the chosen camera does not exist";
    if (settings->filter.kind > FILTER_BLACKMAN_HARRIS || !positive(settings->filter.radius) ||
        (settings->filter.kind == FILTER_GAUSSIAN && !positive(settings->filter.deviation)))
        return "the pixel filter must have a positive size";
    return all_at_least(&settings->film_scale, 1, 0) ? NULL : "the film's scale is negative or not finite";
}

bool scene_check(const Scene *scene, Error *error) {
    const struct {
        const char *noun;
        size_t count;
        Fault *fault;
    } lists[] = {{"mesh", scene->meshes.count, mesh_fault},
                 {"image", scene->images.count, image_fault},
                 {"texture", scene->textures.count, texture_fault},
                 {"material", scene->materials.count, material_fault},
                 {"instance", scene->instances.count, instance_fault},
                 {"light", scene->lights.count, light_fault},
                 {"camera", scene->cameras.count, camera_fault}};
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        for (size_t i = 0; i < lists[k].count; i++) {
            const char *fault = lists[k].fault(scene, i);
            if (!fault) continue;
            const char *name = lists[k].fault == material_fault ? scene->materials.items[i].name : NULL;
            return name ? fail(error, TALBOT_ERR_INPUT, "%s \"%s\": %s", lists[k].noun, name, fault)
                        : fail(error, TALBOT_ERR_INPUT, "%s %zu: %s", lists[k].noun, i, fault);
        }
    const char *fault = medium_fault(&scene->surrounding);
    if (fault) return fail(error, TALBOT_ERR_INPUT, "around the scene: %s", fault);
    if ((fault = medium_fault(&scene->at_camera))) return fail(error, TALBOT_ERR_INPUT, "at the camera: %s", fault);
    fault = whole_scene_fault(scene);
    return !fault || fail(error, TALBOT_ERR_INPUT, "%s", fault);
}
