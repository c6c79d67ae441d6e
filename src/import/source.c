#include "import/source.h"

#include "base/memory.h"

#include <libdeflate.h>
#include <limits.h>
#include <string.h>

enum { GZIP_ALWAYS_ALLOWED = 16 << 20, LIKELY_RATIO = 16 };

static bool starts_with(Bytes bytes, const char *mark) {
    return bytes.size >= strlen(mark) && memcmp(bytes.data, mark, strlen(mark)) == 0;
}

/* The last four bytes are the unpacked size, unless the file is cut short, over 4 GiB or made of several members. */
static size_t guess_unpacked_size(Bytes packed) {
    uint32_t stated = 0;
    if (packed.size > sizeof stated) memcpy(&stated, packed.data + packed.size - sizeof stated, sizeof stated);
    return stated < packed.size * LIKELY_RATIO ? stated : packed.size * LIKELY_RATIO;
}

static bool unpack(struct libdeflate_decompressor *decompressor, Bytes packed, Bytes *out, Location where,
                   Error *error) {
    size_t capacity = guess_unpacked_size(packed), limit = packed.size * GZIP_MAX_RATIO;
    if (limit < GZIP_ALWAYS_ALLOWED) limit = GZIP_ALWAYS_ALLOWED;
    while (starts_with(packed, "\x1f\x8b")) {
        char *grown = reallocate(out->data, capacity + 1, 1, error);
        if (!grown) return false;
        out->data = grown;
        size_t read, written;
        enum libdeflate_result result = libdeflate_gzip_decompress_ex(
            decompressor, packed.data, packed.size, out->data + out->size, capacity - out->size, &read, &written);
        if (result == LIBDEFLATE_SUCCESS) {
            packed.data += read, packed.size -= read, out->size += written;
            out->data[out->size] = 0;
        } else if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
            return fail_at(error, where, "its gzip data is damaged or cut short");
        } else if (capacity >= limit) {
            return fail_at(error, where, "it unpacks to over %d times its size; unpack it first", GZIP_MAX_RATIO);
        } else {
            capacity = 4 * capacity + packed.size < limit ? 4 * capacity + packed.size : limit;
        }
    }
    return true;
}

static bool gunzip(Bytes *bytes, Location where, Error *error) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor) return fail(error, TALBOT_ERR_MEMORY, "out of memory for gzip");
    Bytes packed = *bytes;
    *bytes = (Bytes){0};
    bool ok = unpack(decompressor, packed, bytes, where, error);
    libdeflate_free_decompressor(decompressor);
    free(packed.data);
    return ok;
}

bool source_read(const char *path, Bytes *bytes, Error *error) {
    Location where = {path, 0};
    bool ok = file_read(path, bytes, error) && (!starts_with(*bytes, "\x1f\x8b") || gunzip(bytes, where, error));
    if (ok && (starts_with(*bytes, "\xff\xfe") || starts_with(*bytes, "\xfe\xff")))
        ok = fail_at(error, where, "it is UTF-16 text; save it as UTF-8");
    if (ok && starts_with(*bytes, "\xef\xbb\xbf")) memmove(bytes->data, bytes->data + 3, (bytes->size -= 3) + 1);
    if (!ok) free(bytes->data), *bytes = (Bytes){0};
    return ok;
}

int source_line(const char *start, const char *at) {
    size_t line = 1;
    for (; start < at; start++) line += *start == '\n' || (*start == '\r' && start[1] != '\n');
    return line < INT_MAX ? (int)line : INT_MAX;
}
