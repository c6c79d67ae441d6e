/* Prints a pixel's paths as the CPU's own stages take them. */
#include "device/cpu/cpu_device.h"
#include "render/state.h"

#include <stdio.h>

/* Under a time limit there is no sample count to go by. */
enum { SAMPLES_IF_UNCOUNTED = 16 };

typedef struct {
    PathObserver observer;
    const PackedScene *scene;
    FILE *text;
} Description;

static void print3(const Description *description, const char *label, Double3 v) {
    fprintf(description->text, " %s (%.6g, %.6g, %.6g)", label, v.x, v.y, v.z);
}
static void print_vector(const Description *description, const char *label, vec3 v) {
    print3(description, label, __builtin_convertvector(v, Double3));
}

static void print_step(const Description *description, const Path *path, uint32_t site, const char *what) {
    const char *const branches[] = {"", "diffuse ", "specular ", ""};
    fprintf(description->text, "  %svertex %u: %s", branches[path_branch(*path)], site, what);
}

static void print_densities(const Description *description, Densities densities, bool light_side) {
    MisWeights weights = mis_weights(description->scene->tables.constants.mis, densities);
    fprintf(description->text, " light density %.6g, bsdf density %.6g, MIS weight %.6g", densities.light,
            densities.bsdf, light_side ? weights.light : weights.bsdf);
}

static void landed(PathObserver *observer, const Path *path, const Ray *ray, const Hit *hit, const Landing *landing) {
    const Description *description = (Description *)observer;
    const char *miss = path->flags & PATH_WILL_SCATTER ? "stops in a medium"
                       : path->flags & PATH_WILL_LEAVE ? "leaves a body's box"
                                                       : "escapes";
    print_step(description, path, path->sites + 1, hit->primitive == NONE ? miss : "hits");
    if (hit->primitive == NONE && ray->reach < FAR_AWAY) fprintf(description->text, " after %.6g", ray->reach);
    if (hit->primitive != NONE) {
        Surface surface = surface_at(packed_context(description->scene), *ray, *hit);
        fprintf(description->text, " object %u", surface.shape.object + 1);
        print3(description, "at", __builtin_convertvector(surface.position, Double3) + description->scene->origin);
        print_vector(description, "normal", surface.normal);
    }
    if (landing->densities.bsdf > 0) print_densities(description, landing->densities, false);
    if (landing->densities.bsdf > 0 || largest(abs(landing->gain.radiance)) != 0)
        print_vector(description, "adds", landing->gain.radiance);
    fputc('\n', description->text);
}

static void shaded(PathObserver *observer, const LightSample *light, const Connection *connection, const Flight *next) {
    const Description *description = (Description *)observer;
    if (light->density > 0) {
        print_step(description, &next->path, next->path.sites,
                   light->flags & LIGHT_DELTA ? "samples a delta light" : "samples a light");
        print_vector(description, "toward", light->direction);
        print_densities(description, (Densities){light->density, connection->bsdf_density}, true);
        print_vector(description, "worth", connection->radiance);
        fputc('\n', description->text);
    }
    print_step(description, &next->path, next->path.sites, next->path.flags & PATH_ALIVE ? "scatters" : "ends");
    if (next->path.flags & PATH_ALIVE) {
        print_vector(description, "toward", next->ray.direction);
        fprintf(description->text, next->path.last_density > 0 ? " bsdf density %.6g," : " by a delta lobe,",
                next->path.last_density);
        print_vector(description, "throughput", next->path.throughput);
    }
    fputc('\n', description->text);
}

static void lit(PathObserver *observer, vec3 radiance) {
    const Description *description = (Description *)observer;
    print_vector(description, " shadow ray: clear, adds", radiance);
    fputc('\n', description->text);
}

static char *describe_on(Device *cpu, const Render *render, uint32_t x, uint32_t y, Error *error) {
    char *text = NULL;
    size_t size;
    Description description = {{landed, shaded, lit}, &render->scene, open_memstream(&text, &size)};
    uint32_t samples = render->settings.samples == NONE ? SAMPLES_IF_UNCOUNTED : render->settings.samples;
    for (uint32_t index = 0; description.text && index < samples; index++) {
        fprintf(description.text, "pixel %u,%u sample %u\n", x, y, index);
        Estimate estimate = cpu_device_observe(cpu, (SampleName){x, y, index}, &description.observer);
        print_vector(&description, " radiance", unpack3(estimate.radiance));
        fputs(estimate.flags & ESTIMATE_NON_FINITE ? ", without a gain that was not finite\n" : "\n", description.text);
    }
    if (description.text && fclose(description.text) == 0) return text;
    free(text);
    fail(error, TALBOT_ERR_MEMORY, "out of memory while describing a pixel");
    return NULL;
}

char *render_describe_pixel(Render *render, uint32_t x, uint32_t y, Error *error) {
    if (!render->on_gpu) return render_load(render, error) ? describe_on(render->device, render, x, y, error) : NULL;
    Device *cpu = cpu_device_create(render->settings.threads, best_instruction_set(), error);
    if (!cpu) return NULL;
    char *text = cpu->load(cpu, &render->scene, error) ? describe_on(cpu, render, x, y, error) : NULL;
    cpu->destroy(cpu);
    return text;
}
