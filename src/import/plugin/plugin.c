#include "import/plugin/plugin.h"

#include "import/number.h"
#include "import/source.h"

#include <float.h>

void reading_keep_error(Reading *reading) {
    if (!reading->failed) reading->first_error = *reading->importer->error;
    reading->failed = true;
}

bool reading_finish(Reading *reading) {
    text_list_free(&reading->search_paths);
    if (reading->failed) *reading->importer->error = reading->first_error;
    return !reading->failed;
}

char *reading_copy(Reading *reading, const char *text, size_t length) {
    char *copy = allocate(length + 1, 1, reading->importer->error);
    return reading_check(reading, copy) ? memcpy(copy, text, length) : NULL;
}

void reading_push_text(Reading *reading, TextList *list, char *text) {
    if (reading_check(reading, text) && !PUSH(reading, *list, text)) free(text);
}

const char *reading_find(Reading *reading, const char *name, const char *what, Location where) {
    const char *path = NULL;
    for (size_t i = 0; !path && !reading->failed && i < reading->search_paths.count + 2; i++) {
        const char *beside = i == 0 ? reading->main_path : i == 1 ? where.file : reading->search_paths.items[i - 2];
        reading_check(reading, importer_find(reading->importer, beside, name, &path));
    }
    if (!path && !reading->failed)
        reading_check(reading, importer_need(reading->importer, reading->main_path, name, what, where, &path));
    return path;
}

Plugin *plugin_create(Reading *reading, PluginList *owner, const char *category, const char *type, const char *id,
                      Location where) {
    Plugin *plugin = allocate(1, sizeof *plugin, reading->importer->error);
    if (!reading_check(reading, plugin) || !PUSH(reading, *owner, plugin)) return free(plugin), NULL;
    *plugin = (Plugin){.reading = reading, .category = category, .where = where, .index = NONE};
    plugin->type = reading_duplicate(reading, type);
    if (id) plugin->id = reading_duplicate(reading, id);
    return reading->failed ? NULL : plugin;
}

void plugins_truncate(PluginList *owner, size_t count) {
    while (owner->count > count) {
        Plugin *plugin = owner->items[--owner->count];
        for (size_t i = 0; i < plugin->parameters.count; i++) {
            Parameter *parameter = &plugin->parameters.items[i];
            free(parameter->name), free(parameter->numbers.items), text_list_free(&parameter->texts);
        }
        free(plugin->parameters.items), free(plugin->type), free(plugin->id), free(plugin);
    }
}

Parameter *plugin_add(Plugin *plugin, const char *name, ValueKind kind, Location where) {
    Parameter parameter = {.name = reading_duplicate(plugin->reading, name), .kind = kind, .where = where};
    if (!parameter.name || !PUSH(plugin->reading, plugin->parameters, parameter)) return free(parameter.name), NULL;
    return &plugin->parameters.items[plugin->parameters.count - 1];
}

int word_index(const char *words, const char *word) {
    size_t wanted = strlen(word);
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, " ");
        if (length == wanted && memcmp(words, word, length) == 0) return index;
        words += length + (words[length] == ' ');
    }
    return -1;
}

static Parameter *look_up(Plugin *plugin, const char *name) {
    for (; plugin; plugin = plugin->defaults)
        for (size_t i = 0; i < plugin->parameters.count; i++)
            if (same_text(plugin->parameters.items[i].name, name)) return &plugin->parameters.items[i];
    return NULL;
}

bool plugin_has(Plugin *plugin, const char *name) { return look_up(plugin, name); }

static const char *kind_name(unsigned kinds) {
    static const char *const names[] = {"a number",    "true or false", "a string",  "a colour", "a spectrum",
                                        "a blackbody", "a transform",   "a texture", "a plugin"};
    return kinds & VALUE_RGB ? "a colour" : names[__builtin_ctz(kinds)];
}

Parameter *plugin_find(Plugin *plugin, const char *name, unsigned kinds) {
    Parameter *parameter = look_up(plugin, name);
    if (!parameter || plugin->reading->failed) return NULL;
    parameter->used = true;
    bool textual = parameter->kind & (VALUE_TEXTS | VALUE_REFERENCE | VALUE_SPECTRUM) && parameter->texts.count;
    if (!(parameter->kind & kinds))
        REFUSE(plugin->reading, parameter->where, "%s must be %s, but is %s", name, kind_name(kinds),
               kind_name(parameter->kind));
    else if (!parameter->numbers.count && !textual && !parameter->plugin)
        REFUSE(plugin->reading, parameter->where, "%s has no value", name);
    return plugin->reading->failed ? NULL : parameter;
}

const double *plugin_numbers(Plugin *plugin, const char *name, size_t count) {
    const Parameter *parameter = plugin_find(plugin, name, VALUE_NUMBERS);
    if (!parameter) return NULL;
    if (parameter->numbers.count == count) return parameter->numbers.items;
    REFUSE(plugin->reading, parameter->where, "%s needs %zu number%s, but has %zu", name, count, count == 1 ? "" : "s",
           parameter->numbers.count);
    return NULL;
}

double plugin_number(Plugin *plugin, const char *name, double fallback) {
    const double *number = plugin_numbers(plugin, name, 1);
    return number ? *number : fallback;
}

