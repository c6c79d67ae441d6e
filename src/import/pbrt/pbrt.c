#include "import/deferred.h"
#include "import/pbrt/reader.h"

Plugin *pbrt_named(Pbrt *pbrt, Namespace space, const char *name, Location where) {
    static const char *const kinds[NAMED_COUNT] = {"material", "medium", "float texture", "spectrum texture"};
    uint32_t index = name_map_get(&pbrt->names[space], name);
    if (index == NONE) REFUSE(&pbrt->reading, where, "no %s is called \"%s\"", kinds[space], name);
    return pbrt->reading.failed ? NULL : pbrt->plugins.items[index];
}

static void place_late_instances(Pbrt *pbrt) {
    for (size_t i = 0; i < pbrt->late_instances.count && !pbrt->reading.failed; i++) {
        const LateInstance *late = &pbrt->late_instances.items[i];
        uint32_t index = name_map_get(&pbrt->object_names, late->name->type);
        if (index == NONE)
            return REFUSE(&pbrt->reading, late->name->where, "no object is called \"%s\"", late->name->type);
        build_group_instance(&pbrt->reading, &pbrt->parts, pbrt->objects.items[index], &late->to_world);
    }
}

static bool is_textured(const Scene *scene, uint32_t index) {
    const SceneMaterial *material = &scene->materials.items[index];
    for (uint32_t i = 0; i < INPUT_COUNT; i++)
        if (material->inputs[i].texture != NONE) return true;
    return material->model == MODEL_BLEND; /* Its children may be. */
}

static void finish(Pbrt *pbrt, size_t first_instance) {
    Reading *reading = &pbrt->reading;
    Scene *scene = reading->importer->scene;
    if (pbrt->saved.count) REFUSE(reading, pbrt->state.began, "this block has no %s", pbrt->state.ends);
    if (!pbrt->in_world) REFUSE(reading, ((Location){reading->main_path, 0}), "the file has no WorldBegin");
    place_late_instances(pbrt);
    if (pbrt->camera_medium) scene->at_camera = pbrt_medium(pbrt, pbrt->camera_medium);
    size_t first_texture = scene->textures.count;
    for (size_t i = first_instance; i < scene->instances.count && !reading->failed; i++) {
        SceneInstance *instance = &scene->instances.items[i];
        Look *look = &pbrt->looks.items[instance->material];
        if (look->material == NONE) look->material = pbrt_material(pbrt, look, instance);
        instance->material = look->material;
    }
    if (reading->failed || !reading_check(reading, importer_load(reading->importer))) return;
    for (size_t i = first_instance; i < scene->instances.count && !reading->failed; i++) {
        const SceneInstance *instance = &scene->instances.items[i];
        SceneMesh *mesh = instance->mesh == UNIT_SPHERE ? NULL : &scene->meshes.items[instance->mesh];
        if (mesh && !mesh->uvs[0] && is_textured(scene, instance->material))
            reading_check(reading, pbrt_default_uvs(mesh, reading->importer->error));
    }
    pbrt_choose_channels(pbrt, first_texture), pbrt_finish_sky(pbrt);
}

static void release(Pbrt *pbrt) {
    plugins_truncate(&pbrt->plugins, 0), free((void *)pbrt->plugins.items);
    for (int i = 0; i < NAMED_COUNT; i++) name_map_free(&pbrt->names[i]);
    for (size_t i = 0; i < pbrt->looks.count; i++) free(pbrt->looks.items[i].alpha_texture);
    name_map_free(&pbrt->coordinate_names), name_map_free(&pbrt->object_names);
    free(pbrt->saved.items), free(pbrt->coordinates.items), free(pbrt->looks.items), free(pbrt->parts.items);
    free(pbrt->objects.items), free(pbrt->late_instances.items);
}

bool import_pbrt(Importer *importer, const char *path) {
    Pbrt pbrt = {.reading = {importer, path},
                 .state = {.transform = TRANSFORM_IDENTITY, .object = NONE},
                 .camera_to_world = TRANSFORM_IDENTITY,
                 .disk_mesh = NONE,
                 .cylinder_mesh = NONE,
                 .sky = {.image = NONE, .to_world = TRANSFORM_IDENTITY}};
    size_t first_instance = importer->scene->instances.count;
    pbrt_parse(&pbrt, path);
    finish(&pbrt, first_instance);
    release(&pbrt);
    return reading_finish(&pbrt.reading);
}
