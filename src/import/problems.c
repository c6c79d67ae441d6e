/* What an importer has to tell the user, short of an error. */
#include "import/importer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_BYTES = 1024, ROOM_FOR_ENDING = 128 };

static char *with_location(Location where, const char *text, Error *error) {
    if (!where.file) return text_format(error, "%s", text);
    return where.line ? text_format(error, "%s:%d: %s", where.file, where.line, text)
                      : text_format(error, "%s: %s", where.file, text);
}

static bool add_warning(Importer *importer, Location where, const char *text) {
    char *warning = with_location(where, text, importer->error);
    return text_list_take(&importer->scene->warnings, warning, importer->error);
}

static bool add_problem(Importer *importer, Location where, const char *text) {
    Error *error = importer->error;
    Problem problem = {text_format(error, "%s", where.file ? where.file : ""), text_format(error, "%s", text),
                       where.line};
    if (problem.file && problem.text && ARRAY_PUSH(importer->problems, problem, error)) return true;
    free(problem.file), free(problem.text);
    return false;
}

static bool say(Importer *importer, bool refuses, Location where, const char *format, va_list arguments) {
    char text[TEXT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    if (name_map_get(&importer->said, text) != NONE) return true;
    return name_map_set(&importer->said, text, 0, importer->error) &&
           (refuses ? add_problem : add_warning)(importer, where, text);
}

bool importer_problem(Importer *importer, Location where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool ok = say(importer, !importer->options->lenient, where, format, arguments);
    va_end(arguments);
    return ok;
}

bool importer_note(Importer *importer, Location where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool ok = say(importer, false, where, format, arguments);
    va_end(arguments);
    return ok;
}

/* The first problem is where the error is. Each of the others has a line of the message, while there is room. */
bool importer_report_problems(Importer *importer) {
    const Problem *problems = importer->problems.items;
    size_t count = importer->problems.count, listed = 1;
    if (!count) return true;
    char list[sizeof importer->error->message];
    size_t used = (size_t)snprintf(list, sizeof list, "%s", problems[0].text);
    for (; listed < count; listed++) {
        const Problem *problem = &problems[listed];
        char *line = with_location((Location){problem->file, problem->line}, problem->text, importer->error);
        if (!line) return false;
        bool fits = used + strlen(line) + ROOM_FOR_ENDING < sizeof list;
        if (fits) used += (size_t)snprintf(list + used, sizeof list - used, "\n%s", line);
        free(line);
        if (!fits) break;
    }
    if (listed < count) snprintf(list + used, sizeof list - used, "\nand %zu more", count - listed);
    return fail_at(importer->error, ((Location){problems[0].file, problems[0].line}),
                   "%s%s(--lenient renders with stand-ins)", list, count > 1 ? "\n" : " ");
}
