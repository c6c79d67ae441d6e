#include "import/obj/mtl.h"

#include "import/lines.h"
#include "import/source.h"

static MtlKey key_named(Span word) {
    static const char *const names[MTL_KEYS] = {"Ka",     "Kd",    "Ks",   "Ke",   "Tf",    "Ns",  "Ni",  "d",
                                                "Tr",     "illum", "Pr",   "Pm",   "Ps",    "Pc",  "Pcr", "aniso",
                                                "anisor", "bump",  "norm", "disp", "decal", "refl"};
    if (span_is(word, "Kn") || span_is(word, "normal")) return MTL_NORM;
    if (span_is(word, "Kt")) return MTL_TF;
    if (span_is(word, "opacity")) return MTL_D;
    MtlKey key = 0;
    while (key < MTL_KEYS && !span_is(word, names[key])) key++;
    return key;
}

/* The last word is never a number, since it is the file's name. */
static void take_floats(Span *line, float *values, size_t most) {
    for (Span rest = *line; most-- && take_float(&rest, values++) && skip_blanks(&rest);) *line = rest;
}

static uint32_t channel_named(Span word) {
    return span_is(word, "r")   ? CHANNEL_RED
           : span_is(word, "g") ? CHANNEL_GREEN
           : span_is(word, "b") ? CHANNEL_BLUE
           : span_is(word, "m") ? CHANNEL_ALPHA
                                : CHANNEL_LUMINANCE;
}

/* Leaves the file's name, which may hold spaces. */
static void take_map_options(Span *line, MtlMap *map) {
    static const char *const ignored[] = {"-blendu", "-blendv", "-boost", "-cc", "-texres", "-type", "-colorspace"};
    float offset[3] = {0}, scale[3] = {1, 1, 1}, range[2] = {0, 1}, turbulence[3];
    SceneTexture *texture = &map->texture;
    for (;;) {
        Span rest = *line, word = take_word(&rest);
        bool is_ignored = false;
        for (size_t i = 0; i < COUNT_OF(ignored); i++) is_ignored |= span_is(word, ignored[i]);
        if (is_ignored)
            take_word(&rest);
        else if (span_is(word, "-o"))
            take_floats(&rest, offset, 3);
        else if (span_is(word, "-s"))
            take_floats(&rest, scale, 3);
        else if (span_is(word, "-t"))
            take_floats(&rest, turbulence, 3);
        else if (span_is(word, "-mm"))
            take_floats(&rest, range, 2);
        else if (span_is(word, "-bm"))
            take_floats(&rest, &map->strength, 1);
        else if (span_is(word, "-imfchan"))
            texture->channel = channel_named(take_word(&rest));
        else if (span_is(word, "-clamp"))
            texture->wrap[0] = texture->wrap[1] = span_is(take_word(&rest), "on") ? WRAP_CLAMP : WRAP_REPEAT;
        else
            break;
        *line = rest;
    }
    /* The options act on the file's v, which runs up the image. The meshes' v runs down. */
    texture->uv_transform[0][0] = scale[0], texture->uv_transform[0][2] = offset[0];
    texture->uv_transform[1][1] = scale[1], texture->uv_transform[1][2] = 1 - scale[1] - offset[1];
    for (int i = 0; i < 3; i++) texture->bias[i] = range[0], texture->scale[i] = range[1];
}

static void map_free(MtlMap *map) {
    if (map) free(map->name);
    free(map);
}

static bool read_map(Span line, MtlSlot *slot, Location where, Error *error) {
    MtlMap map = {NULL, where.line, scene_texture_default(TEXTURE_IMAGE), 1};
    take_map_options(&line, &map);
    /* 3ds Max puts -bm after the name. */
    for (Span rest = line; skip_blanks(&rest);) {
        Span word = take_word(&rest);
        if (span_is(word, "-bm") && take_float(&rest, &map.strength)) rest.at = rest.end, line.end = word.at;
    }
    line = span_trimmed(line);
    if (line.end - line.at >= 2 && *line.at == '"' && line.end[-1] == '"') line.at++, line.end--;
    if (line.at == line.end || span_is(line, ".")) return true; /* What exporters write for an empty slot. */
    map_free(slot->map);
    if (!(slot->map = allocate(1, sizeof map, error))) return false;
    *slot->map = map;
    return (slot->map->name = span_copy(line, error)) != NULL;
}

