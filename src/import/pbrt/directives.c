/* The statements of a pbrt file, and the graphics state that they change. */
#include "import/pbrt/reader.h"
#include "import/source.h"

#include <stdio.h>

enum { MAX_BLOCK_DEPTH = 1024, MAX_DEFAULTS = 64 };

typedef struct {
    Pbrt *pbrt;
    Reading *reading;
    Lexer *lexer;
    const char *word;
    Location where;
} Statement;

static bool is(const Statement *statement, const char *word) { return same_text(statement->word, word); }

/* A plugin whose type is the next string. */
static Plugin *read_name(const Statement *statement, const char *category) {
    char *type = lexer_string(statement->lexer);
    Plugin *plugin =
        type ? plugin_create(statement->reading, &statement->pbrt->plugins, category, type, NULL, statement->where)
             : NULL;
    free(type);
    return plugin;
}

/* target is FOR_COUNT if `Attribute` cannot give it defaults. */
static Plugin *read_plugin(const Statement *statement, const char *category, int target) {
    Plugin *plugin = read_name(statement, category);
    if (!plugin) return NULL;
    lexer_parameters(statement->lexer, plugin);
    if (target < FOR_COUNT) plugin->defaults = statement->pbrt->state.defaults[target];
    return statement->reading->failed ? NULL : plugin;
}

static Transform read_transform(const Statement *statement) {
    double v[16] = {0};
    size_t count = is(statement, "Identity") ? 0 : is(statement, "Rotate") ? 4 : is(statement, "LookAt") ? 9 : 3;
    if (is(statement, "Transform") || is(statement, "ConcatTransform")) count = 16;
    lexer_numbers(statement->lexer, v, count);
    Double3 first = {v[0], v[1], v[2]};
    switch (count) {
    case 0: return TRANSFORM_IDENTITY;
    case 3: return is(statement, "Scale") ? transform_scaling(first) : transform_translation(first);
    case 4: return build_rotation(statement->reading, (Double3){v[1], v[2], v[3]}, v[0], statement->where);
    case 16: return build_matrix(statement->reading, v, 1, 4, statement->where);
    default: break;
    }
    Transform from_world, to_world = build_look_at(statement->reading, first, (Double3){v[3], v[4], v[5]},
                                                   (Double3){v[6], v[7], v[8]}, statement->where);
    return transform_invert(&to_world, &from_world) ? from_world : TRANSFORM_IDENTITY;
}

static void on_transform(const Statement *statement) {
    GraphicsState *state = &statement->pbrt->state;
    Transform transform = read_transform(statement);
    if (state->active != MOVES_BOTH) PROBLEM(statement->reading, statement->where, "motion blur is not supported");
    if (state->active == MOVES_END) return;
    bool replaces = is(statement, "Identity") || is(statement, "Transform");
    state->transform = replaces ? transform : transform_compose(state->transform, transform);
    if (!transform_is_finite(&state->transform))
        REFUSE(statement->reading, statement->where, "the transform is not finite");
}

static void on_time(const Statement *statement) {
    if (is(statement, "TransformTimes")) return lexer_numbers(statement->lexer, (double[2]){0}, 2);
    Token token = lexer_next(statement->lexer);
    char word[16];
    (void)snprintf(word, sizeof word, "%.*s", token.length, token.text);
    int active = word_index("All StartTime EndTime", word);
    if (active < 0) return REFUSE(statement->reading, statement->where, "expected All, StartTime or EndTime");
    statement->pbrt->state.active = active;
}

static void name_coordinates(Pbrt *pbrt, const char *name, Transform transform) {
    if (PUSH(&pbrt->reading, pbrt->coordinates, transform))
        reading_check(&pbrt->reading, name_map_set(&pbrt->coordinate_names, name, (uint32_t)pbrt->coordinates.count - 1,
                                                   pbrt->reading.importer->error));
}

static void on_coordinates(const Statement *statement) {
    Pbrt *pbrt = statement->pbrt;
    Plugin *name = read_name(statement, "coordinate system");
    if (!name) return;
    if (is(statement, "CoordinateSystem")) return name_coordinates(pbrt, name->type, pbrt->state.transform);
    uint32_t index = name_map_get(&pbrt->coordinate_names, name->type);
    if (index == NONE)
        NOTE(statement->reading, statement->where, "no coordinate system is called \"%s\"", name->type);
    else
        pbrt->state.transform = pbrt->coordinates.items[index];
}

static void on_reverse(const Statement *statement) { statement->pbrt->state.reversed ^= true; }

