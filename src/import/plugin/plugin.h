/* Mitsuba and pbrt both describe a scene as plugins: typed objects with named parameters. This is what their importers
 * share. A plugin has many parameters, so reading one never returns failure: the first error sticks to the Reading,
 * and all later calls give harmless defaults. */
#pragma once
#include "import/importer.h"

#include <string.h>

typedef struct {
    Importer *importer;
    const char *main_path;
    TextList search_paths; /* Each names a file in a folder to look in. */
    bool failed;
    Error first_error;
} Reading;

/* Keeps the importer's error, unless there was an earlier one. */
void reading_keep_error(Reading *reading);
static inline bool reading_check(Reading *reading, bool ok) {
    if (!ok) reading_keep_error(reading);
    return ok;
}
#define REFUSE(reading, where, ...)                                                                                    \
    (error_set((reading)->importer->error, TALBOT_ERR_INPUT, where, __VA_ARGS__), reading_keep_error(reading))
#define PROBLEM(reading, where, ...) (reading_check(reading, importer_problem((reading)->importer, where, __VA_ARGS__)))
#define NOTE(reading, where, ...) (reading_check(reading, importer_note((reading)->importer, where, __VA_ARGS__)))
#define PUSH(reading, array, value) reading_check(reading, ARRAY_PUSH(array, value, (reading)->importer->error))

/* Frees the reading. False, with the first error, if there was one. */
bool reading_finish(Reading *reading);
/* NULL when out of memory. */
char *reading_copy(Reading *reading, const char *text, size_t length);
static inline char *reading_duplicate(Reading *reading, const char *text) {
    return reading_copy(reading, text, strlen(text));
}
/* Takes the text, which is NULL after a failure to make it. */
void reading_push_text(Reading *reading, TextList *list, char *text);
/* Looks beside the main file, beside the file that names it, then in the search paths. If it is missing, that is a
 * problem and the result is NULL. */
const char *reading_find(Reading *reading, const char *name, const char *what, Location where);

typedef enum {
    VALUE_NUMBERS = 1 << 0,
    VALUE_FLAG = 1 << 1, /* A number, 0 or 1. */
    VALUE_TEXTS = 1 << 2,
    VALUE_RGB = 1 << 3,
    VALUE_SPECTRUM = 1 << 4,  /* Pairs of wavelength and value, one value for all wavelengths, or a name. */
    VALUE_BLACKBODY = 1 << 5, /* Kelvins, and perhaps a scale. */
    VALUE_TRANSFORM = 1 << 6, /* The 12 numbers of a Transform. */
    VALUE_REFERENCE = 1 << 7, /* The name of another plugin. */
    VALUE_PLUGIN = 1 << 8
} ValueKind;

typedef struct Plugin Plugin;
typedef ARRAY(double) NumberList;

typedef struct {
    char *name;
    ValueKind kind;
    bool used;
    Location where;
    NumberList numbers; /* All finite, also as floats. */
    TextList texts;
    Plugin *plugin; /* Borrowed. */
} Parameter;

struct Plugin {
    Reading *reading;
    const char *category; /* Such as "shape". Borrowed. */
    char *type, *id;      /* id may be NULL. */
    Location where;
    ARRAY(Parameter) parameters;
    Plugin *defaults; /* May be NULL. Has the parameters that this one lacks. */

    /* What it became, so that each plugin is converted once. A texture may be read in several ways. */
    bool converting, converted[3];
    SceneInput inputs[3];
    uint32_t index;
};

typedef ARRAY(Plugin *) PluginList;

/* Adds a plugin to the list that owns it. Copies type and id. NULL when out of memory. */
Plugin *plugin_create(Reading *reading, PluginList *owner, const char *category, const char *type, const char *id,
                      Location where);
/* Frees the plugins from `count` on. */
void plugins_truncate(PluginList *owner, size_t count);
/* Lasts until the next one is added. NULL when out of memory. */
Parameter *plugin_add(Plugin *plugin, const char *name, ValueKind kind, Location where);

static inline bool same_text(const char *a, const char *b) { return strcmp(a, b) == 0; }
/* words are separated by single spaces. The position of word among them, or -1. */
int word_index(const char *words, const char *word);
static inline bool plugin_is(const Plugin *plugin, const char *types) { return word_index(types, plugin->type) >= 0; }

/* Marks it as used. NULL if it is absent, or is empty or of none of the `kinds`, which are errors. */
Parameter *plugin_find(Plugin *plugin, const char *name, unsigned kinds);
bool plugin_has(Plugin *plugin, const char *name);
/* NULL if absent. Any other count is an error. */
const double *plugin_numbers(Plugin *plugin, const char *name, size_t count);
double plugin_number(Plugin *plugin, const char *name, double fallback);
/* Anything outside [low, high] is an error. */
double plugin_bounded(Plugin *plugin, const char *name, double fallback, double low, double high);
int64_t plugin_integer(Plugin *plugin, const char *name, int64_t fallback, int64_t low, int64_t high);
Double3 plugin_vector(Plugin *plugin, const char *name, Double3 fallback);
bool plugin_flag(Plugin *plugin, const char *name, bool fallback);
const char *plugin_text(Plugin *plugin, const char *name, const char *fallback);
/* The position of the text among the words. The first is the default, and stands in for any other text. */
int plugin_choice(Plugin *plugin, const char *name, const char *words);
/* The file that a required parameter names. NULL if it is missing. */
const char *plugin_file(Plugin *plugin, const char *name, const char *what);

/* For parameters that cannot change the converged picture. */
void plugin_ignore(Plugin *plugin, const char *names);
/* Makes a problem of each parameter that nothing has read. */
void plugin_report_unused(Plugin *plugin);
void plugin_unsupported(Plugin *plugin);

/* Go around the conversion of a plugin that others refer to. Entering refuses a cycle, and a chain of more than
 * IMPORT_MAX_NESTING plugins, which `depth` counts. */
bool plugin_enter(Plugin *plugin, unsigned *depth);
void plugin_leave(Plugin *plugin, unsigned *depth);

/* Appends the numbers in text, which are separated by spaces or by any of `separators`. */
void reading_numbers(Reading *reading, const char *text, const char *separators, Location where, NumberList *numbers);
/* The same for a file, in which # starts a comment. */
void reading_number_file(Reading *reading, const char *path, NumberList *numbers);
