#include "import/mitsuba/element.h"

#include "image/pixel.h"

#include <strings.h>

enum { MAX_EXPANDED_LENGTH = 1 << 16 };

static bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_small(char c) { return c >= 'a' && c <= 'z'; }

/* The first definition of a name wins, so options come before the file's defaults. */
void variables_define(Reading *reading, Variables *variables, const char *name, const char *value) {
    if (name_map_get(&variables->names, name) != NONE) return;
    reading_push_text(reading, &variables->values, reading_duplicate(reading, value));
    reading_check(reading, name_map_set(&variables->names, name, (uint32_t)variables->values.count - 1,
                                        reading->importer->error));
}

/* The value of the longest variable whose name starts the text, which moves past that name. */
static const char *read_variable(const Element *element, const char **text) {
    const Variables *variables = element->variables;
    char name[128] = "";
    size_t longest = 0;
    for (char c; longest + 1 < sizeof name && (c = (*text)[longest]); name[longest++] = c)
        if (!is_capital(c) && !is_small(c) && !(c >= '0' && c <= '9') && c != '_') break;
    for (size_t length = longest; length > 0; name[--length] = 0) {
        uint32_t index = name_map_get(&variables->names, name);
        if (index != NONE) return *text += length, variables->values.items[index];
    }
    if (longest)
        REFUSE(element->reading, element->where, "$%.*s has no value: add a <default>, or give it with -D",
               (int)longest, *text);
    return "$";
}

static char *expand(const Element *element, const char *text) {
    Reading *reading = element->reading;
    if (!strchr(text, '$')) return reading_duplicate(reading, text);
    ARRAY(char) result = {0};
    while (*text && !reading->failed) {
        bool escaped = text[0] == '\\' && text[1] == '$';
        text += escaped;
        char c = *text++;
        const char *piece = c == '$' && !escaped ? read_variable(element, &text) : (char[]){c, 0};
        while (*piece && PUSH(reading, result, *piece)) piece++;
        if (result.count > MAX_EXPANDED_LENGTH)
            REFUSE(reading, element->where, "variables expand to more than %d bytes", MAX_EXPANDED_LENGTH);
    }
    PUSH(reading, result, 0);
    return result.items;
}

void element_read_attributes(Element *element, const char **attributes) {
    for (; *attributes && !element->reading->failed; attributes += 2) {
        if (element->count == MAX_ATTRIBUTES)
            return REFUSE(element->reading, element->where, "<%s> has too many attributes", element->tag);
        element->names[element->count] = attributes[0];
        element->values[element->count++] = expand(element, attributes[1]);
    }
}

char *element_attribute(const Element *element, const char *name) {
    for (size_t i = 0; i < element->count; i++)
        if (same_text(element->names[i], name)) return element->values[i];
    return NULL;
}

const char *element_required(const Element *element, const char *name) {
    const char *value = element_attribute(element, name);
    if (!value) REFUSE(element->reading, element->where, "<%s> needs the attribute \"%s\"", element->tag, name);
    return value ? value : "";
}

/* A misspelt attribute would otherwise leave a default in its place. */
static void allow_only(const Element *element, const char *names) {
    for (size_t i = 0; i < element->count; i++)
        if (word_index(names, element->names[i]) < 0)
            REFUSE(element->reading, element->where, "<%s> has no attribute \"%s\"", element->tag, element->names[i]);
}

/* Reads `count` numbers, or `other_count`, and returns how many there were. */
static size_t read_numbers(const Element *element, const char *name, double *numbers, size_t count,
                           size_t other_count) {
    NumberList list = {0};
    reading_numbers(element->reading, element_required(element, name), ",", element->where, &list);
    if (list.count && (list.count == count || list.count == other_count))
        memcpy(numbers, list.items, list.count * sizeof *numbers);
    else
        REFUSE(element->reading, element->where, "the %s of <%s> needs %zu number%s, but has %zu", name, element->tag,
               count, count == 1 ? "" : "s", list.count);
    free(list.items);
    return list.count;
}

static double read_number(const Element *element, const char *name, double fallback) {
    if (element_attribute(element, name)) read_numbers(element, name, &fallback, 1, 1);
    return fallback;
}

static Double3 read_triple(const Element *element, const char *name) {
    double v[3] = {0};
    return read_numbers(element, name, v, 3, 1) == 1 ? (Double3)v[0] : (Double3){v[0], v[1], v[2]};
}

static Double3 read_vector(const Element *element, double fallback) {
    if (element_attribute(element, "value")) return read_triple(element, "value");
    double x = read_number(element, "x", fallback), y = read_number(element, "y", fallback);
    return (Double3){x, y, read_number(element, "z", fallback)};
}

static Transform read_matrix(const Element *element) {
    double m[16] = {0};
    if (read_numbers(element, "value", m, 16, 9) != 9) return build_matrix(element->reading, m, 4, 1, element->where);
    return (Transform){{{m[0], m[1], m[2], 0}, {m[3], m[4], m[5], 0}, {m[6], m[7], m[8], 0}}};
}

