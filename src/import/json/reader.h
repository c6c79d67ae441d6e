/* Reading Talbot JSON. The document is first held against the schema, so that what follows can trust the type and the
 * range of every value, and checks only how keys go together. */
#pragma once
#include "import/importer.h"
#include "import/json_file.h"

enum { JSON_MAX_DEPTH = 64 };

typedef struct {
    Importer *importer;
    Scene *scene;
    Error *error;
    JsonFile file;
    json_t *schema;
    json_t *defined;   /* The parameters that the command line set. */
    NameMap materials; /* Those of the top level that have been read. */
    uint32_t material_depth;
    bool has_adopted; /* A placed file has given its sky and settings. */
    bool has_emitter; /* One of this file's own materials emits. */
} Reader;

/* Blames the member `key` of an object, or the value itself if key is NULL. */
#define refuse(reader, value, key, ...)                                                                                \
    fail_at((reader)->error, json_file_locate(&(reader)->file, value, key), __VA_ARGS__)

bool read_parameters(Reader *reader);
bool check_against_schema(Reader *reader);
bool read_objects(Reader *reader, json_t *objects);
bool read_lights(Reader *reader, json_t *lights);
bool read_camera(Reader *reader, json_t *camera);
bool read_sky(Reader *reader, json_t *sky);
bool read_render_settings(Reader *reader, json_t *render);

/* Takes a name or a material. */
bool read_material(Reader *reader, json_t *value, uint32_t *index);
/* Reads the top level's material of that name, once. `use` is blamed if there is none. */
bool read_named_material(Reader *reader, const char *name, const json_t *use, uint32_t *index);
/* Changes only what the object names. */
bool adjust_material(Reader *reader, json_t *object, SceneMaterial *material);

/* The one that the object's `preset` names. */
SceneMaterial preset_material(const Reader *reader, const json_t *object);
/* Leaves the medium alone if object is NULL. ior is that of its boundary. */
bool read_medium(Reader *reader, const json_t *object, double ior, SceneMedium *medium);
bool add_ocean(Reader *reader, const json_t *object, double time);

typedef enum { HOLDS_SCALAR, HOLDS_COLOR, HOLDS_DIRECTION } InputKind;
bool read_input(Reader *reader, json_t *value, InputKind kind, SceneInput *input);

/* The name in "$name", or NULL if the value is no such text. */
const char *parameter_name(const json_t *value);
/* The value, or the parameter that it names. NULL if that is not declared. */
json_t *resolved(const Reader *reader, json_t *value);
json_t *member(const Reader *reader, const json_t *object, const char *key);
/* NULL stays NULL. */
const char *text_of(const Reader *reader, json_t *value);
double number_at(const Reader *reader, const json_t *array, size_t index);
double get_number(const Reader *reader, const json_t *object, const char *key, double otherwise);
bool get_flag(const Reader *reader, const json_t *object, const char *key, bool otherwise);
/* One number counts as three, and two are followed by 0. */
Double3 triple_of(const Reader *reader, json_t *value, Double3 otherwise);
Double3 get_triple(const Reader *reader, const json_t *object, const char *key, Double3 otherwise);
/* Its place in the list that the schema's definition has for that key. */
uint32_t get_choice(const Reader *reader, const char *definition, const json_t *object, const char *key,
                    uint32_t otherwise);
bool get_matrix(Reader *reader, const json_t *object, const char *key, Transform *matrix);
/* Finds the file that a member names: beside the scene, or from the current folder if the command line gave it. */
bool get_path(Reader *reader, const json_t *object, const char *key, const char *what, const char **path);
/* Degrees about x, then y, then z. */
Transform rotation_from(Double3 degrees);

static inline void store_floats(float *values, Double3 v) {
    for (int i = 0; i < 3; i++) values[i] = (float)v[i];
}

/* keys are separated by spaces. Refuses an object that has several of them, or none if one is needed. */
bool check_exclusive(Reader *reader, const json_t *object, const char *keys, bool needed);
/* Unless `applies`, refuses these keys, as having no meaning for `what`. */
bool check_unused(Reader *reader, const json_t *object, bool applies, const char *keys, const char *what);
/* Says that there is no such `what`, and offers the likeliest of the known names: an object's keys or a list. */
bool refuse_unknown(Reader *reader, Location where, const char *what, const char *name, json_t *known);
