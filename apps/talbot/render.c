/* talbot render and talbot denoise. */
#include "cli.h"

#include <jansson.h>

typedef struct {
    Arguments *arguments;
    Outputs outputs;
    talbot_render *render;
    talbot_image *image;
    size_t warnings_shown;
    talbot_error error;
} Job;

#define ATTEMPT(job, function, ...) exit_status(function(__VA_ARGS__, &(job)->error), &(job)->error)

static int worse(int status, int other) { return status ? status : other; }

static int finish(Job *job, int status) {
    outputs_free(&job->outputs);
    talbot_image_destroy(job->image);
    talbot_render_destroy(job->render);
    return status;
}

static void show_warnings(Job *job) {
    for (const char *text; (text = talbot_render_warning(job->render, job->warnings_shown)); job->warnings_shown++)
        complain(0, "warning: %s", text);
}

static int prepare(Job *job) {
    const Arguments *arguments = job->arguments;
    talbot_scene *scene;
    int status = ATTEMPT(job, talbot_scene_load, arguments->input, &arguments->scene, &scene);
    if (!status) status = ATTEMPT(job, talbot_render_create, scene, &arguments->render, &job->render);
    talbot_scene_destroy(scene);
    for (size_t i = 0; !status && talbot_render_input(job->render, i); i++)
        status = outputs_spare(&job->outputs, talbot_render_input(job->render, i));
    if (!status) show_warnings(job);
    return status;
}

static int trace_pixel(Job *job) {
    const uint32_t *pixel = job->arguments->traced_pixel;
    char *text;
    int status = ATTEMPT(job, talbot_render_trace_pixel, job->render, pixel[0], pixel[1], &text);
    if (!status) fputs(text, stdout);
    talbot_text_destroy(text);
    return status;
}

static void show_summary(const Job *job) {
    char *text;
    if (talbot_render_report(job->render, job->image, &text, NULL)) return;
    json_t *report = json_loads(text, 0, NULL);
    const char *device;
    int width, height, automatic;
    double seconds, exposure;
    if (json_unpack(report, "{sssisisFs{sFsb}}", "device", &device, "width", &width, "height", &height,
                    "trace_and_training_seconds", &seconds, "display", "exposure", &exposure, "automatic_exposure",
                    &automatic) == 0) {
        fprintf(stderr, "Rendered %dx%d with %u samples a pixel in %.2f s on %s\n", width, height,
                talbot_render_samples(job->render), seconds, device);
        if (automatic && exposure != 0) fprintf(stderr, "PNG exposure: %+.1f stops; --exposure sets it\n", exposure);
    }
    json_decref(report);
    talbot_text_destroy(text);
}

static int save(Job *job) {
    Arguments *arguments = job->arguments;
    int status = ATTEMPT(job, talbot_render_image, job->render, &job->image);
    if (status) return status;
    if (!arguments->quiet) show_summary(job);
    if (arguments->denoise)
        status = ATTEMPT(job, talbot_image_denoise, job->image, TALBOT_LAYER_DENOISED, arguments->render.threads);
    /* Another render may have taken the default names meanwhile. */
    if (job->outputs.defaulted) status = worse(status, outputs_plan(&job->outputs, arguments, ""));
    status = worse(status, outputs_save(arguments, job->image));
    if (arguments->report)
        status = worse(status, ATTEMPT(job, talbot_render_save_report, job->render, job->image, arguments->report));
    return status;
}

static int render_and_save(Job *job) {
    Progress progress = progress_begin(job->arguments->quiet);
    talbot_status outcome = talbot_render_run(job->render, progress_update, &progress, &job->error);
    progress_end(&progress);
    int status = outcome == TALBOT_CANCELLED ? 0 : exit_status(outcome, &job->error);
    show_warnings(job);
    /* An empty film would only replace an earlier picture with a black one. */
    bool has_picture = outcome == TALBOT_OK || talbot_render_samples(job->render) > 0;
    if (outcome == TALBOT_CANCELLED)
        complain(0, has_picture ? "interrupted; writing the image so far"
                                : "interrupted before the first sample was done");
    if (has_picture) status = worse(status, save(job));
    int signal = progress_end(&progress);
    return signal ? EXIT_SIGNALLED + signal : status;
}

int command_render(Arguments *arguments) {
    Job job = {arguments};
    bool renders = !arguments->traces_pixel || arguments->output_count || arguments->report;
    int status = ATTEMPT(&job, talbot_render_options_check, &arguments->render);
    if (!status && renders) status = outputs_plan(&job.outputs, arguments, "");
    if (!status) status = prepare(&job);
    if (!status && arguments->traces_pixel) status = trace_pixel(&job);
    if (!status && renders) status = render_and_save(&job);
    return finish(&job, status);
}

int command_denoise(Arguments *arguments) {
    Job job = {arguments};
    int status = outputs_plan(&job.outputs, arguments, "-denoised");
    if (!status) status = ATTEMPT(&job, talbot_image_load, arguments->input, &arguments->render.display, &job.image);
    if (!status) status = ATTEMPT(&job, talbot_image_denoise, job.image, TALBOT_LAYER_COLOR, arguments->render.threads);
    if (!status && !talbot_image_layer(job.image, TALBOT_LAYER_ALBEDO).values)
        complain(0, "warning: %s has no albedo layer, so detail may blur; render an EXR with --aov albedo,normal",
                 arguments->input);
    if (!status) status = outputs_save(arguments, job.image);
    return finish(&job, status);
}
