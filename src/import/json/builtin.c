#include "import/json/builtin.h"

#include <string.h>

typedef struct {
    const char *name, *text;
} Embedded;

static const Embedded SCENES[] = {
#include "embedded/scenes.inc"
};
static const Embedded SCHEMAS[] = {
#include "embedded/schemas.inc"
};

const char *builtin_scene_name(size_t index) { return index < COUNT_OF(SCENES) ? SCENES[index].name : NULL; }

const char *builtin_scene_text(const char *name) {
    for (size_t i = 0; i < COUNT_OF(SCENES); i++)
        if (strcmp(SCENES[i].name, name) == 0) return SCENES[i].text;
    return NULL;
}

const char *scene_schema_text(void) { return SCHEMAS[0].text; }
