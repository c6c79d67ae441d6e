/* Sites that wait to be shaded, one array a field, so that a stage runs across them in vector lanes. */
#pragma once
#include "kernel/integrator/shade.h"

/* A block's fields fit the first-level cache. Stages run over whole vectors, and what they make of the stale lanes at
 * the end is ignored. */
enum { LANES = 64, WIDEST_VECTOR = 16 };

/* clang-format off */
/* Sites are grouped by the first of these that has all their traits, and each has its own compiled stages. */
#define MATERIAL_CLASSES(CLASS) \
    CLASS(diffuse, TRAIT_DIFFUSE) \
    CLASS(conductor, TRAIT_MICROFACET | TRAIT_CONDUCTOR | TRAIT_BECKMANN | TRAIT_SEPARABLE | TRAIT_ANISOTROPIC) \
    CLASS(glass, TRAIT_MICROFACET | TRAIT_SOLID | TRAIT_THIN | TRAIT_SHEET | TRAIT_SEPARABLE) \
    CLASS(opaque, TRAIT_DIFFUSE | TRAIT_MICROFACET | TRAIT_COMPENSATED | TRAIT_PLASTIC | TRAIT_SEPARABLE | TRAIT_SCHLICK) \
    CLASS(layered, TRAITS_ALL & ~(TRAIT_IMPORTANCE | TRAIT_PHASE))
/* clang-format on */

#define NAME_CLASS(name, traits) CLASS_##name,
typedef enum { MATERIAL_CLASSES(NAME_CLASS) CLASS_medium, CLASS_COUNT } MaterialClass;

typedef float Lanes_float[LANES] __attribute__((aligned(64)));
typedef uint Lanes_uint[LANES] __attribute__((aligned(64)));
typedef Lanes_float Lanes_vec2[2], Lanes_vec3[3];
typedef Lanes_uint Lanes_uvec2[2];

#define READ_uvec2(lanes) uvec2((lanes)[0][lane], (lanes)[1][lane])
#define READ_float(lanes) (lanes)[lane]
#define READ_uint(lanes) (lanes)[lane]
#define READ_vec2(lanes) vec2((lanes)[0][lane], (lanes)[1][lane])
#define READ_vec3(lanes) vec3((lanes)[0][lane], (lanes)[1][lane], (lanes)[2][lane])
#define WRITE_float(lanes, value) (lanes)[lane] = (value)
#define WRITE_uint(lanes, value) (lanes)[lane] = (value)
#define WRITE_vec2(lanes, value) (lanes)[0][lane] = (value).x, (lanes)[1][lane] = (value).y
#define WRITE_uvec2 WRITE_vec2
#define WRITE_vec3(lanes, value) WRITE_vec2(lanes, value), (lanes)[2][lane] = (value).z

#define LANES_OF_FIELD(Type, name, needed) Lanes_##Type name;
#define READ_FIELD(Type, name, needed) .name = (needed) ? READ_##Type(lanes->name) : ZERO_##Type,
#define WRITE_FIELD(Type, name, needed)                                                                                \
    if (needed) WRITE_##Type(lanes->name, value.name);

/* Defines TypeLanes, read_name() and write_name(). */
#define DEFINE_LANES(Type, name, FIELDS)                                                                               \
    typedef struct {                                                                                                   \
        FIELDS(LANES_OF_FIELD)                                                                                         \
    } Type##Lanes;                                                                                                     \
    FUNCTION Type read_##name(Context scene __attribute__((unused)), const Type##Lanes *lanes, size_t lane) {          \
        return (Type){FIELDS(READ_FIELD)};                                                                             \
    }                                                                                                                  \
    FUNCTION void write_##name(Context scene __attribute__((unused)), Type##Lanes *lanes, size_t lane, Type value) {   \
        FIELDS(WRITE_FIELD)                                                                                            \
    }

DEFINE_LANES(Path, path, PATH_FIELDS)
DEFINE_LANES(Segment, segment, SEGMENT_FIELDS)
DEFINE_LANES(Site, site, SITE_FIELDS)
DEFINE_LANES(Bsdf, bsdf, BSDF_FIELDS)
DEFINE_LANES(LightSample, light_sample, LIGHT_SAMPLE_FIELDS)
DEFINE_LANES(Connection, connection, CONNECTION_FIELDS)

typedef struct {
    Lanes_uint x, y, index, branch; /* For path_start alone. */
    PathLanes path;
    SiteLanes site;
    BsdfLanes bsdf;
    Lanes_uint slot; /* Of the path's sample in its batch. */
    Lanes_vec3 light_numbers;
    Lanes_uint light, light_kind; /* Kind 0: no light was chosen. */
    Lanes_float light_probability;
    LightSampleLanes light_sample;
    ConnectionLanes connection;
    SegmentLanes shadow_ray, ray;
    uint32_t count;
} Block;
