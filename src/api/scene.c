#include "api/handles.h"
#include "base/parallel.h"
#include "import/import.h"
#include "import/json/builtin.h"

#include <string.h>

void talbot_scene_options_init(talbot_scene_options *options, size_t struct_size) {
    talbot_scene_options defaults = {.struct_size = struct_size, .time = NAN};
    memcpy(options, &defaults, struct_size < sizeof defaults ? struct_size : sizeof defaults);
}

static bool check_options(const talbot_scene_options *options, Error *error) {
    if (!REQUIRE(options->struct_size == sizeof *options, error, "call talbot_scene_options_init first")) return false;
    for (size_t i = 0; i < options->define_count; i++) {
        const char *define = options->defines[i];
        if (!REQUIRE(strchr(define, '=') && *define != '=', error, "a parameter is NAME=VALUE, not \"%s\"", define))
            return false;
    }
    return REQUIRE(!isinf(options->time), error, "the animation's time must be finite") &&
           REQUIRE(options->threads <= MAX_THREADS, error, "threads must be at most %d", MAX_THREADS);
}

static bool load(talbot_scene *loaded, const char *name, const talbot_scene_options *options, Error *error) {
    ImportOptions import = {.threads = options->threads ? options->threads : available_threads(),
                            .lenient = options->lenient,
                            .animated = !isnan(options->time),
                            .time = isnan(options->time) ? 0 : options->time,
                            .variant = options->variant,
                            .defines = options->defines,
                            .define_count = options->define_count};
    double start = seconds_now();
    bool ok = (loaded->name = text_format(error, "%s", name)) && import_scene(name, &import, &loaded->scene, error);
    loaded->load_seconds = seconds_now() - start;
    return ok;
}

talbot_status talbot_scene_load(const char *name, const talbot_scene_options *options, talbot_scene **scene,
                                talbot_error *error) {
    ENSURE_ERROR(error);
    talbot_scene_options defaults;
    talbot_scene_options_init(&defaults, sizeof defaults);
    if (!options) options = &defaults;
    *scene = NULL;
    bool ok = REQUIRE_GIVEN(name, error) && check_options(options, error) &&
              (*scene = allocate(1, sizeof **scene, error)) && load(*scene, name, options, error);
    if (!ok) talbot_scene_destroy(*scene), *scene = NULL;
    return status_from(ok, error);
}

void talbot_scene_destroy(talbot_scene *scene) {
    if (!scene) return;
    scene_free(&scene->scene);
    free(scene->name);
    free(scene);
}

const char *talbot_builtin_scene(size_t index) { return builtin_scene_name(index); }
