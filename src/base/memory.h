/* Every allocation of ours goes through here, and is released with free(). */
#pragma once
#include "base/error.h"

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed. Never NULL on success, even for a count of 0. */
void *allocate(size_t count, size_t size, Error *error);
/* Not zeroed. Starts on a cache line, and asks for huge pages when large: for tables that rays read at random. */
void *allocate_aligned(size_t count, size_t size, Error *error);
/* On failure the old block stays valid. */
void *reallocate(void *block, size_t count, size_t size, Error *error);
char *text_format(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* A growing array. All zeros is empty. The macros evaluate `array` more than once. */
#define ARRAY(Type)                                                                                                    \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }
#define ARRAY_RESERVE(array, wanted, error)                                                                            \
    ((wanted) <= (array).capacity ||                                                                                   \
     array_grow((void *)&(array).items, &(array).capacity, wanted, sizeof *(array).items, error))
#define ARRAY_PUSH(array, value, error)                                                                                \
    (ARRAY_RESERVE(array, (array).count + 1, error) && ((array).items[(array).count] = (value), (array).count += 1))

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t size, Error *error);
