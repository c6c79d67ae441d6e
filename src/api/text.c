#include "api/handles.h"

#include <string.h>

const char *talbot_version(void) { return TALBOT_VERSION; }

void talbot_text_destroy(char *text) { free(text); }

json_t *json_from_text(const char *text) {
    json_t *value = json_string(text);
    char *copy = value ? NULL : strdup(text);
    if (!copy) return value;
    for (char *at = copy; *at; at++)
        if (*at & 0x80) *at = '?';
    value = json_string(copy);
    free(copy);
    return value;
}

json_t *json_appended(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

json_t *json_from_members(const JsonMember *members, size_t count) {
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        if (json_object_set_new(object, members[i].key, members[i].value)) json_decref(object), object = NULL;
    return object;
}

json_t *json_from_texts(char *const *texts, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) array = json_appended(array, json_from_text(texts[i]));
    return array;
}

json_t *json_from_number(double number) { return isfinite(number) ? json_real(number) : json_null(); }

bool json_to_text(json_t *value, char **text, Error *error) {
    *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(7));
    json_decref(value);
    return *text || fail(error, TALBOT_ERR_MEMORY, "out of memory");
}
