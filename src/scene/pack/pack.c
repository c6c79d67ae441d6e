#include "kernel/sampling/sobol.h"
#include "scene/pack/packer.h"

static void pack_options(const Packer *packer) {
    const PackOptions *options = packer->options;
    PackedScene *packed = packer->packed;
    Constants *constants = &packed->tables.constants;
    constants->film_width = options->width;
    constants->seed = hash_pair(hash((uint32_t)options->seed), (uint32_t)(options->seed >> 32));
    constants->max_bounces = options->max_bounces, constants->mis = options->mis;
    constants->transparent = options->transparent, constants->clamp_level = options->clamp;
    if (options->parts) packed->uses.features |= FEATURE_PARTS;
    if (options->labels) packed->uses.features |= FEATURE_LABELS;
    if (options->split_lobes) packed->uses.features |= FEATURE_SPLIT_LOBES;
}

bool scene_pack(const Scene *scene, const PackOptions *options, PackedScene *packed, Error *error) {
    *packed = (PackedScene){0};
    Packer packer = {.scene = scene, .options = options, .packed = packed};
    pack_options(&packer);
    bool ok = pack_inputs(&packer, error) && pack_materials(&packer, error) && pack_geometry(&packer, error) &&
              pack_camera(&packer, error) && pack_sky(&packer, error) && pack_lights(&packer, error) &&
              pack_bodies(&packer, error);
    free(packer.shape_flags), free(packer.primitives);
    if (!ok) packed_scene_free(packed);
    return ok;
}

void packed_scene_free(PackedScene *packed) {
#define FREE_TABLE(Type, name) free(packed->tables.name);
    KERNEL_TABLES(FREE_TABLE)
    free((void *)packed->geometry.prototypes), free((void *)packed->geometry.prototype_of_instance);
    text_list_free(&packed->warnings);
    *packed = (PackedScene){0};
}
