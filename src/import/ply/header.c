#include "import/ply/header.h"

#include "import/number.h"

static PlyType type_named(Span word) {
    static const char *const names[][2] = {{"char", "int8"},     {"uchar", "uint8"},   {"short", "int16"},
                                           {"ushort", "uint16"}, {"int", "int32"},     {"uint", "uint32"},
                                           {"float", "float32"}, {"double", "float64"}};
    PlyType type = 0;
    while (type < PLY_NO_TYPE && !span_is(word, names[type][0]) && !span_is(word, names[type][1])) type++;
    return type;
}

static unsigned role_named(Span word, bool is_list) {
    static const char *const names[PLY_UNUSED][4] = {{"x"},
                                                     {"y"},
                                                     {"z"},
                                                     {"nx", "normal_x"},
                                                     {"ny", "normal_y"},
                                                     {"nz", "normal_z"},
                                                     {"u", "s", "texture_u", "texture_s"},
                                                     {"v", "t", "texture_v", "texture_t"},
                                                     {"red", "r", "diffuse_red"},
                                                     {"green", "g", "diffuse_green"},
                                                     {"blue", "b", "diffuse_blue"},
                                                     {"vertex_indices", "vertex_index"},
                                                     {"texcoord"}};
    for (unsigned role = 0; role < PLY_UNUSED; role++)
        for (size_t i = 0; i < COUNT_OF(names[0]) && names[role][i]; i++)
            if (is_list == (role >= PLY_INDICES) && span_is(word, names[role][i])) return role;
    return PLY_UNUSED;
}

static bool read_format(PlyHeader *header, Span line, Location where, Error *error) {
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    Span word = take_word(&line);
    for (header->encoding = 0; header->encoding < COUNT_OF(names); header->encoding++)
        if (span_is(word, names[header->encoding])) return true;
    return fail_at(error, where, "unknown PLY format \"%.*s\"", span_length(word), word.at);
}

static bool read_element(PlyHeader *header, Span line, Location where, Error *error) {
    static const char *const names[] = {"vertex", "face", "tristrips"};
    PlyElement element = {.name = take_word(&line)};
    while (element.kind < PLY_OTHER && !span_is(element.name, names[element.kind])) element.kind++;
    int64_t count;
    if (!skip_blanks(&line) || !ends_word(parse_integer(line.at, line.end, &count), line) || count < 0)
        return fail_at(error, where, "expected an element's name and count");
    if (header->elements.count == 64) return fail_at(error, where, "a PLY file may have at most 64 kinds of element");
    for (size_t i = 0; i < header->elements.count; i++)
        if (element.kind != PLY_OTHER && header->elements.items[i].kind == element.kind)
            return fail_at(error, where, "the element \"%s\" is declared twice", names[element.kind]);
    element.count = (size_t)count;
    return ARRAY_PUSH(header->elements, element, error);
}

static bool read_property(PlyHeader *header, Span line, Location where, Error *error) {
    if (!header->elements.count) return fail_at(error, where, "a property comes before any element");
    PlyElement *element = &header->elements.items[header->elements.count - 1];
    Span word = take_word(&line);
    bool is_list = span_is(word, "list");
    PlyProperty property = {.count_type = is_list ? type_named(take_word(&line)) : PLY_NO_TYPE};
    property.type = type_named(is_list ? take_word(&line) : word);
    if (property.type == PLY_NO_TYPE || (is_list && property.count_type >= PLY_F32))
        return fail_at(error, where, "a property's type is unknown, or a list's length is not an integer");
    property.role = role_named(take_word(&line), is_list);
    bool has_meaning = element->kind == PLY_VERTEX ? property.role < PLY_INDICES
                       : element->kind == PLY_FACE ? property.role >= PLY_COLOR
                                                   : element->kind == PLY_STRIPS && property.role == PLY_INDICES;
    if (!has_meaning || ply_has(element, property.role, 1)) property.role = PLY_UNUSED;
    element->roles |= 1u << property.role;
    return ARRAY_PUSH(element->properties, property, error);
}

static void read_comment(PlyHeader *header, Span line) {
    if (span_is(take_word(&line), "TextureFile")) header->texture = span_trimmed(line), header->texture_count++;
}

static bool check_elements(const PlyHeader *header, Location where, Error *error) {
    size_t room = (size_t)(header->body.end - header->body.at) + (header->encoding == PLY_ASCII);
    for (size_t i = 0; i < header->elements.count; i++) {
        const PlyElement *element = &header->elements.items[i];
        if (!element->count) continue;
        size_t least = 0;
        for (size_t k = 0; k < element->properties.count; k++) {
            PlyProperty property = element->properties.items[k];
            PlyType first = property.count_type == PLY_NO_TYPE ? property.type : property.count_type;
            least += header->encoding == PLY_ASCII ? 2 : ply_type_size(first);
        }
        if (!least) return fail_at(error, where, "an element has no properties");
        if (element->count > room / least)
            return fail_at(error, where, "the header claims %zu of \"%.*s\", but the file is too short for that",
                           element->count, span_length(element->name), element->name.at);
        room -= element->count * least;
        if (element->kind == PLY_VERTEX && !ply_has(element, PLY_POSITION, 3))
            return fail_at(error, where, "the vertices have no x, y and z");
        if ((element->kind == PLY_FACE || element->kind == PLY_STRIPS) && !ply_has(element, PLY_INDICES, 1))
            return fail_at(error, where, "the faces have no list of vertex_indices");
    }
    return true;
}

bool ply_read_header(const char *path, Bytes file, PlyHeader *header, Error *error) {
    *header = (PlyHeader){.body = {file.data, file.data + file.size}};
    bool has_format = false, has_magic = false;
    for (Location where = {path, 1}; header->body.at < header->body.end; where.line++) {
        Span line = take_line(&header->body), word = take_word(&line);
        if (word.at == word.end) continue;
        bool ok = true;
        if (!has_magic)
            ok = (has_magic = span_is(word, "ply")) ||
                 fail_at(error, where, "not a PLY file: it must start with \"ply\"");
        else if (span_is(word, "format"))
            ok = has_format = read_format(header, line, where, error);
        else if (span_is(word, "element"))
            ok = read_element(header, line, where, error);
        else if (span_is(word, "property"))
            ok = read_property(header, line, where, error);
        else if (span_is(word, "comment") || span_is(word, "obj_info"))
            read_comment(header, line);
        else if (span_is(word, "end_header"))
            return has_format ? check_elements(header, where, error)
                              : fail_at(error, where, "the header has no format");
        else
            ok = fail_at(error, where, "the header has the unknown keyword \"%.*s\"", span_length(word), word.at);
        if (!ok) return false;
    }
    return fail_at(error, ((Location){path, 0}), "the file ends before end_header");
}

void ply_header_free(PlyHeader *header) {
    for (size_t i = 0; i < header->elements.count; i++) free(header->elements.items[i].properties.items);
    free(header->elements.items);
}