static void on_setting(const Statement *statement) {
    static const char *const categories[] = {"camera", "film", "pixel filter", "sampler", "integrator", "accelerator"};
    Pbrt *pbrt = statement->pbrt;
    Plugin *unused, **slots[] = {&pbrt->camera, &pbrt->film, &pbrt->filter, &pbrt->sampler, &pbrt->integrator, &unused};
    int index = word_index("Camera Film PixelFilter Sampler Integrator Accelerator", statement->word);
    *slots[index] = read_plugin(statement, categories[index], FOR_COUNT);
    if (!is(statement, "Camera")) return;
    if (!transform_invert(&pbrt->state.transform, &pbrt->camera_to_world))
        REFUSE(statement->reading, statement->where, "the camera's transform has no inverse");
    name_coordinates(pbrt, "camera", pbrt->camera_to_world);
    pbrt->camera_medium = pbrt->state.surface.outside;
}

static void on_option(const Statement *statement) {
    Pbrt *pbrt = statement->pbrt;
    Plugin *option = plugin_create(statement->reading, &pbrt->plugins, "directive", "Option", NULL, statement->where);
    if (!option) return;
    lexer_parameters(statement->lexer, option);
    plugin_ignore(option, "seed rendercoordsys wavefront pixelstats disabletexturefiltering disablewavelengthjitter "
                          "disablepixeljitter msereferenceimage msereferenceout displacementedgescale");
    if (plugin_flag(option, "forcediffuse", false)) plugin_unsupported(option);
    plugin_report_unused(option);
}

static void on_color_space(const Statement *statement) {
    Plugin *space = read_name(statement, "colour space");
    if (space && !plugin_is(space, "srgb")) plugin_unsupported(space);
}

static void on_world(const Statement *statement) {
    Pbrt *pbrt = statement->pbrt;
    pbrt->in_world = true, pbrt->state.transform = TRANSFORM_IDENTITY, pbrt->state.active = MOVES_BOTH;
    name_coordinates(pbrt, "world", TRANSFORM_IDENTITY);
    pbrt_settings(pbrt);
}

static void on_world_end(const Statement *statement) {
    PROBLEM(statement->reading, statement->where, "WorldEnd marks a file for pbrt-v3; `pbrt --upgrade` converts it");
}

static void on_include(const Statement *statement) {
    Pbrt *pbrt = statement->pbrt;
    Plugin *name = read_name(statement, "file");
    const char *path = name ? reading_find(statement->reading, name->type, "included file", statement->where) : NULL;
    if (!path || !reading_check(statement->reading, importer_enter(pbrt->reading.importer, path, statement->where)))
        return;
    GraphicsState before = pbrt->state;
    size_t blocks = pbrt->saved.count;
    pbrt_parse(pbrt, path), importer_leave(pbrt->reading.importer);
    if (!is(statement, "Import")) return;
    if (pbrt->saved.count != blocks || pbrt->state.object != before.object)
        REFUSE(statement->reading, statement->where,
               "an imported file must end the blocks that it begins, and no others");
    pbrt->state = before;
}

static void on_begin(const Statement *statement) {
    Pbrt *pbrt = statement->pbrt;
    if (pbrt->saved.count == MAX_BLOCK_DEPTH)
        return REFUSE(statement->reading, statement->where, "blocks are nested more than %d deep", MAX_BLOCK_DEPTH);
    PUSH(statement->reading, pbrt->saved, pbrt->state);
    pbrt->state.ends = is(statement, "ObjectBegin") ? "ObjectEnd" : "AttributeEnd";
    pbrt->state.began = statement->where;
}

static void on_object_begin(const Statement *statement) {
    Pbrt *pbrt = statement->pbrt;
    Plugin *name = read_name(statement, "object");
    if (!name) return;
    if (pbrt->state.object != NONE)
        REFUSE(statement->reading, statement->where, "an object cannot begin inside another");
    if (name_map_get(&pbrt->object_names, name->type) != NONE)
        REFUSE(statement->reading, statement->where, "the object \"%s\" is defined twice", name->type);
    on_begin(statement);
    pbrt->state.object = (uint32_t)pbrt->objects.count;
    if (PUSH(statement->reading, pbrt->objects, ((Group){pbrt->parts.count, 0})))
        reading_check(statement->reading,
                      name_map_set(&pbrt->object_names, name->type, pbrt->state.object, pbrt->reading.importer->error));
}

/* pbrt-v4 treats TransformBegin and TransformEnd as it does AttributeBegin and AttributeEnd. */
static void on_end(const Statement *statement) {
    Pbrt *pbrt = statement->pbrt;
    bool ends_object = is(statement, "ObjectEnd");
    if (!pbrt->saved.count || ends_object != same_text(pbrt->state.ends, "ObjectEnd"))
        return REFUSE(statement->reading, statement->where, "%s has nothing to end", statement->word);
    if (ends_object) {
        Group *group = &pbrt->objects.items[pbrt->state.object];
        group->count = pbrt->parts.count - group->first;
    }
    pbrt->state = pbrt->saved.items[--pbrt->saved.count];
}

