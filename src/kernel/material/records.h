/* Materials and textures as the tables store them. */
#ifndef KERNEL_MATERIAL_RECORDS_H
#define KERNEL_MATERIAL_RECORDS_H
#include "kernel/language.h"
#include "kernel/vocabulary.h"

/* What a BSDF is made of. A device compiles shading for a set of traits, and leaves the code of the others out. */
#define TRAIT_DIFFUSE 0x1u
#define TRAIT_DIFFUSE_TRANSMISSION 0x2u
#define TRAIT_MICROFACET 0x4u
#define TRAIT_BECKMANN 0x8u
#define TRAIT_SEPARABLE 0x10u
#define TRAIT_ANISOTROPIC 0x20u
#define TRAIT_CONDUCTOR 0x40u    /* Fresnel from a complex IOR. */
#define TRAIT_SCHLICK 0x80u      /* A dielectric with no IOR, only a head-on reflectance. */
#define TRAIT_THIN 0x100u        /* Microfacet transmission that does not refract. */
#define TRAIT_SHEET 0x200u       /* A thin wall with reflections between its two faces. */
#define TRAIT_SOLID 0x400u       /* Refraction. */
#define TRAIT_COMPENSATED 0x800u /* Light that scatters more than once among the microfacets is given back. */
#define TRAIT_PLASTIC 0x1000u
#define TRAIT_COAT 0x2000u
#define TRAIT_SHEEN 0x4000u
#define TRAIT_IRIDESCENCE 0x8000u
#define TRAIT_DISNEY 0x10000u
#define TRAIT_IMPORTANCE 0x20000u /* The path comes from a light. */
#define TRAIT_RELIEF_SHADOWS 0x40000u
#define TRAIT_PHASE 0x80000u /* No surface, but a point of a medium. */
#define TRAITS_ALL 0xfffffu

#define TRAITS_TRANSMITTING (TRAIT_DIFFUSE_TRANSMISSION | TRAIT_THIN | TRAIT_SOLID)

/* An albedo table has a row for each roughness, and a column for each of a set of cosines, then one for their mean. */
#define ALBEDO_ROWS 32u
#define ALBEDO_COSINES 32u
#define ALBEDO_COLUMNS (ALBEDO_COSINES + 1u)

/* Flags that the packer adds. */
#define MATERIAL_INVISIBLE 0x40000000u
#define MATERIAL_CLEAR 0x80000000u /* A solid that only its IOR makes visible. */

STRUCT(Material) {
    uint model, flags;
    uint traits; /* Of a blend: those of all its children. */
    uint emits;
    uint textured_inputs; /* A bit for each. */
    float alpha_cutoff, ior, coat_ior, iridescence_ior;
    float anisotropy_cosine, anisotropy_sine;
    float bump_step; /* In texture coordinates. */
    Float3 conductor_eta, conductor_k;
    uint exterior; /* The body in front, if it names its media; or NONE. */
    uint first_child, second_child;
    uint albedo_row, albedo_row_behind, coat_albedo_row, sheen_albedo_row; /* The first rows of its tables. */
};

/* Material m has INPUT_COUNT of these, from m * INPUT_COUNT. */
STRUCT(Input) {
    Float3 value;
    uint first_factor; /* Of a texture that takes its place, or NONE. */
};

#define SOURCE_GREY8 0u
#define SOURCE_RGBA8 1u
#define SOURCE_RGBA16 2u
#define SOURCE_RGBA_FLOAT 3u
#define SOURCE_CHECKER 4u
#define SOURCE_VERTEX_COLOR 5u
#define SOURCE_CONSTANT 6u

#define FACTOR_SRGB 0x1u
#define FACTOR_NEAREST 0x2u
#define FACTOR_ENDS_TERM 0x4u
#define FACTOR_ENDS_TEXTURE 0x8u

/* GLSL has no recursion, so a graph of textures is multiplied out into a sum of products of bias + scale * source. */
STRUCT(TextureFactor) {
    uint source, flags, channel, uv_set;
    uint first_word, width, height; /* In texels. */
    uint wrap_u, wrap_v;
    Float3 u_from, v_from; /* Applied to (u, v, 1). */
    Float3 scale, bias;
};

#endif
