/* An OBJ file as a scene: one mesh for each pair of object and material. */
#include "base/parallel.h"
#include "import/deferred.h"
#include "import/lines.h"
#include "import/mesh.h"
#include "import/obj/build.h"
#include "import/obj/mtl.h"

#include <stdio.h>

enum { UNSTATED_SMOOTHING = NONE - 1 }; /* Before any `s`: smooth if the mesh looks like a scan. */

typedef struct {
    char *name; /* NULL before any usemtl. */
    int line;
    bool used;
    MtlMaterial *source; /* NULL if no library has it. */
    double area, uv_area;
    uint32_t index;
} Material;

typedef struct {
    uint32_t object, material;
    size_t first_run, run_count;
    bool smoothing_guessed;
    SceneMesh mesh;
} Part;

typedef struct {
    Importer *importer;
    const char *path;
    ObjFile file;
    MtlLibrary library;
    bool has_library, lacks_library;
    ARRAY(Material) materials;
    ARRAY(Part) parts;
    ARRAY(ObjRun) runs;
    NameMap material_names, group_names, part_names, library_paths;
    uint32_t object, material, smoothing, group_count; /* In force. object is NONE until it has a face. */
} Model;

static bool read_library(Model *model, Span name, bool required, Location where, bool *found) {
    Importer *importer = model->importer;
    const char *path = NULL;
    char *text = span_copy(name, importer->error);
    bool ok = text && (required ? importer_need(importer, model->path, text, "material library", where, &path)
                                : importer_find(importer, model->path, text, &path));
    free(text);
    *found = path != NULL;
    model->has_library |= *found, model->lacks_library |= required && !path;
    if (!ok || !path || name_map_get(&model->library_paths, path) != NONE) return ok;
    return name_map_set(&model->library_paths, path, 0, importer->error) && mtl_read(importer, path, &model->library);
}

/* Either one name with spaces in it, or several that each end in .mtl. */
static bool read_libraries(Model *model, Span names, Location where) {
    bool found;
    if (names.end - names.at >= 2 && *names.at == '"' && names.end[-1] == '"') names.at++, names.end--;
    if (!read_library(model, names, false, where, &found)) return false;
    for (Span rest = names, name = names; !found && skip_blanks(&rest);) {
        name.end = take_word(&rest).end;
        if (skip_blanks(&rest) && !(name.end - name.at > 4 && span_is((Span){name.end - 4, name.end}, ".mtl")))
            continue;
        if (!read_library(model, name, true, where, &(bool){0})) return false;
        name.at = rest.at;
    }
    return true;
}

static bool use_material(Model *model, Span name, int line) {
    Error *error = model->importer->error;
    Material material = {span_copy(name, error), line};
    if (!material.name) return false;
    model->material = name_map_get(&model->material_names, material.name);
    if (model->material != NONE) return free(material.name), true;
    model->material = (uint32_t)model->materials.count;
    if (!ARRAY_PUSH(model->materials, material, error)) return free(material.name), false;
    return name_map_set(&model->material_names, material.name, model->material, error);
}

static bool use_smoothing(Model *model, Span name) {
    model->smoothing = 0;
    if (name.at == name.end || span_is(name, "off") || span_is(name, "0")) return true;
    char *text = span_copy(name, model->importer->error);
    if (!text) return false;
    model->smoothing = name_map_get(&model->group_names, text);
    bool ok = model->smoothing != NONE ||
              name_map_set(&model->group_names, text, model->smoothing = ++model->group_count, model->importer->error);
    free(text);
    return ok;
}

