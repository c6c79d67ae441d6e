#include "import/json/builtin.h"
#include "import/json/reader.h"
#include "import/source.h"

enum { FORMAT_VERSION = 1 };

/* Comes before the schema, whose complaints about another format or a later version would only mislead. */
static bool check_version(Reader *reader) {
    json_t *root = reader->file.root, *version = json_object_get(root, "talbot");
    if (!version) return refuse(reader, root, NULL, "not a Talbot scene: it has no \"talbot\": %d", FORMAT_VERSION);
    return json_number_value(version) <= FORMAT_VERSION ||
           refuse(reader, root, "talbot", "this scene needs a newer Talbot: its format is %g, and this one reads %d",
                  json_number_value(version), FORMAT_VERSION);
}

static bool read_document(Reader *reader) {
    json_t *root = reader->file.root, *value, *lights = json_object_get(root, "lights"),
           *sky = json_object_get(root, "sky");
    const char *name;
    json_object_foreach(json_object_get(root, "materials"), name, value) {
        if (!read_named_material(reader, name, value, &(uint32_t){0})) return false;
    }
    if (!read_objects(reader, json_object_get(root, "objects")) || !read_lights(reader, lights) ||
        !read_sky(reader, sky) ||
        !read_medium(reader, json_object_get(root, "surrounding"), 1, &reader->scene->surrounding))
        return false;
    reader->scene->settings.complete |= sky || json_array_size(lights) || reader->has_emitter;
    return read_camera(reader, json_object_get(root, "camera")) &&
           read_render_settings(reader, json_object_get(root, "render"));
}

bool import_json_text(Importer *importer, const char *name, const char *text, size_t size) {
    Reader reader = {importer, importer->scene, importer->error};
    bool ok = json_file_parse(&reader.file, name, text, size, JSON_REJECT_DUPLICATES, reader.error) &&
              check_version(&reader) &&
              ((reader.schema = json_loads(scene_schema_text(), 0, NULL)) ||
               fail(reader.error, TALBOT_ERR_MEMORY, "out of memory")) &&
              read_parameters(&reader) && check_against_schema(&reader) && read_document(&reader);
    json_decref(reader.file.root), json_decref(reader.schema), json_decref(reader.defined);
    name_map_free(&reader.materials);
    return ok;
}

bool import_json(Importer *importer, const char *path) {
    Bytes bytes;
    if (!source_read(path, &bytes, importer->error)) return false;
    bool ok = import_json_text(importer, path, bytes.data, bytes.size);
    free(bytes.data);
    return ok;
}
