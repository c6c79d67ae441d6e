#include "cli.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

void outputs_free(Outputs *outputs) {
    while (outputs->count) talbot_text_destroy(outputs->paths[--outputs->count]);
}

static int list_files(Outputs *outputs, const Arguments *arguments) {
    outputs_free(outputs);
    uint32_t layers = arguments->render.aovs | 1u << TALBOT_LAYER_COLOR;
    for (size_t i = 0; i < arguments->output_count; i++)
        for (talbot_layer layer = 0; layer < TALBOT_LAYER_COUNT; layer++) {
            if (!(layers >> layer & 1)) continue;
            talbot_error error;
            char **path = &outputs->paths[outputs->count];
            if (talbot_layer_path(arguments->outputs[i], layer, path, &error)) return exit_status(error.status, &error);
            outputs->count += *path != NULL;
        }
    return 0;
}

static bool any_exists(const Outputs *outputs) {
    struct stat status;
    for (size_t i = 0; i < outputs->count; i++)
        if (lstat(outputs->paths[i], &status) == 0) return true;
    return false;
}

/* How much of a file's name is left without its ending, .gz included. */
static int stem_length(const char *name) {
    enum { LONGEST = 200 }; /* Leaves room for a number and an AOV in a name of 255 bytes. */
    size_t length = strlen(name);
    if (length > 3 && !strcasecmp(name + length - 3, ".gz")) length -= 3;
    size_t dot = 0;
    for (size_t i = 0; i < length; i++)
        if (name[i] == '.') dot = i;
    if (dot) length = dot;
    return length > LONGEST ? LONGEST : (int)length;
}

static int choose_default_names(Outputs *outputs, Arguments *arguments, const char *suffix) {
    const char *slash = strrchr(arguments->input, '/'), *name = slash ? slash + 1 : arguments->input;
    outputs->defaulted = true;
    arguments->output_count = COUNT_OF(outputs->default_names);
    for (unsigned number = 1;; number++) {
        char numbering[16] = "";
        if (number > 1) snprintf(numbering, sizeof numbering, "-%u", number);
        for (size_t i = 0; i < arguments->output_count; i++) {
            snprintf(outputs->default_names[i], sizeof outputs->default_names[i], "%.*s%s%s.%s", stem_length(name),
                     name, suffix, numbering, i ? "exr" : "png");
            arguments->outputs[i] = outputs->default_names[i];
        }
        int status = list_files(outputs, arguments);
        if (status || !any_exists(outputs)) return status;
    }
}

int outputs_plan(Outputs *outputs, Arguments *arguments, const char *default_suffix) {
    int status = arguments->output_count && !outputs->defaulted
                     ? list_files(outputs, arguments)
                     : choose_default_names(outputs, arguments, default_suffix);
    if (status) return status;
    if (arguments->report) {
        if (!(outputs->paths[outputs->count] = strdup(arguments->report)))
            return complain(EXIT_FAILED, "out of memory");
        outputs->count++;
    }
    for (size_t i = 0; i < outputs->count; i++) {
        talbot_error error;
        if (talbot_check_writable(outputs->paths[i], &error)) return exit_status(error.status, &error);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (talbot_same_file(outputs->paths[earlier], outputs->paths[i]))
                return complain(EXIT_USAGE, "%s: two outputs would go to this file", outputs->paths[i]);
    }
    return outputs_spare(outputs, arguments->input);
}

int outputs_spare(const Outputs *outputs, const char *input) {
    for (size_t i = 0; i < outputs->count; i++)
        if (talbot_same_file(outputs->paths[i], input))
            return complain(EXIT_FAILED, "%s: will not overwrite it, since it is an input", outputs->paths[i]);
    return 0;
}

int outputs_save(const Arguments *arguments, const talbot_image *image) {
    int status = 0;
    for (size_t i = 0; i < arguments->output_count; i++) {
        talbot_error error;
        if (talbot_image_save(image, arguments->outputs[i], &error))
            status = exit_status(error.status, &error);
        else if (!arguments->quiet)
            fprintf(stderr, "Wrote %s\n", arguments->outputs[i]);
    }
    return status;
}