double plugin_bounded(Plugin *plugin, const char *name, double fallback, double low, double high) {
    const double *number = plugin_numbers(plugin, name, 1);
    if (!number || (*number >= low && *number <= high)) return number ? *number : fallback;
    Location where = look_up(plugin, name)->where;
    if (isinf(high))
        REFUSE(plugin->reading, where, "%s must be at least %.10g, but is %.10g", name, low, *number);
    else
        REFUSE(plugin->reading, where, "%s must be from %.10g to %.10g, but is %.10g", name, low, high, *number);
    return fallback;
}

int64_t plugin_integer(Plugin *plugin, const char *name, int64_t fallback, int64_t low, int64_t high) {
    double number = plugin_bounded(plugin, name, (double)fallback, (double)low, (double)high);
    if (number != floor(number))
        REFUSE(plugin->reading, look_up(plugin, name)->where, "%s must be a whole number, but is %g", name, number);
    return (int64_t)number;
}

Double3 plugin_vector(Plugin *plugin, const char *name, Double3 fallback) {
    const double *v = plugin_numbers(plugin, name, 3);
    return v ? (Double3){v[0], v[1], v[2]} : fallback;
}

bool plugin_flag(Plugin *plugin, const char *name, bool fallback) {
    const Parameter *parameter = plugin_find(plugin, name, VALUE_FLAG);
    return parameter ? parameter->numbers.items[0] != 0 : fallback;
}

const char *plugin_text(Plugin *plugin, const char *name, const char *fallback) {
    const Parameter *parameter = plugin_find(plugin, name, VALUE_TEXTS);
    return parameter ? parameter->texts.items[0] : fallback;
}

int plugin_choice(Plugin *plugin, const char *name, const char *words) {
    const char *text = plugin_text(plugin, name, NULL);
    int index = text ? word_index(words, text) : 0;
    if (index >= 0) return index;
    PROBLEM(plugin->reading, look_up(plugin, name)->where, "the %s \"%s\" is not supported; these are: %s", name, text,
            words);
    return 0;
}

const char *plugin_file(Plugin *plugin, const char *name, const char *what) {
    const Parameter *parameter = plugin_find(plugin, name, VALUE_TEXTS);
    if (parameter) return reading_find(plugin->reading, parameter->texts.items[0], what, parameter->where);
    REFUSE(plugin->reading, plugin->where, "the %s \"%s\" needs a %s", plugin->category, plugin->type, name);
    return NULL;
}

void plugin_ignore(Plugin *plugin, const char *names) {
    for (size_t i = 0; i < plugin->parameters.count; i++)
        plugin->parameters.items[i].used |= word_index(names, plugin->parameters.items[i].name) >= 0;
}

void plugin_report_unused(Plugin *plugin) {
    for (size_t i = 0; i < plugin->parameters.count && !plugin->reading->failed; i++) {
        const Parameter *parameter = &plugin->parameters.items[i];
        if (parameter->used) continue;
        if (parameter->plugin && !*parameter->name)
            PROBLEM(plugin->reading, parameter->where, "the %s \"%s\" is not supported inside the %s \"%s\"",
                    parameter->plugin->category, parameter->plugin->type, plugin->category, plugin->type);
        else
            PROBLEM(plugin->reading, parameter->where, "the parameter \"%s\" of the %s \"%s\" is %s", parameter->name,
                    plugin->category, plugin->type,
                    look_up(plugin, parameter->name) == parameter ? "not supported" : "given twice");
    }
}

void plugin_unsupported(Plugin *plugin) {
    PROBLEM(plugin->reading, plugin->where, "the %s \"%s\" is not supported", plugin->category, plugin->type);
    for (size_t i = 0; i < plugin->parameters.count; i++) plugin->parameters.items[i].used = true;
}

bool plugin_enter(Plugin *plugin, unsigned *depth) {
    if (plugin->converting)
        REFUSE(plugin->reading, plugin->where, "the %s \"%s\" refers to itself", plugin->category,
               plugin->id ? plugin->id : plugin->type);
    else if (*depth >= IMPORT_MAX_NESTING)
        REFUSE(plugin->reading, plugin->where, "materials and textures are nested more than %d deep",
               IMPORT_MAX_NESTING);
    if (plugin->reading->failed) return false;
    plugin->converting = true, ++*depth;
    return true;
}

void plugin_leave(Plugin *plugin, unsigned *depth) {
    plugin_report_unused(plugin);
    plugin->converting = false, --*depth;
}

static bool separates(char c, const char *separators) { return c && (strchr(" \t\r\n", c) || strchr(separators, c)); }

void reading_numbers(Reading *reading, const char *text, const char *separators, Location where, NumberList *numbers) {
    const char *end = text + strlen(text);
    while (!reading->failed) {
        while (separates(*text, separators)) text++;
        if (text == end) return;
        double number = 0;
        const char *next = parse_double(text, end, &number);
        if (next && (next == end || separates(*next, separators)) && fabs(number) <= FLT_MAX)
            PUSH(reading, *numbers, number), text = next;
        else
            REFUSE(reading, where, "expected a finite number, but found \"%.*s\"",
                   (int)fmin(40, (double)strcspn(text, " \t\r\n")), text);
    }
}

void reading_number_file(Reading *reading, const char *path, NumberList *numbers) {
    Bytes bytes;
    if (!reading_check(reading, source_read(path, &bytes, reading->importer->error))) return;
    char *rest = bytes.data;
    for (int line = 1; rest && !reading->failed; line++) {
        char *text = strsep(&rest, "\n");
        reading_numbers(reading, strsep(&text, "#"), ",", (Location){path, line}, numbers);
    }
    free(bytes.data);
}
