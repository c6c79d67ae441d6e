/* Talbot, a physically based renderer. The library never prints and never exits.
 *
 * A call that can fail returns a status and, if its last argument is not NULL, says there what went wrong. What it was
 * to create is then NULL. Every destroy function accepts NULL. A scene may be shared between threads; any other handle
 * is for one thread at a time. */
#ifndef TALBOT_H
#define TALBOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TALBOT_API __attribute__((visibility("default")))

typedef enum talbot_status {
    TALBOT_OK,
    TALBOT_ERR_ARGUMENT, /* The caller asked for something that cannot work. */
    TALBOT_ERR_INPUT,    /* A file's contents are broken or unsupported. */
    TALBOT_ERR_IO,
    TALBOT_ERR_MEMORY,
    TALBOT_ERR_DEVICE,
    TALBOT_CANCELLED
} talbot_status;

typedef struct talbot_error {
    talbot_status status;
    int line;        /* Counts from 1; 0 means none. */
    char file[1024]; /* Empty if no file is at fault. */
    char message[4096];
} talbot_error;

TALBOT_API const char *talbot_version(void);
/* Releases a text that the library returned through a char **. */
TALBOT_API void talbot_text_destroy(char *text);

/* ---- Scenes ---- */

typedef struct talbot_scene talbot_scene; /* Read-only once loaded. */

typedef struct talbot_scene_options {
    size_t struct_size;         /* Set by the init function, so that later versions can append fields. */
    uint32_t threads;           /* 0, the default, is one for each core. */
    bool lenient;               /* Use stand-ins for what is missing or unsupported, and warn of them. */
    double time;                /* Of a glTF animation or an ocean, in seconds. NaN, the default, is the scene's. */
    const char *variant;        /* A glTF material variant, or NULL. */
    const char *const *defines; /* The scene's parameters, each NAME=VALUE. */
    size_t define_count;
} talbot_scene_options;

TALBOT_API void talbot_scene_options_init(talbot_scene_options *options, size_t struct_size);
/* name is a file or a built-in scene. options may be NULL. */
TALBOT_API talbot_status talbot_scene_load(const char *name, const talbot_scene_options *options, talbot_scene **scene,
                                           talbot_error *error);
/* What it holds and the memory that it needs, as a JSON object. */
TALBOT_API talbot_status talbot_scene_describe(const talbot_scene *scene, char **json, talbot_error *error);
TALBOT_API void talbot_scene_destroy(talbot_scene *scene);
/* The name of a built-in scene; NULL past the last. */
TALBOT_API const char *talbot_builtin_scene(size_t index);

/* ---- Images ---- */

typedef struct talbot_image talbot_image; /* Layers of one size, and how to show them. */

typedef enum talbot_layer {
    TALBOT_LAYER_COLOR,    /* RGBA: linear Rec. 709 radiance, premultiplied by alpha. */
    TALBOT_LAYER_ALBEDO,   /* RGB. This and the normal follow mirrors and glass to the first rough surface. */
    TALBOT_LAYER_NORMAL,   /* XYZ in world space. */
    TALBOT_LAYER_DEPTH,    /* Unfiltered; 0 where there is no surface. */
    TALBOT_LAYER_ID,       /* The object's number from 1, unfiltered; 0 where there is no surface. */
    TALBOT_LAYER_SAMPLES,  /* How many the pixel had. */
    TALBOT_LAYER_VARIANCE, /* RGB: of the pixel's mean. */
    TALBOT_LAYER_EMISSION, /* These three are RGB and add up to the colour, by the first scattering. */
    TALBOT_LAYER_DIFFUSE,
    TALBOT_LAYER_SPECULAR,
    TALBOT_LAYER_DENOISED, /* RGBA. */
    TALBOT_LAYER_COUNT
} talbot_layer;

typedef enum talbot_tonemap {
    TALBOT_TONEMAP_AUTO,    /* The scene's choice; else sRGB if it lights itself, and neutral for a bare model. */
    TALBOT_TONEMAP_NEUTRAL, /* Khronos PBR Neutral. */
    TALBOT_TONEMAP_AGX,
    TALBOT_TONEMAP_SRGB /* Clips at 1. */
} talbot_tonemap;

/* How radiance becomes 8 bits. It never changes a linear file. */
typedef struct talbot_display {
    talbot_tonemap tonemap;
    double exposure; /* In stops. NaN is automatic: 0, unless the picture would be burnt out or nearly black. */
} talbot_display;

/* Rows from the top, channels interleaved, no padding. */
typedef struct talbot_pixels {
    uint32_t width, height, channels;
    const float *values; /* The image owns them. */
} talbot_pixels;

