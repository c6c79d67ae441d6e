/* Holds the document against the embedded JSON Schema. Knows only the keywords that it uses, and that the choices of an
 * anyOf differ in type, which lets a message speak of the one that was meant. */
#include "import/json/reader.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const json_t *holder; /* With key, what to blame. */
    const char *key;
    const char *name; /* Of the nearest member. */
    const char *parameter;
    int depth;
} Place;

static const char *const KIND_NAMES[][2] = {
    {"object", "an object"}, {"array", "a list"},          {"string", "a text"}, {"integer", "a whole number"},
    {"number", "a number"},  {"boolean", "true or false"}, {"null", "null"}};
enum { OBJECT, LIST, TEXT, WHOLE, NUMBER, BOOLEAN, NOTHING, PARAMETER };

static int kind_of(const json_t *value) {
    if (json_is_number(value)) return NUMBER;
    return json_is_object(value)   ? OBJECT
           : json_is_array(value)  ? LIST
           : json_is_string(value) ? TEXT
           : json_is_null(value)   ? NOTHING
                                   : BOOLEAN;
}

static int kind_wanted(const json_t *rule) {
    if (json_object_get(rule, "pattern")) return PARAMETER;
    if (json_object_get(rule, "const")) return kind_of(json_object_get(rule, "const"));
    const char *type = json_string_value(json_object_get(rule, "type"));
    for (int kind = 0; type && kind < NOTHING; kind++)
        if (strcmp(type, KIND_NAMES[kind][0]) == 0) return kind;
    return TEXT; /* An enum. */
}

/* Finds the plain rule for each kind of value that `rule` allows. */
static void gather(const Reader *reader, json_t *rule, json_t *by_kind[PARAMETER + 1]) {
    const char *reference = json_string_value(json_object_get(rule, "$ref"));
    const json_t *choices = json_object_get(rule, "anyOf");
    if (reference)
        gather(reader, json_object_get(json_object_get(reader->schema, "$defs"), strrchr(reference, '/') + 1), by_kind);
    for (size_t i = 0; i < json_array_size(choices); i++) gather(reader, json_array_get(choices, i), by_kind);
    if (!reference && !choices) by_kind[kind_wanted(rule)] = rule;
}

static bool refuse_value(Reader *reader, Place place, const json_t *value, const char *wanted) {
    char *found = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    const char *shown = found && strlen(found) <= 60 ? found : KIND_NAMES[kind_of(value)][1];
    refuse(reader, place.holder, place.key, "%s must be %s, but %s%s%sis %s", place.name, wanted,
           place.parameter ? "$" : "", place.parameter ? place.parameter : "", place.parameter ? " " : "", shown);
    free(found);
    return false;
}

static bool refuse_kind(Reader *reader, Place place, const json_t *value, json_t *const *by_kind) {
    char wanted[128] = "";
    for (int kind = BOOLEAN, used = 0; kind >= 0; kind--)
        if (by_kind[kind])
            used += snprintf(wanted + used, sizeof wanted - used, "%s%s", used ? " or " : "", KIND_NAMES[kind][1]);
    return refuse_value(reader, place, value, wanted);
}

static bool check_number(Reader *reader, const json_t *rule, const json_t *value, Place place) {
    static const struct {
        const char *keyword, *words;
        double side;
        bool strict;
    } limits[] = {{"minimum", "at least", 1, false},
                  {"exclusiveMinimum", "above", 1, true},
                  {"maximum", "at most", -1, false},
                  {"exclusiveMaximum", "below", -1, true}};
    double number = json_number_value(value);
    if (kind_wanted(rule) == WHOLE && number != floor(number))
        return refuse_value(reader, place, value, KIND_NAMES[WHOLE][1]);
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const json_t *limit = json_object_get(rule, limits[i].keyword);
        double margin = (number - json_number_value(limit)) * limits[i].side;
        if (!limit || margin > 0 || (margin == 0 && !limits[i].strict)) continue;
        char wanted[64];
        snprintf(wanted, sizeof wanted, "%s %.10g", limits[i].words, json_number_value(limit));
        return refuse_value(reader, place, value, wanted);
    }
    return true;
}

