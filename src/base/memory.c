#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void *checked(void *block, size_t count, size_t size, Error *error) {
    if (!block)
        fail(error, TALBOT_ERR_MEMORY, "out of memory: needed %.0f MB more", (double)count * (double)size / 1e6);
    return block;
}

static bool overflows(size_t count, size_t size) { return size && count > PTRDIFF_MAX / size; }

void *allocate(size_t count, size_t size, Error *error) {
    return checked(overflows(count, size) ? NULL : calloc(count ? count : 1, size), count, size, error);
}

void *allocate_aligned(size_t count, size_t size, Error *error) {
    void *block = NULL;
    size_t bytes = count * size, alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    if (overflows(count, size) || posix_memalign(&block, alignment, bytes ? bytes : 1))
        return checked(NULL, count, size, error);
#ifdef MADV_HUGEPAGE
    if (alignment == HUGE_PAGE) madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

void *reallocate(void *block, size_t count, size_t size, Error *error) {
    size_t bytes = count * size;
    return checked(overflows(count, size) ? NULL : realloc(block, bytes ? bytes : 1), count, size, error);
}

char *text_format(Error *error, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text, strlen(format), 1, error);
}

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t size, Error *error) {
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < wanted) grown = wanted;
    void *items;
    memcpy((void *)&items, items_address, sizeof items);
    items = reallocate(items, grown, size, error);
    if (!items) return false;
    memcpy(items_address, (void *)&items, sizeof items);
    *capacity = grown;
    return true;
}
