/* Small scenes, built in code. Everything here fails the test if it cannot do its job. */
#pragma once
#include "scene/pack.h"
#include "support/test.h"

#define XYZ(x, y, z) ((Double3){x, y, z})

SceneMaterial diffuse_material(float albedo);
/* Black, with this radiance from its front. */
SceneMaterial lamp_material(float radiance);
SceneMaterial gltf_material(float albedo, float metallic, float roughness);
/* flags is 0 for a thin wall, or MATERIAL_SOLID. */
SceneMaterial gltf_glass(float roughness, uint32_t flags);
/* Smooth and clear. */
SceneMaterial solid_material(float ior, SceneMedium interior);
SceneMaterial invisible_material(SceneMedium interior);

uint32_t add_material(Scene *scene, SceneMaterial material);
uint32_t add_mesh(Scene *scene, SceneMesh mesh);
uint32_t add_texture(Scene *scene, SceneTexture texture);
/* Copies the pixels. */
uint32_t add_image(Scene *scene, Image image);
/* Each is an object of its own. The pointer lasts until the next one is added. */
SceneInstance *add_instance(Scene *scene, uint32_t mesh, SceneMaterial material, Transform to_world);

SceneMesh rectangle_mesh(void);
SceneMesh cube_mesh(void);
/* A coarse unit sphere with smooth normals and its poles on z. */
SceneMesh ball_mesh(uint32_t segments, uint32_t rings);

/* Reaches u and v to either side of its centre, and faces cross(u, v). */
SceneInstance *add_rectangle(Scene *scene, SceneMaterial material, Double3 center, Double3 u, Double3 v);
/* A square at height y, facing up if half_side is positive and down if it is negative. */
SceneInstance *add_level(Scene *scene, SceneMaterial material, double y, double half_side);
SceneInstance *add_box(Scene *scene, SceneMaterial material, Double3 center, Double3 half_size);
SceneInstance *add_sphere(Scene *scene, SceneMaterial material, Double3 center, double radius);

SceneLight *add_light(Scene *scene, SceneLightKind kind, Double3 position, Double3 direction, float strength);
void set_sky(Scene *scene, float radiance);
/* A dim gradient with a small sun, 32x16. */
void set_sunny_sky(Scene *scene);

/* Up is +y, or -z when looking along y. */
SceneCamera camera_at(Double3 eye, Double3 target, double degrees);
SceneCamera parallel_camera_at(Double3 eye, Double3 target, double extent);

/* Packs with plain options, and frees the scene. */
PackedScene pack_and_free(Scene *scene, uint32_t mis);
