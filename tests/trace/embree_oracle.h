/* Embree's own traversal: the tests' second oracle, and the benchmark's baseline. */
#pragma once
#include "bvh/embree.h"
#include "scene/geometry.h"

/* Of high quality, built on one thread. It ignores masks. Release it with rtcReleaseScene(). */
RTCScene embree_scene(const Geometry *geometry);
void embree_closest(RTCScene scene, const Geometry *geometry, const Ray *rays, Hit *hits, uint32_t count);
/* Fills only the primitive: NONE if the ray is clear, and otherwise 0. */
void embree_any(RTCScene scene, const Ray *rays, Hit *hits, uint32_t count);
