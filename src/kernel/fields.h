/* A struct that crosses from one stage to the next lists its fields as FIELD(Type, name, needed). The list declares
 * the struct, and lets the CPU keep a block of them as one array a field. `needed` is an expression in a Context named
 * `scene`; a stage neither stores nor reads a field for which it is false. */
#ifndef KERNEL_FIELDS_H
#define KERNEL_FIELDS_H
#include "kernel/tables.h"

#define DECLARE_FIELD(Type, name, needed) Type name;
#define FOR_TRAITS(any_of) has_flag(scene.only.traits, any_of)
#define FOR_FEATURES(any_of) has_feature(scene, any_of)

#define ZERO_float 0.0f
#define ZERO_uint 0u
#define ZERO_uvec2 uvec2(0u, 0u)
#define ZERO_vec2 vec2(0.0f, 0.0f)
#define ZERO_vec3 splat3(0.0f)
#define ZERO_FIELD(Type, name, needed) ZERO_##Type,

#endif
