/* The sheet is square loops of vertices about the origin, each stitched to the last. */
#include "import/generate/sea_mesh.h"

#include "import/mesh.h"

enum { WAVY_LEVELS = 7, FLAT_REACH = 8, MOST_LOOPS = 2200 };
static const double HORIZON = 50e3;

/* 8 x reach vertices, 2^level samples apart, out to reach x 2^level samples from the origin. */
typedef struct {
    uint32_t reach, level;
    size_t first_vertex;
} Loop;

static size_t vertices_of(Loop loop) { return loop.reach ? 8 * (size_t)loop.reach : 1; }

/* Each level doubles both the spacing and the extent, so cells look the same size from the middle. */
static size_t plan_loops(WaveBand band, Loop *loops) {
    uint32_t most = band.side / 4;
    size_t count = 1;
    Loop loop = loops[0] = (Loop){0};
    while (loop.level < WAVY_LEVELS || ldexp(loop.reach * band.size / band.side, (int)loop.level) < HORIZON) {
        loop.first_vertex += vertices_of(loop);
        if (loop.level < WAVY_LEVELS && loop.reach < most)
            loop.reach++;
        else if (++loop.level < WAVY_LEVELS)
            loop.reach = most / 2 + 1;
        else if (loop.reach > FLAT_REACH)
            loop.reach /= 2, loop.level++;
        loops[count++] = loop;
    }
    return count;
}

/* Halves the side, in the first rows and columns, so that coarse cells do not show waves too short for them. */
static void coarsen(WaveSample *samples, size_t stride, size_t side) {
    for (size_t pass = 0; pass < 2; pass++) {
        size_t along = pass ? stride : 1, across = pass ? 1 : stride;
        for (size_t line = 0; line < (pass ? side / 2 : side); line++)
            for (int field = WAVE_SHIFT_X; field <= WAVE_SHIFT_Z; field++) {
                WaveSample *start = samples + line * across;
                float before = start[(side - 1) * along][field];
                for (size_t i = 0; i < side / 2; i++) {
                    float after = start[(2 * i + 1) * along][field];
                    start[i * along][field] = (before + 2 * start[2 * i * along][field] + after) / 4;
                    before = after;
                }
            }
    }
}

/* samples has been coarsened to the loop's level. Loops run counter-clockwise, seen from above. */
static void place_loop(Loop loop, const WaveSample *samples, WaveBand band, double choppiness, SceneMesh *mesh) {
    int32_t reach = (int32_t)loop.reach, edge = reach ? 2 * reach : 1;
    uint32_t side = loop.level < WAVY_LEVELS ? band.side >> loop.level : 0;
    for (int32_t i = 0; i < (int32_t)vertices_of(loop); i++) {
        int32_t along = i % edge - reach;
        const int32_t xs[] = {along, reach, -along, -reach}, x = xs[i / edge], z = xs[(i / edge + 1) % 4];
        Double3 squares = (Double3){x, 0, z} * ldexp(1.0 / band.side, (int)loop.level), shift = 0;
        if (side) shift = double3_from(samples[((uint32_t)z % side) * (size_t)band.side + (uint32_t)x % side]);
        size_t vertex = loop.first_vertex + (size_t)i;
        store_double3(mesh->positions + 3 * vertex, squares * band.size + shift * (Double3){choppiness, 1, choppiness});
        mesh->uvs[0][2 * vertex] = (float)squares.x, mesh->uvs[0][2 * vertex + 1] = (float)squares.z;
        mesh->normals[3 * vertex + 1] = mesh->tangents[4 * vertex] = mesh->tangents[4 * vertex + 3] = 1;
    }
}

/* Walks around both loops, each time along the edge whose middle comes first. */
static uint32_t *stitch(Loop inner, Loop outer, uint32_t *indices) {
    size_t inner_edges = 8 * (size_t)inner.reach, outer_edges = 8 * (size_t)outer.reach;
    for (size_t i = 0, o = 0; i < inner_edges || o < outer_edges; indices += 3) {
        indices[0] = (uint32_t)(inner.first_vertex + i % vertices_of(inner));
        indices[1] = (uint32_t)(outer.first_vertex + o % outer_edges);
        if ((2 * i + 1) * outer_edges < (2 * o + 1) * inner_edges)
            indices[2] = (uint32_t)(inner.first_vertex + ++i % inner_edges);
        else
            indices[2] = (uint32_t)(outer.first_vertex + ++o % outer_edges);
    }
    return indices;
}

bool sea_mesh(WaveSample *samples, WaveBand band, double choppiness, SceneMesh *mesh, Error *error) {
    Loop loops[MOST_LOOPS];
    size_t count = plan_loops(band, loops), rim = vertices_of(loops[count - 1]),
           vertices = loops[count - 1].first_vertex + rim;
    if (!mesh_create(mesh, vertices, 2 * vertices - rim - 2, MESH_NORMALS | MESH_UVS, error) ||
        !(mesh->tangents = allocate(vertices, sizeof(float[4]), error)))
        return scene_mesh_free(mesh), false;
    uint32_t *indices = mesh->indices;
    for (size_t i = 0; i < count; i++) {
        if (i && loops[i].level > loops[i - 1].level && loops[i].level < WAVY_LEVELS)
            coarsen(samples, band.side, band.side >> loops[i - 1].level);
        place_loop(loops[i], samples, band, choppiness, mesh);
        if (i) indices = stitch(loops[i - 1], loops[i], indices);
    }
    return true;
}
