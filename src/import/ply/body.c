/* Text is read in chunks on several threads, one record a line. Binary data is one chunk. */
#include "import/ply/body.h"

#include "base/parallel.h"
#include "image/pixel.h"
#include "import/mesh.h"
#include "import/number.h"
#include "import/polygon.h"
#include "import/source.h"

/* A face's corner. Only the vertex is kept, unless faces have texture coordinates or colours of their own. */
typedef struct {
    uint32_t vertex;
    float uv[2], color[3];
} Corner;

enum { CORNER_WORDS = sizeof(Corner) / sizeof(uint32_t) };

typedef struct {
    Span text;
    size_t first_record, record_count, first_triangle;
    Faces faces;
} Chunk;

typedef struct {
    const char *path, *start;
    const PlyHeader *header;
    SceneMesh *mesh;
    Chunk *chunks;
    size_t chunk_count;
    unsigned corner_extras; /* MESH_UVS and MESH_COLORS. */
} Body;

typedef struct {
    const Body *body;
    PlyEncoding encoding;
    Span rest; /* Of the line, or of the binary data. */
    ARRAY(double) indices, uvs;
    Error *error;
} Reader;

static Location reader_location(const Reader *reader) {
    return (Location){reader->body->path,
                      reader->encoding == PLY_ASCII ? source_line(reader->body->start, reader->rest.at) : 0};
}

static bool read_text(Reader *reader, PlyType type, double *value) {
    Span *line = &reader->rest;
    if (!skip_blanks(line))
        return fail_at(reader->error, reader_location(reader), "the line has fewer numbers than the header declares");
    int64_t whole = 0;
    const char *after = type < PLY_F32 ? parse_integer(line->at, line->end, &whole) : NULL;
    if (ends_word(after, *line))
        *value = (double)whole;
    else if (!ends_word(after = parse_double(line->at, line->end, value), *line)) {
        Span word = take_word(line);
        return fail_at(reader->error, reader_location(reader), "expected a number, but found \"%.*s\"",
                       span_length(word), word.at);
    }
    line->at = after;
    return true;
}

static bool read_binary(Reader *reader, PlyType type, double *value) {
    size_t size = ply_type_size(type);
    if ((size_t)(reader->rest.end - reader->rest.at) < size)
        return fail_at(reader->error, reader_location(reader), "the file is cut short");
    union {
        uint64_t bits;
        int8_t i8;
        int16_t i16;
        int32_t i32;
        float f32;
        double f64;
    } raw = {0};
    for (size_t i = 0; i < size; i++)
        raw.bits |= (uint64_t)(uint8_t)reader->rest.at[i]
                    << 8 * (reader->encoding == PLY_BIG_ENDIAN ? size - 1 - i : i);
    reader->rest.at += size;
    switch (type) {
    case PLY_I8: *value = raw.i8; break;
    case PLY_I16: *value = raw.i16; break;
    case PLY_I32: *value = raw.i32; break;
    case PLY_F32: *value = raw.f32; break;
    case PLY_F64: *value = raw.f64; break;
    default: *value = (uint32_t)raw.bits;
    }
    return true;
}

static bool read_value(Reader *reader, PlyType type, double *value) {
    return reader->encoding == PLY_ASCII ? read_text(reader, type, value) : read_binary(reader, type, value);
}

static bool read_list(Reader *reader, PlyProperty property) {
    double length, value;
    if (!read_value(reader, property.count_type, &length)) return false;
    if (!(length >= 0 && length <= (double)(reader->rest.end - reader->rest.at)))
        return fail_at(reader->error, reader_location(reader), "a list claims %g items, which are not there", length);
    for (size_t i = 0; i < (size_t)length; i++)
        if (!read_value(reader, property.type, &value) ||
            (property.role == PLY_INDICES && !ARRAY_PUSH(reader->indices, value, reader->error)) ||
            (property.role == PLY_CORNER_UVS && !ARRAY_PUSH(reader->uvs, value, reader->error)))
            return false;
    return true;
}

/* Colours stored as integers are sRGB, and those stored as floats are linear. */
static float color_from(double value, PlyType type) {
    if (type >= PLY_F32) return (float)fmax(value, 0);
    return srgb_to_linear((float)(value / (type == PLY_U16 ? UINT16_MAX : UINT8_MAX)));
}

static bool read_properties(Reader *reader, const PlyElement *element, float values[PLY_INDICES]) {
    reader->indices.count = reader->uvs.count = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        PlyProperty property = element->properties.items[i];
        double value = 0;
        if (!(property.count_type == PLY_NO_TYPE ? read_value(reader, property.type, &value)
                                                 : read_list(reader, property)))
            return false;
        if (property.role < PLY_INDICES)
            values[property.role] = property.role >= PLY_COLOR ? color_from(value, property.type) : (float)value;
    }
    return reader->encoding != PLY_ASCII || !skip_blanks(&reader->rest) ||
           fail_at(reader->error, reader_location(reader), "the line has more numbers than the header declares");
}

