/* The few operations on eight lanes that C's vector operators lack, for each instruction set. */
#pragma once
#include "bvh/cpu_tree.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define INLINE static inline __attribute__((always_inline, unused))
#define LANE_NUMBERS ((Int8){0, 1, 2, 3, 4, 5, 6, 7})
#define LOW_HALF(v) __builtin_shufflevector(v, v, 0, 1, 2, 3)
#define HIGH_HALF(v) __builtin_shufflevector(v, v, 4, 5, 6, 7)
#define JOIN_HALVES(low, high) __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7)

INLINE Int8 splat8(int32_t x) { return (Int8){x, x, x, x, x, x, x, x}; }
INLINE Float8 splat_float8(float x) { return (Float8){x, x, x, x, x, x, x, x}; }
INLINE Int8 min_int8(Int8 a, Int8 b) { return __builtin_elementwise_min(a, b); }
INLINE Int8 max_int8(Int8 a, Int8 b) { return __builtin_elementwise_max(a, b); }
INLINE Int8 select8(Int8 condition, Int8 a, Int8 b) { return (condition & a) | (~condition & b); }
/* These two return b if a is NaN. */
INLINE Float8 min8(Float8 a, Float8 b) { return (Float8)select8(a < b, (Int8)a, (Int8)b); }
INLINE Float8 max8(Float8 a, Float8 b) { return (Float8)select8(a > b, (Int8)a, (Int8)b); }

INLINE Int8 load8(const void *address) {
    Int8 values;
    memcpy(&values, address, sizeof values);
    return values;
}
INLINE void store8(void *address, Int8 values) { memcpy(address, &values, sizeof values); }

/* Bit i is the sign of lane i. */
INLINE uint32_t sign_bits(Int8 values) {
    typedef bool Bits __attribute__((ext_vector_type(8)));
    return __builtin_bit_cast(uint8_t, __builtin_convertvector(values < 0, Bits));
}

#if defined(__FMA__) || defined(__aarch64__)
INLINE Float8 multiply_add(Float8 a, Float8 b, Float8 c) { return __builtin_elementwise_fma(a, b, c); }
/* a b - c d without cancellation, by Kahan's method. */
INLINE Float8 product_difference(Float8 a, Float8 b, Float8 c, Float8 d) {
    Float8 rounded = c * d;
    return multiply_add(a, b, -rounded) + multiply_add(-c, d, rounded);
}
#else
INLINE Float8 multiply_add(Float8 a, Float8 b, Float8 c) { return a * b + c; }
INLINE Float8 product_difference(Float8 a, Float8 b, Float8 c, Float8 d) {
    typedef double Double8 __attribute__((vector_size(64)));
#define WIDE(x) __builtin_convertvector(x, Double8)
    return __builtin_convertvector(WIDE(a) * WIDE(b) - WIDE(c) * WIDE(d), Float8);
}
#endif

INLINE float lane_of(Float8 values, uint32_t lane) { return values[lane % 8]; }

/* store_kept() writes the lanes of a and b where `kept` is true to a_out and b_out, and returns their number. It may
 * write junk after them, up to eight in all. store_in_order() takes the lanes in an order of 4 bits each, and its b_out
 * may be NULL. */
#if defined(__AVX2__) || defined(__aarch64__)

/* Lane i of the result is lane order[i] % 8 of values. */
INLINE Int8 permute(Int8 values, Int8 order) {
#ifdef __AVX2__
    return (Int8)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)order);
#else
    uint8x16x2_t table = {{(uint8x16_t)LOW_HALF(values), (uint8x16_t)HIGH_HALF(values)}};
    Int8 bytes = (order & 7) * 0x04040404 + 0x03020100;
    return JOIN_HALVES((int32x4_t)vqtbl2q_u8(table, (uint8x16_t)LOW_HALF(bytes)),
                       (int32x4_t)vqtbl2q_u8(table, (uint8x16_t)HIGH_HALF(bytes)));
#endif
}

/* Moves the lanes whose bits are set to the front, in order. */
#ifdef __AVX512VL__
INLINE Int8 compress(Int8 values, uint32_t kept) {
    return (Int8)_mm256_mask_compress_epi32((__m256i)values, (__mmask8)kept, (__m256i)values);
}
#else
#define PLACE(m, lane) (((m) >> (lane) & 1ull) * (lane) << 8 * __builtin_popcount((m) & ((1 << (lane)) - 1)))
#define ORDERS_1(m) (PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) | PLACE(m, 7))
#define ORDERS_4(m) ORDERS_1(m), ORDERS_1((m) + 1), ORDERS_1((m) + 2), ORDERS_1((m) + 3)
#define ORDERS_16(m) ORDERS_4(m), ORDERS_4((m) + 4), ORDERS_4((m) + 8), ORDERS_4((m) + 12)
#define ORDERS_64(m) ORDERS_16(m), ORDERS_16((m) + 16), ORDERS_16((m) + 32), ORDERS_16((m) + 48)
INLINE Int8 compress(Int8 values, uint32_t kept) {
    typedef uint8_t Byte8 __attribute__((vector_size(8)));
    static const uint64_t orders[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128), ORDERS_64(192)};
    return permute(values, __builtin_convertvector(__builtin_bit_cast(Byte8, orders[kept]), Int8));
}
#endif

INLINE uint32_t store_kept(Int8 kept, Int8 a, uint32_t *a_out, Int8 b, int32_t *b_out) {
    uint32_t bits = sign_bits(kept);
    store8(a_out, compress(a, bits)), store8(b_out, compress(b, bits));
    return (uint32_t)__builtin_popcount(bits);
}

INLINE uint32_t store_in_order(Int8 kept, uint32_t order, Int8 a, uint32_t *a_out, Int8 b, int32_t *b_out) {
    Int8 lanes = splat8((int32_t)order) >> 4 * LANE_NUMBERS;
    uint32_t bits = sign_bits(permute(kept, lanes));
    lanes = compress(lanes, bits);
    store8(a_out, permute(a, lanes));
    if (b_out) store8(b_out, permute(b, lanes));
    return (uint32_t)__builtin_popcount(bits);
}

#else /* SSE2 has no shuffle by a variable. */

INLINE uint32_t store_in_order(Int8 kept, uint32_t order, Int8 a, uint32_t *a_out, Int8 b, int32_t *b_out) {
    int32_t lanes[3][8];
    store8(lanes[0], kept), store8(lanes[1], a), store8(lanes[2], b);
    uint32_t count = 0;
    UNROLLED for (int i = 0; i < 8; i++, order >>= 4) {
        a_out[count] = (uint32_t)lanes[1][order & 7];
        if (b_out) b_out[count] = lanes[2][order & 7];
        count += (uint32_t)lanes[0][order & 7] & 1;
    }
    return count;
}

INLINE uint32_t store_kept(Int8 kept, Int8 a, uint32_t *a_out, Int8 b, int32_t *b_out) {
    return store_in_order(kept, 0x76543210, a, a_out, b, b_out);
}

#endif
