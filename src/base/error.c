#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, talbot_status status, Location where, const char *format, ...) {
    Error fresh = {.status = status, .line = where.line}; /* The arguments may point into *error. */
    snprintf(fresh.file, sizeof fresh.file, "%s", where.file ? where.file : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}
