/* The steps of scene_pack(), in the order that they run. */
#pragma once
#include "scene/pack.h"

/* What a shape is made of: a range of the triangles, or one sphere. */
typedef struct {
    uint32_t first_primitive, count;
} ShapePrimitives;

typedef struct {
    const Scene *scene;
    const PackOptions *options;
    PackedScene *packed;
    uint32_t *shape_flags;       /* For each material: the SHAPE_* that it asks for, or NONE if it is invisible. */
    ShapePrimitives *primitives; /* For each shape. */
    bool has_smooth_mesh;
    double sky_weight; /* Irradiance, roughly, of the part of the sky that light samples go to. */
} Packer;

/* Not zeroed. */
#define ALLOCATE_TABLE(packed, name, wanted, error)                                                                    \
    ((packed)->counts.name = (wanted),                                                                                 \
     ((packed)->tables.name = allocate_aligned((packed)->counts.name, sizeof *(packed)->tables.name, error)) != NULL)

static inline vec3 vec3_of(Double3 v) { return __builtin_convertvector(v, vec3); }
static inline Float3 float3_of(Double3 v) { return pack3(vec3_of(v)); }
static inline vec3 rgb_of(const float *rgb) { return vec3(rgb[0], rgb[1], rgb[2]); }

bool pack_inputs(Packer *packer, Error *error);
bool pack_materials(Packer *packer, Error *error);
bool pack_geometry(Packer *packer, Error *error);
bool pack_camera(Packer *packer, Error *error);
bool pack_sky(Packer *packer, Error *error);
bool pack_lights(Packer *packer, Error *error);
bool pack_bodies(Packer *packer, Error *error);

bool material_bounds_a_body(const SceneMaterial *given, const Material *material);
