/* Triangles are cut before the build, after Karras and Aila 2013, "Fast parallel construction of high-quality bounding
 * volume hierarchies". Embree's own spatial splits share their budget between threads, so that tree can vary by run. */
#include "bvh/pieces.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { CHUNK = 1 << 14 }; /* Triangles in a task. */

typedef struct {
    vec3 corner[3];
    Box box;
} Corners;

typedef struct {
    const Geometry *geometry;
    TriangleRange range;
    Pieces *pieces;
} Boxing;

void set_piece(Pieces *pieces, size_t index, Box box, uint32_t primitive) {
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

/* Appends all but the last of `count` pieces, and returns that one. */
static Box cut(Pieces *pieces, const Corners *triangle, uint32_t primitive, Box box, uint32_t count) {
    for (Box halves[2]; count > 1; box = halves[1]) {
        cut_box(triangle, box, halves);
        float left = length(box_size(halves[0])), right = length(box_size(halves[1]));
        float share = clamp(left / (left + right), 0.25f, 0.75f);
        uint32_t left_count = min(max((uint32_t)(share * (float)count + 0.5f), 1u), count - 1);
        Box last = cut(pieces, triangle, primitive, halves[0], left_count);
        set_piece(pieces, pieces->count++, with_margin(triangle, last), primitive);
        count -= left_count;
    }
    return box;
}

/* One piece for each triangle. Those without area get the id NONE. */
static bool box_triangles(void *context, size_t chunk, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Boxing *boxing = context;
    for (size_t i = chunk * CHUNK; i < (chunk + 1) * CHUNK && i < boxing->range.count; i++) {
        uint32_t index = boxing->range.first + (uint32_t)i;
        Corners triangle = load_corners(boxing->geometry, index);
        set_piece(boxing->pieces, i, with_margin(&triangle, triangle.box), has_area(&triangle) ? index : NONE);
    }
    return true;
}

/* Returns the mean area of the boxes that remain. */
static double drop_empty_triangles(Pieces *pieces, size_t count) {
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        if (pieces->items[i].primID == NONE) continue;
        area += box_half_area(piece_box(&pieces->items[i]));
        pieces->items[pieces->count++] = pieces->items[i];
    }
    return area / (double)pieces->count;
}

/* A box of n^2 times the mean area is cut in n. That adds at most a quarter to any mesh, and nothing to an even one. */
bool triangle_pieces(const Geometry *geometry, TriangleRange range, unsigned threads, Pieces *pieces, Error *error) {
    size_t room = (size_t)range.count + range.count / 4;
    if (!reserve_pieces(pieces, room, error)) return false;
    parallel_for(threads, ((size_t)range.count + CHUNK - 1) / CHUNK, box_triangles, &(Boxing){geometry, range, pieces},
                 error);
    double mean_area = drop_empty_triangles(pieces, range.count);
    for (size_t i = 0, whole = pieces->count; i < whole; i++) {
        double area = box_half_area(piece_box(&pieces->items[i]));
        if (!(area > 4 * mean_area)) continue;
        uint32_t count = (uint32_t)fmin(sqrt(area / mean_area), (double)(room - pieces->count) + 1);
        if (count < 2) continue;
        uint32_t index = pieces->items[i].primID;
        Corners triangle = load_corners(geometry, index);
        Box last = cut(pieces, &triangle, index, triangle.box, count);
        set_piece(pieces, i, with_margin(&triangle, last), index);
    }
    return true;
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
