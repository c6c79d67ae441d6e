/* What every format's importer works with. A function that takes an Importer reports failure through its error.
 * On failure the scene may be half built: import_scene() frees it. */
#pragma once
#include "import/import.h"
#include "import/name_map.h"

enum { IMPORT_MAX_NESTING = 32, IMPORT_MAX_ENTRIES = 1 << 16, IMPORT_MAX_INSTANCES = 1 << 26 };

typedef struct Deferred Deferred;

typedef struct {
    char *file, *text;
    int line;
} Problem;

typedef struct {
    Scene *scene;
    const ImportOptions *options;
    Error *error;
    uint32_t object_count; /* The next free SceneInstance.object. */

    /* The rest is private to the shared code. */
    ARRAY(Problem) problems;
    NameMap said, files, requests;
    ARRAY(Deferred) deferred;
    ARRAY(uint32_t) stand_ins; /* Images that could not be read. */
    TextList open_files;
    size_t entries;
} Importer;

/* Releases all but the scene. */
void importer_free(Importer *importer);

/* Appends the file's contents to the scene, which may already hold other files. */
typedef bool FormatImporter(Importer *importer, const char *path);
FormatImporter import_obj, import_ply, import_gltf, import_mitsuba, import_pbrt, import_json;

/* Picks the format by the path's ending. `from` is where the path was named. Deferred files may still be unread. */
bool import_file(Importer *importer, const char *path, Location from);

/* Go around the reading of an included file. Entering refuses a cycle, and nesting or a total past the limits. */
bool importer_enter(Importer *importer, const char *path, Location from);
void importer_leave(Importer *importer);

/* Something missing or unsupported that would change the picture. The caller carries on with a stand-in. In the end all
 * problems are refused in one message or, if lenient, become warnings. The same text counts once, wherever it is met.
 * False only when out of memory. */
bool importer_problem(Importer *importer, Location where, const char *format, ...) PRINTF_LIKE(3);
/* Something that does not stop a render. It becomes a warning, once for the same text. */
bool importer_note(Importer *importer, Location where, const char *format, ...) PRINTF_LIKE(3);

/* Fails with the list of problems, if there are any. */
bool importer_report_problems(Importer *importer);

/* Finds `name` from the folder of the file `beside`, forgiving backslashes and wrong letter case, and records it in
 * scene->files, which owns *path. That is NULL if there is no such file. A URL is never fetched, so never found. */
bool importer_find(Importer *importer, const char *beside, const char *name, const char **path);
/* The same, but a missing file is a problem, such as `the texture "a.png" is missing` when `what` is "texture". */
bool importer_need(Importer *importer, const char *beside, const char *name, const char *what, Location where,
                   const char **path);

/* Takes the mesh's arrays, even on failure. */
bool importer_add_mesh(Importer *importer, SceneMesh *mesh, uint32_t *index);
/* Copies name, which may be NULL, and ignores material->name. */
bool importer_add_material(Importer *importer, const SceneMaterial *material, const char *name, uint32_t *index);
bool importer_add_camera(Importer *importer, const SceneCamera *camera, const char *name);
bool importer_add_texture(Importer *importer, const SceneTexture *texture, uint32_t *index);
bool importer_add_instance(Importer *importer, SceneInstance instance);
bool importer_add_light(Importer *importer, SceneLight light);
/* For a mesh whose file gives it no material: light grey and matt. */
SceneMaterial importer_plain_material(void);
/* Multiplies *input by factor, with a product texture only if both are textured. */
bool importer_multiply(Importer *importer, SceneInput *input, SceneInput factor);
/* Multiplies *input by a channel of the vertex colours. */
bool importer_multiply_by_vertex_color(Importer *importer, SceneInput *input, uint32_t channel);
