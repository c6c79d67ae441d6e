/* Reads a scene of any supported format. */
#pragma once
#include "scene/scene.h"

typedef struct {
    unsigned threads; /* At least 1. */
    bool lenient;     /* Use stand-ins for what is missing or unsupported, and list them in the scene's warnings. */
    bool animated;    /* Pose a glTF file's animation at `time`. Otherwise it has its rest pose. */
    double time;
    const char *variant;        /* May be NULL. */
    const char *const *defines; /* NAME=VALUE. */
    size_t define_count;
} ImportOptions;

/* name is a path or a built-in scene. The scene has passed scene_check(). On failure it is left empty. */
bool import_scene(const char *name, const ImportOptions *options, Scene *scene, Error *error);
