/* Writing files so that a reader, a crash or a full disk never meets half of one. */
#pragma once
#include "base/error.h"

#include <stdio.h>

/* Need not check the stream for errors. */
typedef bool FileWriter(FILE *file, const void *contents, Error *error);

/* Writes beside the file and renames. Follows a link, keeps an old file's permissions, and refuses a read-only one.
 * A pipe or a device is written directly. */
bool output_write(const char *path, FileWriter *write, const void *contents, Error *error);
/* Whether output_write() could start now. */
bool output_check(const char *path, Error *error);
/* The file need not exist yet. */
bool same_file(const char *path, const char *other);
