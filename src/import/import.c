#include "import/import.h"

#include "base/file.h"
#include "import/deferred.h"
#include "import/json/builtin.h"
#include "scene/check.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *ending;
    FormatImporter *import;
} FORMATS[] = {
    {".gltf", import_gltf},   {".glb", import_gltf},  {".obj", import_obj},   {".ply", import_ply},
    {".xml", import_mitsuba}, {".pbrt", import_pbrt}, {".json", import_json},
};

static FormatImporter *format_of(const char *path) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        char gzipped[16];
        snprintf(gzipped, sizeof gzipped, "%s.gz", FORMATS[i].ending);
        if (path_ends_with(path, FORMATS[i].ending) || path_ends_with(path, gzipped)) return FORMATS[i].import;
    }
    return NULL;
}

bool import_file(Importer *importer, const char *path, Location from) {
    FormatImporter *import = format_of(path);
    if (!import)
        return fail_at(importer->error, from,
                       "cannot tell the format of \"%s\": expected .gltf, .glb, .obj, .ply, .xml, .pbrt or .json",
                       path);
    if (!importer_enter(importer, path, from)) return false;
    bool ok = import(importer, path);
    importer_leave(importer);
    return ok;
}

bool import_scene(const char *name, const ImportOptions *options, Scene *scene, Error *error) {
    *scene = scene_default();
    Importer importer = {.scene = scene, .options = options, .error = error};
    const char *builtin = builtin_scene_text(name);
    bool ok = (builtin ? import_json_text(&importer, name, builtin, strlen(builtin))
                       : import_file(&importer, name, (Location){0})) &&
              importer_load(&importer) && importer_report_problems(&importer) && scene_check(scene, error);
    if (!ok && !error->file[0] && error->status == TALBOT_ERR_INPUT)
        error_set(error, error->status, (Location){name, 0}, "%s", error->message);
    importer_free(&importer);
    if (!ok) scene_free(scene);
    return ok;
}