static bool obey(Model *model, const ObjStatement *statement) {
    Span rest = {statement->text, statement->text + strlen(statement->text)}, word = take_word(&rest);
    Location where = {model->path, statement->line};
    rest = span_trimmed(rest);
    if (span_is(word, "o") || span_is(word, "g")) return model->object = NONE, true;
    if (span_is(word, "usemtl")) return use_material(model, rest, statement->line);
    if (span_is(word, "s")) return use_smoothing(model, take_word(&rest));
    if (span_is(word, "mtllib")) return read_libraries(model, rest, where);
    if (span_is(word, "l") || span_is(word, "p") || span_is(word, "curv"))
        return importer_note(model->importer, where, "lines and points have no area, and are not drawn");
    /* These only prepare a free-form surface, or are hints to other programs. */
    static const char *const harmless[] = {
        "vp",  "cstype", "deg", "bmat",  "step",     "curv2",    "parm", "trim",  "hole",  "scrv",       "sp",
        "end", "con",    "mg",  "bevel", "c_interp", "d_interp", "lod",  "ctech", "stech", "shadow_obj", "trace_obj"};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (span_is(word, harmless[i])) return true;
    return importer_problem(model->importer, where, "the OBJ statement \"%.*s\" is unsupported", span_length(word),
                            word.at);
}

static bool add_run(Model *model, const Faces *faces, size_t first, size_t end) {
    if (first == end) return true;
    Error *error = model->importer->error;
    if (model->object == NONE) model->object = model->importer->object_count++;
    char key[32];
    snprintf(key, sizeof key, "%u %u", model->object, model->material);
    ObjRun run = {(void *)(faces->words.items + 3 * first * OBJ_ARRAYS), 3 * (end - first), model->smoothing,
                  name_map_get(&model->part_names, key)};
    if (run.part == NONE) {
        run.part = (uint32_t)model->parts.count;
        if (!name_map_set(&model->part_names, key, run.part, error) ||
            !ARRAY_PUSH(model->parts, ((Part){model->object, model->material, .smoothing_guessed = true}), error))
            return false;
    }
    Part *part = &model->parts.items[run.part];
    part->run_count++;
    part->smoothing_guessed &= run.smoothing == UNSTATED_SMOOTHING && run.corners[0][OBJ_NORMAL] == NONE;
    model->materials.items[model->material].used = true;
    return ARRAY_PUSH(model->runs, run, error);
}

/* Keeps the file's order within each part. */
static bool sort_runs(Model *model) {
    ObjRun *sorted = allocate(model->runs.count, sizeof *sorted, model->importer->error);
    if (!sorted) return false;
    for (size_t i = 0, end = 0; i < model->parts.count; i++)
        model->parts.items[i].first_run = end += model->parts.items[i].run_count;
    for (size_t i = model->runs.count; i-- > 0;)
        sorted[--model->parts.items[model->runs.items[i].part].first_run] = model->runs.items[i];
    free(model->runs.items);
    model->runs.items = sorted, model->runs.capacity = model->runs.count;
    return true;
}

static bool find_parts(Model *model) {
    for (size_t i = 0; i < model->file.chunk_count; i++) {
        const ObjChunk *chunk = &model->file.chunks[i];
        size_t done = 0;
        for (size_t k = 0; k < chunk->statements.count; k++) {
            const ObjStatement *statement = &chunk->statements.items[k];
            if (!add_run(model, &chunk->faces, done, statement->triangle) || !obey(model, statement)) return false;
            done = statement->triangle;
        }
        if (!add_run(model, &chunk->faces, done, faces_triangle_count(&chunk->faces))) return false;
    }
    if (!model->parts.count) return fail_at(model->importer->error, ((Location){model->path, 0}), "it has no faces");
    return sort_runs(model);
}

static bool build_part(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    Model *model = context;
    Part *part = &model->parts.items[index];
    SceneMesh *mesh = &part->mesh;
    if (!obj_build_mesh(&model->file, model->runs.items + part->first_run, part->run_count, mesh, error)) return false;
    if (!part->smoothing_guessed)
        mesh_wind_to_normals(mesh);
    else if (mesh_normals_blur_edges(mesh))
        free(mesh->normals), mesh->normals = NULL;
    mesh_flip_v(mesh);
    return true;
}

static bool look_up(Model *model, Material *material) {
    if (!material->used || !material->name) return true;
    uint32_t index = name_map_get(&model->library.names, material->name);
    if (index != NONE)
        return mtl_request_images(model->importer, material->source = &model->library.materials.items[index]);
    Span name = {material->name, material->name + strlen(material->name)};
    bool placeholder =
        span_is(name, "") || span_is(name, "None") || span_is(name, "(null)") || span_is(name, "default");
    if (placeholder || model->lacks_library) return true;
    Location where = {model->path, material->line};
    return model->has_library
               ? importer_problem(model->importer, where, "the material \"%s\" is in no library", material->name)
               : importer_note(model->importer, where, "no mtllib names a library, so materials are grey");
}