static bool store_vertex(const Reader *reader, size_t index, const float values[PLY_INDICES]) {
    SceneMesh *mesh = reader->body->mesh;
    const float *normal = values + PLY_NORMAL;
    if (!isfinite((double)values[0] + values[1] + values[2] + values[PLY_UV] + values[PLY_UV + 1]))
        return fail_at(reader->error, reader_location(reader), "a coordinate of vertex %zu is not finite", index);
    memcpy(mesh->positions + 3 * index, values + PLY_POSITION, sizeof(float[3]));
    /* Tools write NaN where they could not estimate a normal. It stays zero, which shades flat. */
    if (mesh->normals && isfinite(normal[0] + normal[1] + normal[2]))
        memcpy(mesh->normals + 3 * index, normal, sizeof(float[3]));
    if (mesh->uvs[0]) memcpy(mesh->uvs[0] + 2 * index, values + PLY_UV, sizeof(float[2]));
    if (mesh->colors)
        memcpy(mesh->colors + 4 * index, values + PLY_COLOR, sizeof(float[3])), mesh->colors[4 * index + 3] = 1;
    return true;
}

static bool store_polygon(const Reader *reader, const double *indices, size_t count, const float *color, Faces *faces) {
    uint32_t vertex_count = reader->body->mesh->vertex_count;
    for (size_t k = 0; k < count; k++) {
        if (!(indices[k] >= 0 && indices[k] < vertex_count))
            return fail_at(reader->error, reader_location(reader), "a face names vertex %.0f, but there are %u",
                           indices[k], vertex_count);
        Corner corner = {.vertex = (uint32_t)indices[k], .color = {color[0], color[1], color[2]}};
        for (size_t i = 0; i < 2 && 2 * k + i < reader->uvs.count; i++)
            corner.uv[i] = (float)reader->uvs.items[2 * k + i];
        uint32_t words[CORNER_WORDS];
        memcpy(words, &corner, sizeof corner);
        if (!faces_add_corner(faces, k, words, reader->error)) return false;
    }
    return faces_end_polygon(faces, count, reader->error);
}

/* An index of -1 starts a new strip. */
static bool store_strips(const Reader *reader, const float *color, Faces *faces) {
    const double *indices = reader->indices.items;
    for (size_t i = 0, length = 0; i < reader->indices.count; i++) {
        length = indices[i] == -1 ? 0 : length + 1;
        if (length < 3) continue;
        const double triangle[] = {indices[i - 1 - length % 2], indices[i - 2 + length % 2], indices[i]};
        if (!store_polygon(reader, triangle, 3, color, faces)) return false;
    }
    return true;
}

static bool read_record(Reader *reader, const PlyElement *element, size_t index, Chunk *chunk) {
    for (Span line = {0}; reader->encoding == PLY_ASCII && !skip_blanks(&line);)
        reader->rest = line = take_line(&chunk->text);
    float values[PLY_INDICES] = {0};
    if (!read_properties(reader, element, values)) return false;
    switch (element->kind) {
    case PLY_VERTEX: return store_vertex(reader, index, values);
    case PLY_FACE:
        return store_polygon(reader, reader->indices.items, reader->indices.count, values + PLY_COLOR, &chunk->faces);
    case PLY_STRIPS: return store_strips(reader, values + PLY_COLOR, &chunk->faces);
    default: return true;
    }
}

static bool read_chunk(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Body *body = context;
    Chunk chunk = body->chunks[index]; /* A copy, so that threads do not write to the same cache line. */
    Reader reader = {.body = body, .encoding = body->header->encoding, .rest = chunk.text, .error = error};
    size_t record = chunk.first_record, end = record + chunk.record_count, element_start = 0;
    bool ok = true;
    for (size_t i = 0; i < body->header->elements.count; i++) {
        const PlyElement *element = &body->header->elements.items[i];
        for (; ok && record < end && record < element_start + element->count; record++)
            ok = read_record(&reader, element, record - element_start, &chunk);
        element_start += element->count;
    }
    body->chunks[index].faces = chunk.faces;
    free(reader.indices.items), free(reader.uvs.items);
    return ok;
}

static bool count_records(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    Chunk *chunk = &((Body *)context)->chunks[index];
    size_t count = 0;
    for (Span text = chunk->text; text.at < text.end;) {
        Span line = take_line(&text);
        count += skip_blanks(&line);
    }
    chunk->record_count = count;
    return true;
}

