/* The files of scenes/, which the build embeds. */
#pragma once
#include "import/importer.h"

/* NULL past the last. */
const char *builtin_scene_name(size_t index);
/* NULL if there is no such scene. */
const char *builtin_scene_text(const char *name);
const char *scene_schema_text(void);

/* Imports Talbot JSON from memory. name serves in messages, and files are looked for beside it. */
bool import_json_text(Importer *importer, const char *name, const char *text, size_t size);
