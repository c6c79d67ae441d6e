#include "import/number.h"

#include <fast_float/fast_float.h>

template <typename Number> static const char *parse(const char *at, const char *end, Number *value) {
    if (end - at > 1 && at[0] == '+' && at[1] != '-') at++;
    fast_float::from_chars_result result = fast_float::from_chars(at, end, *value);
    return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

const char *parse_float(const char *at, const char *end, float *value) { return parse(at, end, value); }
const char *parse_double(const char *at, const char *end, double *value) { return parse(at, end, value); }
