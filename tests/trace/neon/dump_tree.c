/* Writes trees to standard output, for replay.c on a machine that has no Embree. */
#include "bvh/cpu_tree.h"
#include "trace/neon/scenes.h"

#include <stdio.h>

int main(void) {
    for (int scene = 0; scene < SCENE_COUNT; scene++) {
        Fixture fixture = scene_fixture(scene);
        Geometry geometry = geometry_of(&fixture);
        Error error;
        CpuTree *tree = cpu_tree_build(&geometry, 1, &error);
        if (!tree) return fprintf(stderr, "%s\n", error.message), 1;
        fwrite(tree, sizeof *tree, 1, stdout), fwrite(tree->bytes, 1, tree->size, stdout);
        fwrite(tree->prototype_roots, sizeof(Link), geometry.prototype_count, stdout);
        cpu_tree_destroy(tree), fixture_free(&fixture);
    }
    return fclose(stdout) != 0;
}
