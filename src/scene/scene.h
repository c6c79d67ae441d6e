/* A scene as plain data: what every importer fills and the packer reads. It owns all that it points to.
 * Space is right-handed, colours are linear Rec. 709, angles are radians, and a missing index is NONE. */
#pragma once
#include "base/memory.h"
#include "base/transform.h"
#include "image/image.h"
#include "kernel/vocabulary.h"

#include <stdint.h>

/* The front of a triangle is where its corners run counter-clockwise in the mesh's own space, so a mirroring transform
 * does not turn a body inside out. Every array but positions and indices may be NULL. */
typedef struct {
    uint32_t vertex_count, triangle_count;
    uint32_t *indices;   /* 3 a triangle. */
    float *positions;    /* 3 a vertex. */
    float *normals;      /* 3 a vertex, of any length. Without them, or where they are zero, shading is flat. */
    float *tangents;     /* 4 a vertex; bitangent = cross(normal, tangent) * w. Default: dp/du, with w = 1. */
    float *colors;       /* 4 a vertex. */
    float *uvs[UV_SETS]; /* 2 a vertex. Without set 0, a triangle's corners are (0,0), (1,0) and (0,1). */
} SceneMesh;

/* In place of a mesh: the exact sphere of radius 1, with u = longitude / 2 pi from +x toward +y, v = angle from +z /
 * pi. */
#define UNIT_SPHERE (NONE - 1u)

typedef struct {
    Transform to_world;
    uint32_t mesh, material;
    uint32_t object; /* The `id` AOV shows this plus 1. The parts of one of the file's objects share it. */
    bool inside_out; /* Swaps front and back. */
} SceneInstance;

/* value * texture, channel by channel. */
typedef struct {
    float value[3];
    uint32_t texture;
} SceneInput;

typedef enum {
    TEXTURE_IMAGE,        /* (0,0) is the top left corner of the image, (1,1) the bottom right. */
    TEXTURE_CHECKER,      /* 0 where floor(u) + floor(v) is even, otherwise 1. */
    TEXTURE_VERTEX_COLOR, /* White on a mesh that has none. */
    TEXTURE_PRODUCT,      /* operands[0] * operands[1]. */
    TEXTURE_MIX           /* operands[0] * (1 - operands[2]) + operands[1] * operands[2]. */
} TextureKind;

/* Its value is bias + scale * (what its kind gives). Operands name only earlier textures. */
typedef struct {
    TextureKind kind;
    float scale[3], bias[3];
    uint32_t channel; /* CHANNEL_*, of an image or a vertex colour. */
    uint32_t uv_set;
    float uv_transform[2][3]; /* By rows, applied to (u, v, 1). */
    uint32_t image, wrap[2];
    bool srgb; /* Ignored for float images. */
    bool nearest;
    SceneInput operands[3];
} SceneTexture;

/* Homogeneous. All zeros is clear air. */
typedef struct {
    float absorption[3], scattering[3]; /* Per scene unit. */
    float anisotropy;                   /* Henyey and Greenstein's g: the mean cosine of scattering. */
} SceneMedium;

/* Emission, opacity, media and the flags about them and about culling are read from the material that an instance
 * names. A blend is also only as opaque as the child that it picks. An opacity of 0 makes an invisible boundary. */
typedef struct {
    char *name;            /* May be NULL. */
    uint32_t model, flags; /* MODEL_*, MATERIAL_*. */
    SceneInput inputs[INPUT_COUNT];
    float alpha_cutoff; /* If above 0, opacity becomes 1 where it is at least this, and 0 elsewhere. */
    float ior;          /* 0 is glTF's infinite IOR: SPECULAR_COLOR is then F0. */
    float coat_ior, iridescence_ior, anisotropy_rotation;
    float conductor_eta[3], conductor_k[3];
    /* A material with MATERIAL_SOLID bounds a body, filled with `interior`; so does one with an interior and opacity 0.
     * Bodies may nest and overlap: the higher priority fills the shared space, and then the smaller body. */
    SceneMedium interior;
    int32_t priority;
    SceneMedium exterior; /* Only with MATERIAL_NAMES_MEDIA. */
    uint32_t children[2]; /* Of a blend or two sides: earlier materials. */
} SceneMaterial;

typedef enum { LIGHT_POINT, LIGHT_SPOT, LIGHT_DIRECTIONAL } SceneLightKind;

typedef struct {
    SceneLightKind kind;
    Double3 position, direction; /* The way that the light travels, of any length. */
    float strength[3]; /* Radiant intensity; for a directional light, irradiance on a surface that faces it. */
    float range;       /* Point and spot lights fade to nothing here, as in glTF. 0 is no limit. */
    float inner_angle, outer_angle; /* From a spot's axis. */
    uint32_t falloff;               /* FALLOFF_*. */
    float angular_radius;           /* Above 0, a directional light is a sun: a disc that rays can hit. */
    bool of_sky;                    /* A physical sky's sun, which turns, dims and goes with that sky. */
} SceneLight;

