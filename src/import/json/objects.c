/* Files, shapes and groups. Each appends to the scene; then what it appended is given materials, moved and copied. */
#include "import/deferred.h"
#include "import/json/lathe.h"
#include "import/json/reader.h"
#include "import/mesh.h"
#include "import/shapes.h"

#include <string.h>

/* The lengths of the scene's lists. */
typedef struct {
    size_t instances, lights, cameras;
    uint32_t objects;
} Mark;

static Mark mark_now(const Reader *reader) {
    const Scene *scene = reader->scene;
    return (Mark){scene->instances.count, scene->lights.count, scene->cameras.count, reader->importer->object_count};
}

static double time_of(const Reader *reader, const json_t *object) {
    const ImportOptions *options = reader->importer->options;
    return options->animated ? options->time : get_number(reader, object, "time", 0);
}

static bool add_file(Reader *reader, json_t *object) {
    const char *path;
    if (!get_path(reader, object, "file", "file", &path)) return false;
    if (!path) return true;
    Importer *importer = reader->importer;
    Scene *scene = reader->scene, before = *scene;
    const ImportOptions *outer = importer->options;
    ImportOptions options = {.threads = outer->threads,
                             .lenient = outer->lenient,
                             .animated = outer->animated || json_object_get(object, "time"),
                             .time = time_of(reader, object),
                             .variant =
                                 outer->variant ? outer->variant : text_of(reader, json_object_get(object, "variant"))};
    scene->sky = scene_default().sky, scene->settings = scene_default().settings;
    scene->settings.camera = (uint32_t)scene->cameras.count;
    importer->options = &options;
    bool ok = import_file(importer, path, (Location){reader->file.path, 0});
    importer->options = outer;
    if (!ok && !reader->error->line && strcmp(reader->error->file, reader->file.path) == 0)
        reader->error->line = json_file_locate(&reader->file, object, "file").line;
    bool adopts = scene->settings.complete && !reader->has_adopted;
    uint32_t camera = before.cameras.count ? before.settings.camera : scene->settings.camera;
    if (!adopts) {
        scene->sky = before.sky, scene->settings = before.settings;
        scene->surrounding = before.surrounding, scene->at_camera = before.at_camera;
        scene_drop_sky_suns(scene, before.lights.count);
    }
    scene->settings.camera = camera;
    reader->has_adopted |= adopts;
    return ok;
}

static bool make_lathe(Reader *reader, const json_t *profile, SceneMesh *mesh) {
    size_t count = json_array_size(profile);
    Double3 *points = allocate(count, sizeof *points, reader->error);
    bool ok = points != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        points[i] = triple_of(reader, json_array_get(profile, i), 0);
        ok = points[i].x >= 0 ||
             refuse(reader, json_array_get(profile, i), NULL, "a profile's radius must not be negative");
    }
    ok = ok && shape_lathe(points, count, mesh, reader->error);
    free(points);
    return ok;
}

enum { SPHERE, RECTANGLE, CUBE, DISK, LATHE };

static bool add_shape(Reader *reader, json_t *object, uint32_t shape) {
    Importer *importer = reader->importer;
    /* The sphere's poles are turned from z to y. A missing material is filled in last. */
    SceneInstance instance = {transform_from_columns((Double3){1, 0, 0}, (Double3){0, 0, -1}, (Double3){0, 1, 0}, 0),
                              UNIT_SPHERE, NONE, importer->object_count++};
    if (shape == SPHERE) return importer_add_instance(importer, instance);
    SceneMesh mesh = {0};
    bool ok = shape == RECTANGLE ? shape_rectangle(&mesh, reader->error)
              : shape == CUBE    ? shape_cube(&mesh, reader->error)
              : shape == DISK    ? shape_disk(0, 2 * M_PI, &mesh, reader->error)
                                 : check_exclusive(reader, object, "profile", true) &&
                                    make_lathe(reader, json_object_get(object, "profile"), &mesh);
    if (!ok) return scene_mesh_free(&mesh), false;
    /* Images stand upright on the flat shapes. */
    for (size_t i = 0; shape == DISK && i < 2 * (size_t)mesh.vertex_count; i++)
        mesh.uvs[0][i] = (mesh.positions[i / 2 * 3 + i % 2] + 1) / 2;
    if (shape != LATHE) mesh_flip_v(&mesh);
    instance.to_world = TRANSFORM_IDENTITY;
    return importer_add_mesh(importer, &mesh, &instance.mesh) && importer_add_instance(importer, instance);
}

static const char *material_name(const Scene *scene, size_t instance) {
    uint32_t material = scene->instances.items[instance].material;
    return material == NONE ? NULL : scene->materials.items[material].name;
}

/* Works on a copy, since other objects may share the material. */
static bool adjusted_copy(Reader *reader, json_t *change, uint32_t old, uint32_t *index) {
    SceneMaterial material = reader->scene->materials.items[old];
    return check_unused(reader, change, false, "model base preset children", "an adjustment; use \"replace\"") &&
           adjust_material(reader, change, &material) &&
           importer_add_material(reader->importer, &material, material.name, index);
}

