/* The scenes that both sides of the cross-compiled test generate: the closed meshes, then the mixed one. */
#pragma once
#include "trace/fixture.h"

enum { SCENE_COUNT = CLOSED_MESH_COUNT + 1 };

static inline Fixture scene_fixture(int scene) {
    return scene < CLOSED_MESH_COUNT ? closed_fixture(&closed_meshes[scene]) : mixed_fixture();
}