static Transform read_look_at(const Element *element) {
    Double3 origin = read_triple(element, "origin"), target = read_triple(element, "target");
    Double3 up = element_attribute(element, "up") ? read_triple(element, "up") : 0;
    Transform any = mitsuba_frame(target - origin);
    if (double3_length(up) == 0) up = transform_column(&any, 0);
    return build_look_at(element->reading, origin, target, up, element->where);
}

Transform element_transform_step(const Element *element) {
    int step = word_index("translate scale rotate matrix lookat lookAt", element->tag);
    if (step < 0) REFUSE(element->reading, element->where, "<%s> cannot be part of a <transform>", element->tag);
    allow_only(element, step < 2 ? "x y z value" : step == 2 ? "x y z value angle" : "value origin target up");
    switch (step) {
    case 0: return transform_translation(read_vector(element, 0));
    case 1: return transform_scaling(read_vector(element, 1));
    case 2:
        element_required(element, "angle");
        return build_rotation(element->reading, read_vector(element, 0), read_number(element, "angle", 0),
                              element->where);
    case 3: return read_matrix(element);
    default: return read_look_at(element);
    }
}

/* Old files have intIOR for int_ior: a run of capitals is one word. */
Parameter *element_parameter(const Element *element, Plugin *parent, const char *name, ValueKind kind) {
    char snake[128];
    size_t length = 0;
    for (const char *c = name; *c && length + 3 < sizeof snake; c++) {
        bool capital = element->camel_case && is_capital(*c);
        if (capital && c > name && is_small(c[-1])) snake[length++] = '_';
        snake[length++] = (char)(capital ? *c - 'A' + 'a' : *c);
    }
    snake[length] = 0;
    return plugin_add(parent, snake, kind, element->where);
}

static void push_triple(Reading *reading, Parameter *parameter, Double3 triple) {
    for (int i = 0; i < 3; i++) PUSH(reading, parameter->numbers, triple[i]);
}

static Double3 read_srgb(const Element *element) {
    const char *text = element_required(element, "value");
    bool hexadecimal = text[0] == '#' && strlen(text) == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6;
    Double3 rgb = hexadecimal ? 0 : read_triple(element, "value");
    unsigned long bits = hexadecimal ? strtoul(text + 1, NULL, 16) : 0;
    for (int i = 0; i < 3; i++)
        rgb[i] = srgb_to_linear((float)(hexadecimal ? (double)(bits >> (16 - 8 * i) & 255) / 255 : rgb[i]));
    return rgb;
}

void element_value(const Element *element, Plugin *parent) {
    enum { FLOAT, INTEGER, POINT, VECTOR, BOOLEAN, STRING, RGB, SRGB, SPECTRUM, BLACKBODY };
    static const ValueKind kinds[] = {VALUE_NUMBERS, VALUE_NUMBERS, VALUE_NUMBERS, VALUE_NUMBERS,  VALUE_FLAG,
                                      VALUE_TEXTS,   VALUE_RGB,     VALUE_RGB,     VALUE_SPECTRUM, VALUE_BLACKBODY};
    Reading *reading = element->reading;
    int tag = word_index("float integer point vector boolean string rgb srgb spectrum blackbody", element->tag);
    if (tag < 0) return REFUSE(reading, element->where, "<%s> is not an element of a Mitsuba scene", element->tag);
    Parameter *parameter = element_parameter(element, parent, element_required(element, "name"), kinds[tag]);
    if (!parameter) return;
    if (tag == POINT || tag == VECTOR) {
        allow_only(element, "name x y z value");
        push_triple(reading, parameter, read_vector(element, 0));
    } else if (tag == RGB || tag == SRGB) {
        push_triple(reading, parameter, tag == RGB ? read_triple(element, "value") : read_srgb(element));
    } else if (tag == BLACKBODY) {
        reading_numbers(reading, element_required(element, "temperature"), "Kk", element->where, &parameter->numbers);
        PUSH(reading, parameter->numbers, read_number(element, "scale", 1));
    } else if (tag == STRING || (tag == SPECTRUM && element_attribute(element, "filename"))) {
        const char *text = element_required(element, tag == STRING ? "value" : "filename");
        reading_push_text(reading, &parameter->texts, reading_duplicate(reading, text));
    } else if (tag == BOOLEAN) {
        const char *text = element_required(element, "value");
        if (strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0)
            REFUSE(reading, element->where, "%s must be true or false, but is \"%s\"", parameter->name, text);
        PUSH(reading, parameter->numbers, strcasecmp(text, "true") == 0);
    } else {
        reading_numbers(reading, element_required(element, "value"), tag == SPECTRUM ? ",:" : "", element->where,
                        &parameter->numbers);
    }
}
