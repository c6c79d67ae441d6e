/* Triangles are cut before the build, after Karras and Aila 2013, "Fast parallel construction of high-quality bounding
 * volume hierarchies". Embree's own spatial splits share their budget between threads, so that tree can vary by run. */
#include "bvh/pieces.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { CHUNK = 1 << 14 }; /* Triangles in a task. Fixed, so that sums do not depend on the thread count. */

typedef struct {
    vec3 corner[3];
    Box box;
} Corners;

typedef struct {
    double area;
    size_t first_piece, piece_count;
} Chunk;

typedef struct {
    const Geometry *geometry;
    TriangleRange range;
    Chunk *chunks;
    float inverse_mean_area;
    Pieces *pieces;
} Cutter;

static void set_piece(Pieces *pieces, size_t index, Box box, uint32_t primitive) {
    vec3 low = clamp(box.low, -FAR_AWAY, FAR_AWAY), high = clamp(box.high, -FAR_AWAY, FAR_AWAY);
    /* Embree settles ties by the two ids, so no two pieces may share both. */
    pieces->items[index] =
        (struct RTCBuildPrimitive){low.x, low.y, low.z, (unsigned)index, high.x, high.y, high.z, primitive};
}

static bool reserve_pieces(Pieces *pieces, size_t count, Error *error) {
    *pieces = (Pieces){allocate_aligned(count, sizeof *pieces->items, error), 0};
    return pieces->items;
}

static inline Corners load_corners(const Geometry *geometry, uint32_t index) {
    Triangle triangle = geometry->triangles[index];
    vec3 a = unpack3(geometry->vertices[triangle.a].position), b = unpack3(geometry->vertices[triangle.b].position),
         c = unpack3(geometry->vertices[triangle.c].position);
    return (Corners){{a, b, c}, {min(a, min(b, c)), max(a, max(b, c))}};
}

static inline bool has_area(const Corners *triangle) {
    typedef double Double3 __attribute__((ext_vector_type(3)));
    Double3 ab = __builtin_convertvector(triangle->corner[1] - triangle->corner[0], Double3);
    Double3 ac = __builtin_convertvector(triangle->corner[2] - triangle->corner[0], Double3);
    Double3 normal = abs(ab.yzx * ac.zxy - ab.zxy * ac.yzx);
    return normal.x + normal.y + normal.z > 0;
}

/* A triangle is cut if its box has four times the mean area. The square root keeps the total under two pieces a
 * triangle, whatever the mesh, and an even mesh is left alone. */
static inline uint32_t piece_count(const Cutter *cutter, const Corners *triangle) {
    if (!has_area(triangle)) return 0;
    return (uint32_t)sqrt(clamp(box_half_area(triangle->box) * cutter->inverse_mean_area, 1.0f, 1e9f));
}

/* A round number near the middle, so that neighbours are cut by the same planes. */
static float cutting_plane(float low, float high) {
    float step = uintBitsToFloat(floatBitsToUint(0.5f * (high - low)) & 0x7f800000u);
    return clamp(floor(0.5f * (low + high) / step + 0.5f) * step, low, high);
}

static void cut_box(const Corners *triangle, Box box, Box halves[2]) {
    vec3 size = box_size(box);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    float plane = cutting_plane(box.low[axis], box.high[axis]);
    halves[0] = halves[1] = EMPTY_BOX;
    for (int i = 0; i < 3; i++) {
        vec3 from = triangle->corner[i], to = triangle->corner[(i + 1) % 3];
        int side = from[axis] > plane;
        halves[side] = box_with_point(halves[side], from);
        if (side == (to[axis] > plane)) continue;
        vec3 crossing = mix(from, to, (plane - from[axis]) / (to[axis] - from[axis]));
        crossing[axis] = plane;
        halves[0] = box_with_point(halves[0], crossing), halves[1] = box_with_point(halves[1], crossing);
    }
    /* Clamped, since rounding may leave a half with nothing. */
    for (int i = 0; i < 2; i++)
        halves[i] = (Box){min(max(halves[i].low, box.low), box.high), max(min(halves[i].high, box.high), box.low)};
    for (int i = 0; i < 2; i++) halves[i].low = min(halves[i].low, halves[i].high);
}

/* Covers the rounding of the cuts and of the watertight triangle test. A triangle that is flat along an axis needs no
 * margin there, and without one the rays that leave it do not start inside its box. */
static inline Box with_margin(const Corners *triangle, Box box) {
    vec3 size = box_size(triangle->box);
    vec3 margin = 0x1p-20f * max(size.x, max(size.y, size.z)) + 0x1p-22f * box_magnitude(box);
    return box_padded(box, margin * vec3(size.x > 0, size.y > 0, size.z > 0));
}

