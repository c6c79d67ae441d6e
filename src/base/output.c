#include "base/output.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char target[PATH_MAX];
    char temporary[PATH_MAX + 64]; /* Empty if the target is written directly. */
    int descriptor;
} Output;

static bool cannot_write(const char *path, int code, Error *error) {
    return fail_in(error, TALBOT_ERR_IO, ((Location){path, 0}), "cannot write it: %s", strerror(code));
}

static int folder_length(const char *path) { return (int)(path_name(path) - path); }

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* /dev/stdout may lead to a log file, which must not be replaced. */
static bool is_stream(const char *path, const struct stat *status) {
    struct stat stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (strncmp(path, "/dev/", 5) == 0 && fstat(descriptor, &stream) == 0 && is_same(&stream, status)) return true;
    return !S_ISREG(status->st_mode);
}

/* Makes the temporary file, unless the target is a stream. */
static bool begin(const char *path, Output *output, Error *error) {
    static atomic_uint serial;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    output->temporary[0] = 0;
    if (!exists && (errno != ENOENT || !*path_name(path))) return cannot_write(path, errno, error);
    if (exists && S_ISDIR(old.st_mode)) return cannot_write(path, EISDIR, error);
    if (exists && access(path, W_OK)) return cannot_write(path, errno, error);
    if (exists && is_stream(path, &old)) return true;
    if (!realpath(path, output->target)) snprintf(output->target, sizeof output->target, "%s", path);
    do {
        snprintf(output->temporary, sizeof output->temporary, "%.*s.talbot-%d-%u", folder_length(output->target),
                 output->target, (int)getpid(), serial++);
        output->descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (output->descriptor < 0 && errno == EEXIST);
    if (output->descriptor < 0) return cannot_write(path, errno, error);
    if (exists) fchmod(output->descriptor, old.st_mode & 0777);
    return true;
}

bool output_check(const char *path, Error *error) {
    Output output;
    if (!begin(path, &output, error)) return false;
    if (*output.temporary) close(output.descriptor), unlink(output.temporary);
    return true;
}

bool output_write(const char *path, FileWriter *write, const void *contents, Error *error) {
    Output output;
    if (!begin(path, &output, error)) return false;
    bool direct = !*output.temporary;
    FILE *file = direct ? fopen(path, "ab") : fdopen(output.descriptor, "wb");
    bool ok = file ? write(file, contents, error) : cannot_write(path, errno, error);
    if (file && (fflush(file) || ferror(file))) ok = cannot_write(path, errno, error);
    if (file && fclose(file) && ok) ok = cannot_write(path, errno, error);
    if (!ok) snprintf(error->file, sizeof error->file, "%s", path);
    if (direct) return ok;
    if (!file) close(output.descriptor);
    if (ok && rename(output.temporary, output.target)) ok = cannot_write(path, errno, error);
    if (!ok) unlink(output.temporary);
    return ok;
}

static bool same_inode(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && is_same(&a, &b);
}

bool same_file(const char *path, const char *other) {
    if (strcmp(path_name(path), path_name(other)) != 0) return same_inode(path, other);
    char folders[2][PATH_MAX];
    snprintf(folders[0], PATH_MAX, "%.*s.", folder_length(path), path);
    snprintf(folders[1], PATH_MAX, "%.*s.", folder_length(other), other);
    return same_inode(path, other) || same_inode(folders[0], folders[1]);
}
