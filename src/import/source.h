/* Reading a scene's source files. */
#pragma once
#include "base/file.h"

#include <stdint.h>

/* A gzipped file may unpack to this many times its size, or to 16 MiB if that is more. Meshes reach about 10. */
enum { GZIP_MAX_RATIO = 200 };

/* Reads a whole file, unpacks it if it is gzipped, and drops a UTF-8 byte-order mark. Refuses UTF-16 by name. */
bool source_read(const char *path, Bytes *bytes, Error *error);
/* The line that `at` is on. It counts from the start, so it is for errors. */
int source_line(const char *start, const char *at);