static void cut(Pieces *pieces, const Corners *triangle, uint32_t primitive, Box box, size_t first, uint32_t count) {
    for (Box halves[2]; count > 1; box = halves[1]) {
        cut_box(triangle, box, halves);
        float left = length(box_size(halves[0])), right = length(box_size(halves[1]));
        float share = clamp(left / (left + right), 0.25f, 0.75f);
        uint32_t left_count = min(max((uint32_t)(share * (float)count + 0.5f), 1u), count - 1);
        cut(pieces, triangle, primitive, halves[0], first, left_count);
        first += left_count, count -= left_count;
    }
    set_piece(pieces, first, with_margin(triangle, box), primitive);
}

static TriangleRange chunk_range(const Cutter *cutter, size_t chunk) {
    uint32_t skipped = (uint32_t)chunk * CHUNK;
    return (TriangleRange){cutter->range.first + skipped, min(cutter->range.count - skipped, (uint32_t)CHUNK)};
}

static bool measure_chunk(void *context, size_t chunk, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Cutter *cutter = context;
    TriangleRange range = chunk_range(cutter, chunk);
    double area = 0;
    for (uint32_t i = 0; i < range.count; i++)
        area += box_half_area(load_corners(cutter->geometry, range.first + i).box);
    cutter->chunks[chunk].area = area;
    return true;
}

/* Only counts, until there is room for the pieces. */
static bool cut_chunk(void *context, size_t chunk, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Cutter *cutter = context;
    TriangleRange range = chunk_range(cutter, chunk);
    size_t first = cutter->chunks[chunk].first_piece, made = 0;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        Corners triangle = load_corners(cutter->geometry, i);
        uint32_t count = piece_count(cutter, &triangle);
        if (count && cutter->pieces->items) cut(cutter->pieces, &triangle, i, triangle.box, first + made, count);
        made += count;
    }
    cutter->chunks[chunk].piece_count = made;
    return true;
}

bool triangle_pieces(const Geometry *geometry, TriangleRange range, unsigned threads, Pieces *pieces, Error *error) {
    size_t chunk_count = ((size_t)range.count + CHUNK - 1) / CHUNK, total = 0;
    Cutter cutter = {geometry, range, allocate(chunk_count, sizeof(Chunk), error), .pieces = pieces};
    *pieces = (Pieces){0};
    if (!cutter.chunks) return false;

    double area = 0;
    parallel_for(threads, chunk_count, measure_chunk, &cutter, error);
    for (size_t i = 0; i < chunk_count; i++) area += cutter.chunks[i].area;
    cutter.inverse_mean_area = area > 1e-20 ? (float)(range.count / area) : 0;

    parallel_for(threads, chunk_count, cut_chunk, &cutter, error);
    for (size_t i = 0; i < chunk_count; i++)
        cutter.chunks[i].first_piece = total, total += cutter.chunks[i].piece_count;
    bool ok = reserve_pieces(pieces, total, error) && parallel_for(threads, chunk_count, cut_chunk, &cutter, error);
    if (ok) pieces->count = total;
    free(cutter.chunks);
    return ok;
}

bool sphere_pieces(const Geometry *geometry, Pieces *pieces, Error *error) {
    if (!reserve_pieces(pieces, geometry->sphere_count, error)) return false;
    for (uint32_t i = 0; i < geometry->sphere_count; i++) {
        vec3 center = unpack3(geometry->spheres[i].center), radius = splat3(abs(geometry->spheres[i].radius));
        Box box = {center - radius, center + radius};
        set_piece(pieces, pieces->count++, box_padded(box, 0x1p-21f * box_magnitude(box)), i);
    }
    return true;
}

/* Arvo 1990, "Transforming axis-aligned bounding boxes". */
static Box placed_hull(const Hull *hull, Affine map) {
    Affine stretch = {pack3(abs(unpack3(map.x))), pack3(abs(unpack3(map.y))), pack3(abs(unpack3(map.z)))};
    Box placed = EMPTY_BOX;
    for (unsigned i = 0; i < hull->count; i++) {
        Box box = hull->boxes[i];
        vec3 center = affine_point(map, 0.5f * (box.low + box.high));
        vec3 radius = affine_vector(stretch, 0.5f * box_size(box) + 0x1p-19f * box_magnitude(box));
        placed = box_union(placed, (Box){center - radius, center + radius});
    }
    return box_padded(placed, 0x1p-21f * box_magnitude(placed));
}

bool instance_pieces(const Geometry *geometry, const Hull *hull_of_prototype, Pieces *pieces, Error *error) {
    if (!reserve_pieces(pieces, geometry->instance_count, error)) return false;
    for (uint32_t i = 0; i < geometry->instance_count; i++) {
        const Hull *hull = &hull_of_prototype[geometry->prototype_of_instance[i]];
        if (hull->count) set_piece(pieces, pieces->count++, placed_hull(hull, geometry->instances[i].to_world), i);
    }
    return true;
}
