/* Mitsuba's binary meshes, versions 3 and 4: each a header and a zlib stream, then a table of their offsets. */
#include "import/mesh.h"
#include "import/mitsuba/reader.h"
#include "import/source.h"

#include <errno.h>
#include <stdio.h>
#include <zlib.h>

enum { MAGIC = 0x041c, HAS_NORMALS = 1, HAS_UVS = 2, HAS_COLORS = 8, FACE_NORMALS = 0x10, DOUBLES = 0x2000 };

typedef struct {
    FILE *file;
    Location where;
    uint64_t size;
    z_stream zlib;
    uint8_t buffer[1 << 15];
    double chunk[2048];
    Error *error;
} Stream;

static bool read_at(Stream *stream, uint64_t offset, void *value, size_t size) {
    return (offset < stream->size && fseeko(stream->file, (off_t)offset, SEEK_SET) == 0 &&
            fread(value, size, 1, stream->file) == 1) ||
           fail_at(stream->error, stream->where, "the serialized mesh is cut short");
}

static bool read_header(Stream *stream, uint64_t offset, uint16_t *version) {
    uint16_t header[2];
    if (!read_at(stream, offset, header, sizeof header)) return false;
    *version = header[1];
    return (header[0] == MAGIC && (*version == 3 || *version == 4)) ||
           fail_at(stream->error, stream->where, "this is not a serialized mesh of version 3 or 4");
}

static bool seek_part(Stream *stream, uint32_t part, uint16_t *version) {
    if (!read_header(stream, 0, version)) return false;
    if (part == 0) return true;
    uint32_t count;
    if (!read_at(stream, stream->size - sizeof count, &count, sizeof count)) return false;
    if (part >= count)
        return fail_at(stream->error, stream->where, "shape_index is %u, but the file has %u meshes", part, count);
    uint64_t offset = 0, width = *version == 4 ? 8 : 4;
    return read_at(stream, stream->size - sizeof count - width * (count - part), &offset, width) &&
           read_header(stream, offset, version);
}

/* size must fit 32 bits. */
static bool unpack(Stream *stream, void *to, size_t size) {
    z_stream *zlib = &stream->zlib;
    zlib->next_out = to, zlib->avail_out = (uInt)size;
    while (zlib->avail_out) {
        if (!zlib->avail_in) {
            zlib->next_in = stream->buffer;
            zlib->avail_in = (uInt)fread(stream->buffer, 1, sizeof stream->buffer, stream->file);
        }
        int status = inflate(zlib, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR) return fail(stream->error, TALBOT_ERR_MEMORY, "out of memory");
        if (status != Z_OK && (status != Z_STREAM_END || zlib->avail_out))
            return fail_at(stream->error, stream->where, "the serialized mesh is damaged or cut short");
    }
    return true;
}

/* Values of 4 bytes, or doubles to be made floats. They are dropped if `to` is NULL. */
static bool unpack_array(Stream *stream, void *to, size_t count, bool doubles) {
    double *chunk = stream->chunk;
    for (size_t done = 0, step; done < count; done += step) {
        step = count - done < COUNT_OF(stream->chunk) ? count - done : COUNT_OF(stream->chunk);
        if (!unpack(stream, chunk, step * (doubles ? 8 : 4))) return false;
        if (to && !doubles) memcpy((uint32_t *)to + done, chunk, 4 * step);
        for (size_t i = 0; to && doubles && i < step; i++) ((float *)to)[done + i] = (float)chunk[i];
    }
    return true;
}

static bool unpack_mesh(Stream *stream, uint16_t version, SceneMesh *mesh) {
    uint32_t flags;
    uint64_t counts[2];
    if (!unpack(stream, &flags, sizeof flags)) return false;
    for (char letter = 1; version == 4 && letter;)
        if (!unpack(stream, &letter, 1)) return false;
    if (!unpack(stream, counts, sizeof counts)) return false;
    if (12 * ((double)counts[0] + (double)counts[1]) > fmax(16 << 20, (double)stream->size * GZIP_MAX_RATIO))
        return fail_at(stream->error, stream->where,
                       "the file is too small for the %llu vertices and %llu triangles that it claims",
                       (unsigned long long)counts[0], (unsigned long long)counts[1]);
    /* Normals that stay zero make the shading flat. */
    unsigned extras = (flags & (HAS_NORMALS | FACE_NORMALS) ? MESH_NORMALS : 0) | (flags & HAS_UVS ? MESH_UVS : 0);
    size_t vertices = counts[0];
    bool doubles = flags & DOUBLES;
    if (!mesh_create(mesh, vertices, counts[1], extras, stream->error) ||
        !unpack_array(stream, mesh->positions, 3 * vertices, doubles) ||
        !unpack_array(stream, flags & FACE_NORMALS ? NULL : mesh->normals, flags & HAS_NORMALS ? 3 * vertices : 0,
                      doubles) ||
        !unpack_array(stream, mesh->uvs[0], flags & HAS_UVS ? 2 * vertices : 0, doubles) ||
        !unpack_array(stream, NULL, flags & HAS_COLORS ? 3 * vertices : 0, doubles) ||
        !unpack_array(stream, mesh->indices, 3 * counts[1], false))
        return false;
    for (size_t i = 0; i < 3 * counts[1]; i++)
        if (mesh->indices[i] >= vertices)
            return fail_at(stream->error, stream->where, "a triangle uses vertex %u, but there are only %zu",
                           mesh->indices[i], vertices);
    for (size_t i = 0; i < 3 * vertices; i++)
        if (!isfinite(mesh->positions[i]))
            return fail_at(stream->error, stream->where, "vertex %zu is not finite", i / 3);
    return true;
}

bool mitsuba_read_serialized(const char *path, uint32_t part, unsigned threads, SceneMesh *mesh, Error *error) {
    (void)threads;
    Stream stream = {fopen(path, "rb"), {path, 0}, .error = error};
    if (!stream.file) return fail_in(error, TALBOT_ERR_IO, stream.where, "cannot be read: %s", strerror(errno));
    if (fseeko(stream.file, 0, SEEK_END) == 0) stream.size = (uint64_t)ftello(stream.file);
    uint16_t version;
    bool ok = (inflateInit(&stream.zlib) == Z_OK || fail(error, TALBOT_ERR_MEMORY, "out of memory")) &&
              seek_part(&stream, part, &version) && unpack_mesh(&stream, version, mesh);
    inflateEnd(&stream.zlib), (void)fclose(stream.file);
    return ok;
}
