/* Owen-scrambled Sobol points, without state (Burley 2020, "Practical hash-based Owen scrambling"). Each decision of a
 * path has a fixed coordinate in a fixed group of four, and the groups are shuffled independently. */
#ifndef KERNEL_SAMPLING_SOBOL_H
#define KERNEL_SAMPLING_SOBOL_H
#include "kernel/language.h"

/* Each run of 2^16 samples is a scramble of its own, so 16 bits of index are enough. */
#define SOBOL_INDEX_BITS 16

/* Wellons' lowbias32. */
FUNCTION uint hash(uint x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

FUNCTION uint hash_pair(uint a, uint b) { return hash(a ^ (b * 0x9e3779b9u + 0x7f4a7c15u)); }

/* A multiple of 2^-24 in [0, 1), from the high bits. */
FUNCTION float unit_float(uint bits) { return to_float(to_int(bits >> 8)) * (1.0f / 16777216.0f); }

/* Each bit is flipped by a function of the bits below it (Vegdahl 2021, after Laine and Karras). */
FUNCTION uint scramble_upward(uint x, uint seed) {
    x ^= x * 0x3d20adeau;
    x = (x + seed) * ((seed >> 16) | 1u);
    x ^= x * 0x05526c56u;
    return x ^ (x * 0x53a22864u);
}

FUNCTION float scrambled_fraction(uint digits, uint seed) {
    return unit_float(bitfieldReverse(scramble_upward(digits, seed)));
}

/* key names a sequence and index a point of it; every coordinate is uniform on [0, 1). */
FUNCTION vec4 sobol_point(uint key, uint index, uint group) {
    uint seed = hash_pair(key, group + ((index >> SOBOL_INDEX_BITS) << 16));
    uint shuffled = bitfieldReverse(scramble_upward(bitfieldReverse(index), seed)) & 0xffffu;

    /* Digits are kept with the first lowest. The second coordinate's matrix is Pascal's triangle modulo 2. */
    uint second = shuffled ^ (shuffled >> 8);
    second ^= (second >> 4) & 0x0f0fu;
    second ^= (second >> 2) & 0x3333u;
    second ^= (second >> 1) & 0x5555u;

    /* Joe and Kuo's direction numbers: the third coordinate's in the low half, the fourth's in the high half. */
    const uint columns[SOBOL_INDEX_BITS] = {
        0x00010001u, 0x00030003u, 0x00040006u, 0x000a0009u, 0x001f0017u, 0x002e003au, 0x00450071u, 0x00c900a3u,
        0x011b0116u, 0x02a40339u, 0x079a0677u, 0x0b6709aau, 0x101e1601u, 0x302d3903u, 0x40417706u, 0xa0c3aa09u};
    uint last_two = 0u;
    UNROLLED
    for (int bit = 0; bit < SOBOL_INDEX_BITS; bit++) last_two ^= (shuffled & (1u << bit)) != 0u ? columns[bit] : 0u;

    return vec4(scrambled_fraction(shuffled, hash(seed + 1u)), scrambled_fraction(second, hash(seed + 2u)),
                scrambled_fraction(last_two & 0xffffu, hash(seed + 3u)),
                scrambled_fraction(last_two >> 16, hash(seed + 4u)));
}

#endif
