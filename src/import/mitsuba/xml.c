/* Reads Mitsuba's XML into plugins: variables, includes, values and transforms. */
#include "image/pixel.h"
#include "import/mitsuba/reader.h"
#include "import/source.h"

#include <expat.h>
#include <strings.h>

enum { MAX_DEPTH = 64, MAX_EXPANDED_LENGTH = 1 << 16, MAX_ATTRIBUTES = 16, MAX_SEARCH_PATHS = 64 };

static const char *const CATEGORIES[] = {"scene",   "shape", "bsdf",    "texture", "emitter", "sensor", "integrator",
                                         "sampler", "film",  "rfilter", "medium",  "phase",   "volume", "subsurface"};

/* An open element. */
typedef struct {
    Plugin *plugin; /* The nearest one that is open. */
    enum { OPEN_PLUGIN, OPEN_INCLUDED_SCENE, OPEN_TRANSFORM, OPEN_VALUE, OPEN_SKIPPED } role;
    size_t plugins_before, ids_before;
} Open;

typedef struct {
    Mitsuba *mitsuba;
    Reading *reading;
    Open open[MAX_DEPTH];
    size_t depth, id_count;
    NameMap variable_names;
    TextList variables;
    Transform transform; /* Of the open <transform>. */
} Parser;

typedef struct {
    Parser *parser;
    XML_Parser expat;
    const char *path;
    size_t root_depth;
    bool camel_case;
} Document;

typedef struct {
    Document *document;
    Reading *reading;
    const char *tag;
    Location where;
    size_t count;
    const char *names[MAX_ATTRIBUTES];
    char *values[MAX_ATTRIBUTES];
} Element;

static bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_small(char c) { return c >= 'a' && c <= 'z'; }

/* The first definition of a name wins, so options come before the file's defaults. */
static void define(Parser *parser, const char *name, const char *value) {
    if (name_map_get(&parser->variable_names, name) != NONE) return;
    char *copy = reading_copy(parser->reading, value, strlen(value));
    if (!copy || !PUSH(parser->reading, parser->variables, copy)) return free(copy);
    reading_check(parser->reading, name_map_set(&parser->variable_names, name, (uint32_t)parser->variables.count - 1,
                                                parser->reading->importer->error));
}

/* The value of the longest variable whose name starts the text, which moves past that name. */
static const char *read_variable(const Element *element, const char **text) {
    const Parser *parser = element->document->parser;
    char name[128] = "";
    size_t longest = 0;
    for (char c; longest + 1 < sizeof name && (c = (*text)[longest]); name[longest++] = c)
        if (!is_capital(c) && !is_small(c) && !(c >= '0' && c <= '9') && c != '_') break;
    for (size_t length = longest; length > 0; name[--length] = 0) {
        uint32_t index = name_map_get(&parser->variable_names, name);
        if (index != NONE) return *text += length, parser->variables.items[index];
    }
    if (longest)
        REFUSE(element->reading, element->where, "$%.*s has no value: add a <default>, or give it with -D",
               (int)longest, *text);
    return "$";
}

