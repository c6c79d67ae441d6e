/* Parameters, plain values, and the checks on how keys go together. */
#include "import/json/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

const char *parameter_name(const json_t *value) {
    const char *text = json_string_value(value);
    return text && text[0] == '$' && text[1] && text[1] != '$' ? text + 1 : NULL;
}

json_t *resolved(const Reader *reader, json_t *value) {
    const char *name = parameter_name(value);
    if (!name) return value;
    json_t *defined = json_object_get(reader->defined, name);
    return defined ? defined : json_object_get(json_object_get(reader->file.root, "parameters"), name);
}

/* Text where the default is text. Otherwise JSON, whose outer brackets may be left out, if it can be read as that. */
static json_t *value_from_text(const char *text, const json_t *usual, Error *error) {
    json_t *value = json_is_string(usual) ? NULL : json_loads(text, JSON_DECODE_ANY, NULL);
    char *list = value || json_is_string(usual) || !*text ? NULL : text_format(error, "[%s]", text);
    if (list) value = json_loads(list, 0, NULL);
    free(list);
    return value ? value : json_string_nocheck(text); /* A file's name need not be UTF-8. */
}

bool read_parameters(Reader *reader) {
    const ImportOptions *options = reader->importer->options;
    json_t *declared = json_object_get(reader->file.root, "parameters");
    bool ok = (reader->defined = json_object()) || fail(reader->error, TALBOT_ERR_MEMORY, "out of memory");
    for (size_t i = 0; ok && i < options->define_count; i++) {
        const char *define = options->defines[i];
        int length = (int)strcspn(define, "=");
        char *name = text_format(reader->error, "%.*s", length, define);
        if (!name) return false;
        const json_t *usual = json_object_get(declared, name);
        if (!usual)
            ok = refuse_unknown(reader, (Location){reader->file.path, 0}, "parameter", name, declared);
        else if (json_object_set_new(reader->defined, name,
                                     value_from_text(define + length + !!define[length], usual, reader->error)))
            ok = fail(reader->error, TALBOT_ERR_MEMORY, "out of memory");
        free(name);
    }
    return ok;
}

json_t *member(const Reader *reader, const json_t *object, const char *key) {
    return resolved(reader, json_object_get(object, key));
}

const char *text_of(const Reader *reader, json_t *value) {
    const char *text = json_string_value(resolved(reader, value));
    return text && !parameter_name(value) && strncmp(text, "$$", 2) == 0 ? text + 1 : text;
}

double number_at(const Reader *reader, const json_t *array, size_t index) {
    return json_number_value(resolved(reader, json_array_get(array, index)));
}

