/* Finds the vertices that are equal, bit for bit. */
#pragma once
#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const void *words; /* Of four bytes. */
    size_t width;      /* Words a vertex. */
} VertexArray;

/* Numbers the distinct vertices in the order that they first come. Free the result. */
uint32_t *weld(const VertexArray *arrays, size_t array_count, size_t vertex_count, size_t *distinct, Error *error);
