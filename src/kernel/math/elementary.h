/* Our own transcendental functions. Vulkan's may be off by 2^-11, and a call to libm stops a stage from vectorising.
 * Each is a Taylor series after range reduction, good to a few units in the last place. */
#ifndef KERNEL_MATH_ELEMENTARY_H
#define KERNEL_MATH_ELEMENTARY_H
#include "kernel/language.h"

#define PI 3.14159265358979f
#define TWO_PI 6.28318530717959f
#define INV_PI 0.318309886183791f
#define LN_2 0.693147180559945f
#define BELOW_ONE 0.99999994f

FUNCTION float square(float x) { return x * x; }
FUNCTION float fifth_power(float x) { return square(square(x)) * x; }
FUNCTION float saturate(float x) { return clamp(x, 0.0f, 1.0f); }
FUNCTION float safe_sqrt(float x) { return sqrt(max(x, 0.0f)); }
FUNCTION float ratio_or_zero(float above, float below) { return below > 0.0f ? above / below : 0.0f; }

/* By bits, since a GPU compiler may assume that x == x. */
FUNCTION bool is_finite(float x) { return (floatBitsToUint(x) & 0x7f800000u) != 0x7f800000u; }

/* For |turns| <= 1/4. */
FUNCTION float small_sine(float turns) {
    float x = TWO_PI * turns, s = x * x;
    return x + x * s *
                   (-1.0f / 6.0f +
                    s * (1.0f / 120.0f + s * (-1.0f / 5040.0f + s * (1.0f / 362880.0f - s * (1.0f / 39916800.0f)))));
}

/* The cosine and sine of 2 pi turns. */
FUNCTION vec2 circle_point(float turns) {
    float centered = turns - floor(turns + 0.5f), size = abs(centered);
    float sine = small_sine(min(size, 0.5f - size));
    return vec2(small_sine(0.25f - size), centered < 0.0f ? -sine : sine);
}

/* atan2: in [-pi, pi], and 0 at the origin. */
FUNCTION float angle_of(float y, float x) {
    float small = min(abs(x), abs(y)), large = max(abs(x), abs(y));
    bool shifted = small > 0.41421356f * large; /* Past pi / 8, measure from pi / 4. */
    float t = ratio_or_zero(shifted ? small - large : small, shifted ? small + large : large), s = t * t;
    float tail = 1.0f / 9.0f + s * (-1.0f / 11.0f + s * (1.0f / 13.0f - s * (1.0f / 15.0f)));
    float angle = t + t * s * (-1.0f / 3.0f + s * (1.0f / 5.0f + s * (-1.0f / 7.0f + s * tail)));
    if (shifted) angle += 0.25f * PI;
    if (abs(y) > abs(x)) angle = 0.5f * PI - angle;
    if (x < 0.0f) angle = PI - angle;
    return y < 0.0f ? -angle : angle;
}

/* 0 below e^-87. */
FUNCTION float exponential(float x) {
    float bounded = clamp(x, -87.0f, 88.0f), whole = floor(bounded * (1.0f / LN_2) + 0.5f), r = bounded - whole * LN_2;
    float series =
        1.0f +
        r * (1.0f + r * (0.5f + r * (1.0f / 6.0f + r * (1.0f / 24.0f + r * (1.0f / 120.0f + r * (1.0f / 720.0f))))));
    return x < -87.0f ? 0.0f : series * uintBitsToFloat(to_uint(to_int(whole) + 127) << 23);
}

/* Natural, for x > 0. */
FUNCTION float logarithm(float x) {
    uint bits = floatBitsToUint(x) + 0x004afb0du; /* Splits x into 2^n m, with m between the roots of 1/2 and 2. */
    float m = uintBitsToFloat((bits & 0x007fffffu) + 0x3f3504f3u), t = (m - 1.0f) / (m + 1.0f), s = t * t;
    return to_float(to_int(bits >> 23) - 127) * LN_2 +
           2.0f * t * (1.0f + s * (1.0f / 3.0f + s * (0.2f + s * (1.0f / 7.0f + s * (1.0f / 9.0f)))));
}

/* For base >= 0 and exponent > 0. */
FUNCTION float power(float base, float exponent) {
    return base > 0.0f ? exponential(exponent * logarithm(base)) : 0.0f;
}

#endif