static bool cut_into_chunks(Body *body, unsigned threads, Error *error) {
    const PlyHeader *header = body->header;
    Span text = header->body;
    bool ascii = header->encoding == PLY_ASCII;
    size_t declared = 0, found = 0, count = ascii ? chunk_count(text) : 1;
    for (size_t i = 0; i < header->elements.count; i++) declared += header->elements.items[i].count;
    if (!(body->chunks = allocate(count, sizeof *body->chunks, error))) return false;
    body->chunk_count = count;
    for (size_t i = 0; i < count; i++)
        body->chunks[i] = (Chunk){ascii ? take_chunk(&text) : text, .record_count = declared,
                                  .faces.width = body->corner_extras ? CORNER_WORDS : 1};
    if (ascii && !parallel_for(threads, count, count_records, body, error)) return false;
    for (size_t i = 0; i < count; i++) body->chunks[i].first_record = found, found += body->chunks[i].record_count;
    return found >= declared || fail_at(error, ((Location){body->path, source_line(body->start, header->body.end)}),
                                        "the file is cut short: it has %zu of its %zu lines of data", found, declared);
}

static bool create_vertices(Body *body, Error *error) {
    size_t count = 0;
    unsigned extras = 0;
    for (size_t i = 0; i < body->header->elements.count; i++) {
        const PlyElement *element = &body->header->elements.items[i];
        unsigned has = (ply_has(element, PLY_NORMAL, 3) ? MESH_NORMALS : 0) |
                       (ply_has(element, PLY_COLOR, 3) ? MESH_COLORS : 0) |
                       (ply_has(element, PLY_UV, 2) || ply_has(element, PLY_CORNER_UVS, 1) ? MESH_UVS : 0);
        if (element->kind == PLY_VERTEX) count = element->count, extras = has;
        if (element->kind == PLY_FACE) body->corner_extras = has;
    }
    body->corner_extras &= ~(extras & MESH_COLORS);
    return mesh_create(body->mesh, count, 0, extras | body->corner_extras, error);
}

static bool place_triangles(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Body *body = context;
    Faces *faces = &body->chunks[index].faces;
    if (!faces_fix_concave(faces, body->mesh->positions, error)) return false;
    uint32_t *indices = body->mesh->indices + 3 * body->chunks[index].first_triangle;
    for (size_t i = 0; i < faces->words.count; i += faces->width) *indices++ = faces->words.items[i];
    return true;
}

static bool join_triangles(Body *body, unsigned threads, Error *error) {
    size_t count = 0;
    for (size_t i = 0; i < body->chunk_count; i++)
        body->chunks[i].first_triangle = count, count += faces_triangle_count(&body->chunks[i].faces);
    return mesh_resize_triangles(body->mesh, count, error) &&
           parallel_for(threads, body->chunk_count, place_triangles, body, error);
}

static bool apply_corner_extras(const Body *body, Error *error) {
    SceneMesh *mesh = body->mesh;
    if (!mesh_unweld(mesh, error)) return false;
    for (size_t i = 0, vertex = 0; i < body->chunk_count; i++) {
        const Faces *faces = &body->chunks[i].faces;
        for (size_t k = 0; k < faces->words.count; k += faces->width, vertex++) {
            Corner corner;
            memcpy(&corner, faces->words.items + k, sizeof corner);
            if (body->corner_extras & MESH_UVS) memcpy(mesh->uvs[0] + 2 * vertex, corner.uv, sizeof corner.uv);
            if (body->corner_extras & MESH_COLORS) memcpy(mesh->colors + 4 * vertex, corner.color, sizeof corner.color);
        }
    }
    return true;
}

bool ply_read_body(const char *path, Bytes file, const PlyHeader *header, bool smooth, unsigned threads,
                   SceneMesh *mesh, Error *error) {
    Body body = {.path = path, .start = file.data, .header = header, .mesh = mesh};
    bool ok = create_vertices(&body, error) && cut_into_chunks(&body, threads, error) &&
              parallel_for(threads, body.chunk_count, read_chunk, &body, error) &&
              join_triangles(&body, threads, error);
    if (ok && smooth && !mesh->normals) {
        ok = mesh_smooth_normals(mesh, error);
        if (ok && mesh_normals_blur_edges(mesh)) free(mesh->normals), mesh->normals = NULL;
    }
    ok = ok && (!body.corner_extras || apply_corner_extras(&body, error));
    for (size_t i = 0; i < body.chunk_count; i++) faces_free(&body.chunks[i].faces);
    free(body.chunks);
    return ok;
}
