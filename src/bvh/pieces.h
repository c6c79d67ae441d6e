/* The boxes that a tree is built over. A triangle that fits its box badly is cut into several. */
#pragma once
#include "base/error.h"
#include "bvh/box.h"
#include "bvh/embree.h"
#include "scene/geometry.h"

#include <stddef.h>

/* primID is the triangle, sphere or instance. Release items with free(). */
typedef struct {
    struct RTCBuildPrimitive *items;
    size_t count;
} Pieces;

/* A few boxes that together hold a prototype. Turned, they bound it more tightly than one would. */
typedef struct {
    Box boxes[8];
    unsigned count;
} Hull;

bool triangle_pieces(const Geometry *geometry, TriangleRange range, unsigned threads, Pieces *pieces, Error *error);
bool sphere_pieces(const Geometry *geometry, Pieces *pieces, Error *error);
bool instance_pieces(const Geometry *geometry, const Hull *hull_of_prototype, Pieces *pieces, Error *error);

void set_piece(Pieces *pieces, size_t index, Box box, uint32_t primitive);

static inline Box piece_box(const struct RTCBuildPrimitive *piece) {
    return (Box){vec3(piece->lower_x, piece->lower_y, piece->lower_z),
                 vec3(piece->upper_x, piece->upper_y, piece->upper_z)};
}
