#include "import/gltf/gltf.h"

#include <meshoptimizer.h>
#include <nettle/base64.h>
#include <string.h>
#include <strings.h>

enum { MESHOPT_MAX_RATIO = 128 }; /* Its vertex codec reaches 64, on constant data. */

static Block decode_data_uri(Gltf *gltf, const json_t *object, const char *uri) {
    const char *text = strstr(uri, ";base64,");
    if (!text) return gltf_fail(gltf, object, "uri", "is a data URI that is not base64"), (Block){0};
    text += strlen(";base64,");
    size_t length = strlen(text), size = BASE64_DECODE_LENGTH(length);
    uint8_t *data = gltf_allocate_owned(gltf, size, 1);
    struct base64_decode_ctx context;
    base64_decode_init(&context);
    if (data && base64_decode_update(&context, &size, data, length, text)) return (Block){data, size};
    return gltf_fail(gltf, object, "uri", "is not valid base64"), (Block){0};
}

static void decode_percents(const char *uri, char *name) {
    while (*uri) {
        bool escaped = *uri == '%' && strspn(uri + 1, "0123456789abcdefABCDEF") >= 2;
        *name++ = (char)(escaped ? strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri);
        uri += escaped ? 3 : 1;
    }
}

void gltf_follow_uri(Gltf *gltf, const json_t *object, Block *data, const char **path) {
    const char *uri = gltf_text(gltf, object, "uri", "");
    *data = (Block){0}, *path = NULL;
    if (strncasecmp(uri, "data:", strlen("data:")) == 0) {
        *data = decode_data_uri(gltf, object, uri);
        return;
    }
    char *name = gltf_allocate(gltf, strlen(uri) + 1, 1);
    if (!name) return;
    decode_percents(uri, name);
    /* Some exporters do not escape a % that is part of the name. */
    gltf_check(gltf, importer_find(gltf->importer, gltf->json.path, name, path) &&
                         (*path || importer_find(gltf->importer, gltf->json.path, uri, path)));
    free(name);
}

static Block load_buffer(Gltf *gltf, const json_t *buffer, Block binary) {
    Block block = binary;
    const char *uri = gltf_text(gltf, buffer, "uri", NULL), *path = NULL;
    if (gltf_flag(gltf, gltf_extension(gltf, buffer, "EXT_meshopt_compression"), "fallback", false)) return (Block){0};
    if (uri) gltf_follow_uri(gltf, buffer, &block, &path);
    if (path && gltf_check(gltf, ARRAY_RESERVE(gltf->owned, gltf->owned.count + 1, gltf->error))) {
        Bytes bytes;
        if (gltf_check(gltf, file_read(path, &bytes, gltf->error))) gltf->owned.items[gltf->owned.count++] = bytes.data;
        block = (Block){(const uint8_t *)bytes.data, bytes.size};
    }
    if (uri && !block.data) gltf_fail(gltf, buffer, "uri", "names \"%.500s\", which is missing", uri);
    size_t length = gltf_size(gltf, buffer, "byteLength", block.size);
    if (block.data && length > block.size)
        gltf_fail(gltf, buffer, "byteLength", "is %zu, but the data is cut short at %zu bytes", length, block.size);
    return block;
}

/* `range` has the members buffer, byteOffset and byteLength. */
static Block slice(Gltf *gltf, const json_t *range, const Block *buffers) {
    uint32_t index = gltf_index(gltf, range, "buffer", gltf_list(gltf, "buffers"));
    size_t offset = gltf_size(gltf, range, "byteOffset", 0), length = gltf_size(gltf, range, "byteLength", 0);
    if (!gltf_require(gltf, range, "buffer") || gltf->failed || !buffers[index].data) return (Block){0};
    if (offset + length <= buffers[index].size) return (Block){buffers[index].data + offset, length};
    return gltf_fail(gltf, range, NULL, "runs past the end of its buffer"), (Block){0};
}

/* The library asserts on a count or a stride that does not suit the mode or the filter. */
static bool decode_meshopt(const char *mode, const char *filter, Block source, size_t count, size_t stride, void *out) {
    bool index_sized = stride == 2 || stride == 4;
    if (strcmp(mode, "TRIANGLES") == 0)
        return index_sized && count % 3 == 0 &&
               !meshopt_decodeIndexBuffer(out, count, stride, source.data, source.size);
    if (strcmp(mode, "INDICES") == 0)
        return index_sized && !meshopt_decodeIndexSequence(out, count, stride, source.data, source.size);
    if (strcmp(mode, "ATTRIBUTES") != 0 || stride % 4 ||
        meshopt_decodeVertexBuffer(out, count, stride, source.data, source.size))
        return false;
    if (strcmp(filter, "OCTAHEDRAL") == 0 && stride <= 8)
        meshopt_decodeFilterOct(out, count, stride);
    else if (strcmp(filter, "QUATERNION") == 0 && stride == 8)
        meshopt_decodeFilterQuat(out, count, stride);
    else if (strcmp(filter, "EXPONENTIAL") == 0)
        meshopt_decodeFilterExp(out, count, stride);
    else
        return strcmp(filter, "NONE") == 0;
    return true;
}

static Block unpack_meshopt(Gltf *gltf, const json_t *packed, const Block *buffers) {
    Block source = slice(gltf, packed, buffers);
    size_t count = gltf_size(gltf, packed, "count", 0), stride = gltf_size(gltf, packed, "byteStride", 0);
    const char *mode = gltf_text(gltf, packed, "mode", ""), *filter = gltf_text(gltf, packed, "filter", "NONE");
    if (!source.data || !stride || stride > 256 || count * stride > source.size * MESHOPT_MAX_RATIO)
        return gltf_fail(gltf, packed, NULL, "has a count or a stride that its data cannot hold"), (Block){0};
    uint8_t *data = gltf_allocate_owned(gltf, count, stride);
    if (!data || !decode_meshopt(mode, filter, source, count, stride, data))
        return gltf_fail(gltf, packed, NULL, "is damaged, or has an unknown mode or filter"), (Block){0};
    gltf->data_size += count * stride;
    return (Block){data, count * stride};
}

void gltf_load_views(Gltf *gltf, Block binary) {
    const json_t *buffer_list = gltf_list(gltf, "buffers"), *views = gltf_list(gltf, "bufferViews");
    Block *buffers = gltf_allocate_owned(gltf, json_array_size(buffer_list), sizeof *buffers);
    gltf->views = gltf_allocate_owned(gltf, json_array_size(views), sizeof *gltf->views);
    for (size_t i = 0; i < json_array_size(buffer_list) && !gltf->failed; i++) {
        buffers[i] = load_buffer(gltf, json_array_get(buffer_list, i), i ? (Block){0} : binary);
        gltf->data_size += buffers[i].size;
    }
    for (size_t i = 0; i < json_array_size(views) && !gltf->failed; i++) {
        const json_t *view = json_array_get(views, i), *packed = gltf_extension(gltf, view, "EXT_meshopt_compression");
        gltf->views[i] = packed ? unpack_meshopt(gltf, packed, buffers) : slice(gltf, view, buffers);
    }
}

Block gltf_view(Gltf *gltf, const json_t *object) {
    uint32_t index = gltf_index(gltf, object, "bufferView", gltf_list(gltf, "bufferViews"));
    if (!gltf_require(gltf, object, "bufferView") || gltf->failed) return (Block){0};
    if (!gltf->views[index].data)
        gltf_fail(gltf, object, "bufferView", "is in a buffer that has no data, or an unsupported compression");
    return gltf->views[index];
}
