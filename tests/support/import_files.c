#include "support/import_files.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

ImportOptions import_options = {.threads = 2};
static char folder[] = "/tmp/talbot-test-XXXXXX";
static Scene scene;

int scratch_create(void **state) {
    (void)state;
    return mkdtemp(folder) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int scratch_remove(void **state) {
    (void)state;
    scene_free(&scene);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void write_bytes(const char *name, const void *bytes, size_t size) {
    FILE *file = fopen(scratch_path(name), "wb");
    EXPECT(file, "cannot write %s", name);
    size_t written = fwrite(bytes, 1, size, file);
    EXPECT(fclose(file) == 0 && written == size, "cannot write %s", name);
}

void write_text(const char *name, const char *text) { write_bytes(name, text, strlen(text)); }

static bool try_import(const char *name, const char *text, Error *error) {
    if (text) write_text(name, text);
    scene_free(&scene);
    return import_scene(scratch_path(name), &import_options, &scene, error);
}

const Scene *import_text(const char *name, const char *text) {
    Error error = {0};
    EXPECT_OK(try_import(name, text, &error), error);
    return &scene;
}

void expect_refusal(const char *name, const char *text, int line, const char *words) {
    Error error = {0};
    EXPECT(!try_import(name, text, &error), "%s was accepted, in spite of \"%s\"", name, words);
    EXPECT(error.status == TALBOT_ERR_INPUT && error.file[0] && error.line == line && strstr(error.message, words),
           "expected \"%s\" at line %d, but got %s:%d: %s", words, line, error.file, error.line, error.message);
}
