/* The kernel's tables, by buffer device address. */
#include "device/vulkan/launch.h"

layout(constant_id = 0) const uint FEATURES = 0xffffffffu;
layout(constant_id = 1) const uint TRAITS = 0xffffffffu;
layout(constant_id = 2) const uint LIGHT_KINDS = 0xffffffffu;
layout(constant_id = 3) const uint TEXTURED_INPUTS = 0xffffffffu;
layout(constant_id = CONSTANT_CHUNK_BITS) const uint CHUNK_BITS = 0u;

#define DECLARE_CHUNKS(Type, name) uvec2 name[MOST_CHUNKS];
layout(set = 0, binding = BINDING_GLOBALS, scalar) uniform Globals {
    GPU_TABLES(DECLARE_CHUNKS)
    Constants scene_constants;
} globals;

#define constants(scene) globals.scene_constants

#define DEFINE_LOAD(Type, name) \
    layout(buffer_reference, scalar, buffer_reference_align = 16) readonly restrict buffer Table_##name { Type entries[]; }; \
    Type load_##name(Context scene, uint index) { \
        if (CHUNK_BITS == 0u) return Table_##name(globals.name[0]).entries[index]; \
        return Table_##name(globals.name[index >> CHUNK_BITS]).entries[index & ((1u << CHUNK_BITS) - 1u)]; \
    }
GPU_TABLES(DEFINE_LOAD)

Context specialized_scene() { return Context(Specialization(FEATURES, TRAITS, LIGHT_KINDS, TEXTURED_INPUTS)); }
