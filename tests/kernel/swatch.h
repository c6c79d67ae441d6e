/* One material on the plane z = 0, with its tangent along x. */
#pragma once
#include "kernel/material/material.h"
#include "support/staging.h"

typedef struct {
    const char *name;
    SceneMaterial material;
    bool reciprocal, lossless;
} NamedMaterial;

enum { MOST_NAMED_MATERIALS = 32 };

/* Every model, lobe and layer at this roughness. Returns how many. */
size_t material_zoo(float roughness, NamedMaterial zoo[MOST_NAMED_MATERIALS]);

PackedScene swatch_of(SceneMaterial material);

typedef struct {
    Context scene;
    Bsdf bsdf;
    Lobes lobes;
} SwatchView;

/* traits is 0 or TRAIT_IMPORTANCE. */
SwatchView swatch_view(const PackedScene *swatch, vec3 from, uint traits, uint wanted);

/* Off both axes, so that anisotropy shows. A negative cosine is behind the surface. */
vec3 direction_at(float cosine);
