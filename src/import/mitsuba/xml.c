/* Reads Mitsuba's XML into plugins: nesting, ids and includes. */
#include "import/mitsuba/element.h"
#include "import/source.h"

#include <expat.h>

enum { MAX_DEPTH = 64, MAX_SEARCH_PATHS = 64 };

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
    Variables variables;
    Transform transform; /* Of the open <transform>. */
} Parser;

typedef struct {
    Parser *parser;
    XML_Parser expat;
    const char *path;
    size_t root_depth;
    bool camel_case;
} Document;

static void set_id(Parser *parser, const Element *element, const char *id, uint32_t index) {
    if (name_map_get(&parser->mitsuba->ids, id) != NONE)
        REFUSE(parser->reading, element->where, "the id \"%s\" is used twice", id);
    reading_check(parser->reading, name_map_set(&parser->mitsuba->ids, id, index, parser->reading->importer->error));
    parser->id_count++;
}

/* An id that is not yet defined is looked up again at the end. */
static void read_reference(Parser *parser, const Element *element, Plugin *parent) {
    const char *name = element_attribute(element, "name"), *id = element_required(element, "id");
    uint32_t index = name_map_get(&parser->mitsuba->ids, id);
    Parameter *parameter = element_parameter(element, parent, name ? name : "", VALUE_PLUGIN);
    if (!parameter) return;
    if (index != NONE) {
        parameter->plugin = parser->mitsuba->plugins.items[index];
    } else {
        reading_push_text(parser->reading, &parameter->texts, reading_duplicate(parser->reading, id));
        parser->mitsuba->all_wait = true;
    }
}

static Plugin *open_plugin(Parser *parser, const Element *element, const char *category, Plugin *parent) {
    Mitsuba *mitsuba = parser->mitsuba;
    const char *name = element_attribute(element, "name"), *id = element_attribute(element, "id");
    bool is_scene = same_text(category, "scene");
    Plugin *plugin = plugin_create(parser->reading, &mitsuba->plugins, category,
                                   is_scene ? "scene" : element_required(element, "type"), id, element->where);
    if (!plugin) return NULL;
    /* Nothing can use an instance, and a scene may have millions. */
    if (id && !plugin_is(plugin, "instance")) set_id(parser, element, id, (uint32_t)mitsuba->plugins.count - 1);
    mitsuba->all_wait |= same_text(category, "medium"); /* The integrator decides whether it counts. */
    Parameter *parameter = NULL;
    if (parent && !plugin_is(parent, "scene"))
        parameter = element_parameter(element, parent, name ? name : "", VALUE_PLUGIN);
    if (parameter) parameter->plugin = plugin;
    return plugin;
}

static void add_search_path(const Element *element) {
    Reading *reading = element->reading;
    const char *folder = element_required(element, "value"), *file = element->where.file;
    if (reading->search_paths.count == MAX_SEARCH_PATHS)
        return REFUSE(reading, element->where, "there are more than %d <path> elements", MAX_SEARCH_PATHS);
    int base = folder[0] == '/' ? 0 : (int)(path_name(file) - file);
    char *beside = text_format(reading->importer->error, "%.*s%s/.", base, file, folder);
    reading_push_text(reading, &reading->search_paths, beside);
}

static void parse_file(Parser *parser, const char *path);

static void read_directive(Parser *parser, const Element *element, Plugin *parent) {
    Reading *reading = parser->reading;
    if (same_text(element->tag, "ref")) {
        read_reference(parser, element, parent);
    } else if (same_text(element->tag, "default")) {
        variables_define(reading, &parser->variables, element_required(element, "name"),
                         element_required(element, "value"));
    } else if (same_text(element->tag, "path")) {
        add_search_path(element);
    } else if (same_text(element->tag, "alias")) {
        uint32_t index = name_map_get(&parser->mitsuba->ids, element_required(element, "id"));
        if (index == NONE)
            REFUSE(reading, element->where, "nothing has the id \"%s\"", element_required(element, "id"));
        set_id(parser, element, element_required(element, "as"), index);
    } else if (same_text(element->tag, "include")) {
        const char *path =
            reading_find(reading, element_required(element, "filename"), "included file", element->where);
        if (path && reading_check(reading, importer_enter(reading->importer, path, element->where)))
            parse_file(parser, path), importer_leave(reading->importer);
    } else {
        element_value(element, parent);
    }
}

static const char *category_of(const Element *element) {
    if (same_text(element->tag, "spectrum") && element_attribute(element, "type")) return "texture";
    for (size_t i = 0; i < COUNT_OF(CATEGORIES); i++)
        if (same_text(element->tag, CATEGORIES[i])) return CATEGORIES[i];
    return NULL;
}

static void read_version(Parser *parser, Document *document, const Element *element) {
    const char *version = parser->depth ? element_attribute(element, "version") : element_required(element, "version");
    document->camel_case = version ? version[0] < '2' : parser->mitsuba->legacy;
    if (!parser->depth) parser->mitsuba->legacy = document->camel_case;
}

static Open open_element(Document *document, const Element *element) {
    Parser *parser = document->parser;
    Reading *reading = parser->reading;
    Open outer = parser->depth ? parser->open[parser->depth - 1] : (Open){0};
    Open open = {outer.plugin, OPEN_VALUE, parser->mitsuba->plugins.count, parser->id_count};
    bool is_scene = same_text(element->tag, "scene"), is_root = parser->depth == document->root_depth;
    const char *category = category_of(element);
    if (!outer.plugin && !is_scene) {
        REFUSE(reading, element->where, "a Mitsuba scene starts with <scene>, not <%s>", element->tag);
        return open;
    }
    if (is_root) read_version(parser, document, element);
    if (outer.role == OPEN_SKIPPED) {
        open.role = OPEN_SKIPPED;
    } else if (outer.role == OPEN_TRANSFORM) {
        parser->transform = transform_compose(element_transform_step(element), parser->transform);
    } else if (outer.role == OPEN_VALUE || (is_scene && !is_root)) {
        REFUSE(reading, element->where, "<%s> cannot be here", element->tag);
    } else if (is_scene && outer.plugin) {
        open.role = OPEN_INCLUDED_SCENE;
    } else if (category) {
        open.role = OPEN_PLUGIN, open.plugin = open_plugin(parser, element, category, outer.plugin);
    } else if (same_text(element->tag, "transform")) {
        open.role = OPEN_TRANSFORM, parser->transform = TRANSFORM_IDENTITY;
        element_parameter(element, outer.plugin, element_required(element, "name"), VALUE_TRANSFORM);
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
    Element element = {parser->reading,
                       &parser->variables,
                       tag,
                       {document->path, (int)XML_GetCurrentLineNumber(document->expat)},
                       document->camel_case};
    if (parser->depth == MAX_DEPTH)
        REFUSE(parser->reading, element.where, "elements are nested more than %d deep", MAX_DEPTH);
    element_read_attributes(&element, attributes);
    if (!parser->reading->failed) {
        Open open = open_element(document, &element);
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
        if (name && options->defines[i][length])
            variables_define(reading, &parser.variables, name, options->defines[i] + length + 1);
        free(name);
    }
    parse_file(&parser, reading->main_path);
    for (size_t i = 0; i < mitsuba->plugins.count && !reading->failed; i++)
        resolve_references(mitsuba, mitsuba->plugins.items[i]);
    name_map_free(&parser.variables.names), text_list_free(&parser.variables.values);
}
