#pragma once
#include "import/gltf/accessor.h"
#include "import/gltf/draco.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };

/* A primitive, posed as one node shows it. */
typedef struct {
    const json_t *json, *parent, *node; /* parent is its glTF mesh. */
    GltfMaterial material;
    uint32_t mesh; /* In the scene. */
} Primitive;

/* Where a primitive's vertices come from. */
typedef struct {
    const json_t *attributes, *draco_ids;
    DracoMesh *draco; /* May be NULL. */
    Range range;      /* Those that its triangles use: primitives often share one long accessor. */
} VertexSource;

/* A new array. NULL if there is no such attribute, or on failure. */
float *gltf_attribute(Gltf *gltf, const VertexSource *source, const char *name, size_t width);
void gltf_morph(Gltf *gltf, const Primitive *primitive, Range range, SceneMesh *mesh);
/* Moves the mesh into world space. */
void gltf_skin(Gltf *gltf, const json_t *skin, const VertexSource *source, SceneMesh *mesh);
/* Runs on any thread. Free the mesh even on failure. */
void gltf_read_primitive(Gltf *gltf, const Primitive *primitive, SceneMesh *mesh);
