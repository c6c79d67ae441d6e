#version 460
/* Traces one ray a thread. */
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require

#include "fixture_mask.h"
#include "kernel/tables.h"

bool hit_is_present(Context scene, Ray ray, Hit hit) { return passes_mask(ray, hit); }

#include "device/vulkan/trace.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;
layout(buffer_reference, scalar) buffer Rays { Ray entries[]; };
layout(buffer_reference, scalar) buffer Hits { Hit entries[]; };
layout(push_constant, scalar) uniform Push {
    uvec2 rays, hits;
    uint count, any_hit;
};

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) Hits(hits).entries[i] = trace(specialized_scene(), Rays(rays).entries[i], any_hit != 0u);
}
