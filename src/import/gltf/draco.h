/* A C interface to Draco's decoder. */
#pragma once
#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct DracoMesh DracoMesh;

/* NULL on failure. */
DracoMesh *draco_decode(const void *data, size_t size, size_t *vertex_count, size_t *triangle_count, Error *error);
void draco_indices(const DracoMesh *mesh, uint32_t *indices);
/* Writes each vertex's components, as stored and times `unit`, `stride` floats apart. False if the attribute is missing
 * or is not `width` wide. */
bool draco_attribute(DracoMesh *mesh, uint32_t id, size_t width, float unit, size_t stride, float *values);
void draco_free(DracoMesh *mesh);
