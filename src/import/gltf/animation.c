/* Each channel is sampled once, and its value overrides the document's. */
#include "import/gltf/accessor.h"

#include <string.h>

typedef struct {
    const json_t *object;
    const char *key;
} Target;

typedef struct {
    const float *times, *values;
    size_t key_count, width;
    bool cubic, stepped, is_rotation;
} Track;

/* A JSON pointer's last step is the key. Only the member of an object can be animated. */
static Target follow_pointer(Gltf *gltf, const char *pointer) {
    const json_t *object = gltf->json.root;
    for (const char *end; *pointer == '/' && (end = strchr(pointer + 1, '/')); pointer = end)
        object = json_is_array(object) ? json_array_get(object, strtoul(pointer + 1, NULL, 10))
                                       : json_object_getn(object, pointer + 1, (size_t)(end - pointer - 1));
    return (Target){*pointer == '/' && json_is_object(object) ? object : NULL, pointer + 1};
}

static Target target_of(Gltf *gltf, const json_t *channel) {
    const json_t *target = gltf_object(gltf, channel, "target");
    const char *pointer = gltf_text(gltf, gltf_extension(gltf, target, "KHR_animation_pointer"), "pointer", NULL);
    if (!pointer) return (Target){gltf_item(gltf, target, "node", "nodes"), gltf_text(gltf, target, "path", "")};
    Target found = follow_pointer(gltf, pointer);
    if (!found.object && !gltf->failed)
        gltf_check(gltf,
                   importer_problem(gltf->importer, gltf_locate(gltf, target, NULL), "cannot animate \"%s\"", pointer));
    return found;
}

/* The shares of two quaternions on the shorter arc between them. */
static void slerp_weights(const float *a, const float *b, double t, double weights[2]) {
    double cosine = 0;
    for (int i = 0; i < 4; i++) cosine += (double)a[i] * b[i];
    double angle = acos(fmin(fabs(cosine), 1));
    if (angle > 1e-6) weights[0] = sin((1 - t) * angle) / sin(angle), weights[1] = sin(t * angle) / sin(angle);
    if (cosine < 0) weights[1] = -weights[1];
}

/* Before its first key and after its last, a track holds still. Rotations are normalised where they are used. */
static json_t *sample(Track track, double time) {
    size_t key = 0, width = track.width, stride = track.cubic ? 3 * width : width;
    while (key + 1 < track.key_count && track.times[key + 1] <= time) key++;
    bool between = key + 1 < track.key_count && time > track.times[key] && !track.stepped;
    double span = between ? (double)track.times[key + 1] - track.times[key] : 0,
           t = between ? (time - track.times[key]) / span : 0;
    const float *a = track.values + key * stride + (track.cubic ? width : 0), *b = between ? a + stride : a;
    double weights[2] = {1 - t, t};
    if (track.cubic)
        weights[1] = t * t * (3 - 2 * t), weights[0] = 1 - weights[1];
    else if (track.is_rotation && width == 4)
        slerp_weights(a, b, t, weights);
    json_t *array = json_array();
    for (size_t i = 0; i < width; i++) {
        double value = weights[0] * a[i] + weights[1] * b[i];
        /* A cubic key is its incoming tangent, its value and its outgoing tangent. */
        if (track.cubic) value += span * t * (1 - t) * ((1 - t) * (a + width)[i] - t * (b - width)[i]);
        if (json_array_append_new(array, json_real(value)) != 0) return json_decref(array), NULL;
    }
    return array;
}

static void apply_channel(Gltf *gltf, const json_t *animation, const json_t *channel) {
    const json_t *samplers = gltf_array(gltf, animation, "samplers");
    const json_t *sampler = json_array_get(samplers, gltf_index(gltf, channel, "sampler", samplers));
    Target target = target_of(gltf, channel);
    Accessor output;
    if (!target.object || !gltf_require(gltf, channel, "sampler") || !gltf_require(gltf, sampler, "input") ||
        !gltf_require(gltf, sampler, "output") || !accessor_describe(gltf, sampler, "output", &output))
        return;
    const char *interpolation = gltf_text(gltf, sampler, "interpolation", "LINEAR");
    Track track = {.cubic = strcmp(interpolation, "CUBICSPLINE") == 0,
                   .stepped = strcmp(interpolation, "STEP") == 0,
                   .is_rotation = strcmp(target.key, "rotation") == 0};
    float *times = gltf_floats(gltf, sampler, "input", 1, &track.key_count);
    float *values = gltf_floats(gltf, sampler, "output", output.width, &output.count);
    size_t rows = track.key_count * (track.cubic ? 3 : 1);
    if (!rows || !output.count || output.count % rows)
        gltf_fail(gltf, sampler, "output", "does not have values for each key of the input");
    else if (!gltf->failed) {
        track.times = times, track.values = values, track.width = output.count / rows * output.width;
        gltf_override(gltf, target.object, target.key, sample(track, gltf->importer->options->time));
    }
    free(times), free(values);
}

static uint32_t chosen_animation(Gltf *gltf, const json_t *animations) {
    const ImportOptions *options = gltf->importer->options;
    const char prefix[] = "animation=";
    for (size_t i = options->define_count; i-- > 0;)
        if (strncmp(options->defines[i], prefix, strlen(prefix)) == 0)
            return gltf_find_named(gltf, animations, options->defines[i] + strlen(prefix), "animation");
    return NONE;
}

/* A file has either clips of one character, which move the same things and are alternatives, or an animation for each
 * object, which play together. */
static bool repeats_a_target(Gltf *gltf, const json_t *channels) {
    for (size_t i = 0; i < json_array_size(channels); i++) {
        Target target = target_of(gltf, json_array_get(channels, i));
        if (target.object && gltf_overriding(gltf, target.object, target.key)) return true;
    }
    return false;
}

void gltf_animate(Gltf *gltf) {
    const json_t *animations = gltf_list(gltf, "animations");
    uint32_t chosen = chosen_animation(gltf, animations);
    if (!gltf->importer->options->animated && chosen == NONE) return;
    for (size_t i = 0; i < json_array_size(animations); i++) {
        const json_t *animation = json_array_get(animations, i), *channels = gltf_array(gltf, animation, "channels");
        if (chosen == NONE ? repeats_a_target(gltf, channels) : i != chosen) continue;
        for (size_t k = 0; k < json_array_size(channels) && !gltf->failed; k++)
            apply_channel(gltf, animation, json_array_get(channels, k));
    }
}
