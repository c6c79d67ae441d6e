/* cmocka, with the headers that it needs first. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#undef fail /* The library has a fail() of its own. */
#include "base/error.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Fails the test with a message, unless the condition holds. */
#define EXPECT(condition, ...)                                                                                         \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            print_error(__VA_ARGS__), print_error("\n");                                                               \
            _fail(__FILE__, __LINE__);                                                                                 \
            __builtin_unreachable();                                                                                   \
        }                                                                                                              \
    } while (0)

/* For a call that takes &error. */
#define EXPECT_OK(call, error) EXPECT(call, "%s:%d: %s", (error).file, (error).line, (error).message)

/* NaN is near nothing. */
#define EXPECT_NEAR(value, expected, tolerance)                                                                        \
    do {                                                                                                               \
        double found_value = (value), wanted_value = (expected);                                                       \
        EXPECT(__builtin_fabs(found_value - wanted_value) <= (tolerance), "%s is %.8g, not %.8g", #value, found_value, \
               wanted_value);                                                                                          \
    } while (0)
