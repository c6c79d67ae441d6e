#include "api/handles.h"
#include "base/output.h"

#include <string.h>
#include <sys/resource.h>

static json_int_t peak_memory_bytes(void) {
#ifdef __linux__
    /* getrusage() would count the memory of the process that started this one. */
    FILE *status = fopen("/proc/self/status", "re");
    json_int_t kibibytes = 0;
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0) kibibytes = strtoll(line + 6, NULL, 10);
    if (status) fclose(status);
    return kibibytes * 1024;
#else
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) ? 0 : usage.ru_maxrss;
#endif
}

static json_t *describe_display(const talbot_image *image) {
    if (!image) return json_null();
    talbot_display display = talbot_image_display(image);
    return json_pack("{sssfsbsb}", "tonemap", talbot_tonemap_name(display.tonemap), "exposure", display.exposure,
                     "automatic_exposure", isnan(image->display.exposure), "denoised",
                     image->layers[TALBOT_LAYER_DENOISED].pixels != NULL);
}

static json_t *describe_first_non_finite(const RenderStatistics *statistics) {
    const uint32_t *first = statistics->first_non_finite;
    if (!statistics->non_finite_samples) return json_null();
    return json_pack("{sisisI}", "x", first[0], "y", first[1], "sample", (json_int_t)first[2]);
}

static json_t *describe_render(const talbot_render *render, const talbot_image *image) {
    static const char *const mis_names[] = {"power", "balance", "light", "bsdf"};
    const RenderStatistics *statistics = render_statistics(render->render);
    const RenderSettings *settings = &render->settings;
    const uint32_t *crop = settings->crop;
    json_t *biases = json_array(), *warnings = json_array();
    for (const char *const *name = statistics->biased_by; *name; name++)
        biases = json_appended(biases, json_string(*name));
    for (size_t i = 0; talbot_render_warning(render, i); i++)
        warnings = json_appended(warnings, json_from_text(talbot_render_warning(render, i)));
    const JsonMember members[] = {
        {"version", json_string(TALBOT_VERSION)},
        {"scene", json_from_text(render->scene_name)},
        {"device", json_from_text(statistics->device)},
        {"threads", json_integer(settings->threads)},
        {"integrator", json_string("path")},
        {"mis", json_string(mis_names[settings->mis])},
        {"bounces", settings->max_bounces == NONE ? json_null() : json_integer(settings->max_bounces)},
        {"width", json_integer(settings->width)},
        {"height", json_integer(settings->height)},
        {"crop", json_pack("[iiii]", crop[0], crop[1], crop[2], crop[3])},
        {"seed", json_integer((json_int_t)settings->seed)},
        {"samples_per_pixel", json_integer(statistics->samples_per_pixel)},
        {"triangles", json_integer((json_int_t)render->triangles)},
        {"rays", json_integer((json_int_t)statistics->rays)},
        {"load_seconds", json_from_number(render->load_seconds)},
        {"build_seconds", json_from_number(statistics->build_seconds)},
        {"device_setup_seconds", json_from_number(statistics->device_setup_seconds)},
        {"training_seconds", json_real(0)}, /* The path tracer learns nothing. */
        {"trace_and_training_seconds", json_from_number(statistics->trace_seconds)},
        {"peak_memory_bytes", json_integer(peak_memory_bytes())},
        {"non_finite_samples", json_integer((json_int_t)statistics->non_finite_samples)},
        {"first_non_finite_sample", describe_first_non_finite(statistics)},
        {"estimated_relative_error", json_from_number(statistics->estimated_relative_error)},
        {"biased_by", biases},
        {"display", describe_display(image)},
        {"warnings", warnings}};
    json_t *report = json_from_members(members, COUNT_OF(members));
    if (statistics->has_scattering_media &&
        json_object_set_new(report, "volume_scattering_events",
                            json_integer((json_int_t)statistics->volume_scattering_events)))
        json_decref(report), report = NULL;
    return report;
}

talbot_status talbot_render_report(const talbot_render *render, const talbot_image *image, char **json,
                                   talbot_error *error) {
    ENSURE_ERROR(error);
    *json = NULL;
    return status_from(REQUIRE_GIVEN(render, error) && json_to_text(describe_render(render, image), json, error),
                       error);
}

static bool write_line(FILE *file, const void *text, Error *error __attribute__((unused))) {
    fprintf(file, "%s\n", (const char *)text);
    return true;
}

talbot_status talbot_render_save_report(const talbot_render *render, const talbot_image *image, const char *path,
                                        talbot_error *error) {
    ENSURE_ERROR(error);
    char *json;
    bool ok = talbot_render_report(render, image, &json, error) == TALBOT_OK && REQUIRE_GIVEN(path, error) &&
              output_write(path, write_line, json, error);
    free(json);
    return status_from(ok, error);
}
