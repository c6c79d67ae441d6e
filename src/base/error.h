/* Inside the library, a function that can fail returns false or NULL and fills its last argument. */
#pragma once
#include <stdbool.h>
#include <talbot/talbot.h>

typedef talbot_error Error;

/* A place in the user's input. line counts from 1; 0 means the file as a whole. */
typedef struct {
    const char *file;
    int line;
} Location;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void error_set(Error *error, talbot_status status, Location where, const char *format, ...) PRINTF_LIKE(4);

static inline bool failed(void) { return false; }

/* All three are false, so that `return fail(...)` works. Macros let the static analyser see that. */
#define fail_in(error, status, where, ...) (error_set(error, status, where, __VA_ARGS__), failed())
#define fail(error, status, ...) fail_in(error, status, ((Location){0, 0}), __VA_ARGS__)
#define fail_at(error, where, ...) fail_in(error, TALBOT_ERR_INPUT, where, __VA_ARGS__)