/* "color", "albedo" and so on; NULL for what is no layer. */
TALBOT_API const char *talbot_layer_name(talbot_layer layer);
/* "auto", "neutral", "agx" or "srgb"; NULL for what is no tone map. */
TALBOT_API const char *talbot_tonemap_name(talbot_tonemap tonemap);

/* Reads the colour of an EXR, PFM or HDR file, and an EXR's albedo and normal for the denoiser. display may be NULL. */
TALBOT_API talbot_status talbot_image_load(const char *path, const talbot_display *display, talbot_image **image,
                                           talbot_error *error);
/* All zeros if the image has no such layer. */
TALBOT_API talbot_pixels talbot_image_layer(const talbot_image *image, talbot_layer layer);
/* The tone map and exposure that its PNG gets, with nothing left automatic. */
TALBOT_API talbot_display talbot_image_display(const talbot_image *image);
/* Runs Open Image Denoise, guided by albedo and normal if the image has them. `into` is TALBOT_LAYER_DENOISED, or
 * TALBOT_LAYER_COLOR to replace the raw estimate. threads may be 0. */
TALBOT_API talbot_status talbot_image_denoise(talbot_image *image, talbot_layer into, uint32_t threads,
                                              talbot_error *error);
/* Writes a .png, .exr or .pfm, each file atomically. The AOVs that were asked for become layers of an EXR, and files
 * beside a PNG or PFM. A PNG shows the denoised layer if there is one. */
TALBOT_API talbot_status talbot_image_save(const talbot_image *image, const char *path, talbot_error *error);
TALBOT_API void talbot_image_destroy(talbot_image *image);

/* The file that a layer goes to when an image is saved as path; NULL if it has none of its own. */
TALBOT_API talbot_status talbot_layer_path(const char *path, talbot_layer layer, char **file, talbot_error *error);
/* Whether a file could be written there now. Changes nothing. */
TALBOT_API talbot_status talbot_check_writable(const char *path, talbot_error *error);
/* Whether two paths name one file, which need not exist yet. */
TALBOT_API bool talbot_same_file(const char *path, const char *other);

/* ---- Devices ---- */

typedef enum talbot_device { TALBOT_DEVICE_AUTO, TALBOT_DEVICE_CPU, TALBOT_DEVICE_GPU } talbot_device;

/* The CPU's threads, the Vulkan devices and whether the denoiser is there, as a JSON object. */
TALBOT_API talbot_status talbot_devices_describe(char **json, talbot_error *error);

/* ---- Rendering ---- */

typedef struct talbot_render talbot_render;

typedef enum talbot_integrator { TALBOT_INTEGRATOR_AUTO, TALBOT_INTEGRATOR_PATH } talbot_integrator;
typedef enum talbot_mis { TALBOT_MIS_POWER, TALBOT_MIS_BALANCE, TALBOT_MIS_LIGHT, TALBOT_MIS_BSDF } talbot_mis;
typedef enum talbot_filter {
    TALBOT_FILTER_AUTO, /* The scene's; else a Gaussian. */
    TALBOT_FILTER_BOX,
    TALBOT_FILTER_TENT,
    TALBOT_FILTER_GAUSSIAN,
    TALBOT_FILTER_BLACKMAN_HARRIS
} talbot_filter;
typedef enum talbot_sky {
    TALBOT_SKY_AUTO, /* The scene's; the studio for a model that does not light itself. */
    TALBOT_SKY_STUDIO,
    TALBOT_SKY_COLOR,
    TALBOT_SKY_IMAGE,
    TALBOT_SKY_DAYLIGHT /* A clear sky in cd/m², with its sun. */
} talbot_sky;

enum { TALBOT_BOUNCES_AUTO = -1, TALBOT_BOUNCES_UNLIMITED = INT32_MAX, TALBOT_BEST_GPU = -1 };

/* Changes to the scene's camera, or to the one that frames a model. NaN, the default, changes nothing. */
typedef struct talbot_camera_options {
    const char *name; /* One of the scene's cameras, by name or by number from 0. May be NULL. */
    double eye[3], target[3], up[3];
    double fov;           /* Vertical, in degrees. This and the next two exclude each other. */
    double ortho_height;  /* An orthographic view this high, in scene units; 0 fits the scene. */
    double intrinsics[4]; /* OpenCV's fx, fy, cx and cy, in pixels of the rendered size. */
    double distortion[5]; /* With intrinsics: k1, k2, p1, p2 and k3. Default 0. */
    double aperture;      /* The lens's radius. */
    double focus;         /* The distance of the sharp plane. */
} talbot_camera_options;

