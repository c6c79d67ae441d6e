/* Cameras and punctual lights. Both look down their node's -z. */
#include "import/gltf/gltf.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_HEIGHT = 720 };

void gltf_add_camera(Gltf *gltf, const json_t *node, const Transform *to_world) {
    uint32_t index = gltf_index(gltf, node, "camera", gltf_list(gltf, "cameras"));
    if (index == NONE || !transform_invert(to_world, &(Transform){0})) return;
    const json_t *json = gltf_item(gltf, node, "camera", "cameras");
    bool orthographic = strcmp(gltf_text(gltf, json, "type", ""), "orthographic") == 0;
    const char *kind = orthographic ? "orthographic" : "perspective", *size = orthographic ? "ymag" : "yfov";
    const json_t *lens = gltf_object(gltf, json, kind);
    if (!gltf_require(gltf, json, kind) || !gltf_require(gltf, lens, size)) return;
    SceneCamera camera = scene_camera_default();
    camera.kind = orthographic ? CAMERA_ORTHOGRAPHIC : CAMERA_PERSPECTIVE, camera.axis = AXIS_HEIGHT;
    camera.to_world = *to_world;
    camera.extent = fabs(gltf_number(gltf, lens, size, 0)) * (orthographic ? 2 : 1);
    camera.near = fmax(gltf_number(gltf, lens, "znear", 0), 0), camera.far = gltf_number(gltf, lens, "zfar", INFINITY);
    double aspect = orthographic ? 2 * fabs(gltf_number(gltf, lens, "xmag", 0)) / camera.extent
                                 : gltf_number(gltf, lens, "aspectRatio", 0);
    Scene *scene = gltf->importer->scene;
    if (!scene->cameras.count && aspect > 0.1 && aspect < 10)
        scene->settings.width = (uint32_t)lround(DEFAULT_HEIGHT * aspect), scene->settings.height = DEFAULT_HEIGHT;
    char number[16];
    snprintf(number, sizeof number, "%u", index);
    const char *name = gltf_text(gltf, json, "name", gltf_text(gltf, node, "name", number));
    if (!gltf->failed) gltf_check(gltf, importer_add_camera(gltf->importer, &camera, name));
}

/* Candela and lux are on the same scale as an emitter's cd/m², so nothing is converted. */
void gltf_add_light(Gltf *gltf, const json_t *node, const Transform *to_world) {
    static const char *const kinds[] = {
        [LIGHT_POINT] = "point", [LIGHT_SPOT] = "spot", [LIGHT_DIRECTIONAL] = "directional"};
    const json_t *lights = gltf_array(gltf, gltf_extension(gltf, gltf->json.root, "KHR_lights_punctual"), "lights");
    const json_t *json =
        json_array_get(lights, gltf_index(gltf, gltf_extension(gltf, node, "KHR_lights_punctual"), "light", lights));
    if (!json) return;
    SceneLight light = {.position = transform_column(to_world, 3),
                        .direction = -transform_column(to_world, 2),
                        .falloff = FALLOFF_COSINE_SQUARED};
    while (light.kind < COUNT_OF(kinds) && strcmp(gltf_text(gltf, json, "type", ""), kinds[light.kind]) != 0)
        light.kind++;
    if (light.kind == COUNT_OF(kinds)) gltf_fail(gltf, json, "type", "must be point, spot or directional");
    double color[3] = {1, 1, 1};
    gltf_numbers(gltf, json, "color", color, 3);
    for (int i = 0; i < 3; i++) light.strength[i] = (float)(color[i] * gltf_number(gltf, json, "intensity", 1));
    if (light.kind != LIGHT_DIRECTIONAL) light.range = (float)gltf_number(gltf, json, "range", 0);
    const json_t *spot = gltf_object(gltf, json, "spot");
    light.outer_angle = (float)gltf_number(gltf, spot, "outerConeAngle", M_PI_4);
    light.inner_angle = fminf((float)gltf_number(gltf, spot, "innerConeAngle", 0), light.outer_angle);
    bool scaled_away = light.kind != LIGHT_POINT && double3_length(light.direction) == 0;
    if (!gltf->failed && !scaled_away) gltf_check(gltf, importer_add_light(gltf->importer, light));
}