/* Radiance is color times the image, if there is one: a latitude-longitude map with texel centres half a texel from
 * its edges. In the sky's own space +y is the top, and u = 1/2 + atan2(z, x) / 2 pi. Integer images are sRGB. */
typedef struct {
    float color[3];
    uint32_t image;
    Transform to_world; /* Turns or mirrors it. */
} SceneSky;

typedef enum { CAMERA_PERSPECTIVE, CAMERA_ORTHOGRAPHIC, CAMERA_OPENCV } CameraKind;
typedef enum { AXIS_HEIGHT, AXIS_WIDTH, AXIS_DIAGONAL, AXIS_SHORTER, AXIS_LONGER } ViewAxis;

/* Looks down its -z, with +x to the right of the image and +y up. to_world may mirror; its scale is ignored. */
typedef struct {
    char *name; /* May be NULL. */
    CameraKind kind;
    Transform to_world;
    ViewAxis axis;          /* The side of the image that extent spans. */
    double extent;          /* Perspective: the full field of view. Orthographic: the full length. */
    double pixel_aspect;    /* A pixel's width over its height; normally 1. */
    double shift[2];        /* Moves the view right and up, in widths and heights of the image. */
    double aperture, focus; /* The lens's radius, 0 for a pinhole, and the distance of the sharp plane. */
    double near, far;       /* Clipping planes. */
    struct {
        double fx, fy, cx, cy; /* In pixels of a width x height image, where (0,0) is the first pixel's centre. */
        double width, height;
        double distortion[5]; /* k1, k2, p1, p2, k3. */
    } opencv;
} SceneCamera;

typedef enum { FILTER_BOX, FILTER_TENT, FILTER_GAUSSIAN, FILTER_BLACKMAN_HARRIS } FilterKind;

typedef struct {
    FilterKind kind;
    float radius, deviation; /* In pixels. Only the Gaussian has a deviation; it is lowered to reach 0 at the radius. */
} SceneFilter;

/* What the file asks of the render. Options override it. */
typedef struct {
    uint32_t width, height, samples; /* 0 if the file does not say. */
    uint32_t max_bounces;            /* Scattering events, or NONE. */
    double crop[4];                  /* x0, y0, x1, y1 from the top left, as fractions of the image. */
    uint32_t camera;
    SceneFilter filter;
    float film_scale;      /* Multiplies all radiance, as pbrt's ISO and shutter do. */
    bool hide_sky;         /* From camera rays. */
    bool exact_terminator; /* The file's own renderer leaves shadows on coarse smooth meshes stepped. */
    bool complete;         /* The format describes whole scenes, so one with no light stays dark. */
    talbot_display display;
} SceneSettings;

typedef ARRAY(char *) TextList;

typedef struct {
    ARRAY(SceneMesh) meshes;
    ARRAY(SceneInstance) instances;
    ARRAY(SceneMaterial) materials;
    ARRAY(SceneTexture) textures;
    ARRAY(Image) images;
    ARRAY(SceneLight) lights;
    ARRAY(SceneCamera) cameras;
    SceneSky sky;
    SceneMedium surrounding; /* Outside every body, without end, so it hides the sky and distant lights. */
    SceneMedium at_camera;   /* For MATERIAL_NAMES_MEDIA. Which bodies hold the camera is found from their shapes. */
    SceneSettings settings;
    TextList warnings;
    TextList files; /* Every file that was read, so that no output replaces one. */
} Scene;

/* Empty, with a black sky. */
Scene scene_default(void);
void scene_free(Scene *scene);
void scene_mesh_free(SceneMesh *mesh);
/* Takes text, which is NULL after a failed allocation. */
bool text_list_take(TextList *list, char *text, Error *error);
void text_list_free(TextList *list);

/* White, opaque and without any layer. Rough and not metallic for MODEL_GLTF, otherwise smooth. IOR 1.5. */
SceneMaterial scene_material_default(uint32_t model);
/* Linear, bilinear and repeating, with no transform. */
SceneTexture scene_texture_default(TextureKind kind);
SceneCamera scene_camera_default(void);
SceneFilter scene_filter_default(FilterKind kind);

static inline SceneInput input_rgb(float red, float green, float blue) {
    return (SceneInput){{red, green, blue}, NONE};
}
static inline SceneInput input_scalar(float value) { return input_rgb(value, value, value); }
static inline SceneInput input_texture(uint32_t texture) { return (SceneInput){{1, 1, 1}, texture}; }
static inline bool input_is_zero(SceneInput input) {
    return input.value[0] == 0 && input.value[1] == 0 && input.value[2] == 0;
}

/* Removes the lights from `first` on that are of_sky. */
void scene_drop_sky_suns(Scene *scene, size_t first);
bool scene_material_emits(const SceneMaterial *material);
Bounds scene_mesh_bounds(const SceneMesh *mesh);
/* Of all instances, each as its mesh's box, transformed. */
bool scene_bounds(const Scene *scene, Bounds *bounds, Error *error);
/* Counts every instance. */
uint64_t scene_triangle_count(const Scene *scene);
