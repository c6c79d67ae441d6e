#include "inspect.h"

#include "import/mesh.h"

#include <libdeflate.h>

void write_image(const char *name, uint8_t red, uint8_t green, uint8_t blue, uint8_t alpha) {
    const uint8_t tga[] = {0, 0, 2, [12] = 1, 0, 1, 0, 32, 8, blue, green, red, alpha};
    write_bytes(name, tga, sizeof tga);
}

void write_gzipped(const char *name, const void *bytes, size_t size) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t room = libdeflate_gzip_compress_bound(compressor, size);
    char *packed = malloc(room);
    write_bytes(name, packed, libdeflate_gzip_compress(compressor, bytes, size, packed, room));
    free(packed), libdeflate_free_compressor(compressor);
}

static double weighted_area(const SceneMesh *mesh, bool facing_z) {
    double sum = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        MeshFace face = mesh_face(mesh->positions, mesh->indices + 3 * i);
        sum += face.area * (facing_z ? face.normal.z : 1);
    }
    return sum;
}

double area_facing_z(const SceneMesh *mesh) { return weighted_area(mesh, true); }
double total_area(const SceneMesh *mesh) { return weighted_area(mesh, false); }

Double3 at_corner(const SceneMesh *mesh, const float *array, size_t width, size_t corner) {
    EXPECT(array && corner < 3 * (size_t)mesh->triangle_count, "the mesh lacks that array or that corner");
    const float *values = array + width * mesh->indices[corner];
    return (Double3){values[0], values[1], width > 2 ? values[2] : 0};
}

const SceneTexture *texture_of(const Scene *scene, size_t instance, uint32_t input) {
    uint32_t texture = material_of(scene, instance)->inputs[input].texture;
    EXPECT(texture != NONE, "input %u has no texture", input);
    return &scene->textures.items[texture];
}

bool warns_of(const Scene *scene, const char *words) {
    for (size_t i = 0; i < scene->warnings.count; i++)
        if (strstr(scene->warnings.items[i], words)) return true;
    return false;
}
