/* Fast decimal numbers, in any locale. Each function reads the number that starts at `at`, with an optional + or -, and
 * returns what follows it, or NULL if there is none. The floating ones also read nan and inf, and overflow to inf. */
#pragma once
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
const char *parse_float(const char *at, const char *end, float *value);
const char *parse_double(const char *at, const char *end, double *value);
#ifdef __cplusplus
}
#endif

/* Of at most 18 digits. */
static inline const char *parse_integer(const char *at, const char *end, int64_t *value) {
    int negative = at < end && *at == '-';
    if (at < end && (negative || *at == '+')) at++;
    const char *first = at;
    uint64_t sum = 0;
    while (at < end && (unsigned)(*at - '0') < 10) sum = sum * 10 + (unsigned)(*at++ - '0');
    if (at == first || at - first > 18) return 0;
    *value = negative ? -(int64_t)sum : (int64_t)sum;
    return at;
}
