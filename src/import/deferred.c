#include "import/deferred.h"

#include "base/parallel.h"
#include "image/read.h"
#include "import/mesh.h"

#include <string.h>
#include <sys/stat.h>

struct Deferred {
    uint32_t index;   /* Of the mesh, if there is a reader for one, otherwise of the image. */
    const char *path; /* NULL for an image in memory. */
    const void *bytes;
    size_t size;
    MeshOptions mesh;
    ImageFinisher *finish_image;
    char *named_in; /* With line, where the scene asks for the image. */
    int line;
    char *fault; /* Why the image could not be decoded. */
};

typedef struct {
    Importer *importer;
    double total_size;
} Batch;

/* Takes key, which names the request, and queues the job unless that was done before. */
static bool request(Importer *importer, char *key, Deferred job, Location where, uint32_t *index) {
    Scene *scene = importer->scene;
    Error *error = importer->error;
    if (!key) return false;
    *index = job.path ? name_map_get(&importer->requests, key) : NONE;
    if (*index != NONE) return free(key), true;
    struct stat status;
    if (job.path && stat(job.path, &status) == 0) job.size = (size_t)status.st_size;
    *index = job.index = (uint32_t)(job.mesh.read ? scene->meshes.count : scene->images.count);
    job.named_in = text_format(error, "%s", where.file ? where.file : ""), job.line = where.line;
    bool ok = job.named_in && name_map_set(&importer->requests, key, *index, error) &&
              (job.mesh.read ? ARRAY_PUSH(scene->meshes, (SceneMesh){0}, error)
                             : ARRAY_PUSH(scene->images, (Image){0}, error)) &&
              ARRAY_PUSH(importer->deferred, job, error);
    if (!ok) free(job.named_in);
    free(key);
    return ok;
}

bool importer_mesh_file(Importer *importer, const char *path, MeshOptions options, uint32_t *index) {
    if (!path) return importer_add_mesh(importer, &(SceneMesh){0}, index);
    char *key =
        text_format(importer->error, "mesh %p %p %u %d %d%d%d %s", (void *)options.read, (void *)options.finish,
                    options.part, options.normals, options.flip_v, options.wind_to_normals, options.keep_colors, path);
    return request(importer, key, (Deferred){.path = path, .mesh = options}, (Location){0}, index);
}

bool importer_image_file(Importer *importer, const char *path, ImageFinisher *finish, Location where, uint32_t *index) {
    *index = NONE;
    return !path || request(importer, text_format(importer->error, "image %p %s", (void *)finish, path),
                            (Deferred){.path = path, .finish_image = finish}, where, index);
}

bool importer_image_bytes(Importer *importer, const void *bytes, size_t size, Location where, uint32_t *index) {
    return request(importer, text_format(importer->error, "bytes"), (Deferred){.bytes = bytes, .size = size}, where,
                   index);
}

static bool load_mesh(const Deferred *job, unsigned threads, SceneMesh *mesh, Error *error) {
    const MeshOptions *options = &job->mesh;
    if (!options->read(job->path, options->part, threads, mesh, error)) return false;
    if (!options->keep_colors) free(mesh->colors), mesh->colors = NULL;
    if (options->wind_to_normals) mesh_wind_to_normals(mesh);
    if (options->normals == NORMALS_FLAT) free(mesh->normals), mesh->normals = NULL;
    if (options->normals == NORMALS_GIVEN_OR_SMOOTH && !mesh->normals && !mesh_smooth_normals(mesh, error))
        return false;
    if (options->flip_v) mesh_flip_v(mesh);
    return !options->finish || options->finish(mesh, error);
}

static bool load_image(Deferred *job, Image *image, Error *error) {
    if (job->path ? image_read(job->path, image, error) : image_decode(job->bytes, job->size, image, error))
        return !job->finish_image || job->finish_image(image, error);
    if (error->status == TALBOT_ERR_MEMORY) return false;
    job->fault = text_format(error, "%s", error->message);
    if (!job->fault || !image_create(image, 1, 1, 1, PIXELS_U8, error)) return false;
    *(uint8_t *)image->pixels = 128;
    return true;
}

static bool load(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Batch *batch = context;
    Scene *scene = batch->importer->scene;
    Deferred *job = &batch->importer->deferred.items[index];
    /* A file that is most of the work gets most of the threads. */
    unsigned threads = (unsigned)ceil(batch->importer->options->threads * (double)(job->size + 1) / batch->total_size);
    bool ok = job->mesh.read ? load_mesh(job, threads, &scene->meshes.items[job->index], error)
                             : load_image(job, &scene->images.items[job->index], error);
    if (!ok && !error->file[0]) error_set(error, error->status, (Location){job->path, 0}, "%s", error->message);
    return ok;
}

static int biggest_first(const void *left, const void *right) {
    const Deferred *a = left, *b = right;
    if (a->size != b->size) return a->size < b->size ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Grey is a fair stand-in for a colour, but would tilt normals and cut holes. */
static void unhook_image(Scene *scene, uint32_t image) {
    const uint32_t slots[] = {INPUT_NORMAL, INPUT_COAT_NORMAL, INPUT_OPACITY, INPUT_ANISOTROPY_DIRECTION};
    for (size_t i = 0; i < scene->materials.count; i++)
        for (size_t k = 0; k < COUNT_OF(slots); k++) {
            uint32_t *texture = &scene->materials.items[i].inputs[slots[k]].texture;
            if (*texture < scene->textures.count && scene->textures.items[*texture].image == image) *texture = NONE;
        }
}

bool importer_load(Importer *importer) {
    Deferred *jobs = importer->deferred.items;
    size_t count = importer->deferred.count;
    Batch batch = {importer, 0};
    for (size_t i = 0; i < count; i++) batch.total_size += (double)(jobs[i].size + 1);
    if (count) qsort(jobs, count, sizeof *jobs, biggest_first);
    bool ok = parallel_for(importer->options->threads, count, load, &batch, importer->error);
    for (size_t i = 0; ok && i < count; i++) {
        if (!jobs[i].fault) continue;
        ok = ARRAY_PUSH(importer->stand_ins, jobs[i].index, importer->error) &&
             importer_problem(importer, (Location){jobs[i].named_in, jobs[i].line}, "cannot read the image %s: %s",
                              jobs[i].path ? jobs[i].path : "in this file", jobs[i].fault);
    }
    for (size_t i = 0; i < importer->stand_ins.count; i++) unhook_image(importer->scene, importer->stand_ins.items[i]);
    importer_drop_deferred(importer);
    return ok;
}

void importer_drop_deferred(Importer *importer) {
    for (size_t i = 0; i < importer->deferred.count; i++)
        free(importer->deferred.items[i].named_in), free(importer->deferred.items[i].fault);
    free(importer->deferred.items);
    memset(&importer->deferred, 0, sizeof importer->deferred);
}
