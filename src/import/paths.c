/* Finding the files that a scene names, and keeping track of those that it has read. */
#include "base/file.h"
#include "import/importer.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static bool exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0;
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Gives `name`, the end of `path`, the letter case of an entry of its folder: the first in order, if several match. */
static bool match_case(char *path, char *name) {
    char first = *name;
    *name = 0;
    DIR *folder = opendir(name == path ? "." : path);
    *name = first;
    if (!folder) return false;
    bool found = false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcasecmp(entry->d_name, name) == 0 && (!found || strcmp(entry->d_name, name) < 0))
            found = true, memcpy(name, entry->d_name, strlen(name));
    closedir(folder);
    return found;
}

static bool locate(const char *beside, const char *name, char path[PATH_MAX]) {
    int folder_length = name[0] == '/' ? 0 : (int)(path_name(beside) - beside);
    if (snprintf(path, PATH_MAX, "%.*s%s", folder_length, beside, name) >= PATH_MAX) return false;
    if (is_file(path)) return true;
    for (char *part = path + folder_length, *end; *part; part = end + 1) {
        end = part + strcspn(part, "/\\");
        bool last = !*end;
        *end = 0;
        if (end > part && !exists(path) && !match_case(path, part)) return false;
        if (last) break;
        *end = '/';
    }
    return is_file(path);
}

static bool record(Importer *importer, const char *path, const char **recorded) {
    TextList *files = &importer->scene->files;
    uint32_t index = name_map_get(&importer->files, path);
    if (index == NONE) {
        index = (uint32_t)files->count;
        char *copy = text_format(importer->error, "%s", path);
        if (!copy || !ARRAY_PUSH(*files, copy, importer->error)) return free(copy), false;
        if (!name_map_set(&importer->files, path, index, importer->error)) return false;
    }
    *recorded = files->items[index];
    return true;
}

bool importer_find(Importer *importer, const char *beside, const char *name, const char **path) {
    char found[PATH_MAX];
    *path = NULL;
    if (strstr(name, "://") || strlen(name) >= PATH_MAX) return true;
    if (locate(beside, name, found)) return record(importer, found, path);
    /* Exporters write the full path on the author's machine. Its longest ending that exists here is meant. */
    bool absolute = name[0] == '/' || name[0] == '\\' || (name[0] && name[1] == ':');
    for (const char *tail = name; absolute && (tail = strpbrk(tail, "/\\")); tail++)
        if (tail[1] != '/' && locate(beside, tail + 1, found))
            return record(importer, found, path) &&
                   importer_note(importer, (Location){beside, 0}, "\"%s\" stands for \"%s\"", found, name);
    return true;
}

bool importer_need(Importer *importer, const char *beside, const char *name, const char *what, Location where,
                   const char **path) {
    return importer_find(importer, beside, name, path) &&
           (*path || importer_problem(importer, where, "the %s \"%s\" is %s", what, name,
                                      strstr(name, "://") ? "a URL, and nothing is fetched" : "missing"));
}

bool importer_enter(Importer *importer, const char *path, Location from) {
    Error *error = importer->error;
    TextList *open = &importer->open_files;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_in(error, TALBOT_ERR_IO, ((Location){path, 0}), "cannot read it: %s", strerror(errno));
    if (open->count >= IMPORT_MAX_NESTING)
        return fail_at(error, from, "files may include each other at most %d deep", IMPORT_MAX_NESTING);
    if (++importer->entries > IMPORT_MAX_ENTRIES)
        return fail_at(error, from, "a scene may include files at most %d times", IMPORT_MAX_ENTRIES);
    char *identity = text_format(error, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    bool ok = identity && record(importer, path, &path);
    for (size_t i = 0; ok && i < open->count; i++)
        if (strcmp(open->items[i], identity) == 0) ok = fail_at(error, from, "\"%s\" includes itself", path);
    if (ok && ARRAY_PUSH(*open, identity, error)) return true;
    free(identity);
    return false;
}

void importer_leave(Importer *importer) { free(importer->open_files.items[--importer->open_files.count]); }
