#include "import_formats/probes.h"

#include "image/pixel.h"
#include "support/import_files.h"

#include <stdio.h>
#include <string.h>

const SceneMaterial *material_of(const Scene *scene, size_t instance) {
    assert_true(instance < scene->instances.count);
    return &scene->materials.items[scene->instances.items[instance].material];
}

double alpha_of(const SceneMaterial *material) {
    double roughness = material->inputs[INPUT_ROUGHNESS].value[0];
    if (material->flags & MATERIAL_ROUGHNESS_IS_ALPHA) return roughness;
    return material->flags & MATERIAL_ROUGHNESS_IS_ALPHA_SQUARED ? sqrt(roughness) : roughness * roughness;
}

static Double3 texel_at(const Image *image, double u, double v) {
    float rgb[3];
    size_t x = (size_t)fmin(u * image->width, image->width - 1), y = (size_t)fmin(v * image->height, image->height - 1);
    image_linear_pixel(image, y * image->width + x, rgb);
    return double3_from(rgb);
}

Double3 input_at(const Scene *scene, SceneInput input, double u, double v) {
    if (input.texture == NONE) return double3_from(input.value);
    const SceneTexture *texture = &scene->textures.items[input.texture];
    double s = double3_dot(double3_from(texture->uv_transform[0]), (Double3){u, v, 1});
    double t = double3_dot(double3_from(texture->uv_transform[1]), (Double3){u, v, 1});
    Double3 value, operands[3];
    for (int i = 0; i < 3; i++) operands[i] = input_at(scene, texture->operands[i], u, v);
    switch (texture->kind) {
    case TEXTURE_IMAGE: value = texel_at(&scene->images.items[texture->image], s, t); break;
    case TEXTURE_CHECKER: value = (int)(floor(s) + floor(t)) & 1; break;
    case TEXTURE_PRODUCT: value = operands[0] * operands[1]; break;
    default: value = operands[0] + (operands[1] - operands[0]) * operands[2];
    }
    return double3_from(input.value) * (double3_from(texture->bias) + double3_from(texture->scale) * value);
}

static Double3 area_vector(const Scene *scene, const SceneInstance *instance, size_t triangle) {
    const SceneMesh *mesh = &scene->meshes.items[instance->mesh];
    Double3 p[3];
    for (size_t i = 0; i < 3; i++)
        p[i] = transform_point(&instance->to_world,
                               double3_from(mesh->positions + 3 * (size_t)mesh->indices[3 * triangle + i]));
    return double3_cross(p[1] - p[0], p[2] - p[0]) / 2;
}

Double3 front_of(const Scene *scene, size_t instance) {
    const SceneInstance *shape = &scene->instances.items[instance];
    bool flipped = shape->inside_out != (transform_determinant(&shape->to_world) < 0);
    return double3_unit(area_vector(scene, shape, 0)) * (flipped ? -1 : 1);
}

double area_of(const Scene *scene, size_t instance) {
    const SceneInstance *shape = &scene->instances.items[instance];
    double area = 0;
    for (size_t i = 0; i < scene->meshes.items[shape->mesh].triangle_count; i++)
        area += double3_length(area_vector(scene, shape, i));
    return area;
}

Double3 sky_toward(const Scene *scene, Double3 direction) {
    Transform to_sky;
    assert_true(transform_invert(&scene->sky.to_world, &to_sky));
    Double3 d = double3_unit(transform_vector(&to_sky, direction));
    return double3_from(scene->sky.color) *
           texel_at(&scene->images.items[scene->sky.image], 0.5 + atan2(d.z, d.x) / (2 * M_PI), acos(d.y) / M_PI);
}

double sky_energy(const Scene *scene) {
    const Image *image = &scene->images.items[scene->sky.image];
    double sum = 0, step = M_PI / image->height;
    for (size_t y = 0; y < image->height; y++)
        for (size_t x = 0; x < image->width; x++)
            sum += image_value(image, y * image->width + x, 0) * (cos(step * (double)y) - cos(step * (double)(y + 1)));
    return sum * 2 * M_PI / image->width * scene->sky.color[0];
}

void write_pfm(const char *name, int width, int height, const float *rgb) {
    FILE *file = fopen(scratch_path(name), "wb");
    EXPECT(file, "cannot write %s", name);
    fprintf(file, "PF\n%d %d\n-1\n", width, height);
    for (size_t y = (size_t)height; y-- > 0;) fwrite(rgb + 3 * y * width, sizeof(float[3]), (size_t)width, file);
    assert_int_equal(fclose(file), 0);
}
