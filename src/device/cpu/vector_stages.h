/* The stages that are all arithmetic. Each is the kernel's own code, in a loop that the compiler vectorises. */
#pragma once
#include "device/cpu/block.h"
#include "device/cpu/instruction_set.h"

/* Fills path and ray. */
void FOR_THIS_ISA(start_paths)(const Context *scene, Block *block);
/* Cuts rays short, for the paths that are in a body. */
void FOR_THIS_ISA(fly_paths)(const Context *given, Block *block);
void FOR_THIS_ISA(draw_light_numbers)(const Context *given, Block *block);
/* Fills light_sample, for the lanes with these kinds of light. */
void FOR_THIS_ISA(sample_lights)(const Context *scene, Block *block, uint kinds);
/* Fills connection, shadow_ray and ray, and advances path. */
void FOR_THIS_ISA(shade_sites)(const Context *scene, Block *block, MaterialClass group);
