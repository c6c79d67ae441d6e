#pragma once
#include "base/memory.h"
#include "import/lines.h"

#include <stdint.h>

typedef enum { PLY_I8, PLY_U8, PLY_I16, PLY_U16, PLY_I32, PLY_U32, PLY_F32, PLY_F64, PLY_NO_TYPE } PlyType;
typedef enum { PLY_ASCII, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } PlyEncoding;
typedef enum { PLY_VERTEX, PLY_FACE, PLY_STRIPS, PLY_OTHER } PlyKind;

/* What a property means. The numbers are the first of their kind: PLY_NORMAL + 1 is ny. */
enum {
    PLY_POSITION = 0,
    PLY_NORMAL = 3,
    PLY_UV = 6,
    PLY_COLOR = 8,
    PLY_INDICES = 11,
    PLY_CORNER_UVS = 12,
    PLY_UNUSED = 13
};

typedef struct {
    PlyType type, count_type; /* Only a list has the second. */
    unsigned role;
} PlyProperty;

typedef struct {
    Span name;
    PlyKind kind;
    size_t count;
    ARRAY(PlyProperty) properties;
    unsigned roles; /* A bit for each. */
} PlyElement;

typedef struct {
    PlyEncoding encoding;
    ARRAY(PlyElement) elements;
    Span texture; /* From MeshLab's `comment TextureFile`. May be empty. */
    size_t texture_count;
    Span body;
} PlyHeader;

static inline size_t ply_type_size(PlyType type) { return type == PLY_F64 ? 8 : type == PLY_F32 ? 4 : 1u << type / 2; }
static inline bool ply_has(const PlyElement *element, unsigned role, unsigned count) {
    unsigned mask = ((1u << count) - 1) << role;
    return (element->roles & mask) == mask;
}

/* Refuses counts that the rest of the file is too short for. Free the header even on failure. */
bool ply_read_header(const char *path, Bytes file, PlyHeader *header, Error *error);
void ply_header_free(PlyHeader *header);
