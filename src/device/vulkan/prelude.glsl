/* The start of every compute shader, after its version. */
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require

#include "kernel/integrator/shade.h"
#include "device/vulkan/trace.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;

#define BUFFER_OF(Name, Type) layout(buffer_reference, scalar, buffer_reference_align = 16) buffer Name { Type entries[]; }

uvec2 bits_of(Address address) { return uvec2(address.low, address.high); }
