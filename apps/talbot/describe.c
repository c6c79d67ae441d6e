/* talbot info and talbot devices: the library's JSON, as it is or laid out for reading. */
#include "cli.h"

#include <jansson.h>
#include <string.h>

static void print_key(const char *key, int length, int width) {
    for (int i = 0; i < length || i < width; i++) putchar(i < length && key[i] != '_' ? key[i] : ' ');
}

static void print_value(json_t *value) {
    const char *key, *separator = "";
    size_t index;
    json_t *item;
    if (json_is_string(value)) fputs(json_string_value(value), stdout);
    if (json_is_number(value)) printf(json_is_integer(value) ? "%.0f" : "%.4g", json_number_value(value));
    if (json_is_null(value)) fputs("(unnamed)", stdout);
    if (json_is_array(value) && !json_array_size(value)) fputs("none", stdout);
    json_array_foreach(value, index, item) {
        fputs(!index ? "" : json_is_number(item) ? "," : ", ", stdout);
        print_value(item);
    }
    json_object_foreach(value, key, item) {
        if (json_is_integer(item) && !json_integer_value(item)) continue;
        fputs(separator, stdout);
        print_key(key, (int)strlen(key), (int)strlen(key) + 1);
        print_value(item);
        separator = "; ";
    }
}

static void print_scene(json_t *scene) {
    const char *key;
    json_t *value;
    json_object_foreach(scene, key, value) {
        if (json_is_null(value) || !strcmp(key, "warnings")) continue;
        const char *unit = strstr(key, "_bytes");
        print_key(key, (int)(unit ? (size_t)(unit - key) : strlen(key)), 20);
        if (unit)
            printf("%.1f MB", json_number_value(value) / 1e6);
        else
            print_value(value);
        putchar('\n');
    }
    size_t index;
    json_array_foreach(json_object_get(scene, "warnings"), index, value)
        complain(0, "warning: %s", json_string_value(value));
}

static void print_devices(json_t *devices) {
    printf("cpu    %.0f threads\n", json_number_value(json_object_get(devices, "cpu_threads")));
    size_t index;
    json_t *gpu;
    json_array_foreach(json_object_get(devices, "gpus"), index, gpu) {
        const char *kind = json_string_value(json_object_get(gpu, "kind"));
        const char *lacks = json_string_value(json_object_get(gpu, "lacks"));
        printf("gpu:%zu  %s, %s, %.1f GB", index, json_string_value(json_object_get(gpu, "name")), kind,
               json_number_value(json_object_get(gpu, "memory_bytes")) / 1e9);
        if (lacks) printf("; cannot render, as it lacks %s", lacks);
        puts(!lacks && !strcmp(kind, "software") ? "; runs only when named by number" : "");
    }
    if (!index) puts("No Vulkan device was found.");
    printf("Open Image Denoise was %s.\n", json_is_true(json_object_get(devices, "denoiser")) ? "found" : "not found");
}

/* Takes the text. */
static int print_description(char *text, bool as_json, void (*print)(json_t *)) {
    json_t *description = json_loads(text, 0, NULL);
    if (as_json) puts(text);
    talbot_text_destroy(text);
    if (!description) return complain(EXIT_FAILED, "out of memory");
    if (!as_json) print(description);
    json_decref(description);
    return 0;
}

int command_info(Arguments *arguments) {
    talbot_error error;
    talbot_scene *scene;
    char *text = NULL;
    talbot_status status = talbot_scene_load(arguments->input, &arguments->scene, &scene, &error);
    if (!status) status = talbot_scene_describe(scene, &text, &error);
    talbot_scene_destroy(scene);
    return status ? exit_status(status, &error) : print_description(text, arguments->json, print_scene);
}

int command_devices(Arguments *arguments) {
    talbot_error error;
    char *text;
    talbot_status status = talbot_devices_describe(&text, &error);
    return status ? exit_status(status, &error) : print_description(text, arguments->json, print_devices);
}
