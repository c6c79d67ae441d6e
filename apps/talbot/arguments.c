/* The options: one table for parsing and for --help. The library judges their ranges. */
#include "cli.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct Option Option;
/* False if text is not what the option takes. field is the member of arguments that the table names. */
typedef bool Parser(const Option *option, const char *text, void *field, Arguments *arguments);

struct Option {
    const char *name, *value; /* A flag has no value. Without a name, help is a heading. */
    unsigned commands;
    Parser *parse;
    size_t offset;
    const char *help;
};

#define PARSER(name)                                                                                                   \
    static bool name(const Option *option __attribute__((unused)), const char *text __attribute__((unused)),           \
                     void *field __attribute__((unused)), Arguments *arguments __attribute__((unused)))

/* How many finite numbers text holds between commas; 0 if it holds anything else, or too many. */
static size_t read_numbers(const char *text, double *values, size_t most) {
    for (size_t count = 0; count < most; count++) {
        char *end;
        values[count] = strtod(text, &end);
        if (end == text || !isfinite(values[count]) || (*end && *end != ',')) return 0;
        if (!*end) return count + 1;
        text = end + 1;
    }
    return 0;
}

static bool read_whole_numbers(const char *text, char separator, uint32_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *end;
        long long value = strtoll(text, &end, 10);
        if (end == text || value < 0 || value > INT32_MAX || *end != (i + 1 < count ? separator : 0)) return false;
        values[i] = (uint32_t)value, text = end + 1;
    }
    return true;
}

static size_t items_in(const char *list) {
    size_t count = 1;
    for (; *list; list++) count += *list == ',';
    return count;
}

/* The place of text among names such as "a|b|c", or -1. */
static int choice_among(const char *names, const char *text, size_t length) {
    for (int index = 0;; index++) {
        size_t name_length = strcspn(names, "|");
        if (name_length == length && strncasecmp(names, text, length) == 0) return index;
        if (!names[name_length]) return -1;
        names += name_length + 1;
    }
}

PARSER(flag) { return *(bool *)field = true; }
PARSER(word) { return *(*(const char **)field = text); }
PARSER(numbers) { return read_numbers(text, field, items_in(option->value)) == items_in(option->value); }
PARSER(positive) { return read_numbers(text, field, 1) && *(double *)field > 0; }
PARSER(count) { return read_whole_numbers(text, 0, field, 1) && *(uint32_t *)field > 0; }
PARSER(choice) { return (*(int *)field = choice_among(option->value, text, strlen(text))) >= 0; }
PARSER(crop) { return read_whole_numbers(text, ',', field, 4) && arguments->render.crop[2]; }
PARSER(pixel) { return arguments->traces_pixel = read_whole_numbers(text, ',', field, 2); }

PARSER(size) {
    uint32_t sides[2];
    if (!read_whole_numbers(text, strchr(text, 'X') ? 'X' : 'x', sides, 2)) return false;
    return (arguments->render.width = sides[0]) && (arguments->render.height = sides[1]);
}

PARSER(bounces) {
    *(int32_t *)field = TALBOT_BOUNCES_UNLIMITED;
    return !strcmp(text, "unlimited") || read_whole_numbers(text, 0, field, 1);
}

PARSER(seed) {
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    arguments->render.seed = (uint64_t)value;
    return end != text && !*end && value >= 0 && !errno;
}

PARSER(device) {
    arguments->render.gpu = TALBOT_BEST_GPU;
    if (strncasecmp(text, "gpu:", 4) != 0) return choice(option, text, field, arguments);
    arguments->render.device = TALBOT_DEVICE_GPU;
    return read_whole_numbers(text + 4, 0, (uint32_t *)&arguments->render.gpu, 1);
}

#define AOV_NAMES "albedo|normal|depth|id|samples|variance|emission|diffuse|specular"

PARSER(aovs) {
    for (;; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        int index = choice_among(AOV_NAMES, text, length);
        if (index < 0) return false;
        arguments->render.aovs |= 1u << (TALBOT_LAYER_ALBEDO + index);
        if (!*(text += length)) return true;
    }
}

PARSER(output) {
    if (arguments->output_count == MAX_OUTPUTS) return false;
    return *(arguments->outputs[arguments->output_count++] = text);
}

PARSER(define) {
    if (arguments->scene.define_count == MAX_DEFINES) return false;
    return *(arguments->defines[arguments->scene.define_count++] = text);
}

PARSER(intrinsics) {
    double values[9] = {0};
    size_t given = read_numbers(text, values, 9);
    talbot_camera_options *camera = &arguments->render.camera;
    memcpy(camera->intrinsics, values, sizeof camera->intrinsics);
    memcpy(camera->distortion, values + 4, sizeof camera->distortion);
    return given == 4 || given >= 8;
}

PARSER(ortho) {
    *(double *)field = 0;
    return !strcmp(text, "fit") || positive(option, text, field, arguments);
}