static bool read_value(Importer *importer, Span line, MtlSlot *slot, Location where) {
    Span rest = line, word = take_word(&rest);
    if (span_is(word, "spectral")) return importer_problem(importer, where, "a spectral colour is unsupported");
    bool is_xyz = span_is(word, "xyz");
    if (is_xyz || span_is(word, "-halo")) line = rest;
    float v[3];
    size_t count = 0;
    while (count < 3 && take_float(&line, &v[count])) count++;
    if (!count || (count < 3 && skip_blanks(&line) && *line.at != '#')) {
        word = take_word(&line);
        return fail_at(importer->error, where, "expected a finite number, but found \"%.*s\"", span_length(word),
                       word.at);
    }
    if (count < 3) v[1] = v[2] = v[0];
    static const float rgb_from_xyz[3][3] = {
        {3.240479f, -1.537150f, -0.498535f}, {-0.969256f, 1.875991f, 0.041556f}, {0.055648f, -0.204043f, 1.057311f}};
    for (int i = 0; i < 3; i++)
        slot->value[i] = fmaxf(is_xyz ? (float)double3_dot(double3_from(rgb_from_xyz[i]), double3_from(v)) : v[i], 0);
    slot->given = true;
    return true;
}

static bool read_statement(Importer *importer, Span word, Span line, MtlMaterial *material, Location where) {
    bool is_map = word.end - word.at > 4 && span_is((Span){word.at, word.at + 4}, "map_");
    MtlKey key = key_named((Span){word.at + (is_map ? 4 : 0), word.end});
    if (key == MTL_KEYS)
        return span_is(word, "sharpness") ||
               importer_note(importer, where, "the MTL statement \"%.*s\" is ignored", span_length(word), word.at);
    return is_map || key >= MTL_BUMP ? read_map(line, &material->slots[key], where, importer->error)
                                     : read_value(importer, line, &material->slots[key], where);
}

static bool add_material(MtlLibrary *library, Span line, MtlMaterial material, Error *error) {
    char *name = span_copy(span_trimmed(line), error);
    bool ok = name && name_map_set(&library->names, name, (uint32_t)library->materials.count, error) &&
              ARRAY_PUSH(library->materials, material, error);
    free(name);
    return ok;
}

bool mtl_read(Importer *importer, const char *path, MtlLibrary *library) {
    Bytes bytes;
    if (!source_read(path, &bytes, importer->error)) return false;
    lines_use_newlines(bytes);
    Span text = {bytes.data, bytes.data + bytes.size};
    MtlMaterial blank = {path, strncmp(bytes.data, "# Blender", strlen("# Blender")) == 0};
    size_t first = library->materials.count;
    bool ok = true;
    for (Location where = {path, 1}; ok && text.at < text.end; where.line++) {
        Span line = take_line(&text), word = take_word(&line);
        if (word.at == word.end || *word.at == '#') continue;
        if (span_is(word, "newmtl"))
            ok = add_material(library, line, blank, importer->error);
        else if (library->materials.count > first)
            ok = read_statement(importer, word, line, &library->materials.items[library->materials.count - 1], where);
    }
    free(bytes.data);
    return ok;
}

void mtl_library_free(MtlLibrary *library) {
    for (size_t i = 0; i < library->materials.count; i++)
        for (MtlKey key = 0; key < MTL_KEYS; key++) map_free(library->materials.items[i].slots[key].map);
    free(library->materials.items);
    name_map_free(&library->names);
}
