/* A hash table from names, which it copies, to indices. All zeros is empty. */
#pragma once
#include "base/error.h"

#include <stdint.h>

typedef struct {
    struct json_t *table;
} NameMap;

/* NONE if the name is not there. */
uint32_t name_map_get(const NameMap *map, const char *name);
/* Replaces any earlier index. */
bool name_map_set(NameMap *map, const char *name, uint32_t index, Error *error);
void name_map_free(NameMap *map);
