/* Polygons are read as fans of triangles about their first corner, before their positions are known. A concave one is
 * put right afterwards, in place. */
#pragma once
#include "base/memory.h"

#include <stdint.h>

enum { POLYGON_MAX_CONCAVE_CORNERS = 8192 };

typedef struct {
    size_t first_triangle, corner_count;
} Polygon;

/* Triangles whose corners are `width` words each. The first word is the index of a position. */
typedef struct {
    size_t width;
    ARRAY(uint32_t) words;
    ARRAY(Polygon) polygons; /* Those with over three corners. */
} Faces;

static inline size_t faces_triangle_count(const Faces *faces) { return faces->words.count / (3 * faces->width); }

/* Adds corner number `place` of the current polygon. */
static inline bool faces_add_corner(Faces *faces, size_t place, const uint32_t *corner, Error *error) {
    size_t width = faces->width;
    if (!ARRAY_RESERVE(faces->words, faces->words.count + 3 * width, error)) return false;
    uint32_t *next = faces->words.items + faces->words.count;
    for (size_t i = 0; place > 2 && i < width; i++)
        next[i] = (next - 3 * width)[i], next[width + i] = (next - width)[i];
    if (place > 2) next += 2 * width;
    for (size_t i = 0; i < width; i++) next[i] = corner[i];
    faces->words.count += place > 2 ? 3 * width : width;
    return true;
}

/* A polygon with under three corners has no area, and is dropped. */
static inline bool faces_end_polygon(Faces *faces, size_t corner_count, Error *error) {
    if (corner_count < 3) faces->words.count -= corner_count * faces->width;
    return corner_count <= 3 ||
           ARRAY_PUSH(faces->polygons, ((Polygon){faces_triangle_count(faces) - (corner_count - 2), corner_count}),
                      error);
}

bool faces_fix_concave(Faces *faces, const float *positions, Error *error);
void faces_free(Faces *faces);
