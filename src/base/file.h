#pragma once
#include "base/error.h"

#include <stddef.h>

/* data is followed by a zero byte, which size does not count. Release it with free(). */
typedef struct {
    char *data;
    size_t size;
} Bytes;

/* Reads a whole regular file. */
bool file_read(const char *path, Bytes *bytes, Error *error);

/* What follows the last slash. */
const char *path_name(const char *path);
/* Ignores letter case. ending includes its dot. */
bool path_ends_with(const char *path, const char *ending);
