/* bench_traversal SCENE...   one core's speed against Embree's, on the rays of diffuse paths
 * bench_traversal --leaks    counts the rays that escape closed meshes, of 10^8 for each traversal */
#include "base/parallel.h"
#include "import/import.h"
#include "race.h"
#include "scene/pack.h"
#include "trace/traversals.h"

#include <stdio.h>
#include <string.h>

static vec3 narrow(Double3 v) { return vec3((float)v.x, (float)v.y, (float)v.z); }

/* The scene's own camera position, or a view from the front that a bare model fills. */
static bool choose_view(const Scene *scene, Double3 origin, PathView *view, Error *error) {
    Bounds bounds;
    if (!scene_bounds(scene, &bounds, error)) return false;
    Double3 eye = (bounds.low + bounds.high) / 2 + (Double3){0, 0, 0.75 * double3_length(bounds.high - bounds.low)};
    Transform frame = scene->cameras.count ? scene->cameras.items[0].to_world : transform_translation(eye);
    const float half_width = 0.7f, half_height = 0.42f; /* 70 degrees across. */
    *view =
        (PathView){narrow(transform_column(&frame, 3) - origin), -normalize(narrow(transform_column(&frame, 2))),
                   half_width * normalize(narrow(transform_column(&frame, 0))),
                   half_height * normalize(narrow(transform_column(&frame, 1))), normalize(vec3(-0.15f, 1, -0.18f))};
    return true;
}

static bool race_scene(const char *name, Error *error) {
    Scene scene;
    if (!import_scene(name, &(ImportOptions){.threads = available_threads()}, &scene, error)) return false;
    printf("%s: %llu triangles\n", name, (unsigned long long)scene_triangle_count(&scene));
    PackOptions options = {scene_camera_default(), scene_filter_default(FILTER_BOX), 1, 1,
                           .threads = available_threads()};
    PackedScene packed;
    PathView view;
    bool ok = scene_pack(&scene, &options, &packed, error);
    if (ok) {
        ok = choose_view(&scene, packed.origin, &view, error) && race_embree(&packed.geometry, view, error);
        packed_scene_free(&packed);
    }
    scene_free(&scene);
    return ok;
}

static int count_all_leaks(void) {
    const size_t rays = 100000000;
    size_t total = 0;
    FOR_EACH_TRAVERSAL(traversal) {
        size_t leaks = 0;
        for (int i = 0; i < CLOSED_MESH_COUNT; i++)
            leaks += count_leaks(traversal, &closed_meshes[i], rays / CLOSED_MESH_COUNT);
        printf("%s: %zu of %zu rays escaped\n", traversal_name(traversal), leaks, rays), fflush(stdout);
        total += leaks;
    }
    return total != 0;
}

int main(int argc, char **argv) {
    if (argc < 2) return fputs("usage: bench_traversal SCENE... | --leaks\n", stderr), 2;
    if (strcmp(argv[1], "--leaks") == 0) return count_all_leaks();
    Error error;
    for (int i = 1; i < argc; i++)
        if (!race_scene(argv[i], &error)) return fprintf(stderr, "%s: %s\n", argv[i], error.message), 1;
    return 0;
}
