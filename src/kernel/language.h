/* The kernel is C and GLSL at once. This file gives C the part of GLSL that the kernel uses. */
#ifndef KERNEL_LANGUAGE_H
#define KERNEL_LANGUAGE_H

#ifdef VULKAN /* Defined by the GLSL compiler. */

#define FUNCTION
#define RARE_FUNCTION
#define STRUCT(Name) struct Name
#define UNROLLED [[unroll]]
#define to_float(x) float(x)
#define to_int(x) int(x)
#define to_uint(x) uint(x)
#define splat3(x) vec3(x)
#define splat4(x) vec4(x)

#else

#include <stdbool.h>
#include <stdint.h>

/* A stage vectorises across paths only if it is inlined whole. Sanitizer builds would take minutes that way. */
#ifdef KERNEL_INLINE_ALL
#define FUNCTION static inline __attribute__((always_inline, unused))
#else
#define FUNCTION static inline __attribute__((unused))
#endif
/* Large, and never part of a vectorised stage. */
#define RARE_FUNCTION static __attribute__((noinline, unused))
#define STRUCT(Name)                                                                                                   \
    typedef struct Name Name;                                                                                          \
    struct Name
#define UNROLLED _Pragma("clang loop unroll(full)")
#define precise /* Contraction is off throughout. */

typedef unsigned int uint;
typedef float vec2 __attribute__((ext_vector_type(2)));
typedef float vec3 __attribute__((ext_vector_type(3)));
typedef float vec4 __attribute__((ext_vector_type(4)));
typedef uint uvec2 __attribute__((ext_vector_type(2)));
typedef uint uvec4 __attribute__((ext_vector_type(4)));

#define vec2(x, y) ((vec2){x, y})
#define vec3(x, y, z) ((vec3){x, y, z})
#define vec4(x, y, z, w) ((vec4){x, y, z, w})
#define uvec2(x, y) ((uvec2){x, y})
#define splat3(x) ((vec3)(float)(x))
#define splat4(x) ((vec4)(float)(x))
#define to_float(x) ((float)(x))
#define to_int(x) ((int)(x))
#define to_uint(x) ((uint)(x))

#define BUILT_IN static inline __attribute__((overloadable, always_inline, unused))

/* min and max return b if a is NaN, so clamp() makes any number safe to index with. */
BUILT_IN float min(float a, float b) { return a < b ? a : b; }
BUILT_IN float max(float a, float b) { return a > b ? a : b; }
BUILT_IN int min(int a, int b) { return a < b ? a : b; }
BUILT_IN int max(int a, int b) { return a > b ? a : b; }
BUILT_IN uint min(uint a, uint b) { return a < b ? a : b; }
BUILT_IN uint max(uint a, uint b) { return a > b ? a : b; }
BUILT_IN vec3 min(vec3 a, vec3 b) { return vec3(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)); }
BUILT_IN vec3 max(vec3 a, vec3 b) { return vec3(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)); }
BUILT_IN vec4 min(vec4 a, vec4 b) { return vec4(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z), min(a.w, b.w)); }
BUILT_IN vec4 max(vec4 a, vec4 b) { return vec4(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z), max(a.w, b.w)); }
BUILT_IN int clamp(int x, int low, int high) { return min(max(x, low), high); }
BUILT_IN float clamp(float x, float low, float high) { return min(max(x, low), high); }
BUILT_IN vec3 clamp(vec3 x, float low, float high) { return min(max(x, splat3(low)), splat3(high)); }
BUILT_IN vec4 clamp(vec4 x, float low, float high) { return min(max(x, splat4(low)), splat4(high)); }

/* libm's abs takes an int, and its sqrt and floor work in double. Host files that include the kernel keep the last two
 * for doubles, since these follow the type of their argument. */
#include <math.h>
#include <stdlib.h>
#define abs(x) __builtin_elementwise_abs(x)
#define sqrt(x) __builtin_elementwise_sqrt(x)
#define floor(x) __builtin_elementwise_floor(x)
#define fma(a, b, c) __builtin_elementwise_fma(a, b, c) /* A call to libm on baseline x86-64. */
#define mix(a, b, t) kernel_mix(a, b, t)

BUILT_IN float kernel_mix(float a, float b, float t) { return a + (b - a) * t; }
BUILT_IN vec3 kernel_mix(vec3 a, vec3 b, float t) { return a + (b - a) * t; }
BUILT_IN vec4 kernel_mix(vec4 a, vec4 b, float t) { return a + (b - a) * t; }
BUILT_IN float dot(vec2 a, vec2 b) { return a.x * b.x + a.y * b.y; }
BUILT_IN float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BUILT_IN vec3 cross(vec3 a, vec3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
BUILT_IN float length(vec3 a) { return sqrt(dot(a, a)); }
BUILT_IN vec3 normalize(vec3 a) { return a * (1.0f / length(a)); }
BUILT_IN uint bitfieldReverse(uint bits) { return __builtin_bitreverse32(bits); }
BUILT_IN int findMSB(uint bits) { return bits ? 31 - __builtin_clz(bits) : -1; }
BUILT_IN int bitCount(uint bits) { return __builtin_popcount(bits); }
BUILT_IN uint floatBitsToUint(float x) { return __builtin_bit_cast(uint, x); }
BUILT_IN float uintBitsToFloat(uint bits) { return __builtin_bit_cast(float, bits); }

#endif

/* A vec3 takes 16 bytes in C and 12 in a buffer, so tables hold these. */
STRUCT(Float3) { float x, y, z; };

FUNCTION vec3 unpack3(Float3 stored) { return vec3(stored.x, stored.y, stored.z); }

FUNCTION Float3 pack3(vec3 value) {
    Float3 stored = {value.x, value.y, value.z};
    return stored;
}

#endif