static void on_instance(const Statement *statement) {
    Pbrt *pbrt = statement->pbrt;
    Plugin *name = read_name(statement, "object");
    if (pbrt->state.object != NONE) REFUSE(statement->reading, statement->where, "an object cannot hold instances");
    if (!name) return;
    uint32_t index = name_map_get(&pbrt->object_names, name->type);
    if (index == NONE) {
        PUSH(statement->reading, pbrt->late_instances, ((LateInstance){pbrt->state.transform, name}));
    } else {
        build_group_instance(statement->reading, &pbrt->parts, pbrt->objects.items[index], &pbrt->state.transform);
        plugins_truncate(&pbrt->plugins, pbrt->plugins.count - 1);
    }
}

static void on_attribute(const Statement *statement) {
    Plugin *plugin = read_plugin(statement, "attribute", FOR_COUNT);
    if (!plugin) return;
    int target = word_index("shape light material medium texture", plugin->type), depth = 0;
    if (target < 0) return REFUSE(statement->reading, statement->where, "\"%s\" has no attributes", plugin->type);
    plugin->defaults = statement->pbrt->state.defaults[target], statement->pbrt->state.defaults[target] = plugin;
    for (; plugin; plugin = plugin->defaults) depth++;
    if (depth > MAX_DEFAULTS)
        REFUSE(statement->reading, statement->where, "more than %d Attribute directives are in force", MAX_DEFAULTS);
}

/* Takes the name. The plugin must be the newest. */
static void define(const Statement *statement, Plugin *plugin, char *name, Namespace space) {
    Pbrt *pbrt = statement->pbrt;
    plugin->id = name;
    if (name_map_get(&pbrt->names[space], name) != NONE)
        REFUSE(statement->reading, statement->where, "the %s \"%s\" is defined twice", plugin->category, name);
    reading_check(statement->reading, name_map_set(&pbrt->names[space], name, (uint32_t)pbrt->plugins.count - 1,
                                                   pbrt->reading.importer->error));
}

static void on_make_named(const Statement *statement) {
    bool is_medium = is(statement, "MakeNamedMedium");
    Plugin *plugin = read_plugin(statement, is_medium ? "medium" : "material", is_medium ? FOR_MEDIUM : FOR_MATERIAL);
    if (!plugin) return;
    const char *type = plugin_text(plugin, "type", NULL);
    if (!type) return REFUSE(statement->reading, statement->where, "%s needs a \"string type\"", statement->word);
    define(statement, plugin, plugin->type, is_medium ? NAMED_MEDIUM : NAMED_MATERIAL);
    plugin->type = reading_duplicate(statement->reading, type);
}

static void on_texture(const Statement *statement) {
    char *name = lexer_string(statement->lexer), *kind = lexer_string(statement->lexer);
    int index = kind ? word_index("float spectrum color", kind) : -1;
    free(kind);
    if (index < 0) REFUSE(statement->reading, statement->where, "a texture must be \"float\" or \"spectrum\"");
    Plugin *plugin = read_plugin(statement, "texture", FOR_TEXTURE);
    if (!plugin) return free(name);
    define(statement, plugin, name, index ? NAMED_COLOR_TEXTURE : NAMED_FLOAT_TEXTURE);
}

static void on_surface(const Statement *statement) {
    Surface *surface = &statement->pbrt->state.surface;
    if (is(statement, "Material")) surface->material = read_plugin(statement, "material", FOR_MATERIAL);
    if (is(statement, "NamedMaterial")) surface->material = read_name(statement, "name");
    if (is(statement, "AreaLightSource")) surface->light = read_plugin(statement, "area light", FOR_LIGHT);
    if (!is(statement, "MediumInterface")) return;
    surface->inside = surface->outside = read_name(statement, "name");
    if (lexer_peek(statement->lexer) == TOKEN_STRING) surface->outside = read_name(statement, "name");
}

static void on_light(const Statement *statement) {
    Plugin *light = read_plugin(statement, "light", FOR_LIGHT);
    if (light) pbrt_light(statement->pbrt, light);
}