PARSER(environment) {
    talbot_sky_options *sky = field;
    bool none = !strcmp(text, "none");
    double *color = sky->color;
    sky->kind = !strcmp(text, "studio") ? TALBOT_SKY_STUDIO : TALBOT_SKY_COLOR;
    if (read_numbers(text, color, 3) == 3) return true;
    color[0] = color[1] = color[2] = 0;
    if (sky->kind == TALBOT_SKY_COLOR && !none) sky->kind = TALBOT_SKY_IMAGE, sky->image = text;
    return *text;
}

PARSER(sun) { return arguments->has_sun = numbers(option, text, field, arguments); }

#define AT(member) offsetof(Arguments, member)
#define HEADING(commands, text) {NULL, NULL, commands, NULL, 0, text}

// clang-format off
static const Option OPTIONS[] = {
    HEADING(RENDER | DENOISE, "Output"),
    {"-o", "FILE", RENDER | DENOISE, output, 0,
     "A .png, .exr or .pfm; up to 16. Default: a PNG and an EXR named after the input"},
    {"--report", "FILE", RENDER, word, AT(report), "Write a JSON report"},
    {"--aov", "LIST", RENDER, aovs, 0, "Comma-separated: " AOV_NAMES},
    {"--size", "WxH", RENDER, size, 0, "In pixels. Default: the scene's, or 1280x720"},
    {"--crop", "X0,Y0,X1,Y1", RENDER, crop, AT(render.crop), "Only these pixels, from the top left, without X1 and Y1"},
    {"--filter", "auto|box|tent|gaussian|blackman-harris", RENDER, choice, AT(render.filter), "The pixel filter"},
    {"--transparent", NULL, RENDER, flag, AT(render.transparent), "Hide the sky behind alpha"},
    {"--exposure", "STOPS", RENDER | DENOISE, numbers, AT(render.display.exposure),
     "Of the PNG. Default: 0, unless it would be burnt out or nearly black"},
    {"--tonemap", "auto|neutral|agx|srgb", RENDER | DENOISE, choice, AT(render.display.tonemap), "Of the PNG"},
    {"--denoise", NULL, RENDER, flag, AT(denoise), "Denoise the PNG, and add the AOV `denoised` to linear files"},
    HEADING(RENDER, "Sampling"),
    {"--samples", "N", RENDER, count, AT(render.samples), "Samples a pixel, from 1. Default: the scene's, or 256"},
    {"--time", "SECONDS", RENDER, positive, AT(render.seconds), "A limit above 0 on the time after loading"},
    {"--bounces", "N|unlimited", RENDER, bounces, AT(render.bounces), "0 shows emitters, 1 adds direct light"},
    {"--seed", "N", RENDER, seed, 0, "From 0, the default, to 2^63 - 1"},
    {"--integrator", "auto|path", RENDER, choice, AT(render.integrator), "How light is traced"},
    {"--unbiased", NULL, RENDER, flag, AT(render.unbiased), "Use nothing biased"},
    {"--plain", NULL, RENDER, flag, AT(render.plain), "Path tracing with MIS, and nothing learned or adaptive"},
    {"--mis", "power|balance|light|bsdf", RENDER, choice, AT(render.mis), "A heuristic, or one strategy alone"},
    {"--split-lobes", NULL, RENDER, flag, AT(render.split_lobes), "Trace a diffuse and a specular ray from the first hit"},
    {"--clamp", "X", RENDER, positive, AT(render.clamp), "Clamp fireflies to a radiance above 0; biased"},
    {"--trace-pixel", "X,Y", RENDER, pixel, AT(traced_pixel), "Print that pixel's paths; renders only with -o or --report"},
    HEADING(RENDER, "Camera"),
    {"--camera", "NAME", RENDER, word, AT(render.camera.name), "One of the scene's, by name or by number from 0"},
    {"--eye", "X,Y,Z", RENDER, numbers, AT(render.camera.eye), "Where the camera stands"},
    {"--target", "X,Y,Z", RENDER, numbers, AT(render.camera.target), "What it looks at"},
    {"--up", "X,Y,Z", RENDER, numbers, AT(render.camera.up), "Which way is up; 0,0,1 stands a Z-up model upright"},
    {"--fov", "DEGREES", RENDER, numbers, AT(render.camera.fov), "The vertical field of view"},
    {"--ortho", "HEIGHT|fit", RENDER, ortho, AT(render.camera.ortho_height), "An orthographic view, in scene units"},
    {"--intrinsics", "FX,FY,CX,CY[,K1,K2,P1,P2[,K3]]", RENDER, intrinsics, 0, "An OpenCV camera, in pixels of --size"},
    {"--aperture", "RADIUS", RENDER, numbers, AT(render.camera.aperture), "Of the lens, in scene units"},
    {"--focus", "DISTANCE", RENDER, numbers, AT(render.camera.focus), "Of the sharp plane"},
    HEADING(RENDER, "Sky"),
    {"--env", "FILE|R,G,B|studio|none", RENDER, environment, AT(render.sky), "Replace the scene's sky"},
    {"--sun", "ELEVATION,AZIMUTH", RENDER, sun, AT(render.sky.sun), "Or with daylight; azimuth 0 is toward -z, 90 toward +x"},
    {"--turbidity", "X", RENDER, numbers, AT(render.sky.turbidity), "The daylight's haze, from 1 to 10"},
    {"--env-rotation", "DEGREES", RENDER, numbers, AT(render.sky.rotation), "Turn it counter-clockwise, seen from above"},
    {"--env-strength", "X", RENDER, numbers, AT(render.sky.strength), "Multiply it"},
    HEADING(RENDER | INFO, "Scene"),
    {"-D", "NAME=VALUE", RENDER | INFO, define, 0, "Set a parameter of the scene; up to 256"},
    {"--at", "SECONDS", RENDER | INFO, numbers, AT(scene.time), "The time of a glTF animation or an ocean"},
    {"--variant", "NAME", RENDER | INFO, word, AT(scene.variant), "Choose a glTF material variant"},
    {"--lenient", NULL, RENDER | INFO, flag, AT(scene.lenient), "Use stand-ins for what is missing or unsupported"},
    HEADING(~0u, "General"),
    {"--device", "auto|cpu|gpu|gpu:N", RENDER, device, AT(render.device), "auto takes a real GPU if there is one"},
    {"--threads", "N", RENDER | INFO | DENOISE, count, AT(render.threads), "From 1. Default: one for each core"},
    {"--quiet", NULL, RENDER | DENOISE, flag, AT(quiet), "Print only errors and warnings"},
    {"--json", NULL, INFO | DEVICES, flag, AT(json), "Print JSON"},
    {"--help", NULL, ~0u, flag, AT(help), "Show this"}};
