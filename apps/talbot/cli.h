/* The command line. Functions that return an int give an exit status, and have said why if it is not 0. */
#pragma once
#include <stdio.h>
#include <talbot/talbot.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_SIGNALLED = 128 };
enum { MAX_OUTPUTS = 16, MAX_DEFINES = 256 };

typedef enum { RENDER = 1, INFO = 2, DEVICES = 4, DENOISE = 8 } Command;

typedef struct {
    const char *input;
    const char *outputs[MAX_OUTPUTS], *defines[MAX_DEFINES];
    size_t output_count;
    const char *report;
    talbot_scene_options scene;
    talbot_render_options render;
    uint32_t traced_pixel[2];
    bool traces_pixel, has_sun, denoise, quiet, json, help;
} Arguments;

int arguments_parse(Command command, char **words, Arguments *arguments);
void print_options(Command command);

int command_render(Arguments *arguments);
int command_denoise(Arguments *arguments);
int command_info(Arguments *arguments);
int command_devices(Arguments *arguments);

/* Prints one line to standard error, and returns status. */
int complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
int exit_status(talbot_status status, const talbot_error *error);

/* Every file that a command will write. */
typedef struct {
    char *paths[MAX_OUTPUTS * TALBOT_LAYER_COUNT + 1];
    size_t count;
    char default_names[2][256];
    bool defaulted;
} Outputs;

/* Without -o, gives arguments a PNG and an EXR whose names are free; a second call chooses them afresh.
 * Checks that all files can be written and that no two are the same. */
int outputs_plan(Outputs *outputs, Arguments *arguments, const char *default_suffix);
/* Refuses an output that would replace this file. */
int outputs_spare(const Outputs *outputs, const char *input);
/* Carries on after a failure, so that as much as possible is kept. */
int outputs_save(const Arguments *arguments, const talbot_image *image);
void outputs_free(Outputs *outputs);

typedef struct {
    bool quiet, terminal, drawn;
    double start, start_fraction, last_shown;
} Progress;

/* From here on, the first interrupt stops the render, and the second the program. */
Progress progress_begin(bool quiet);
talbot_progress progress_update;
/* Returns the signal that arrived, or 0. */
int progress_end(Progress *progress);
