#include "import/gltf/gltf.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LOCATIONS = 64, PLACE_BYTES = 256 };

/* Writes a place such as ".meshes[2].primitives[0]", since the JSON of most files is all one line. */
static bool find_place(json_t *node, const json_t *wanted, char *place, size_t room) {
    *place = 0;
    if (node == wanted) return true;
    const char *key;
    size_t index;
    json_t *child;
    json_object_foreach(node, key, child) {
        size_t used = (size_t)snprintf(place, room, ".%s", key);
        if (used < room && find_place(child, wanted, place + used, room - used)) return true;
    }
    json_array_foreach(node, index, child) {
        size_t used = (size_t)snprintf(place, room, "[%zu]", index);
        if (used < room && find_place(child, wanted, place + used, room - used)) return true;
    }
    *place = 0;
    return false;
}

bool gltf_fail(Gltf *gltf, const json_t *object, const char *key, const char *format, ...) {
    if (gltf->failed) return false;
    gltf->failed = true;
    char place[PLACE_BYTES], subject[2 * PLACE_BYTES], text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    find_place(gltf->json.root, object, place, sizeof place);
    snprintf(subject, sizeof subject, "%s%s%s", place, key ? "." : "", key ? key : "");
    return fail_at(gltf->error, json_file_locate(&gltf->json, object, key), "%s %s", subject[0] ? subject + 1 : "it",
                   text);
}

/* Each search reads the whole text, so a file with thousands of problems gets lines for the first ones only. */
Location gltf_locate(Gltf *gltf, const json_t *object, const char *key) {
    if (gltf->locations_found == MOST_LOCATIONS) return (Location){gltf->json.path, 0};
    gltf->locations_found++;
    return json_file_locate(&gltf->json, object, key);
}

void *gltf_allocate(Gltf *gltf, size_t count, size_t size) {
    void *block = gltf->failed ? NULL : allocate(count, size, gltf->error);
    gltf_check(gltf, block);
    return block;
}

void *gltf_allocate_owned(Gltf *gltf, size_t count, size_t size) {
    void *block = gltf_allocate(gltf, count, size);
    if (block && gltf_check(gltf, ARRAY_PUSH(gltf->owned, block, gltf->error))) return block;
    free(block);
    return NULL;
}

static const char *override_name(const json_t *object, const char *key, char name[PLACE_BYTES]) {
    snprintf(name, PLACE_BYTES, "%p %s", (const void *)object, key);
    return name;
}

void gltf_override(Gltf *gltf, const json_t *object, const char *key, json_t *value) {
    if (!gltf->animated) gltf->animated = json_object();
    if (json_object_set_new_nocheck(gltf->animated, override_name(object, key, (char[PLACE_BYTES]){0}), value) != 0)
        gltf_check(gltf, fail(gltf->error, TALBOT_ERR_MEMORY, "out of memory for an animation"));
}

json_t *gltf_overriding(const Gltf *gltf, const json_t *object, const char *key) {
    return gltf->animated ? json_object_get(gltf->animated, override_name(object, key, (char[PLACE_BYTES]){0})) : NULL;
}

static json_t *get(Gltf *gltf, const json_t *object, const char *key, json_type type, const char *expected) {
    json_t *value = json_object_get(object, key);
    if (!value || json_is_null(value)) return NULL;
    if (json_typeof(value) == type || (type == JSON_TRUE && json_is_false(value))) return value;
    gltf_fail(gltf, object, key, "must be %s", expected);
    return NULL;
}

bool gltf_require(Gltf *gltf, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return (value && !json_is_null(value)) || gltf_fail(gltf, object, NULL, "has no \"%s\"", key);
}

json_t *gltf_object(Gltf *gltf, const json_t *object, const char *key) {
    return get(gltf, object, key, JSON_OBJECT, "an object");
}

json_t *gltf_array(Gltf *gltf, const json_t *object, const char *key) {
    return get(gltf, object, key, JSON_ARRAY, "an array");
}

json_t *gltf_extension(Gltf *gltf, const json_t *object, const char *name) {
    return gltf_object(gltf, gltf_object(gltf, object, "extensions"), name);
}

