/* An OBJ file's numbers, read in chunks on several threads. What depends on earlier lines is left as statements. */
#pragma once
#include "import/polygon.h"
#include "scene/scene.h"

enum { OBJ_POSITION, OBJ_UV, OBJ_NORMAL, OBJ_ARRAYS }; /* A corner is an index into each array, or NONE. */

typedef struct {
    char *text; /* The whole line. */
    int line;
    size_t triangle; /* The first of its chunk that comes after it. */
} ObjStatement;

typedef struct {
    uint32_t position;
    float rgb[3];
} ObjColor;

typedef struct {
    Faces faces;
    ARRAY(ObjStatement) statements;
    ARRAY(ObjColor) colors;
} ObjChunk;

typedef struct {
    float *arrays[OBJ_ARRAYS];
    size_t counts[OBJ_ARRAYS];
    float *colors; /* Linear, 4 a position. May be NULL. */
    ObjChunk *chunks;
    size_t chunk_count;
} ObjFile;

static inline size_t obj_array_width(int array) { return array == OBJ_UV ? 2 : 3; }

/* Free the file even on failure. */
bool obj_parse(const char *path, unsigned threads, ObjFile *file, Error *error);
void obj_free(ObjFile *file);
