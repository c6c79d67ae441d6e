#include "import/name_map.h"

#include "kernel/vocabulary.h"

#include <jansson.h>

uint32_t name_map_get(const NameMap *map, const char *name) {
    const json_t *index = json_object_get(map->table, name);
    return index ? (uint32_t)json_integer_value(index) : NONE;
}

bool name_map_set(NameMap *map, const char *name, uint32_t index, Error *error) {
    if (!map->table) map->table = json_object();
    return json_object_set_new_nocheck(map->table, name, json_integer(index)) == 0 ||
           fail(error, TALBOT_ERR_MEMORY, "out of memory for a table of names");
}

void name_map_free(NameMap *map) {
    json_decref(map->table);
    map->table = NULL;
}
