#include "gltf_files.h"

#include <stdio.h>

enum { ROOM = 8192 };
static char data[ROOM], views[ROOM], accessors[ROOM];
static size_t data_size, part_count;

void begin_gltf(void) {
    data_size = part_count = 0, views[0] = accessors[0] = 0;
    add_accessor(FLOATS(0, 0, 0, 1, 0, 0, 0, 1, 0), "VEC3", GL_F32, 3);
}

void add_part(const void *bytes, size_t size, const char *view_members, const char *accessor_members) {
    const char *comma = part_count++ ? "," : "";
    snprintf(views + strlen(views), ROOM - strlen(views), "%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu%s%s}", comma,
             data_size, size, *view_members ? "," : "", view_members);
    snprintf(accessors + strlen(accessors), ROOM - strlen(accessors), "%s{%s}", comma, accessor_members);
    memcpy(data + data_size, bytes, size);
    data_size += (size + 3) / 4 * 4;
}

void add_accessor(const void *bytes, size_t size, const char *type, int component_type, size_t count) {
    char members[128];
    snprintf(members, sizeof members, "'bufferView':%zu,'type':'%s','componentType':%d,'count':%zu", part_count, type,
             component_type, count);
    add_part(bytes, size, "", members);
}

void write_glb(const char *members) {
    char file[5 * ROOM] = "", *json = file + 20;
    int length = snprintf(
        json, 3 * ROOM,
        "{'asset':{'version':'2.0'},'buffers':[{'byteLength':%zu}],\n%s,\n'accessors':[%s],\n'bufferViews':[%s]}   ",
        data_size, members, accessors, views);
    for (char *quote = json; (quote = strchr(quote, '\''));) *quote = '"';
    uint32_t json_size = (uint32_t)length / 4 * 4, total = 28 + json_size + (uint32_t)data_size;
    memcpy(file, (uint32_t[]){0x46546c67, 2, total, json_size, 0x4e4f534a}, 20);
    memcpy(json + json_size, (uint32_t[]){(uint32_t)data_size, 0x4e4942}, 8);
    memcpy(json + json_size + 8, data, data_size);
    write_bytes("a.glb", file, total);
}

const Scene *import_glb(const char *members) {
    write_glb(members);
    return import_text("a.glb", NULL);
}

void expect_glb_refusal(const char *members, int line, const char *words) {
    write_glb(members);
    expect_refusal("a.glb", NULL, line, words);
}
