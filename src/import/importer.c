#include "import/importer.h"

#include "import/deferred.h"

void importer_free(Importer *importer) {
    for (size_t i = 0; i < importer->problems.count; i++)
        free(importer->problems.items[i].file), free(importer->problems.items[i].text);
    free(importer->problems.items), free(importer->stand_ins.items);
    importer_drop_deferred(importer);
    name_map_free(&importer->said), name_map_free(&importer->files), name_map_free(&importer->requests);
    text_list_free(&importer->open_files);
}

bool importer_add_mesh(Importer *importer, SceneMesh *mesh, uint32_t *index) {
    *index = (uint32_t)importer->scene->meshes.count;
    bool ok = ARRAY_PUSH(importer->scene->meshes, *mesh, importer->error);
    if (!ok) scene_mesh_free(mesh);
    *mesh = (SceneMesh){0};
    return ok;
}

static bool copy_name(const char *name, char **copy, Error *error) {
    *copy = name ? text_format(error, "%s", name) : NULL;
    return *copy || !name;
}

bool importer_add_material(Importer *importer, const SceneMaterial *material, const char *name, uint32_t *index) {
    Scene *scene = importer->scene;
    SceneMaterial copy = *material; /* It may lie in the array that is about to grow. */
    copy.name = NULL;
    *index = (uint32_t)scene->materials.count;
    return ARRAY_PUSH(scene->materials, copy, importer->error) &&
           copy_name(name, &scene->materials.items[scene->materials.count - 1].name, importer->error);
}

bool importer_add_camera(Importer *importer, const SceneCamera *camera, const char *name) {
    Scene *scene = importer->scene;
    SceneCamera copy = *camera;
    copy.name = NULL;
    return ARRAY_PUSH(scene->cameras, copy, importer->error) &&
           copy_name(name, &scene->cameras.items[scene->cameras.count - 1].name, importer->error);
}

bool importer_add_texture(Importer *importer, const SceneTexture *texture, uint32_t *index) {
    SceneTexture copy = *texture;
    *index = (uint32_t)importer->scene->textures.count;
    return ARRAY_PUSH(importer->scene->textures, copy, importer->error);
}

bool importer_add_instance(Importer *importer, SceneInstance instance) {
    if (importer->scene->instances.count >= IMPORT_MAX_INSTANCES)
        return fail(importer->error, TALBOT_ERR_INPUT, "a scene may have at most %d instances", IMPORT_MAX_INSTANCES);
    return ARRAY_PUSH(importer->scene->instances, instance, importer->error);
}

bool importer_add_light(Importer *importer, SceneLight light) {
    return ARRAY_PUSH(importer->scene->lights, light, importer->error);
}

SceneMaterial importer_plain_material(void) {
    SceneMaterial material = scene_material_default(MODEL_DIFFUSE);
    material.inputs[INPUT_COLOR] = input_scalar(0.7f);
    return material;
}

bool importer_multiply(Importer *importer, SceneInput *input, SceneInput factor) {
    for (int i = 0; i < 3; i++) input->value[i] *= factor.value[i];
    if (input->texture == NONE || factor.texture == NONE) {
        if (input->texture == NONE) input->texture = factor.texture;
        return true;
    }
    SceneTexture product = scene_texture_default(TEXTURE_PRODUCT);
    product.operands[0] = input_texture(input->texture), product.operands[1] = input_texture(factor.texture);
    return importer_add_texture(importer, &product, &input->texture);
}

bool importer_multiply_by_vertex_color(Importer *importer, SceneInput *input, uint32_t channel) {
    SceneTexture color = scene_texture_default(TEXTURE_VERTEX_COLOR);
    color.channel = channel;
    uint32_t index;
    return importer_add_texture(importer, &color, &index) && importer_multiply(importer, input, input_texture(index));
}
