#include "import/weld.h"

#include "base/memory.h"

#include <string.h>

static uint32_t word_of(VertexArray array, size_t vertex, size_t k) {
    uint32_t word;
    memcpy(&word, (const char *)array.words + (vertex * array.width + k) * sizeof word, sizeof word);
    return word;
}

static uint64_t hash_of(const VertexArray *arrays, size_t array_count, size_t vertex) {
    uint64_t hash = 0;
    for (size_t i = 0; i < array_count; i++)
        for (size_t k = 0; k < arrays[i].width; k++)
            hash = (hash ^ hash >> 32 ^ word_of(arrays[i], vertex, k)) * 0x9e3779b97f4a7c15u;
    return hash;
}

static bool are_equal(const VertexArray *arrays, size_t array_count, size_t a, size_t b) {
    for (size_t i = 0; i < array_count; i++)
        for (size_t k = 0; k < arrays[i].width; k++)
            if (word_of(arrays[i], a, k) != word_of(arrays[i], b, k)) return false;
    return true;
}

uint32_t *weld(const VertexArray *arrays, size_t array_count, size_t vertex_count, size_t *distinct, Error *error) {
    if (vertex_count >= UINT32_MAX) return fail(error, TALBOT_ERR_INPUT, "a mesh has over 2^32 corners"), NULL;
    unsigned bits = 1;
    while ((size_t)1 << bits <= vertex_count + vertex_count / 4) bits++;
    size_t slots = (size_t)1 << bits;
    uint32_t *table = allocate(slots, sizeof *table, error); /* The first vertex of each kind, plus 1. */
    uint32_t *numbers = table ? allocate(vertex_count, sizeof *numbers, error) : NULL, count = 0;
    for (size_t i = 0; numbers && i < vertex_count; i++) {
        size_t slot = hash_of(arrays, array_count, i) >> (64 - bits);
        while (table[slot] && !are_equal(arrays, array_count, table[slot] - 1, i)) slot = (slot + 1) & (slots - 1);
        numbers[i] = table[slot] ? numbers[table[slot] - 1] : count++;
        if (!table[slot]) table[slot] = (uint32_t)i + 1;
    }
    free(table);
    *distinct = count;
    return numbers;
}
