/* Turns a scene into the kernel's tables. The result shares nothing with the scene. */
#pragma once
#include "kernel/tables.h"
#include "scene/geometry.h"
#include "scene/scene.h"

typedef struct {
    SceneCamera camera;
    SceneFilter filter;
    uint32_t width, height, max_bounces, mis;
    uint64_t seed;
    float clamp;
    bool transparent, split_lobes, parts, labels, soften_terminator;
    bool keep_instances; /* Copy no repeated mesh, however small. */
    unsigned threads;
} PackOptions;

#define DECLARE_COUNT(Type, name) size_t name;

typedef struct {
    Tables tables;
    struct {
        KERNEL_TABLES(DECLARE_COUNT)
    } counts;
    Specialization uses;
    Geometry geometry;
    Double3 origin; /* The point of the scene that is the tables' origin. */
    TextList warnings;
} PackedScene;

/* The scene must have passed scene_check(). On failure nothing is left to free. */
bool scene_pack(const Scene *scene, const PackOptions *options, PackedScene *packed, Error *error);
void packed_scene_free(PackedScene *packed);

static inline Context packed_context(const PackedScene *packed) { return (Context){&packed->tables, packed->uses}; }