/* Shapes in a row share a look, unless its radiance depends on their area. */
static uint32_t look_for(Pbrt *pbrt, Plugin *shape, uint32_t pieces) {
    Look look = {pbrt->state.surface, .alpha = 1, .pieces = pieces, .material = NONE};
    const Parameter *alpha = plugin_find(shape, "alpha", VALUE_NUMBERS | VALUE_REFERENCE);
    if (alpha && alpha->kind == VALUE_NUMBERS) look.alpha = (float)alpha->numbers.items[0];
    const char *texture = alpha && alpha->kind == VALUE_REFERENCE ? alpha->texts.items[0] : "";
    const Look *last = pbrt->looks.count ? &pbrt->looks.items[pbrt->looks.count - 1] : NULL;
    if (last && memcmp(&last->surface, &look.surface, sizeof look.surface) == 0 && last->alpha == look.alpha &&
        same_text(last->alpha_texture, texture) && !(look.surface.light && plugin_has(look.surface.light, "power")))
        return (uint32_t)pbrt->looks.count - 1;
    look.alpha_texture = reading_duplicate(&pbrt->reading, texture), look.where = shape->where;
    if (look.alpha_texture && !PUSH(&pbrt->reading, pbrt->looks, look)) free(look.alpha_texture);
    return (uint32_t)pbrt->looks.count - 1;
}

static void on_shape(const Statement *statement) {
    Pbrt *pbrt = statement->pbrt;
    Plugin *shape = read_plugin(statement, "shape", FOR_SHAPE);
    if (!shape) return;
    bool in_object = pbrt->state.object != NONE;
    if (in_object && pbrt->state.surface.light) {
        NOTE(statement->reading, statement->where, "as in pbrt, an area light inside an object gives no light");
        pbrt->state.surface.light = NULL;
    }
    SceneInstance instance = {pbrt->state.transform, NONE, .inside_out = pbrt->state.reversed};
    instance.material = look_for(pbrt, shape, pbrt_geometry(pbrt, shape, &instance));
    build_shape(statement->reading, in_object ? &pbrt->parts : NULL, instance);
    plugin_report_unused(shape);
    plugins_truncate(&pbrt->plugins, pbrt->plugins.count - 1);
}

static void run(const Statement *statement) {
    enum { BEFORE_WORLD = 1, IN_WORLD = 2, ANYWHERE = 3 };
    static const struct {
        const char *words;
        void (*run)(const Statement *);
        int places;
    } directives[] = {{"AttributeBegin TransformBegin", on_begin, ANYWHERE},
                      {"AttributeEnd TransformEnd ObjectEnd", on_end, ANYWHERE},
                      {"Transform ConcatTransform Translate Scale Rotate LookAt Identity", on_transform, ANYWHERE},
                      {"ObjectInstance", on_instance, IN_WORLD},
                      {"Shape", on_shape, IN_WORLD},
                      {"Material NamedMaterial AreaLightSource", on_surface, IN_WORLD},
                      {"MediumInterface", on_surface, ANYWHERE},
                      {"MakeNamedMaterial MakeNamedMedium", on_make_named, ANYWHERE},
                      {"Texture", on_texture, IN_WORLD},
                      {"LightSource", on_light, IN_WORLD},
                      {"ObjectBegin", on_object_begin, IN_WORLD},
                      {"ReverseOrientation", on_reverse, ANYWHERE},
                      {"Attribute", on_attribute, ANYWHERE},
                      {"Include Import", on_include, ANYWHERE},
                      {"CoordinateSystem CoordSysTransform", on_coordinates, ANYWHERE},
                      {"ActiveTransform TransformTimes", on_time, ANYWHERE},
                      {"Camera Film PixelFilter Sampler Integrator Accelerator", on_setting, BEFORE_WORLD},
                      {"Option", on_option, ANYWHERE},
                      {"ColorSpace", on_color_space, ANYWHERE},
                      {"WorldBegin", on_world, BEFORE_WORLD},
                      {"WorldEnd", on_world_end, IN_WORLD}};
    bool in_world = statement->pbrt->in_world;
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (word_index(directives[i].words, statement->word) < 0) continue;
        if (directives[i].places & (in_world ? IN_WORLD : BEFORE_WORLD)) return directives[i].run(statement);
        return REFUSE(statement->reading, statement->where, "%s cannot come %s WorldBegin", statement->word,
                      in_world ? "after" : "before");
    }
    REFUSE(statement->reading, statement->where, "\"%s\" is not a directive of pbrt-v4", statement->word);
}

void pbrt_parse(Pbrt *pbrt, const char *path) {
    Bytes bytes;
    if (!reading_check(&pbrt->reading, source_read(path, &bytes, pbrt->reading.importer->error))) return;
    Lexer lexer = {&pbrt->reading, bytes.data, bytes.data + bytes.size, {path, 1}};
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        char word[40] = "";
        memcpy(word, token.text, (size_t)token.length < sizeof word ? (size_t)token.length : sizeof word - 1);
        run(&(Statement){pbrt, &pbrt->reading, &lexer, word, lexer.where});
    }
    free(bytes.data);
}
