#pragma once
#include "support/import_files.h"

#include <stdio.h>
#include <string.h>

/* A scene with these members. Single quotes stand for double ones. Lasts until the next call. */
static inline const char *scene_text(const char *members) {
    static char text[1 << 14];
    snprintf(text, sizeof text, "{'talbot': 1, %s}", members);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    return text;
}

static inline const Scene *load(const char *members) { return import_text("scene.json", scene_text(members)); }
