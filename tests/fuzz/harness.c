/* Imports each input as a file. Sanitizers find the crashes and leaks; this finds refusals that say nothing. */
#include "base/file.h"
#include "import/import.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/talbot-fuzz-XXXXXX";

static const char *scratch_path(const char *name) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void write_scratch(const char *name, const void *data, size_t size) {
    unlink(scratch_path(name)); /* Truncating a file in place makes some file systems wait for the disk. */
    FILE *file = fopen(scratch_path(name), "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0) abort();
}

static void for_each_file(const char *path, void (*visit)(const char *name)) {
    DIR *entries = opendir(path);
    if (!entries) abort();
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.') visit(entry->d_name);
    closedir(entries);
}

static void copy_in(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", BESIDE, name);
    Bytes bytes;
    if (!file_read(path, &bytes, &(Error){0})) abort();
    write_scratch(name, bytes.data, bytes.size);
    free(bytes.data);
}

static void remove_scratch(const char *name) { unlink(scratch_path(name)); }

static void clean_up(void) {
    for_each_file(folder, remove_scratch);
    rmdir(folder);
}

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count, (void)arguments;
    if (!mkdtemp(folder) || atexit(clean_up) != 0) abort();
    for_each_file(BESIDE, copy_in);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    write_scratch(INPUT, data, size);
    ImportOptions options = {.threads = 1, .lenient = size & 1, .animated = true, .time = 0.5};
    options.variant = size % 8 == 0 ? "0" : NULL;
    Scene scene;
    Error error = {0};
    if (!import_scene(scratch_path(SCENE), &options, &scene, &error) && (!error.status || !error.message[0])) abort();
    scene_free(&scene);
    return 0;
}
