/* The parts of the Mitsuba importer. xml.c turns elements into plugins, and the other files turn those into the scene.
 * Where versions of Mitsuba differ, a file means what it does in Mitsuba 3.9. */
#pragma once
#include "import/plugin/build.h"

typedef struct {
    Reading reading;
    PluginList plugins; /* Owns them all. */
    NameMap ids;        /* To indices of plugins. */
    bool legacy;        /* The file is for Mitsuba 0.x. */
    PluginList waiting; /* Children of the scene that are converted at the end. */
    bool all_wait;      /* Something may depend on a later part of the file. */

    unsigned depth;
    bool ignores_media, hides_emitters, has_area_lights, has_sky, has_sensor;
    uint32_t shape_meshes[4];
    PartList parts;
    ARRAY(Group) groups;
} Mitsuba;

void mitsuba_parse(Mitsuba *mitsuba);
/* Takes a child of the scene. True if it is done with, so that it need not stay in memory. */
bool mitsuba_take(Mitsuba *mitsuba, Plugin *plugin);

/* The next child of a category, from the parameter *cursor on. Marks it as used. NULL after the last. */
Plugin *mitsuba_next_child(Plugin *plugin, const char *category, size_t *cursor);
static inline Plugin *mitsuba_child(Plugin *plugin, const char *category) {
    return mitsuba_next_child(plugin, category, &(size_t){0});
}
/* The frame that Mitsuba puts around a direction, which becomes +z. */
Transform mitsuba_frame(Double3 direction);
/* The identity if absent. */
Transform mitsuba_transform(Plugin *plugin, const char *name);

/* How a colour is read. A spectrum is seen under D65 in the first two, and on its own in the last. */
typedef enum { AS_COLOR, AS_SCALAR, AS_EMISSION } Slot;
SceneInput mitsuba_input(Mitsuba *mitsuba, Plugin *plugin, const char *name, Slot slot, float fallback);
/* For where the model has no texture. */
Double3 mitsuba_constant(Mitsuba *mitsuba, Plugin *plugin, const char *name, Slot slot, float fallback);
SceneInput mitsuba_texture(Mitsuba *mitsuba, Plugin *texture, Slot slot);

/* The material's index. */
uint32_t mitsuba_bsdf(Mitsuba *mitsuba, Plugin *bsdf);
/* Mitsuba's default surface, with this albedo. */
SceneMaterial mitsuba_diffuse(float albedo);
/* False if the name is unknown. */
bool mitsuba_named_ior(const char *name, double *ior);
bool mitsuba_named_conductor(const char *name, Double3 *eta, Double3 *k);

void mitsuba_shape(Mitsuba *mitsuba, Plugin *shape);
bool mitsuba_read_serialized(const char *path, uint32_t part, unsigned threads, SceneMesh *mesh, Error *error);
void mitsuba_emitter(Mitsuba *mitsuba, Plugin *emitter);
void mitsuba_sunsky(Mitsuba *mitsuba, Plugin *emitter);
/* NULL is clear air. */
SceneMedium mitsuba_medium(Mitsuba *mitsuba, Plugin *medium);
void mitsuba_sensor(Mitsuba *mitsuba, Plugin *sensor);
void mitsuba_integrator(Mitsuba *mitsuba, Plugin *integrator);
