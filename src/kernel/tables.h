/* All that the kernel can read. The tables are listed once, and each device expands the list into its own
 * `Type load_name(Context, uint index)`. */
#ifndef KERNEL_TABLES_H
#define KERNEL_TABLES_H
#include "kernel/camera/records.h"
#include "kernel/geometry/records.h"
#include "kernel/light/records.h"
#include "kernel/material/records.h"
#include "kernel/medium/records.h"

/* clang-format off */
#define KERNEL_TABLES(TABLE) \
    TABLE(Vertex, vertices) \
    TABLE(Triangle, triangles) \
    TABLE(Sphere, spheres) \
    TABLE(Instance, instances) \
    TABLE(Shape, shapes) \
    TABLE(vec4, attributes) \
    TABLE(Material, materials) \
    TABLE(Input, inputs) \
    TABLE(TextureFactor, factors) \
    TABLE(uint, texels) \
    TABLE(float, linear_of_srgb) \
    TABLE(vec4, albedos) \
    TABLE(Body, bodies) \
    TABLE(Light, lights) \
    TABLE(LightNode, light_nodes) \
    TABLE(uint, light_of_primitive) \
    TABLE(Float3, sky_texels) \
    TABLE(uint, distributions) \
    TABLE(float, filter_offsets)
/* clang-format on */

/* What a render uses, besides traits and kinds of light. */
#define FEATURE_INSTANCES 0x1u
#define FEATURE_SPHERES 0x2u
#define FEATURE_MASKS 0x4u
#define FEATURE_SEE_THROUGH 0x8u
#define FEATURE_BLENDS 0x10u
#define FEATURE_CULLING 0x20u
#define FEATURE_BODIES 0x40u
#define FEATURE_EMISSION 0x80u
#define FEATURE_VARYING_LIGHTS 0x100u
#define FEATURE_SKY_IMAGE 0x200u
#define FEATURE_DISTORTION 0x400u
#define FEATURE_TERMINATOR 0x800u /* Shadows of delta lights on smooth meshes are softened. */
#define FEATURE_PARTS 0x1000u     /* The image is also kept in parts, with the denoiser's guides. */
#define FEATURE_SPLIT_LOBES 0x2000u
#define FEATURE_LABELS 0x4000u
#define FEATURE_RARE_TEXTURES 0x8000u /* Any source but an 8-bit image. */
#define FEATURE_MEDIA 0x10000u        /* Some body absorbs or scatters. */
#define FEATURE_SCATTERING 0x20000u
#define FEATURE_SURROUNDING 0x40000u /* Body 0 does. */

STRUCT(Constants) {
    Camera camera;
    uint camera_bodies_top, camera_bodies_rest;
    Sky sky;
    uint distant_light_count; /* They come first. */
    float distant_share;      /* How often one of them is picked. */
    uint light_root;          /* As a child of a LightNode. */
    Float3 scene_center;
    float scene_radius;
    uint film_width, seed, max_bounces, mis, transparent;
    float clamp_level; /* 0 is off. */
};

/* The masks say what to compile: where they are constants, the code for all else folds away. */
STRUCT(Specialization) {
    uint features, traits, light_kinds;
    uint textured_inputs; /* Bit i: some material has a texture on input i. */
};

#ifdef VULKAN

STRUCT(Context) { Specialization only; };
#include "device/vulkan/tables.glsl"

#else

#define DECLARE_TABLE(Type, name) Type *name;
STRUCT(Tables) {
    KERNEL_TABLES(DECLARE_TABLE)
    Constants constants;
};

STRUCT(Context) {
    const Tables *tables;
    Specialization only;
};

#define DEFINE_LOAD(Type, name)                                                                                        \
    FUNCTION Type load_##name(Context scene, uint index) { return scene.tables->name[index]; }
KERNEL_TABLES(DEFINE_LOAD)
#define constants(scene) ((scene).tables->constants)

#endif

#define has_flag(flags, any_of) (((flags) & (any_of)) != 0u)
#define has_feature(scene, any_of) has_flag((scene).only.features, any_of)
#define has_light_kind(scene, any_of) has_flag((scene).only.light_kinds, any_of)

#endif
