#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

bool file_read(const char *path, Bytes *bytes, Error *error) {
    *bytes = (Bytes){0};
    Location where = {path, 0};
    struct stat status;
    /* Checked before opening, since opening a pipe would wait for ever. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail_in(error, TALBOT_ERR_IO, where, "cannot read it: not a regular file");
    FILE *file = fopen(path, "rb");
    if (!file) return fail_in(error, TALBOT_ERR_IO, where, "cannot read it: %s", strerror(errno));
    size_t size = (size_t)status.st_size;
    char *data = allocate(size + 1, 1, error);
    bool ok =
        data && (fread(data, 1, size, file) == size || fail_in(error, TALBOT_ERR_IO, where, "cannot read all of it"));
    fclose(file);
    if (ok)
        *bytes = (Bytes){data, size};
    else
        free(data);
    return ok;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_ends_with(const char *path, const char *ending) {
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length && strcasecmp(path + length - ending_length, ending) == 0;
}