static char *expand(const Element *element, const char *text) {
    Reading *reading = element->reading;
    if (!strchr(text, '$')) return reading_copy(reading, text, strlen(text));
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

static char *attribute(const Element *element, const char *name) {
    for (size_t i = 0; i < element->count; i++)
        if (same_text(element->names[i], name)) return element->values[i];
    return NULL;
}

static const char *required(const Element *element, const char *name) {
    const char *value = attribute(element, name);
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
    reading_numbers(element->reading, required(element, name), ",", element->where, &list);
    if (list.count && (list.count == count || list.count == other_count))
        memcpy(numbers, list.items, list.count * sizeof *numbers);
    else
        REFUSE(element->reading, element->where, "the %s of <%s> needs %zu number%s, but has %zu", name, element->tag,
               count, count == 1 ? "" : "s", list.count);
    free(list.items);
    return list.count;
}

static double read_number(const Element *element, const char *name, double fallback) {
    if (attribute(element, name)) read_numbers(element, name, &fallback, 1, 1);
    return fallback;
}

static Double3 read_triple(const Element *element, const char *name) {
    double v[3] = {0};
    return read_numbers(element, name, v, 3, 1) == 1 ? (Double3)v[0] : (Double3){v[0], v[1], v[2]};
}

static Double3 read_vector(const Element *element, double fallback) {
    if (attribute(element, "value")) return read_triple(element, "value");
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
    Double3 up = attribute(element, "up") ? read_triple(element, "up") : 0;
    Transform any = mitsuba_frame(target - origin);
    if (double3_length(up) == 0) up = transform_column(&any, 0);
    return build_look_at(element->reading, origin, target, up, element->where);
}

static Transform read_step(const Element *element) {
    int step = word_index("translate scale rotate matrix lookat lookAt", element->tag);
    if (step < 0) REFUSE(element->reading, element->where, "<%s> cannot be part of a <transform>", element->tag);
    allow_only(element, step < 2 ? "x y z value" : step == 2 ? "x y z value angle" : "value origin target up");
    switch (step) {
    case 0: return transform_translation(read_vector(element, 0));
    case 1: return transform_scaling(read_vector(element, 1));
    case 2:
        required(element, "angle");
        return build_rotation(element->reading, read_vector(element, 0), read_number(element, "angle", 0),
                              element->where);
    case 3: return read_matrix(element);
    default: return read_look_at(element);
    }
}

/* Old files have intIOR for int_ior: a run of capitals is one word. */
static Parameter *add_parameter(const Element *element, Plugin *parent, const char *name, ValueKind kind) {
    char snake[128];
    size_t length = 0;
    for (const char *c = name; *c && length + 3 < sizeof snake; c++) {
        bool capital = element->document->camel_case && is_capital(*c);
        if (capital && c > name && is_small(c[-1])) snake[length++] = '_';
        snake[length++] = (char)(capital ? *c - 'A' + 'a' : *c);
    }
    snake[length] = 0;
    return plugin_add(parent, snake, kind, element->where);
}

static void push_text(Reading *reading, Parameter *parameter, const char *text) {
    char *copy = reading_copy(reading, text, strlen(text));
    if (copy && !PUSH(reading, parameter->texts, copy)) free(copy);
}

static void push_triple(Reading *reading, Parameter *parameter, Double3 triple) {
    for (int i = 0; i < 3; i++) PUSH(reading, parameter->numbers, triple[i]);
}

static Double3 read_srgb(const Element *element) {
    const char *text = required(element, "value");
    bool hexadecimal = text[0] == '#' && strlen(text) == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6;
    Double3 rgb = hexadecimal ? 0 : read_triple(element, "value");
    unsigned long bits = hexadecimal ? strtoul(text + 1, NULL, 16) : 0;
    for (int i = 0; i < 3; i++)
        rgb[i] = srgb_to_linear((float)(hexadecimal ? (double)(bits >> (16 - 8 * i) & 255) / 255 : rgb[i]));
    return rgb;
}

static void read_value(const Element *element, Plugin *parent) {
    enum { FLOAT, INTEGER, POINT, VECTOR, BOOLEAN, STRING, RGB, SRGB, SPECTRUM, BLACKBODY };
    static const ValueKind kinds[] = {VALUE_NUMBERS, VALUE_NUMBERS, VALUE_NUMBERS, VALUE_NUMBERS,  VALUE_FLAG,
                                      VALUE_TEXTS,   VALUE_RGB,     VALUE_RGB,     VALUE_SPECTRUM, VALUE_BLACKBODY};
    Reading *reading = element->reading;
    int tag = word_index("float integer point vector boolean string rgb srgb spectrum blackbody", element->tag);
    if (tag < 0) return REFUSE(reading, element->where, "<%s> is not an element of a Mitsuba scene", element->tag);
    Parameter *parameter = add_parameter(element, parent, required(element, "name"), kinds[tag]);
    if (!parameter) return;
    if (tag == POINT || tag == VECTOR) {
        allow_only(element, "name x y z value");
        push_triple(reading, parameter, read_vector(element, 0));
    } else if (tag == RGB || tag == SRGB) {
        push_triple(reading, parameter, tag == RGB ? read_triple(element, "value") : read_srgb(element));
    } else if (tag == BLACKBODY) {
        reading_numbers(reading, required(element, "temperature"), "Kk", element->where, &parameter->numbers);
        PUSH(reading, parameter->numbers, read_number(element, "scale", 1));
    } else if (tag == STRING || (tag == SPECTRUM && attribute(element, "filename"))) {
        push_text(reading, parameter, required(element, tag == STRING ? "value" : "filename"));
    } else if (tag == BOOLEAN) {
        const char *text = required(element, "value");
        if (strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0)
            REFUSE(reading, element->where, "%s must be true or false, but is \"%s\"", parameter->name, text);
        PUSH(reading, parameter->numbers, strcasecmp(text, "true") == 0);
    } else {
        reading_numbers(reading, required(element, "value"), tag == SPECTRUM ? ",:" : "", element->where,
                        &parameter->numbers);
    }
}

static void set_id(Parser *parser, const Element *element, const char *id, uint32_t index) {
    if (name_map_get(&parser->mitsuba->ids, id) != NONE)
        REFUSE(parser->reading, element->where, "the id \"%s\" is used twice", id);
    reading_check(parser->reading, name_map_set(&parser->mitsuba->ids, id, index, parser->reading->importer->error));
    parser->id_count++;
}

/* An id that is not yet defined is looked up again at the end. */
static void read_reference(Parser *parser, const Element *element, Plugin *parent) {
    const char *name = attribute(element, "name"), *id = required(element, "id");
    uint32_t index = name_map_get(&parser->mitsuba->ids, id);
    Parameter *parameter = add_parameter(element, parent, name ? name : "", VALUE_PLUGIN);
    if (!parameter) return;
    if (index != NONE) parameter->plugin = parser->mitsuba->plugins.items[index];
    if (index == NONE) push_text(parser->reading, parameter, id), parser->mitsuba->all_wait = true;
}

static Plugin *open_plugin(Parser *parser, const Element *element, const char *category, Plugin *parent) {
    Mitsuba *mitsuba = parser->mitsuba;
    const char *name = attribute(element, "name"), *id = attribute(element, "id");
    bool is_scene = same_text(category, "scene");
    Plugin *plugin = plugin_create(parser->reading, &mitsuba->plugins, category,
                                   is_scene ? "scene" : required(element, "type"), id, element->where);
    if (!plugin) return NULL;
    /* Nothing can use an instance, and a scene may have millions. */
    if (id && !plugin_is(plugin, "instance")) set_id(parser, element, id, (uint32_t)mitsuba->plugins.count - 1);
    mitsuba->all_wait |= same_text(category, "medium"); /* The integrator decides whether it counts. */
    Parameter *parameter = NULL;
    if (parent && !plugin_is(parent, "scene"))
        parameter = add_parameter(element, parent, name ? name : "", VALUE_PLUGIN);
    if (parameter) parameter->plugin = plugin;
    return plugin;
}

static void add_search_path(const Element *element) {
    Reading *reading = element->reading;
    const char *folder = required(element, "value"), *file = element->where.file;
    if (reading->search_paths.count == MAX_SEARCH_PATHS)
        return REFUSE(reading, element->where, "there are more than %d <path> elements", MAX_SEARCH_PATHS);
    int base = folder[0] == '/' ? 0 : (int)(path_name(file) - file);
    char *beside = text_format(reading->importer->error, "%.*s%s/.", base, file, folder);
    if (reading_check(reading, beside) && !PUSH(reading, reading->search_paths, beside)) free(beside);
}

static void parse_file(Parser *parser, const char *path);

static void read_directive(Parser *parser, const Element *element, Plugin *parent) {
    Reading *reading = parser->reading;
    if (same_text(element->tag, "ref")) {
        read_reference(parser, element, parent);
    } else if (same_text(element->tag, "default")) {
        define(parser, required(element, "name"), required(element, "value"));
    } else if (same_text(element->tag, "path")) {
        add_search_path(element);
    } else if (same_text(element->tag, "alias")) {
        uint32_t index = name_map_get(&parser->mitsuba->ids, required(element, "id"));
        if (index == NONE) REFUSE(reading, element->where, "nothing has the id \"%s\"", required(element, "id"));
        set_id(parser, element, required(element, "as"), index);
    } else if (same_text(element->tag, "include")) {
        const char *path = reading_find(reading, required(element, "filename"), "included file", element->where);
        if (path && reading_check(reading, importer_enter(reading->importer, path, element->where)))
            parse_file(parser, path), importer_leave(reading->importer);
    } else {
        read_value(element, parent);
    }
}

static const char *category_of(const Element *element) {
    if (same_text(element->tag, "spectrum") && attribute(element, "type")) return "texture";
    for (size_t i = 0; i < COUNT_OF(CATEGORIES); i++)
        if (same_text(element->tag, CATEGORIES[i])) return CATEGORIES[i];
    return NULL;
}

static void read_version(Parser *parser, const Element *element) {
    const char *version = parser->depth ? attribute(element, "version") : required(element, "version");
    element->document->camel_case = version ? version[0] < '2' : parser->mitsuba->legacy;
    if (!parser->depth) parser->mitsuba->legacy = element->document->camel_case;
}

static Open open_element(Parser *parser, const Element *element) {
    Reading *reading = parser->reading;
    Open outer = parser->depth ? parser->open[parser->depth - 1] : (Open){0};
    Open open = {outer.plugin, OPEN_VALUE, parser->mitsuba->plugins.count, parser->id_count};
    bool is_scene = same_text(element->tag, "scene"), is_root = parser->depth == element->document->root_depth;
    const char *category = category_of(element);
    if (!outer.plugin && !is_scene) {
        REFUSE(reading, element->where, "a Mitsuba scene starts with <scene>, not <%s>", element->tag);
        return open;
    }
    if (is_root) read_version(parser, element);
    if (outer.role == OPEN_SKIPPED) {
        open.role = OPEN_SKIPPED;
    } else if (outer.role == OPEN_TRANSFORM) {
        parser->transform = transform_compose(read_step(element), parser->transform);
    } else if (outer.role == OPEN_VALUE || (is_scene && !is_root)) {
        REFUSE(reading, element->where, "<%s> cannot be here", element->tag);
    } else if (is_scene && outer.plugin) {
        open.role = OPEN_INCLUDED_SCENE;
    } else if (category) {
        open.role = OPEN_PLUGIN, open.plugin = open_plugin(parser, element, category, outer.plugin);
    } else if (same_text(element->tag, "transform")) {
        open.role = OPEN_TRANSFORM, parser->transform = TRANSFORM_IDENTITY;
        add_parameter(element, outer.plugin, required(element, "name"), VALUE_TRANSFORM);
    } else if (same_text(element->tag, "animation")) {
        open.role = OPEN_SKIPPED;
        PROBLEM(reading, element->where, "<animation> is not supported");
    } else {
        read_directive(parser, element, outer.plugin);
    }
    return open;
}

static void on_start(void *context, const char *tag, const char **attributes) {
    Document *document = context;
    Parser *parser = document->parser;
    Element element = {
        document, parser->reading, tag, {document->path, (int)XML_GetCurrentLineNumber(document->expat)}};
    if (parser->depth == MAX_DEPTH)
        REFUSE(parser->reading, element.where, "elements are nested more than %d deep", MAX_DEPTH);
    for (; *attributes && !parser->reading->failed; attributes += 2) {
        if (element.count == MAX_ATTRIBUTES) {
            REFUSE(parser->reading, element.where, "<%s> has too many attributes", tag);
            break;
        }
        element.names[element.count] = attributes[0];
        element.values[element.count++] = expand(&element, attributes[1]);
    }
    if (!parser->reading->failed) {
        Open open = open_element(parser, &element);
        if (!parser->reading->failed) parser->open[parser->depth++] = open;
    }
    for (size_t i = 0; i < element.count; i++) free(element.values[i]);
    if (parser->reading->failed) XML_StopParser(document->expat, XML_FALSE);
}

static void on_end(void *context, const char *tag) {
    (void)tag;
    Parser *parser = ((Document *)context)->parser;
    if (parser->reading->failed) return;
    Open open = parser->open[--parser->depth];
    if (open.role == OPEN_TRANSFORM) {
        Parameter *parameter = &open.plugin->parameters.items[open.plugin->parameters.count - 1];
        if (!transform_is_finite(&parser->transform))
            REFUSE(parser->reading, parameter->where, "the transform is not finite");
        for (int i = 0; i < 12; i++) PUSH(parser->reading, parameter->numbers, parser->transform.m[i / 4][i % 4]);
    } else if (open.role == OPEN_PLUGIN && parser->depth &&
               parser->open[parser->depth - 1].plugin == parser->open[0].plugin) {
        if (mitsuba_take(parser->mitsuba, open.plugin) && parser->id_count == open.ids_before)
            plugins_truncate(&parser->mitsuba->plugins, open.plugins_before);
    }
}

static void parse_file(Parser *parser, const char *path) {
    enum { CHUNK = 1 << 20 }; /* Expat copies what it is given. */
    Reading *reading = parser->reading;
    Bytes bytes;
    if (!reading_check(reading, source_read(path, &bytes, reading->importer->error))) return;
    Document document = {parser, XML_ParserCreate(NULL), path, parser->depth};
    enum XML_Error status = document.expat ? XML_ERROR_NONE : XML_ERROR_NO_MEMORY;
    if (document.expat)
        XML_SetUserData(document.expat, &document), XML_SetElementHandler(document.expat, on_start, on_end);
    for (size_t at = 0; status == XML_ERROR_NONE && at <= bytes.size; at += CHUNK) {
        bool last = bytes.size - at < CHUNK;
        if (XML_Parse(document.expat, bytes.data + at, last ? (int)(bytes.size - at) : CHUNK, last) != XML_STATUS_OK)
            status = XML_GetErrorCode(document.expat);
    }
    if (status == XML_ERROR_NO_MEMORY)
        reading_check(reading, fail(reading->importer->error, TALBOT_ERR_MEMORY, "out of memory"));
    else if (status != XML_ERROR_NONE)
        REFUSE(reading, ((Location){path, (int)XML_GetCurrentLineNumber(document.expat)}), "broken XML: %s",
               XML_ErrorString(status));
    XML_ParserFree(document.expat), free(bytes.data);
}

static void resolve_references(Mitsuba *mitsuba, Plugin *plugin) {
    for (size_t i = 0; i < plugin->parameters.count; i++) {
        Parameter *parameter = &plugin->parameters.items[i];
        if (parameter->kind != VALUE_PLUGIN || parameter->plugin) continue;
        uint32_t index = name_map_get(&mitsuba->ids, parameter->texts.items[0]);
        if (index == NONE)
            return REFUSE(&mitsuba->reading, parameter->where, "nothing has the id \"%s\"", parameter->texts.items[0]);
        parameter->plugin = mitsuba->plugins.items[index];
    }
}

void mitsuba_parse(Mitsuba *mitsuba) {
    Reading *reading = &mitsuba->reading;
    Parser parser = {.mitsuba = mitsuba, .reading = reading};
    const ImportOptions *options = reading->importer->options;
    for (size_t i = options->define_count; i-- > 0;) {
        size_t length = strcspn(options->defines[i], "=");
        char *name = reading_copy(reading, options->defines[i], length);
        if (name && options->defines[i][length]) define(&parser, name, options->defines[i] + length + 1);
        free(name);
    }
    parse_file(&parser, reading->main_path);
    for (size_t i = 0; i < mitsuba->plugins.count && !reading->failed; i++)
        resolve_references(mitsuba, mitsuba->plugins.items[i]);
    name_map_free(&parser.variable_names), text_list_free(&parser.variables);
}