static bool check_choice(Reader *reader, const json_t *rule, const json_t *value, Place place) {
    json_t *choices = json_object_get(rule, "enum"), *only = json_object_get(rule, "const");
    for (size_t i = 0; i < json_array_size(choices); i++)
        if (json_equal(json_array_get(choices, i), value)) return true;
    if (choices)
        return refuse_unknown(reader, json_file_locate(&reader->file, place.holder, place.key), place.name,
                              json_string_value(value), choices);
    if (!only || json_equal(only, value) ||
        (json_is_number(only) && json_number_value(only) == json_number_value(value)))
        return true;
    char wanted[32] = "";
    json_dumpb(only, wanted, sizeof wanted - 1, JSON_ENCODE_ANY);
    return refuse_value(reader, place, value, wanted);
}

static bool check(Reader *reader, json_t *rule, json_t *value, Place place);

static bool check_list(Reader *reader, const json_t *rule, json_t *list, Place place) {
    size_t count = json_array_size(list), least = json_integer_value(json_object_get(rule, "minItems"));
    size_t most = json_integer_value(json_object_get(rule, "maxItems"));
    if (count < least || (most && count > most)) {
        char wanted[64];
        snprintf(wanted, sizeof wanted,
                 least == most ? "a list of %zu"
                 : most        ? "a list of %zu to %zu"
                               : "a list of at least %zu",
                 least, most);
        return refuse_value(reader, place, list, wanted);
    }
    for (size_t i = 0; i < count; i++) {
        json_t *item = json_array_get(list, i);
        bool shared = kind_of(item) >= BOOLEAN; /* Jansson has one true, false and null, so they have no place. */
        if (!place.parameter) place.holder = shared ? list : item, place.key = NULL;
        if (!check(reader, json_object_get(rule, "items"), item, place)) return false;
    }
    return true;
}

static bool check_object(Reader *reader, const json_t *rule, json_t *object, Place place) {
    json_t *known = json_object_get(rule, "properties"), *others = json_object_get(rule, "additionalProperties"),
           *value;
    const char *key;
    json_object_foreach(object, key, value) {
        json_t *member_rule = known ? json_object_get(known, key) : others;
        if (known && !member_rule)
            return refuse_unknown(reader, json_file_locate(&reader->file, object, key), "key", key, known);
        if (member_rule && !check(reader, member_rule, value, (Place){object, key, key, NULL, place.depth}))
            return false;
    }
    size_t index;
    json_array_foreach(json_object_get(rule, "required"), index, value) {
        if (!json_object_get(object, json_string_value(value)))
            return refuse(reader, object, NULL, "the key \"%s\" is missing", json_string_value(value));
    }
    return true;
}

static bool check(Reader *reader, json_t *rule, json_t *value, Place place) {
    if (++place.depth > JSON_MAX_DEPTH)
        return refuse(reader, place.holder, place.key, "values may be nested at most %d deep", JSON_MAX_DEPTH);
    json_t *by_kind[PARAMETER + 1] = {0};
    gather(reader, rule, by_kind);
    if (by_kind[PARAMETER] && parameter_name(value) && !place.parameter) {
        const char *name = place.parameter = parameter_name(value);
        if (!(value = resolved(reader, value)))
            return refuse_unknown(reader, json_file_locate(&reader->file, place.holder, place.key), "parameter", name,
                                  json_object_get(reader->file.root, "parameters"));
        if (json_is_null(value))
            return refuse(reader, place.holder, place.key, "set the parameter with -D %s=VALUE", name);
        by_kind[OBJECT] = NULL; /* Only plain values, so that parameters cannot multiply a document. */
    }
    int kind = kind_of(value);
    if (!(rule = kind == NUMBER && by_kind[WHOLE] ? by_kind[WHOLE] : by_kind[kind]))
        return refuse_kind(reader, place, value, by_kind);
    if (kind == OBJECT) return check_object(reader, rule, value, place);
    if (kind == LIST) return check_list(reader, rule, value, place);
    return check_choice(reader, rule, value, place) && (kind != NUMBER || check_number(reader, rule, value, place));
}

bool check_against_schema(Reader *reader) {
    json_t *root = reader->file.root;
    return check(reader, reader->schema, root, (Place){.holder = root, .name = "the scene"});
}
