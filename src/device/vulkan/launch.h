/* What the host and the shaders share, besides the kernel's tables. C and GLSL at once. */
#ifndef DEVICE_VULKAN_LAUNCH_H
#define DEVICE_VULKAN_LAUNCH_H
#include "kernel/language.h"

#define WORKGROUP_SIZE 64u

/* A table may be larger than one allocation, so it lies in chunks of a power of two of its entries. */
#define MOST_CHUNKS 32u

#define GPU_TABLES(TABLE) KERNEL_TABLES(TABLE) TABLE(uvec4, tree)

/* Specialisation constants, after the four words of a Specialization. */
#define CONSTANT_CHUNK_BITS 4 /* log2 of the entries in a chunk, or 0 if every table is one chunk. */
#define CONSTANT_COUNT 5

#define BINDING_GLOBALS 0
#define BINDING_COUNTERS 1

STRUCT(Address) { uint low, high; };

/* Push constants. An item is a run of one pixel's samples. Items are numbered by tile of 8x8 pixels, then by run, then
 * by pixel, and a wave is a range of tiles. */
STRUCT(Launch) {
    Address threads, tallies, parts;
    uint left, top, width, height;
    uint first_tile, item_count;
    uint first_sample, samples, run_length, runs;
    uint first_branch;
    uint steps; /* Rays that a thread follows before it pauses. */
    uint fresh; /* No thread has anything to resume. */
};

#define TILE_SIDE 8u
#define TILE_PIXELS 64u

STRUCT(Item) { uint x, y, first_sample, samples; }; /* x and y are in the film's window. No samples if outside it. */

FUNCTION Item item_at(Launch launch, uint index) {
    uint across = (launch.width + TILE_SIDE - 1u) / TILE_SIDE,
         tile = launch.first_tile + index / TILE_PIXELS / launch.runs;
    uint skipped = index / TILE_PIXELS % launch.runs * launch.run_length;
    Item item = {tile % across * TILE_SIDE + index % TILE_SIDE,
                 tile / across * TILE_SIDE + index / TILE_SIDE % TILE_SIDE, launch.first_sample + skipped,
                 min(launch.run_length, launch.samples - skipped)};
    if (item.x >= launch.width || item.y >= launch.height) item.samples = 0u;
    return item;
}

STRUCT(Counters) {
    uint next_item, finished_items;
    uint rays, volume_events; /* Modulo 2^32. */
    uint cut_short;           /* The driver ended a loop before its time, as lavapipe does after 65,535 turns. */
};

/* Room for one paused thread. */
#define THREAD_BYTES 288u

#endif