static bool check_names(Reader *reader, json_t *changes, json_t *known) {
    const char *name;
    json_t *change;
    json_object_foreach(changes, name, change) {
        if (!json_object_get(known, name))
            return refuse_unknown(reader, json_file_locate(&reader->file, changes, name), "material", name, known);
    }
    return true;
}

static bool check_material_names(Reader *reader, Mark mark, const json_t *object) {
    json_t *known = json_object();
    bool ok = known != NULL;
    for (size_t i = mark.instances; ok && i < reader->scene->instances.count; i++) {
        const char *name = material_name(reader->scene, i);
        ok = !name || json_object_set_new_nocheck(known, name, json_null()) == 0;
    }
    ok = (ok || fail(reader->error, TALBOT_ERR_MEMORY, "out of memory")) &&
         check_names(reader, json_object_get(object, "replace"), known) &&
         check_names(reader, json_object_get(object, "adjust"), known);
    json_decref(known);
    return ok;
}

/* Leaves *changed alone unless the object replaces or adjusts the old material. */
static bool change_by_name(Reader *reader, const json_t *object, uint32_t old, uint32_t *changed) {
    const char *name = reader->scene->materials.items[old].name;
    json_t *replacement = json_object_get(json_object_get(object, "replace"), name);
    json_t *adjustment = json_object_get(json_object_get(object, "adjust"), name);
    return (!replacement || read_material(reader, replacement, changed)) &&
           (!adjustment || adjusted_copy(reader, adjustment, replacement ? *changed : old, changed));
}

static bool assign_materials(Reader *reader, Mark mark, json_t *object) {
    Scene *scene = reader->scene;
    json_t *all = json_object_get(object, "material");
    uint32_t for_all = NONE, *known = NULL; /* For each old material: its new one plus 1, once that is known. */
    /* A file that is missing has no parts, and has been reported. */
    bool by_name = mark.instances < scene->instances.count &&
                   (json_object_get(object, "replace") || json_object_get(object, "adjust"));
    bool ok = (!all || read_material(reader, all, &for_all)) &&
              (!by_name || (check_material_names(reader, mark, object) &&
                            (known = allocate(scene->materials.count, sizeof *known, reader->error))));
    for (size_t i = mark.instances; ok && i < scene->instances.count; i++) {
        uint32_t old = scene->instances.items[i].material, changed = all ? for_all : old;
        if (known && material_name(scene, i)) {
            if (known[old])
                changed = known[old] - 1;
            else
                ok = change_by_name(reader, object, old, &changed), known[old] = changed + 1;
        }
        scene->instances.items[i].material = changed;
    }
    free(known);
    return ok;
}

static bool read_placement(Reader *reader, const json_t *object, Transform *placement) {
    Double3 position = get_triple(reader, object, "position", 0), target = get_triple(reader, object, "target", 0);
    Transform frame =
        transform_compose(transform_translation(position), rotation_from(get_triple(reader, object, "rotation", 0)));
    if (json_object_get(object, "target") &&
        !transform_look_at(position, 2 * position - target, (Double3){0, 1, 0}, &frame) &&
        !transform_look_at(position, 2 * position - target, (Double3){0, 0, -1}, &frame))
        return refuse(reader, object, "target", "target must differ from position");
    *placement = transform_compose(frame, transform_scaling(get_triple(reader, object, "scale", 1)));
    return check_exclusive(reader, object, "rotation target", false) &&
           check_unused(reader, object, !json_object_get(object, "matrix"), "scale rotation target position",
                        "what has a matrix") &&
           get_matrix(reader, object, "matrix", placement) &&
           (transform_invert(placement, &frame) ||
            refuse(reader, object, NULL, "this scale or matrix squashes the object flat"));
}

static bool read_fit(Reader *reader, Mark mark, const json_t *object, Transform *fit) {
    *fit = TRANSFORM_IDENTITY;
    if (!json_object_get(object, "fit") || mark.instances == reader->scene->instances.count) return true;
    if (!importer_load(reader->importer)) return false;
    Scene part = *reader->scene;
    part.instances.items += mark.instances, part.instances.count -= mark.instances;
    Bounds box;
    if (!scene_bounds(&part, &box, reader->error)) return false;
    Double3 size = box.high - box.low, foot = (box.low + box.high) / 2;
    uint32_t axis = get_choice(reader, "object", object, "fit_axis", 3);
    double side = axis < 3 ? size[axis] : fmax(size.x, fmax(size.y, size.z));
    foot.y = box.low.y;
    if (side > 0)
        *fit = transform_compose(transform_scaling(get_number(reader, object, "fit", 1) / side),
                                 transform_translation(-foot));
    return true;
}

