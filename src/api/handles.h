/* What is behind the public header's handles, and what its functions share. */
#pragma once
#include "render/render.h"

#include <jansson.h>

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720, DEFAULT_SAMPLES = 256 };

struct talbot_scene {
    Scene scene;
    char *name;
    double load_seconds;
};

struct talbot_image {
    Image layers[TALBOT_LAYER_COUNT]; /* Floats. The colour is RGBA and always there. */
    uint32_t aovs;                    /* Those to save. */
    talbot_display display;
};

struct talbot_render {
    Render *render;
    RenderSettings settings;
    talbot_display display;
    uint32_t aovs;
    bool has_run;
    char *scene_name;
    uint64_t triangles;
    double load_seconds;
    TextList warnings, inputs;
};

/* Gives the public function an `error` to fill even if its caller passed none. */
#define ENSURE_ERROR(error)                                                                                            \
    Error ignored_error;                                                                                               \
    if (!(error)) (error) = &ignored_error

#define REQUIRE(condition, error, ...) ((condition) || fail(error, TALBOT_ERR_ARGUMENT, __VA_ARGS__))
#define REQUIRE_GIVEN(pointer, error) REQUIRE(pointer, error, "%s: %s is NULL", __func__, #pointer)

static inline talbot_status status_from(bool ok, const Error *error) { return ok ? TALBOT_OK : error->status; }

bool display_check(talbot_display display, Error *error);

typedef struct {
    const char *key;
    json_t *value;
} JsonMember;

/* These give NULL only when out of memory, and pass on a NULL that they are given. They take the values. */
json_t *json_from_members(const JsonMember *members, size_t count);
/* Bytes that are not UTF-8, as in some file names, become question marks. */
json_t *json_from_text(const char *text);
json_t *json_from_texts(char *const *texts, size_t count);
/* null, if it is not finite. */
json_t *json_from_number(double number);
json_t *json_appended(json_t *array, json_t *item);
bool json_to_text(json_t *value, char **text, Error *error);