static void measure(Material *material, const SceneMesh *mesh) {
    if (!material->source || !material->source->slots[MTL_BUMP].map || !mesh->uvs[0]) return;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->indices + 3 * i;
        const float *a = mesh->uvs[0] + 2 * (size_t)corners[0], *b = mesh->uvs[0] + 2 * (size_t)corners[1],
                    *c = mesh->uvs[0] + 2 * (size_t)corners[2];
        material->area += mesh_face(mesh->positions, corners).area;
        material->uv_area += fabsf((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
    }
}

static bool add_material(Model *model, Material *material, bool has_colors) {
    Importer *importer = model->importer;
    SceneMaterial made = importer_plain_material();
    SceneInput *color = &made.inputs[INPUT_COLOR];
    double uv_length = material->uv_area > 0 ? sqrt(material->area / material->uv_area) : 0;
    if (material->source && !mtl_convert(importer, material->source, uv_length, &made)) return false;
    if (has_colors && !material->source) *color = input_scalar(1);
    return (!has_colors || color->texture != NONE || importer_multiply_by_vertex_color(importer, color, CHANNEL_RGB)) &&
           importer_add_material(importer, &made, material->name ? material->name : "default", &material->index);
}

static bool add_materials(Model *model, bool has_colors) {
    Material *materials = model->materials.items;
    for (size_t i = 0; i < model->materials.count; i++)
        if (!look_up(model, &materials[i])) return false;
    if (!importer_load(model->importer)) return false;
    for (size_t i = 0; i < model->parts.count; i++)
        measure(&materials[model->parts.items[i].material], &model->parts.items[i].mesh);
    for (size_t i = 0; i < model->materials.count; i++)
        if (materials[i].used && !add_material(model, &materials[i], has_colors)) return false;
    return true;
}

static bool add_tangents(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    Model *model = context;
    Part *part = &model->parts.items[index];
    const SceneMaterial *material =
        &model->importer->scene->materials.items[model->materials.items[part->material].index];
    return material->inputs[INPUT_NORMAL].texture == NONE || mesh_smooth_tangents(&part->mesh, 0, error);
}

static bool add_instances(Model *model) {
    for (size_t i = 0; i < model->parts.count; i++) {
        Part *part = &model->parts.items[i];
        SceneInstance instance = {TRANSFORM_IDENTITY, .material = model->materials.items[part->material].index,
                                  .object = part->object};
        if (!importer_add_mesh(model->importer, &part->mesh, &instance.mesh) ||
            !importer_add_instance(model->importer, instance))
            return false;
    }
    return true;
}

static void model_free(Model *model) {
    for (size_t i = 0; i < model->materials.count; i++) free(model->materials.items[i].name);
    for (size_t i = 0; i < model->parts.count; i++) scene_mesh_free(&model->parts.items[i].mesh);
    free(model->materials.items), free(model->parts.items), free(model->runs.items);
    name_map_free(&model->material_names), name_map_free(&model->group_names), name_map_free(&model->part_names);
    name_map_free(&model->library_paths), mtl_library_free(&model->library);
}

bool import_obj(Importer *importer, const char *path) {
    Error *error = importer->error;
    unsigned threads = importer->options->threads;
    Model model = {.importer = importer, .path = path, .object = NONE, .smoothing = UNSTATED_SMOOTHING};
    bool ok = obj_parse(path, threads, &model.file, error) && ARRAY_PUSH(model.materials, (Material){0}, error) &&
              find_parts(&model) && obj_smooth(&model.file, model.runs.items, model.runs.count, error) &&
              parallel_for(threads, model.parts.count, build_part, &model, error);
    bool has_colors = model.file.colors != NULL;
    obj_free(&model.file);
    ok = ok && add_materials(&model, has_colors) &&
         parallel_for(threads, model.parts.count, add_tangents, &model, error) && add_instances(&model);
    model_free(&model);
    return ok;
}
