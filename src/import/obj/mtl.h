/* MTL files, and what their materials become. */
#pragma once
#include "import/importer.h"

typedef enum {
    MTL_KA,
    MTL_KD,
    MTL_KS,
    MTL_KE,
    MTL_TF,
    MTL_NS,
    MTL_NI,
    MTL_D,
    MTL_TR,
    MTL_ILLUM,
    MTL_PR,
    MTL_PM,
    MTL_PS,
    MTL_PC,
    MTL_PCR,
    MTL_ANISO,
    MTL_ANISOR,
    MTL_BUMP,
    MTL_NORM,
    MTL_DISP,
    MTL_DECAL,
    MTL_REFL,
    MTL_KEYS
} MtlKey;

typedef struct {
    char *name;
    int line;
    SceneTexture texture; /* With the map's options. Its image is NONE until requested, or if it is missing. */
    float strength;       /* -bm. */
} MtlMap;

typedef struct {
    bool given;
    float value[3];
    MtlMap *map; /* May be NULL. */
} MtlSlot;

typedef struct {
    const char *path;
    bool from_blender; /* Which has its own meanings for Ns, Ka, Tf and several maps. */
    MtlSlot slots[MTL_KEYS];
} MtlMaterial;

typedef struct {
    ARRAY(MtlMaterial) materials;
    NameMap names;
} MtlLibrary;

/* Adds the file's materials. path must outlive the library. */
bool mtl_read(Importer *importer, const char *path, MtlLibrary *library);
void mtl_library_free(MtlLibrary *library);

bool mtl_request_images(Importer *importer, MtlMaterial *material);
/* Looks at the images, so they must be loaded. uv_length is how far one unit of u or v reaches on its surfaces. */
bool mtl_convert(Importer *importer, const MtlMaterial *source, double uv_length, SceneMaterial *material);
