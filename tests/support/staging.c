#include "support/staging.h"

#include "import/shapes.h"
#include "scene/check.h"
#include "scene/pack/ellipsoid.h"

#include <string.h>

#define PUSH(array, value) (assert_true(ARRAY_PUSH(array, value, &(Error){0})), (uint32_t)(array).count - 1)

SceneMaterial diffuse_material(float albedo) {
    SceneMaterial material = scene_material_default(MODEL_DIFFUSE);
    material.inputs[INPUT_COLOR] = input_scalar(albedo);
    return material;
}

SceneMaterial lamp_material(float radiance) {
    SceneMaterial material = diffuse_material(0);
    material.inputs[INPUT_EMISSION] = input_scalar(radiance);
    return material;
}

SceneMaterial gltf_material(float albedo, float metallic, float roughness) {
    SceneMaterial material = scene_material_default(MODEL_GLTF);
    material.inputs[INPUT_COLOR] = input_scalar(albedo);
    material.inputs[INPUT_METALLIC] = input_scalar(metallic),
    material.inputs[INPUT_ROUGHNESS] = input_scalar(roughness);
    return material;
}

SceneMaterial gltf_glass(float roughness, uint32_t flags) {
    SceneMaterial material = gltf_material(1, 0, roughness);
    material.inputs[INPUT_TRANSMISSION] = input_scalar(1), material.flags = flags;
    return material;
}

SceneMaterial solid_material(float ior, SceneMedium interior) {
    SceneMaterial material = gltf_glass(0, MATERIAL_SOLID);
    material.ior = ior, material.interior = interior;
    return material;
}

SceneMaterial invisible_material(SceneMedium interior) {
    SceneMaterial material = diffuse_material(0);
    material.inputs[INPUT_OPACITY] = input_scalar(0), material.interior = interior;
    return material;
}

uint32_t add_material(Scene *scene, SceneMaterial material) { return PUSH(scene->materials, material); }
uint32_t add_mesh(Scene *scene, SceneMesh mesh) { return PUSH(scene->meshes, mesh); }
uint32_t add_texture(Scene *scene, SceneTexture texture) { return PUSH(scene->textures, texture); }

uint32_t add_image(Scene *scene, Image image) {
    Image copy;
    assert_true(image_create(&copy, image.width, image.height, image.channels, image.type, &(Error){0}));
    memcpy(copy.pixels, image.pixels, image_bytes(&image));
    return PUSH(scene->images, copy);
}

SceneInstance *add_instance(Scene *scene, uint32_t mesh, SceneMaterial material, Transform to_world) {
    SceneInstance instance = {to_world, mesh, add_material(scene, material), (uint32_t)scene->instances.count};
    uint32_t index = PUSH(scene->instances, instance);
    return &scene->instances.items[index];
}

SceneMesh rectangle_mesh(void) {
    SceneMesh mesh;
    assert_true(shape_rectangle(&mesh, &(Error){0}));
    return mesh;
}

SceneMesh cube_mesh(void) {
    SceneMesh mesh;
    assert_true(shape_cube(&mesh, &(Error){0}));
    return mesh;
}

SceneMesh ball_mesh(uint32_t segments, uint32_t rings) {
    SceneMesh mesh;
    assert_true(unit_sphere_mesh(segments, rings, &mesh, &(Error){0}));
    return mesh;
}

SceneInstance *add_rectangle(Scene *scene, SceneMaterial material, Double3 center, Double3 u, Double3 v) {
    return add_instance(scene, add_mesh(scene, rectangle_mesh()), material,
                        transform_from_columns(u, v, double3_unit(double3_cross(u, v)), center));
}

SceneInstance *add_level(Scene *scene, SceneMaterial material, double y, double half_side) {
    return add_rectangle(scene, material, XYZ(0, y, 0), XYZ(0, 0, half_side), XYZ(fabs(half_side), 0, 0));
}

SceneInstance *add_box(Scene *scene, SceneMaterial material, Double3 center, Double3 half_size) {
    return add_instance(scene, add_mesh(scene, cube_mesh()), material,
                        transform_compose(transform_translation(center), transform_scaling(half_size)));
}

SceneInstance *add_sphere(Scene *scene, SceneMaterial material, Double3 center, double radius) {
    return add_instance(scene, UNIT_SPHERE, material,
                        transform_compose(transform_translation(center), transform_scaling(radius)));
}

SceneLight *add_light(Scene *scene, SceneLightKind kind, Double3 position, Double3 direction, float strength) {
    SceneLight light = {
        kind, position, direction, {strength, strength, strength}, .inner_angle = 0.2f, .outer_angle = 0.6f};
    uint32_t index = PUSH(scene->lights, light);
    return &scene->lights.items[index];
}

void set_sky(Scene *scene, float radiance) {
    scene->sky.color[0] = scene->sky.color[1] = scene->sky.color[2] = radiance;
}

void set_sunny_sky(Scene *scene) {
    float texels[16][32][3];
    for (int row = 0; row < 16; row++)
        for (int column = 0; column < 32; column++)
            for (int k = 0; k < 3; k++) texels[row][column][k] = 0.1f + 0.01f * (float)(row + k * column);
    for (int k = 0; k < 3; k++) texels[4][7][k] = 60;
    set_sky(scene, 1);
    scene->sky.image = add_image(scene, (Image){32, 16, 3, PIXELS_F32, texels});
}

SceneCamera camera_at(Double3 eye, Double3 target, double degrees) {
    SceneCamera camera = scene_camera_default();
    assert_true(transform_look_at(eye, target, XYZ(0, 1, 0), &camera.to_world) ||
                transform_look_at(eye, target, XYZ(0, 0, -1), &camera.to_world));
    camera.extent = radians_from(degrees);
    return camera;
}

SceneCamera parallel_camera_at(Double3 eye, Double3 target, double extent) {
    SceneCamera camera = camera_at(eye, target, 0);
    camera.kind = CAMERA_ORTHOGRAPHIC, camera.extent = extent;
    return camera;
}

PackedScene pack_and_free(Scene *scene, uint32_t mis) {
    PackOptions options = {scene->cameras.count ? scene->cameras.items[0] : scene_camera_default(),
                           scene->settings.filter,
                           64,
                           48,
                           NONE,
                           mis,
                           .keep_instances = true,
                           .threads = 2};
    PackedScene packed;
    Error error;
    EXPECT_OK(scene_check(scene, &error) && scene_pack(scene, &options, &packed, &error), error);
    scene_free(scene);
    return packed;
}
