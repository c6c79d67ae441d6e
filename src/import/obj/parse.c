#include "import/obj/parse.h"

#include "base/parallel.h"
#include "image/pixel.h"
#include "import/lines.h"
#include "import/mesh.h"
#include "import/number.h"
#include "import/source.h"

#include <limits.h>

enum { LINE_FACE = OBJ_ARRAYS, LINE_STATEMENT, LINE_EMPTY };

/* A chunk's text, and how many of each array's entries and of lines come before it. */
typedef struct {
    Span text;
    size_t counts[OBJ_ARRAYS], lines;
} Cursor;

typedef struct {
    const char *path, *start;
    ObjFile *file;
    Cursor *cursors;
} Parser;

/* Takes the keyword, unless the line is a statement. */
static int classify(Span *line) {
    if (!skip_blanks(line) || *line->at == '#') return LINE_EMPTY;
    Span rest = *line, word = take_word(&rest);
    int first = word.at[0] | 0x20, second = word.end - word.at == 2 ? word.at[1] | 0x20 : 0, kind = LINE_STATEMENT;
    if (word.end - word.at == 1) kind = first == 'v' ? OBJ_POSITION : first == 'f' ? LINE_FACE : kind;
    if (first == 'v') kind = second == 't' ? OBJ_UV : second == 'n' ? OBJ_NORMAL : kind;
    if (kind != LINE_STATEMENT) *line = rest;
    return kind;
}

static bool at_end(Span *line) { return !skip_blanks(line) || *line->at == '#'; }

static Location locate(const Parser *parser, Span line) {
    return (Location){parser->path, source_line(parser->start, line.at)};
}

static bool unexpected(const Parser *parser, Span line, const char *expected, Error *error) {
    Span word = take_word(&line);
    if (word.at == word.end) return fail_at(error, locate(parser, word), "expected %s, but the line ends", expected);
    return fail_at(error, locate(parser, word), "expected %s, but found \"%.*s\"", expected, span_length(word),
                   word.at);
}

static bool read_vertex(const Parser *parser, Span line, int array, size_t index, ObjChunk *chunk, Error *error) {
    size_t width = obj_array_width(array), count = 0, needed = array == OBJ_UV ? 1 : 3;
    float values[7] = {0};
    while (count < COUNT_OF(values) && take_float(&line, &values[count])) count++;
    if (count < needed || (count < COUNT_OF(values) && !at_end(&line))) {
        /* Exporters write NaN where they found no normal. It stays zero, which shades flat. */
        if (array == OBJ_NORMAL && !at_end(&line) && parse_float(line.at, line.end, values) && !isfinite(values[0]))
            return true;
        return unexpected(parser, line, "a finite number", error);
    }
    memcpy(parser->file->arrays[array] + width * index, values, width * sizeof(float));
    return array != OBJ_POSITION || count < 6 ||
           ARRAY_PUSH(chunk->colors, ((ObjColor){(uint32_t)index, {values[3], values[4], values[5]}}), error);
}

/* Reads v, v/vt, v//vn or v/vt/vn. */
static bool read_corner(const Parser *parser, const Cursor *cursor, Span *line, uint32_t corner[OBJ_ARRAYS],
                        Error *error) {
    static const char *const nouns[] = {"vertex", "texture coordinate", "normal"};
    const char *at = line->at;
    corner[OBJ_UV] = corner[OBJ_NORMAL] = NONE;
    for (int array = 0; array < OBJ_ARRAYS && (!array || (at < line->end && *at == '/')); array++) {
        int64_t number, total = (int64_t)parser->file->counts[array];
        const char *after = parse_integer(at += array > 0, line->end, &number);
        if (!after && !array) return unexpected(parser, *line, "the number of a vertex", error);
        if (!after) continue;
        at = after;
        if (array && !total) continue; /* Some exporters number what they do not write. */
        int64_t index = number < 0 ? (int64_t)cursor->counts[array] + number : number - 1;
        if (index < 0 || index >= total)
            return fail_at(error, locate(parser, *line), "a face names %s %lld, but there are %zu, counted from 1",
                           nouns[array], (long long)number, number < 0 ? cursor->counts[array] : (size_t)total);
        corner[array] = (uint32_t)index;
    }
    if (!ends_word(at, *line) && *at != '#') return unexpected(parser, *line, "a corner such as 1/2/3", error);
    line->at = at;
    return true;
}

static bool read_face(const Parser *parser, const Cursor *cursor, Span line, Faces *faces, Error *error) {
    size_t count = 0;
    for (uint32_t corner[OBJ_ARRAYS] = {0}; !at_end(&line); count++)
        if (!read_corner(parser, cursor, &line, corner, error) || !faces_add_corner(faces, count, corner, error))
            return false;
    if (count < 3 && line.end == cursor->text.at) return fail_at(error, locate(parser, line), "the file is cut short");
    return faces_end_polygon(faces, count, error);
}

static bool keep_statement(const Cursor *cursor, Span line, ObjChunk *chunk, Error *error) {
    ObjStatement statement = {span_copy(line, error), cursor->lines < INT_MAX ? (int)cursor->lines : INT_MAX,
                              faces_triangle_count(&chunk->faces)};
    if (statement.text && ARRAY_PUSH(chunk->statements, statement, error)) return true;
    free(statement.text);
    return false;
}