static void move(Scene *scene, Mark from, Mark to, Transform by) {
    for (size_t i = from.instances; i < to.instances; i++)
        scene->instances.items[i].to_world = transform_compose(by, scene->instances.items[i].to_world);
    for (size_t i = from.lights; i < to.lights; i++) {
        SceneLight *light = &scene->lights.items[i];
        light->position = transform_point(&by, light->position),
        light->direction = transform_vector(&by, light->direction);
    }
    double scale = cbrt(fabs(transform_determinant(&by)));
    for (size_t i = from.cameras; i < to.cameras; i++) {
        SceneCamera *camera = &scene->cameras.items[i];
        camera->to_world = transform_compose(by, camera->to_world);
        camera->aperture *= scale, camera->focus *= scale, camera->near *= scale, camera->far *= scale;
        if (camera->kind == CAMERA_ORTHOGRAPHIC) camera->extent *= scale;
    }
}

static bool append_copy(Reader *reader, Mark from, Mark to) {
    Scene *scene = reader->scene;
    for (size_t i = from.instances; i < to.instances; i++) {
        SceneInstance copy = scene->instances.items[i];
        copy.object += reader->importer->object_count - from.objects;
        if (!importer_add_instance(reader->importer, copy)) return false;
    }
    reader->importer->object_count += to.objects - from.objects;
    for (size_t i = from.lights; i < to.lights; i++)
        if (!importer_add_light(reader->importer, scene->lights.items[i])) return false;
    return true;
}

/* The original becomes the first copy, and so is moved last. */
static bool make_copies(Reader *reader, Mark mark, const json_t *copies) {
    Mark end = mark_now(reader);
    size_t count = json_array_size(copies);
    if ((end.instances - mark.instances + end.lights - mark.lights) * count > IMPORT_MAX_INSTANCES)
        return refuse(reader, copies, NULL, "a scene may have at most %d instances", IMPORT_MAX_INSTANCES);
    for (size_t i = 1; i <= count; i++) {
        Mark start = mark_now(reader);
        Transform placement;
        if (!read_placement(reader, json_array_get(copies, i % count), &placement) ||
            (i < count && !append_copy(reader, mark, end)))
            return false;
        move(reader->scene, i < count ? start : mark, i < count ? mark_now(reader) : end, placement);
    }
    return true;
}

static bool add_objects(Reader *reader, json_t *objects);

static bool add_object(Reader *reader, json_t *object) {
    Scene *scene = reader->scene;
    Mark mark = mark_now(reader);
    bool is_file = json_object_get(object, "file"), had_adopted = reader->has_adopted;
    uint32_t shape = get_choice(reader, "object", object, "shape", NONE);
    const json_t *ocean = json_object_get(object, "ocean");
    Transform fit, placement;
    if (!check_exclusive(reader, object, "file shape ocean objects", true) ||
        !check_unused(reader, object, is_file, "variant", "what is not a file") ||
        !check_unused(reader, object, is_file || ocean, "time", "what is neither a file nor an ocean") ||
        !check_unused(reader, object, json_object_get(object, "fit"), "fit_axis", "what has no fit") ||
        !check_unused(reader, object, shape == LATHE, "profile", "what is not a lathe") ||
        !read_placement(reader, object, &placement) ||
        !(is_file         ? add_file(reader, object)
          : ocean         ? add_ocean(reader, ocean, time_of(reader, object))
          : shape != NONE ? add_shape(reader, object, shape)
                          : add_objects(reader, json_object_get(object, "objects"))) ||
        !assign_materials(reader, mark, object) || !read_fit(reader, mark, object, &fit))
        return false;
    move(scene, mark, mark_now(reader), transform_compose(placement, fit));
    if (reader->has_adopted && !had_adopted) {
        for (int row = 0; row < 3; row++) placement.m[row][3] = 0;
        scene->sky.to_world = transform_compose(placement, scene->sky.to_world);
    }
    if (get_flag(reader, object, "inside_out", false))
        for (size_t i = mark.instances; i < scene->instances.count; i++) scene->instances.items[i].inside_out ^= true;
    return make_copies(reader, mark, json_object_get(object, "copies"));
}

static bool add_objects(Reader *reader, json_t *objects) {
    for (size_t i = 0; i < json_array_size(objects); i++)
        if (!add_object(reader, json_array_get(objects, i))) return false;
    return true;
}

/* Counts a file as one, so that copies of copies are refused before they fill the memory. */
static double count_instances(const json_t *objects) {
    double count = 0;
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i), *group = json_object_get(object, "objects");
        count +=
            (group ? count_instances(group) : 1) * fmax(1, (double)json_array_size(json_object_get(object, "copies")));
    }
    return count;
}

bool read_objects(Reader *reader, json_t *objects) {
    if (count_instances(objects) > IMPORT_MAX_INSTANCES)
        return refuse(reader, objects, NULL, "a scene may have at most %d instances", IMPORT_MAX_INSTANCES);
    Scene *scene = reader->scene;
    size_t first = scene->instances.count;
    if (!add_objects(reader, objects)) return false;
    SceneMaterial grey = scene_material_default(MODEL_DIFFUSE);
    grey.inputs[INPUT_COLOR] = input_scalar(0.7f);
    uint32_t index = NONE;
    for (size_t i = first; i < scene->instances.count; i++) {
        if (scene->instances.items[i].material != NONE) continue;
        if (index == NONE && !importer_add_material(reader->importer, &grey, NULL, &index)) return false;
        scene->instances.items[i].material = index;
    }
    return true;
}