typedef struct talbot_sky_options {
    talbot_sky kind;
    double color[3];   /* With TALBOT_SKY_COLOR. */
    const char *image; /* With TALBOT_SKY_IMAGE: a latitude-longitude map with +y at the top and +x in the middle. */
    double sun[2]; /* With TALBOT_SKY_DAYLIGHT: elevation and azimuth in degrees. 0 is toward -z, and 90 toward +x. */
    double turbidity; /* With it too: from 1, for no haze, to 10. NaN, the default, is a clear day. */
    double rotation;  /* Degrees counter-clockwise, seen from above. */
    double strength;  /* Default 1. */
} talbot_sky_options;

/* An option overrides the scene, and the scene overrides the default. Numbers are 0 unless a default is given. */
typedef struct talbot_render_options {
    size_t struct_size;
    uint32_t width, height; /* 0 is the scene's, or 1280x720. */
    uint32_t crop[4];       /* x0, y0, x1, y1 from the top left, without x1 and y1. All 0 is the scene's. */
    uint32_t samples;       /* A pixel. With neither this nor seconds: the scene's, or 256. */
    double seconds;
    int32_t bounces; /* Scattering events. Default TALBOT_BOUNCES_AUTO: the scene's, or unlimited. */
    uint64_t seed;   /* Below 2^63. On one device, a seed gives the same bits at any thread count. */
    uint32_t threads;
    talbot_device device;
    int32_t gpu; /* With TALBOT_DEVICE_GPU: its number. Default TALBOT_BEST_GPU. */
    talbot_integrator integrator;
    talbot_mis mis;
    talbot_filter filter;
    double clamp;     /* The most that a sample may add; biased. */
    bool unbiased;    /* Use nothing that the report's biased_by would name. */
    bool plain;       /* Path tracing with MIS, nothing learned, and the same sample count in every pixel. */
    bool split_lobes; /* Trace both a diffuse and a specular ray from the first hit. */
    bool transparent; /* Hide the sky behind alpha. */
    uint32_t aovs;    /* A sum of 1 << layer. TALBOT_LAYER_DENOISED gathers the guides for talbot_image_denoise(). */
    talbot_camera_options camera;
    talbot_sky_options sky;
    talbot_display display;
} talbot_render_options;

/* Called on the rendering thread several times a second. fraction runs from 0 to 1. Return false to stop. */
typedef bool talbot_progress(void *context, double fraction);

TALBOT_API void talbot_render_options_init(talbot_render_options *options, size_t struct_size);
/* Refuses what cannot work with any scene, so that a caller can ask before loading one. */
TALBOT_API talbot_status talbot_render_options_check(const talbot_render_options *options, talbot_error *error);
/* Keeps nothing of scene or options. Destroying the scene before running lowers the peak memory. */
TALBOT_API talbot_status talbot_render_create(const talbot_scene *scene, const talbot_render_options *options,
                                              talbot_render **render, talbot_error *error);
/* Blocks until done; call it once. progress may be NULL. After TALBOT_CANCELLED or a failure, the image so far stays.
 */
TALBOT_API talbot_status talbot_render_run(talbot_render *render, talbot_progress *progress, void *context,
                                           talbot_error *error);
/* The samples a pixel that are done. */
TALBOT_API uint32_t talbot_render_samples(const talbot_render *render);
/* A copy of the film, which may outlive the render. */
TALBOT_API talbot_status talbot_render_image(const talbot_render *render, talbot_image **image, talbot_error *error);
/* The report as a JSON object. If image is not NULL, it also says how that is shown. */
TALBOT_API talbot_status talbot_render_report(const talbot_render *render, const talbot_image *image, char **json,
                                              talbot_error *error);
/* The same, written atomically. */
TALBOT_API talbot_status talbot_render_save_report(const talbot_render *render, const talbot_image *image,
                                                   const char *path, talbot_error *error);
/* The paths of one pixel of the whole image, vertex by vertex, with densities and MIS weights. */
TALBOT_API talbot_status talbot_render_trace_pixel(talbot_render *render, uint32_t x, uint32_t y, char **text,
                                                   talbot_error *error);
/* The scene's warnings, then the render's; NULL past the last. Running may append more. */
TALBOT_API const char *talbot_render_warning(const talbot_render *render, size_t index);
/* The files that were read for it, which no output should replace; NULL past the last. */
TALBOT_API const char *talbot_render_input(const talbot_render *render, size_t index);
TALBOT_API void talbot_render_destroy(talbot_render *render);

#ifdef __cplusplus
}
#endif

#endif
