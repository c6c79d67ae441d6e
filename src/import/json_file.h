/* A JSON document whose values can be traced to their lines. */
#pragma once
#include "base/error.h"

#include <jansson.h>

typedef struct {
    json_t *root;
    const char *path, *text; /* Borrowed. */
    size_t size;
} JsonFile;

/* Takes text from source_read(), and Jansson's decoding flags. Release the root with json_decref(). */
bool json_file_parse(JsonFile *file, const char *path, const char *text, size_t size, size_t flags, Error *error);
/* Where the member `key` of `value` is. If key is NULL or no member, where `value` itself is: ask for true, false and
 * null as members, since Jansson shares them. Takes time in proportion to the file's size, so it is for errors. */
Location json_file_locate(const JsonFile *file, const json_t *value, const char *key);