double get_number(const Reader *reader, const json_t *object, const char *key, double otherwise) {
    const json_t *value = member(reader, object, key);
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

bool get_flag(const Reader *reader, const json_t *object, const char *key, bool otherwise) {
    const json_t *value = member(reader, object, key);
    return value ? json_is_true(value) : otherwise;
}

Double3 triple_of(const Reader *reader, json_t *value, Double3 otherwise) {
    if (!(value = resolved(reader, value))) return otherwise;
    if (json_is_number(value)) return json_number_value(value);
    return (Double3){number_at(reader, value, 0), number_at(reader, value, 1), number_at(reader, value, 2)};
}

Double3 get_triple(const Reader *reader, const json_t *object, const char *key, Double3 otherwise) {
    return triple_of(reader, json_object_get(object, key), otherwise);
}

uint32_t get_choice(const Reader *reader, const char *definition, const json_t *object, const char *key,
                    uint32_t otherwise) {
    const char *path[] = {"$defs", definition, "properties", key, "enum"};
    const json_t *choices = reader->schema;
    for (size_t i = 0; i < COUNT_OF(path); i++) choices = json_object_get(choices, path[i]);
    for (uint32_t i = 0; i < json_array_size(choices); i++)
        if (json_equal(json_array_get(choices, i), json_object_get(object, key))) return i;
    return otherwise;
}

bool get_matrix(Reader *reader, const json_t *object, const char *key, Transform *matrix) {
    const json_t *rows = json_object_get(object, key), *last = json_array_get(rows, 3);
    for (int column = 0; rows && column < 4; column++) {
        for (int row = 0; row < 3; row++) matrix->m[row][column] = number_at(reader, json_array_get(rows, row), column);
        if (last && number_at(reader, last, column) != (column == 3))
            return refuse(reader, last, NULL, "a matrix is written by rows, and its fourth must be 0, 0, 0, 1");
    }
    return true;
}

bool get_path(Reader *reader, const json_t *object, const char *key, const char *what, const char **path) {
    json_t *value = json_object_get(object, key);
    const char *beside = json_object_get(reader->defined, parameter_name(value)) ? "" : reader->file.path;
    const char *name = text_of(reader, value);
    /* Finding the line is slow, so that waits until the file is known to be missing. */
    return importer_find(reader->importer, beside, name, path) &&
           (*path ||
            importer_need(reader->importer, beside, name, what, json_file_locate(&reader->file, object, key), path));
}

Transform rotation_from(Double3 degrees) {
    Transform rotation = TRANSFORM_IDENTITY;
    for (int i = 0; i < 3; i++) {
        Double3 axis = {i == 0, i == 1, i == 2};
        if (degrees[i] != 0) rotation = transform_compose(transform_rotation(axis, radians_from(degrees[i])), rotation);
    }
    return rotation;
}

enum { KEY_BYTES = 32 };

/* Moves *keys past the next of them that the object has, and copies that. */
static bool next_present(const json_t *object, const char **keys, char key[KEY_BYTES]) {
    while (**keys) {
        size_t length = strcspn(*keys, " ");
        memcpy(key, *keys, length), key[length] = 0;
        *keys += length + !!(*keys)[length];
        if (json_object_get(object, key)) return true;
    }
    return false;
}

bool check_exclusive(Reader *reader, const json_t *object, const char *keys, bool needed) {
    char first[KEY_BYTES], second[KEY_BYTES];
    const char *rest = keys;
    if (!next_present(object, &rest, first))
        return !needed || refuse(reader, object, NULL, "this needs one of: %s", keys);
    return !next_present(object, &rest, second) ||
           refuse(reader, object, second, "\"%s\" and \"%s\" exclude each other", first, second);
}

bool check_unused(Reader *reader, const json_t *object, bool applies, const char *keys, const char *what) {
    char key[KEY_BYTES];
    return applies || !next_present(object, &keys, key) ||
           refuse(reader, object, key, "\"%s\" does not apply to %s", key, what);
}

/* Levenshtein's distance, ignoring case. A name that holds the other, as "base_color" does "color", is also near. */
static size_t spelling_distance(const char *a, const char *b) {
    enum { LONGEST = 64 };
    size_t row[LONGEST + 1], length = strnlen(b, LONGEST);
    for (size_t j = 0; j <= length; j++) row[j] = j;
    for (size_t i = 0; i < LONGEST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (tolower((uint8_t)a[i]) != tolower((uint8_t)b[j - 1]));
            size_t moved = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j], row[j] = changed < moved ? changed : moved;
        }
    }
    bool contained = length > 3 && strlen(a) > 3 && (strcasestr(a, b) || strcasestr(b, a));
    return contained && row[length] > 2 ? 2 : row[length];
}

bool refuse_unknown(Reader *reader, Location where, const char *what, const char *name, json_t *known) {
    char list[512] = "none";
    const char *nearest = NULL;
    size_t least = strlen(name) < 4 ? 2 : 3 + strlen(name) / 8, used = 0;
    void *at = json_object_iter(known);
    for (size_t i = 0; at || i < json_array_size(known); i++, at = json_object_iter_next(known, at)) {
        const char *other = at ? json_object_iter_key(at) : json_string_value(json_array_get(known, i));
        size_t distance = spelling_distance(name, other);
        if (distance < least || (nearest && distance == least && strlen(other) > strlen(nearest)))
            least = distance, nearest = other;
        if (used < sizeof list) used += snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", other);
    }
    if (nearest) return fail_at(reader->error, where, "unknown %s \"%s\"; did you mean \"%s\"?", what, name, nearest);
    return fail_at(reader->error, where, "unknown %s \"%s\"; known here: %s%s", what, name, list,
                   used < sizeof list ? "" : "...");
}
