#include "cli.h"

#include <signal.h>
#include <stdarg.h>
#include <string.h>

static const struct {
    const char *name, *operand, *job;
    Command command;
    int (*run)(Arguments *);
} COMMANDS[] = {{"render", "SCENE",
                 "Render a glTF, GLB, OBJ, PLY, Mitsuba XML, pbrt-v4 or Talbot JSON file, or a built-in scene", RENDER,
                 command_render},
                {"info", "SCENE", "Show what a scene holds and the memory that it needs", INFO, command_info},
                {"denoise", "IMAGE", "Denoise an earlier render; best from an EXR made with --aov albedo,normal",
                 DENOISE, command_denoise},
                {"devices", "", "List what can render", DEVICES, command_devices}};

int complain(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("talbot: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}

int exit_status(talbot_status status, const talbot_error *error) {
    if (status == TALBOT_OK) return 0;
    int code = status == TALBOT_ERR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
    if (!*error->file) return complain(code, "%s", error->message);
    if (!error->line) return complain(code, "%s: %s", error->file, error->message);
    return complain(code, "%s:%d: %s", error->file, error->line, error->message);
}

static void print_usage(FILE *stream) {
    fputs("Talbot, a physically based renderer.\n\n", stream);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        fprintf(stream, "  talbot %-7s %-5s  %s\n", COMMANDS[i].name, COMMANDS[i].operand, COMMANDS[i].job);
    fputs("  talbot --version\n\nBuilt-in scenes:", stream);
    for (size_t i = 0; talbot_builtin_scene(i); i++) fprintf(stream, " %s", talbot_builtin_scene(i));
    fputs("\n`talbot COMMAND --help` lists a command's options.\n", stream);
}

static int run_command(size_t index, char **words) {
    const char *name = COMMANDS[index].name, *operand = COMMANDS[index].operand;
    Arguments arguments;
    int status = arguments_parse(COMMANDS[index].command, words, &arguments);
    if (status) return status;
    if (arguments.help) {
        printf("Usage: talbot %s %s%s[OPTION]...\n%s.\n", name, operand, *operand ? " " : "", COMMANDS[index].job);
        print_options(COMMANDS[index].command);
        return 0;
    }
    if (*operand && !arguments.input)
        return complain(EXIT_USAGE, "%s is missing: talbot %s %s", operand, name, operand);
    return COMMANDS[index].run(&arguments);
}

static int dispatch(char **words) {
    if (!*words) return print_usage(stderr), EXIT_USAGE;
    if (!strcmp(*words, "--help") || !strcmp(*words, "-h") || !strcmp(*words, "help")) return print_usage(stdout), 0;
    if (!strcmp(*words, "--version")) return printf("talbot %s\n", talbot_version()), 0;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (!strcmp(*words, COMMANDS[i].name)) return run_command(i, words + 1);
    return complain(EXIT_USAGE, "there is no command \"%s\"; see talbot --help", *words);
}

int main(int count, char **words) {
    /* Neither a closed pipe for the messages nor a file size limit should end the program before it has cleaned up. */
    signal(SIGPIPE, SIG_IGN), signal(SIGXFSZ, SIG_IGN);
    int status = dispatch(count ? words + 1 : words);
    if ((fflush(stdout) || ferror(stdout)) && !status) return complain(EXIT_FAILED, "cannot write to standard output");
    return status;
}
