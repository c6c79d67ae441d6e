#pragma once
#include "import/gltf/gltf.h"

typedef struct {
    const json_t *json;
    const uint8_t *data; /* NULL means zeros. */
    size_t count, stride;
    size_t width, type; /* Components, and their componentType. */
    bool normalized;
} Accessor;

typedef struct {
    size_t first, count;
} Range;

/* The accessor that the member names, without its data: for Draco, which brings its own. False if there is none. */
bool accessor_describe(Gltf *gltf, const json_t *object, const char *key, Accessor *accessor);
/* With its data, which is checked to lie in its view. */
bool accessor_open(Gltf *gltf, const json_t *object, const char *key, Accessor *accessor);
/* What a normalised integer is multiplied by. */
float accessor_unit(const Accessor *accessor);

/* These give a new array, or NULL on failure. A VEC3 may be read as four wide; it gains a 1. */
float *accessor_floats(Gltf *gltf, const Accessor *accessor, Range range, size_t width);
uint32_t *accessor_indices(Gltf *gltf, const Accessor *accessor);
/* All of the accessor that the member names, which must be finite. NULL also if there is none. */
float *gltf_floats(Gltf *gltf, const json_t *object, const char *key, size_t width, size_t *count);
