#include "import/deferred.h"
#include "import/mesh.h"
#include "import/ply/body.h"
#include "import/source.h"

typedef struct {
    Bytes bytes;
    PlyHeader header;
} PlyFile;

static bool ply_open(const char *path, PlyFile *file, Error *error) {
    *file = (PlyFile){0};
    if (!source_read(path, &file->bytes, error)) return false;
    lines_use_newlines(file->bytes);
    return ply_read_header(path, file->bytes, &file->header, error);
}

static void ply_close(PlyFile *file) {
    ply_header_free(&file->header);
    free(file->bytes.data);
}

bool ply_read_mesh(const char *path, uint32_t part, unsigned threads, SceneMesh *mesh, Error *error) {
    (void)part;
    PlyFile file;
    bool ok =
        ply_open(path, &file, error) && ply_read_body(path, file.bytes, &file.header, false, threads, mesh, error);
    ply_close(&file);
    if (!ok) scene_mesh_free(mesh);
    return ok;
}

static bool read_texture(Importer *importer, const char *path, const PlyFile *file, SceneInput *color) {
    const PlyHeader *header = &file->header;
    Location where = {path, source_line(file->bytes.data, header->texture.at)};
    if (header->texture_count > 1) return importer_problem(importer, where, "more than one TextureFile is unsupported");
    SceneTexture texture = scene_texture_default(TEXTURE_IMAGE);
    texture.srgb = true;
    const char *found;
    char *name = span_copy(header->texture, importer->error);
    bool ok = name && importer_need(importer, path, name, "texture", where, &found) &&
              importer_image_file(importer, found, NULL, where, &texture.image);
    free(name);
    if (!ok || !found) return ok;
    *color = input_scalar(1);
    return importer_add_texture(importer, &texture, &color->texture);
}

static bool add_model(Importer *importer, const char *path, const PlyFile *file, SceneMesh *mesh) {
    if (!mesh->triangle_count)
        return fail_at(importer->error, ((Location){path, 0}), "it has no faces, and points alone cannot be rendered");
    SceneMaterial material = importer_plain_material();
    SceneInput *color = &material.inputs[INPUT_COLOR];
    if (mesh->uvs[0] && file->header.texture_count && !read_texture(importer, path, file, color)) return false;
    if (mesh->colors && color->texture == NONE) {
        *color = input_scalar(1);
        if (!importer_multiply_by_vertex_color(importer, color, CHANNEL_RGB)) return false;
    }
    mesh_flip_v(mesh);
    SceneInstance instance = {.to_world = TRANSFORM_IDENTITY, .object = importer->object_count++};
    return importer_add_material(importer, &material, "default", &instance.material) &&
           importer_add_mesh(importer, mesh, &instance.mesh) && importer_add_instance(importer, instance);
}

bool import_ply(Importer *importer, const char *path) {
    PlyFile file;
    SceneMesh mesh = {0};
    bool ok = ply_open(path, &file, importer->error) &&
              ply_read_body(path, file.bytes, &file.header, true, importer->options->threads, &mesh, importer->error) &&
              add_model(importer, path, &file, &mesh);
    ply_close(&file);
    scene_mesh_free(&mesh);
    return ok;
}
