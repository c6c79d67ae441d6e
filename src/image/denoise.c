#include "image/denoise.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#ifdef __APPLE__
#define LIBRARY_NAME "libOpenImageDenoise.2.dylib"
#else
#define LIBRARY_NAME "libOpenImageDenoise.so.2"
#endif

enum { OIDN_DEVICE_CPU = 1, OIDN_FORMAT_FLOAT3 = 3, OIDN_OUT_OF_MEMORY = 4 };

/* The part of oidn.h that we call, so that building needs no header. */
#define OIDN_FUNCTIONS(X)                                                                                              \
    X(void *, NewDevice, int)                                                                                          \
    X(void, SetDeviceInt, void *, const char *, int)                                                                   \
    X(void, SetDeviceBool, void *, const char *, bool)                                                                 \
    X(void, CommitDevice, void *)                                                                                      \
    X(int, GetDeviceError, void *, const char **)                                                                      \
    X(void, ReleaseDevice, void *)                                                                                     \
    X(void *, NewFilter, void *, const char *)                                                                         \
    X(void, SetSharedFilterImage, void *, const char *, void *, int, size_t, size_t, size_t, size_t, size_t)           \
    X(void, SetFilterBool, void *, const char *, bool)                                                                 \
    X(void, CommitFilter, void *)                                                                                      \
    X(void, ExecuteFilter, void *)                                                                                     \
    X(void, ReleaseFilter, void *)

static struct {
#define DECLARE(Result, name, ...) Result (*name)(__VA_ARGS__);
    OIDN_FUNCTIONS(DECLARE)
    bool loaded;
    char reason[512];
} oidn;

static void *open_library(void) {
    const char *named = getenv("TALBOT_OIDN");
    if (named && *named) return dlopen(named, RTLD_NOW);
    const char *prefixes[] = {TALBOT_OIDN_PREFIX, getenv("CONDA_PREFIX")};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!prefixes[i]) continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/lib/" LIBRARY_NAME, prefixes[i]);
        void *library = dlopen(path, RTLD_NOW);
        if (library) return library;
    }
    return dlopen(LIBRARY_NAME, RTLD_NOW);
}

static void load(void) {
    void *library = open_library();
    oidn.loaded = library != NULL;
#define LOOK_UP(Result, name, ...) oidn.loaded = oidn.loaded && (oidn.name = dlsym(library, "oidn" #name));
    OIDN_FUNCTIONS(LOOK_UP)
    if (!oidn.loaded) snprintf(oidn.reason, sizeof oidn.reason, "%s", dlerror());
}

bool denoiser_available(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return oidn.loaded ||
           fail(error, TALBOT_ERR_DEVICE,
                "denoising needs Open Image Denoise 2: install it, or set TALBOT_OIDN to its library (%s)",
                oidn.reason);
}

/* A copy with the colours kept in range, since the network would spread one bad value over its whole field of view. */
static bool sanitised(const Image *image, float low, float high, Image *copy, Error *error) {
    if (!image->pixels) return true;
    if (!image_create(copy, image->width, image->height, image->channels, PIXELS_F32, error)) return false;
    const float *in = image->pixels;
    float *out = copy->pixels;
    for (size_t i = 0; i < image_pixel_count(image) * image->channels; i++)
        out[i] = isfinite(in[i]) ? fminf(fmaxf(in[i], low), high) : 0;
    return true;
}

static void bind(void *filter, const char *name, const Image *image) {
    oidn.SetSharedFilterImage(filter, name, image->pixels, OIDN_FORMAT_FLOAT3, image->width, image->height, 0,
                              image->channels * sizeof(float), 0);
}

/* Denoises the first image in place, guided by the others. */
static void run_filter(void *device, const char *const *names, const Image *images, size_t count) {
    void *filter = oidn.NewFilter(device, "RT");
    if (!filter) return;
    for (size_t i = 0; i < count; i++) bind(filter, names[i], &images[i]);
    bind(filter, "output", &images[0]);
    oidn.SetFilterBool(filter, "hdr", strcmp(names[0], "color") == 0);
    oidn.SetFilterBool(filter, "cleanAux", count == 3);
    oidn.CommitFilter(filter);
    oidn.ExecuteFilter(filter);
    oidn.ReleaseFilter(filter);
}

static bool denoise_in_place(const Image images[3], unsigned threads, Error *error) {
    static const char *const names[] = {"color", "albedo", "normal"};
    size_t count = !images[1].pixels ? 1 : !images[2].pixels ? 2 : 3;
    void *device = oidn.NewDevice(OIDN_DEVICE_CPU);
    if (device) {
        oidn.SetDeviceInt(device, "numThreads", (int)threads);
        oidn.SetDeviceBool(device, "setAffinity", false);
        oidn.CommitDevice(device);
        /* The guides are noisy where the lens or an edge blurs them, and cleanAux would keep that noise. */
        for (size_t guide = 1; count == 3 && guide < count; guide++)
            run_filter(device, names + guide, images + guide, 1);
        run_filter(device, names, images, count);
    }
    const char *message = NULL;
    int code = oidn.GetDeviceError(device, &message);
    bool ok = (device && !code) || fail(error, code == OIDN_OUT_OF_MEMORY ? TALBOT_ERR_MEMORY : TALBOT_ERR_DEVICE,
                                        "Open Image Denoise failed: %s", message ? message : "it has no device");
    if (device) oidn.ReleaseDevice(device);
    return ok;
}

bool image_denoise(const Image *color, const Image *albedo, const Image *normal, unsigned threads, Image *result,
                   Error *error) {
    Image images[3] = {0};
    bool ok = denoiser_available(error) && sanitised(color, 0, INFINITY, &images[0], error) &&
              sanitised(albedo, 0, 1, &images[1], error) && sanitised(normal, -1, 1, &images[2], error) &&
              denoise_in_place(images, threads, error);
    image_free(&images[1]), image_free(&images[2]);
    if (!ok) image_free(&images[0]);
    *result = images[0];
    return ok;
}