const char *gltf_text(Gltf *gltf, const json_t *object, const char *key, const char *fallback) {
    const json_t *value = get(gltf, object, key, JSON_STRING, "a string");
    return value ? json_string_value(value) : fallback;
}

bool gltf_flag(Gltf *gltf, const json_t *object, const char *key, bool fallback) {
    const json_t *animated = gltf_overriding(gltf, object, key),
                 *value = get(gltf, object, key, JSON_TRUE, "true or false");
    return animated ? json_real_value(json_array_get(animated, 0)) != 0 : value ? json_is_true(value) : fallback;
}

double gltf_number(Gltf *gltf, const json_t *object, const char *key, double fallback) {
    const json_t *value = json_array_get(gltf_overriding(gltf, object, key), 0);
    if (!value) value = get(gltf, object, key, JSON_REAL, "a number");
    return value ? json_real_value(value) : fallback;
}

bool gltf_numbers(Gltf *gltf, const json_t *object, const char *key, double *values, size_t count) {
    const json_t *array = gltf_overriding(gltf, object, key);
    if (!array && !(array = gltf_array(gltf, object, key))) return false;
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(array, i);
        if (json_array_size(array) != count || !json_is_real(value))
            return gltf_fail(gltf, object, key, "must be %zu numbers", count);
        values[i] = json_real_value(value);
    }
    return true;
}

static bool is_whole_below(const json_t *value, double limit) {
    double number = json_real_value(value);
    return json_is_real(value) && number >= 0 && number < limit && number == floor(number);
}

size_t gltf_size(Gltf *gltf, const json_t *object, const char *key, size_t fallback) {
    const json_t *value = get(gltf, object, key, JSON_REAL, "a number");
    if (is_whole_below(value, 0x1p40)) return (size_t)json_real_value(value);
    if (value) gltf_fail(gltf, object, key, "must be a whole number from 0 to 2^40, but is %g", json_real_value(value));
    return fallback;
}

static uint32_t index_from(Gltf *gltf, const json_t *value, const json_t *list) {
    if (!is_whole_below(value, (double)json_array_size(list))) {
        gltf_fail(gltf, value, NULL, "is %g, but must be an index into a list of %zu", json_real_value(value),
                  json_array_size(list));
        return NONE;
    }
    uint32_t index = (uint32_t)json_real_value(value);
    return json_is_object(json_array_get(list, index)) || gltf_fail(gltf, value, NULL, "must name an object") ? index
                                                                                                              : NONE;
}

uint32_t gltf_index(Gltf *gltf, const json_t *object, const char *key, const json_t *list) {
    const json_t *value = get(gltf, object, key, JSON_REAL, "an index");
    return value ? index_from(gltf, value, list) : NONE;
}

uint32_t gltf_index_at(Gltf *gltf, const json_t *array, size_t place, const json_t *list) {
    const json_t *value = json_array_get(array, place);
    return json_is_real(value) || gltf_fail(gltf, array, NULL, "must hold indices") ? index_from(gltf, value, list)
                                                                                    : NONE;
}

json_t *gltf_item(Gltf *gltf, const json_t *object, const char *key, const char *list_name) {
    const json_t *list = gltf_list(gltf, list_name);
    return json_array_get(list, gltf_index(gltf, object, key, list));
}

uint32_t gltf_find_named(Gltf *gltf, const json_t *list, const char *wanted, const char *noun) {
    char names[800] = "";
    uint32_t numbered = NONE;
    for (size_t i = 0; i < json_array_size(list); i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        const char *name = gltf_text(gltf, json_array_get(list, i), "name", number);
        if (strcmp(name, wanted) == 0) return (uint32_t)i;
        if (strcmp(number, wanted) == 0) numbered = (uint32_t)i;
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s\"%s\"", i ? ", " : "", name);
    }
    if (numbered != NONE || gltf->failed) return numbered;
    Location where = {gltf->json.path, 0};
    gltf_check(gltf, names[0]
                         ? fail_at(gltf->error, where, "it has no %s \"%s\", only %s", noun, wanted, names)
                         : importer_note(gltf->importer, where, "it has no %ss, so \"%s\" is ignored", noun, wanted));
    return NONE;
}
