#include "scene/scene.h"

Scene scene_default(void) {
    return (Scene){.sky = {.image = NONE, .to_world = TRANSFORM_IDENTITY},
                   .settings = {.max_bounces = NONE,
                                .crop = {0, 0, 1, 1},
                                .filter = scene_filter_default(FILTER_GAUSSIAN),
                                .film_scale = 1,
                                .display = {TALBOT_TONEMAP_AUTO, NAN}}};
}

void scene_mesh_free(SceneMesh *mesh) {
    free(mesh->indices), free(mesh->positions), free(mesh->normals), free(mesh->tangents), free(mesh->colors);
    for (uint32_t set = 0; set < UV_SETS; set++) free(mesh->uvs[set]);
    *mesh = (SceneMesh){0};
}

bool text_list_take(TextList *list, char *text, Error *error) {
    if (text && ARRAY_PUSH(*list, text, error)) return true;
    free(text);
    return false;
}

void text_list_free(TextList *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free((void *)list->items);
    *list = (TextList){0};
}

void scene_free(Scene *scene) {
    for (size_t i = 0; i < scene->meshes.count; i++) scene_mesh_free(&scene->meshes.items[i]);
    for (size_t i = 0; i < scene->materials.count; i++) free(scene->materials.items[i].name);
    for (size_t i = 0; i < scene->images.count; i++) image_free(&scene->images.items[i]);
    for (size_t i = 0; i < scene->cameras.count; i++) free(scene->cameras.items[i].name);
    free(scene->meshes.items), free(scene->instances.items), free(scene->materials.items), free(scene->textures.items);
    free(scene->images.items), free(scene->lights.items), free(scene->cameras.items);
    text_list_free(&scene->warnings), text_list_free(&scene->files);
    *scene = scene_default();
}

SceneMaterial scene_material_default(uint32_t model) {
    SceneMaterial material = {.model = model,
                              .ior = 1.5f,
                              .coat_ior = 1.5f,
                              .iridescence_ior = 1.3f,
                              .conductor_k = {1, 1, 1}, /* With an eta of 0, a perfect mirror. */
                              .children = {NONE, NONE}};
    for (uint32_t i = 0; i < INPUT_COUNT; i++) material.inputs[i] = input_scalar(0);
    const uint32_t ones[] = {INPUT_COLOR, INPUT_OPACITY, INPUT_SPECULAR_COLOR, INPUT_DIFFUSE_TRANSMISSION_COLOR};
    for (size_t i = 0; i < COUNT_OF(ones); i++) material.inputs[ones[i]] = input_scalar(1);
    material.inputs[INPUT_SPECULAR] = input_scalar(model == MODEL_DISNEY ? 0 : 1);
    material.inputs[INPUT_ROUGHNESS] = input_scalar(model == MODEL_GLTF ? 1 : 0);
    material.inputs[INPUT_ANISOTROPY_DIRECTION] = input_rgb(1, 0, 0);
    material.inputs[INPUT_IRIDESCENCE_THICKNESS] = input_scalar(400);
    material.inputs[INPUT_BLEND] = input_scalar(0.5f);
    return material;
}

SceneTexture scene_texture_default(TextureKind kind) {
    return (SceneTexture){.kind = kind,
                          .scale = {1, 1, 1},
                          .uv_transform = {{1, 0, 0}, {0, 1, 0}},
                          .image = NONE,
                          .operands = {input_scalar(0), input_scalar(0), input_scalar(0)}};
}

SceneCamera scene_camera_default(void) {
    return (SceneCamera){
        .to_world = TRANSFORM_IDENTITY, .extent = radians_from(35), .pixel_aspect = 1, .focus = 1, .far = INFINITY};
}

SceneFilter scene_filter_default(FilterKind kind) {
    const float radii[] = {
        [FILTER_BOX] = 0.5f, [FILTER_TENT] = 1, [FILTER_GAUSSIAN] = 1.5f, [FILTER_BLACKMAN_HARRIS] = 1.5f};
    return (SceneFilter){kind, radii[kind], 0.5f};
}

void scene_drop_sky_suns(Scene *scene, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < scene->lights.count; i++)
        if (!scene->lights.items[i].of_sky) scene->lights.items[kept++] = scene->lights.items[i];
    scene->lights.count = kept;
}

bool scene_material_emits(const SceneMaterial *material) {
    return !input_is_zero(material->inputs[INPUT_EMISSION]) && !(material->flags & MATERIAL_UNLIT);
}

Bounds scene_mesh_bounds(const SceneMesh *mesh) {
    Bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < mesh->vertex_count; i++) bounds = bounds_with(bounds, double3_from(mesh->positions + 3 * i));
    return bounds;
}

bool scene_bounds(const Scene *scene, Bounds *bounds, Error *error) {
    Bounds *boxes = allocate(scene->meshes.count, sizeof *boxes, error);
    if (!boxes) return false;
    for (size_t i = 0; i < scene->meshes.count; i++) boxes[i] = scene_mesh_bounds(&scene->meshes.items[i]);
    *bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.items[i];
        Bounds box = instance->mesh == UNIT_SPHERE ? (Bounds){{-1, -1, -1}, {1, 1, 1}} : boxes[instance->mesh];
        box = transform_bounds(&instance->to_world, box);
        if (box.low.x <= box.high.x) *bounds = bounds_with(bounds_with(*bounds, box.low), box.high);
    }
    free(boxes);
    return true;
}

uint64_t scene_triangle_count(const Scene *scene) {
    uint64_t count = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        uint32_t mesh = scene->instances.items[i].mesh;
        if (mesh != UNIT_SPHERE) count += scene->meshes.items[mesh].triangle_count;
    }
    return count;
}