static bool read_chunk(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Parser *parser = context;
    Cursor cursor = parser->cursors[index];
    ObjChunk chunk = {.faces.width = OBJ_ARRAYS};
    bool ok = true;
    while (ok && cursor.text.at < cursor.text.end) {
        Span line = take_line(&cursor.text);
        int kind = classify(&line);
        cursor.lines++;
        if (kind < OBJ_ARRAYS) ok = read_vertex(parser, line, kind, cursor.counts[kind]++, &chunk, error);
        if (kind == LINE_FACE) ok = read_face(parser, &cursor, line, &chunk.faces, error);
        if (kind == LINE_STATEMENT) ok = keep_statement(&cursor, line, &chunk, error);
    }
    parser->file->chunks[index] = chunk;
    return ok;
}

/* Counts into the next chunk's cursor. */
static bool count_chunk(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    Cursor *cursors = ((Parser *)context)->cursors, cursor = {cursors[index].text};
    for (; cursor.text.at < cursor.text.end; cursor.lines++) {
        Span line = take_line(&cursor.text);
        int kind = classify(&line);
        if (kind < OBJ_ARRAYS) cursor.counts[kind]++;
    }
    memcpy(cursors[index + 1].counts, cursor.counts, sizeof cursor.counts);
    cursors[index + 1].lines = cursor.lines;
    return true;
}

static bool fix_chunk(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    ObjFile *file = context;
    return faces_fix_concave(&file->chunks[index].faces, file->arrays[OBJ_POSITION], error);
}

/* A backslash at the end of a line joins the next to it, except in a comment, where it ends a Windows path. The break
 * becomes a carriage return, which is a blank to the parser but still a line to source_line(). */
static void join_continued_lines(Bytes text) {
    for (char *at = text.data; (at = memchr(at, '\\', text.size - (size_t)(at - text.data))); at++) {
        size_t gap = strspn(at + 1, " \t\r") + 1;
        if (at[gap] != '\n') continue;
        const char *before = at;
        while (before > text.data && !strchr("#\r\n", before[-1])) before--;
        if (before == text.data || before[-1] != '#') memset(at, ' ', gap + 1), *at = '\r';
    }
}

static bool create_arrays(Parser *parser, Error *error) {
    ObjFile *file = parser->file;
    for (Cursor *cursor = parser->cursors + 1; cursor <= parser->cursors + file->chunk_count; cursor++) {
        cursor->lines += cursor[-1].lines;
        for (int array = 0; array < OBJ_ARRAYS; array++)
            file->counts[array] = cursor->counts[array] += cursor[-1].counts[array];
    }
    for (int array = 0; array < OBJ_ARRAYS; array++) {
        if (file->counts[array] > INT32_MAX) return fail(error, TALBOT_ERR_INPUT, "it has over %d vertices", INT32_MAX);
        if (!(file->arrays[array] = allocate(file->counts[array], obj_array_width(array) * sizeof(float), error)))
            return false;
    }
    return true;
}

/* Colours are sRGB, up to 1 or, if any is over 2, up to 255. A vertex without one is white. */
static bool gather_colors(ObjFile *file, Error *error) {
    float largest = -INFINITY;
    for (const ObjChunk *chunk = file->chunks; chunk < file->chunks + file->chunk_count; chunk++)
        for (size_t i = 0; i < 3 * chunk->colors.count; i++)
            largest = fmaxf(largest, chunk->colors.items[i / 3].rgb[i % 3]);
    if (largest < 0) return true;
    if (!(file->colors = allocate(file->counts[OBJ_POSITION], sizeof(float[4]), error))) return false;
    for (size_t i = 0; i < 4 * file->counts[OBJ_POSITION]; i++) file->colors[i] = 1;
    for (const ObjChunk *chunk = file->chunks; chunk < file->chunks + file->chunk_count; chunk++)
        for (size_t i = 0; i < 3 * chunk->colors.count; i++) {
            const ObjColor *color = &chunk->colors.items[i / 3];
            file->colors[4 * (size_t)color->position + i % 3] =
                srgb_to_linear(color->rgb[i % 3] / (largest > 2 ? 255 : 1));
        }
    return true;
}

static bool parse_text(const char *path, Bytes bytes, unsigned threads, ObjFile *file, Error *error) {
    lines_use_newlines(bytes);
    join_continued_lines(bytes);
    Span text = {bytes.data, bytes.data + bytes.size};
    size_t count = chunk_count(text);
    if (!(file->chunks = allocate(count, sizeof *file->chunks, error))) return false;
    file->chunk_count = count;
    Parser parser = {path, bytes.data, file, allocate(count + 1, sizeof(Cursor), error)};
    if (!parser.cursors) return false;
    for (size_t i = 0; i < count; i++) parser.cursors[i].text = take_chunk(&text);
    bool ok = parallel_for(threads, count, count_chunk, &parser, error) && create_arrays(&parser, error) &&
              parallel_for(threads, count, read_chunk, &parser, error);
    free(parser.cursors);
    return ok;
}

bool obj_parse(const char *path, unsigned threads, ObjFile *file, Error *error) {
    *file = (ObjFile){0};
    Bytes bytes;
    bool ok = source_read(path, &bytes, error) && parse_text(path, bytes, threads, file, error);
    free(bytes.data);
    return ok && parallel_for(threads, file->chunk_count, fix_chunk, file, error) && gather_colors(file, error);
}

void obj_free(ObjFile *file) {
    for (size_t i = 0; i < file->chunk_count; i++) {
        ObjChunk *chunk = &file->chunks[i];
        for (size_t k = 0; k < chunk->statements.count; k++) free(chunk->statements.items[k].text);
        faces_free(&chunk->faces), free(chunk->statements.items), free(chunk->colors.items);
    }
    for (int array = 0; array < OBJ_ARRAYS; array++) free(file->arrays[array]);
    free(file->colors), free(file->chunks);
    *file = (ObjFile){0};
}
