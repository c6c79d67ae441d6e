#include "import/json_file.h"

#include "import/source.h"

#include <string.h>

bool json_file_parse(JsonFile *file, const char *path, const char *text, size_t size, size_t flags, Error *error) {
    json_error_t fault = {0};
    *file = (JsonFile){json_loadb(text, size, flags, &fault), path, text, size};
    if (file->root) return true;
    if (!fault.text[0] || json_error_code(&fault) == json_error_out_of_memory)
        return fail(error, TALBOT_ERR_MEMORY, "out of memory for JSON");
    return fail_at(error, ((Location){path, fault.line > 0 ? fault.line : 0}), "not valid JSON: %s", fault.text);
}

/* Counts the keys and values that come before the wanted one. Jansson keeps them in the order of the text. */
static bool count_before(json_t *node, const json_t *wanted, const char *wanted_key, size_t *count) {
    if (node == wanted && !json_object_get(node, wanted_key)) return true;
    ++*count;
    const char *key;
    size_t index;
    json_t *child;
    json_object_foreach(node, key, child) {
        if (node == wanted && wanted_key && strcmp(key, wanted_key) == 0) return true;
        ++*count;
        if (count_before(child, wanted, wanted_key, count)) return true;
    }
    json_array_foreach(node, index, child) {
        if (count_before(child, wanted, wanted_key, count)) return true;
    }
    return false;
}

/* Passes a key, a plain value, or the opening of an array or object, in text that is known to be valid. */
static const char *after_token(const char *at, const char *end) {
    if (*at == '[' || *at == '{') return at + 1;
    if (*at == '"') {
        for (at++; *at != '"'; at++) at += *at == '\\';
        return at + 1;
    }
    while (at < end && !strchr(",]}", *at)) at++;
    return at;
}

Location json_file_locate(const JsonFile *file, const json_t *value, const char *key) {
    size_t before = 0;
    if (!count_before(file->root, value, key, &before)) return (Location){file->path, 0};
    const char *at = file->text, *end = at + file->size;
    for (;; at = after_token(at, end)) {
        while (at < end && strchr(" \t\r\n,:]}", *at)) at++;
        if (at == end || !before--) return (Location){file->path, source_line(file->text, at)};
    }
}
