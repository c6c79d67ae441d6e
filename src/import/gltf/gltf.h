/* A glTF file being read. Failure is sticky: the first one fills the error and sets `failed`, and the getters then go
 * on giving defaults, so only code that would allocate or index needs to look. A thread works on its own copy. */
#pragma once
#include "base/file.h"
#include "import/importer.h"
#include "import/json_file.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} Block;

typedef struct {
    uint32_t index;          /* In the scene, or NONE until first used. */
    unsigned uv_sets;        /* A bit for each set that it reads. */
    uint32_t tangent_uv_set; /* NONE if it needs no tangents. */
} GltfMaterial;

typedef struct {
    Importer *importer;
    Error *error;
    bool failed;
    JsonFile json;
    unsigned locations_found;
    json_t *animated; /* Values that override the document's, by object and key. May be NULL. */
    Block *views;
    size_t data_size; /* Of all buffers. */
    ARRAY(void *) owned;
    uint32_t *images;             /* Their indices in the scene, plus 1. */
    GltfMaterial (*materials)[2]; /* Without and with vertex colours. The default material is last. */
    uint32_t variant;
    Transform *world; /* By node. */
} Gltf;

/* fields.c. An absent member, or a NULL object, gives the fallback, NULL or NONE. A member of the wrong type fails. */

/* Always false. key may be NULL. */
bool gltf_fail(Gltf *gltf, const json_t *object, const char *key, const char *format, ...) PRINTF_LIKE(4);
/* Takes the result of a call that was given gltf->error. */
static inline bool gltf_check(Gltf *gltf, bool ok) { return !(gltf->failed |= !ok); }
Location gltf_locate(Gltf *gltf, const json_t *object, const char *key);
/* Zeroed. NULL after any failure. */
void *gltf_allocate(Gltf *gltf, size_t count, size_t size);
/* The same, for what is freed with the file. */
void *gltf_allocate_owned(Gltf *gltf, size_t count, size_t size);

bool gltf_require(Gltf *gltf, const json_t *object, const char *key);
json_t *gltf_object(Gltf *gltf, const json_t *object, const char *key);
json_t *gltf_array(Gltf *gltf, const json_t *object, const char *key);
json_t *gltf_extension(Gltf *gltf, const json_t *object, const char *name);
const char *gltf_text(Gltf *gltf, const json_t *object, const char *key, const char *fallback);
bool gltf_flag(Gltf *gltf, const json_t *object, const char *key, bool fallback);
double gltf_number(Gltf *gltf, const json_t *object, const char *key, double fallback);
/* Whether it is there. If not, values are left as they are. */
bool gltf_numbers(Gltf *gltf, const json_t *object, const char *key, double *values, size_t count);
/* A whole number below 2^40. */
size_t gltf_size(Gltf *gltf, const json_t *object, const char *key, size_t fallback);
/* The member is the index of an object in `list`. */
uint32_t gltf_index(Gltf *gltf, const json_t *object, const char *key, const json_t *list);
uint32_t gltf_index_at(Gltf *gltf, const json_t *array, size_t place, const json_t *list);
/* The object of a top-level list, such as "accessors", that the member is the index of. */
json_t *gltf_item(Gltf *gltf, const json_t *object, const char *key, const char *list_name);
static inline json_t *gltf_list(Gltf *gltf, const char *name) { return gltf_array(gltf, gltf->json.root, name); }
/* The object of the list that has that name, or that index. An empty list gives NONE, with a note. */
uint32_t gltf_find_named(Gltf *gltf, const json_t *list, const char *wanted, const char *noun);
/* Takes value, which the getters give from now on. */
void gltf_override(Gltf *gltf, const json_t *object, const char *key, json_t *value);
json_t *gltf_overriding(const Gltf *gltf, const json_t *object, const char *key);

/* buffers.c */

/* binary is a GLB file's second chunk. */
void gltf_load_views(Gltf *gltf, Block binary);
/* The view that the member "bufferView" names. Empty on failure. */
Block gltf_view(Gltf *gltf, const json_t *object);
/* Follows the member "uri", to the bytes of a data URI or else to a path. Both are NULL if the file is missing. */
void gltf_follow_uri(Gltf *gltf, const json_t *object, Block *data, const char **path);

/* The other parts. */

/* `info` is a textureInfo, or NULL. False if it gives no texture. */
bool gltf_texture(Gltf *gltf, const json_t *info, SceneTexture *texture);
void gltf_choose_variant(Gltf *gltf);
GltfMaterial gltf_material(Gltf *gltf, const json_t *primitive);
/* Overrides what the animations move, as the options ask. */
void gltf_animate(Gltf *gltf);
void gltf_add_camera(Gltf *gltf, const json_t *node, const Transform *to_world);
void gltf_add_light(Gltf *gltf, const json_t *node, const Transform *to_world);
void gltf_add_nodes(Gltf *gltf);