// clang-format on

void print_options(Command command) {
    enum { HELP_COLUMN = 27 };
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        if (!(option->commands & command)) continue;
        if (!option->name) {
            printf("\n%s\n", option->help);
            continue;
        }
        int width = printf("  %s %s", option->name, option->value ? option->value : "");
        if (width >= HELP_COLUMN) putchar('\n'), width = 0;
        printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
    }
}

/* Takes --name=value and -Xvalue too. *value is NULL if the word has none. */
static const Option *find_option(Command command, const char *text, const char **value) {
    if (!strcmp(text, "-h")) text = "--help";
    size_t length = text[1] == '-' ? strcspn(text, "=") : 2;
    *value = text[length] ? text + length + (text[1] == '-') : NULL;
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++)
        if (option->name && option->commands & command && strlen(option->name) == length &&
            !strncmp(option->name, text, length))
            return option;
    return NULL;
}

/* Moves *words on if the value is the next word. */
static int parse_option(Command command, char ***words, Arguments *arguments) {
    const char *value;
    const Option *option = find_option(command, **words, &value);
    if (!option) return complain(EXIT_USAGE, "there is no option %s here; see --help", **words);
    if (!option->value && value) return complain(EXIT_USAGE, "%s takes no value", option->name);
    if (option->value && !value) value = *++*words;
    if (option->value && (!value || !strncmp(value, "--", 2)))
        return complain(EXIT_USAGE, "%s needs a value: %s", option->name, option->value);
    if (option->parse(option, value, (char *)arguments + option->offset, arguments)) return 0;
    return complain(EXIT_USAGE, "%s takes %s, not \"%s\" (%s)", option->name, option->value, value, option->help);
}

int arguments_parse(Command command, char **words, Arguments *arguments) {
    *arguments = (Arguments){0};
    talbot_scene_options_init(&arguments->scene, sizeof arguments->scene);
    talbot_render_options_init(&arguments->render, sizeof arguments->render);
    int status = 0;
    for (bool options_ended = false; !status && *words; words++) {
        if (!options_ended && !strcmp(*words, "--"))
            options_ended = true;
        else if (!options_ended && (*words)[0] == '-' && (*words)[1])
            status = parse_option(command, &words, arguments);
        else if (arguments->input || command == DEVICES)
            status = complain(EXIT_USAGE, "one word too many: \"%s\"", *words);
        else
            arguments->input = *words;
    }
    if (!status && arguments->has_sun && arguments->render.sky.kind)
        return complain(EXIT_USAGE, "--env and --sun exclude each other");
    if (arguments->has_sun) arguments->render.sky.kind = TALBOT_SKY_DAYLIGHT;
    arguments->scene.defines = arguments->defines;
    arguments->scene.threads = arguments->render.threads;
    if (arguments->denoise) arguments->render.aovs |= 1u << TALBOT_LAYER_DENOISED;
    return status;
}
