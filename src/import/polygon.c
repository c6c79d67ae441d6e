#include "import/polygon.h"

#include "base/transform.h"

#include <string.h>

typedef struct {
    Double3 point;
    size_t previous, next;
    bool is_ear;
} RingCorner;

typedef struct {
    RingCorner *corners;
    Double3 normal;
} Ring;

/* Where corner `place` of a polygon is in its fan, counted in corners. */
static size_t place_in_fan(size_t place) { return place < 2 ? place : 3 * (place - 2) + 2; }

static double turn(Double3 a, Double3 b, Double3 c, Double3 normal) {
    return double3_dot(double3_cross(b - a, c - a), normal);
}

static bool same(Double3 a, Double3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static bool is_ear(Ring ring, size_t tip) {
    const RingCorner *corners = ring.corners, *corner = &corners[tip];
    Double3 a = corners[corner->previous].point, b = corner->point, c = corners[corner->next].point;
    if (turn(a, b, c, ring.normal) < 0) return false;
    for (size_t i = corners[corner->next].next; i != corner->previous; i = corners[i].next) {
        Double3 p = corners[i].point;
        /* A corner comes twice where an outline is bridged to a hole. */
        if (turn(c, a, p, ring.normal) >= 0 && turn(a, b, p, ring.normal) >= 0 && turn(b, c, p, ring.normal) >= 0 &&
            !same(p, a) && !same(p, b) && !same(p, c))
            return false;
    }
    return true;
}

/* Clipping an ear changes only its neighbours, so this takes quadratic time. An outline that crosses itself may have no
 * ear; any corner is clipped then. */
static void clip_ears(Ring ring, size_t count, const uint32_t *old_fan, uint32_t *out, size_t width) {
    RingCorner *corners = ring.corners;
    for (size_t i = 0; i < count; i++) corners[i].is_ear = is_ear(ring, i);
    for (size_t left = count, tip = 0; left >= 3; left--) {
        for (size_t tried = 0; tried < left && !corners[tip].is_ear; tried++) tip = corners[tip].next;
        size_t before = corners[tip].previous, after = corners[tip].next, triangle[] = {before, tip, after};
        for (int k = 0; k < 3; k++, out += width)
            memcpy(out, old_fan + width * place_in_fan(triangle[k]), width * sizeof *out);
        corners[before].next = after, corners[after].previous = before;
        if (left > 3) corners[before].is_ear = is_ear(ring, before), corners[after].is_ear = is_ear(ring, after);
        tip = after;
    }
}

static bool fix_fan(uint32_t *fan, size_t width, size_t count, const float *positions, Error *error) {
#define POINT(place) double3_from(positions + 3 * (size_t)fan[width * place_in_fan(place)])
    Ring ring = {0};
    Double3 first = POINT(0);
    for (size_t i = 2; i < count; i++) ring.normal += double3_cross(POINT(i - 1) - first, POINT(i) - first);
    /* Corners in a straight line turn a little either way, from rounding. */
    double tolerance = 1e-6 * double3_dot(ring.normal, ring.normal);
    bool folds = false;
    for (size_t i = 2; i < count; i++) folds |= turn(first, POINT(i - 1), POINT(i), ring.normal) < -tolerance;
    if (!folds) return true;
    if (count > POLYGON_MAX_CONCAVE_CORNERS)
        return fail(error, TALBOT_ERR_INPUT, "a concave polygon may have at most %d corners, but one has %zu",
                    POLYGON_MAX_CONCAVE_CORNERS, count);
    size_t fan_bytes = 3 * (count - 2) * width * sizeof *fan;
    uint32_t *old_fan = allocate(fan_bytes, 1, error);
    ring.corners = old_fan ? allocate(count, sizeof *ring.corners, error) : NULL;
    bool ok = ring.corners != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ring.corners[i] = (RingCorner){POINT(i), (i + count - 1) % count, (i + 1) % count};
    if (ok) clip_ears(ring, count, memcpy(old_fan, fan, fan_bytes), fan, width);
    free(old_fan), free(ring.corners);
    return ok;
#undef POINT
}

bool faces_fix_concave(Faces *faces, const float *positions, Error *error) {
    for (size_t i = 0; i < faces->polygons.count; i++) {
        Polygon polygon = faces->polygons.items[i];
        if (!fix_fan(faces->words.items + 3 * faces->width * polygon.first_triangle, faces->width, polygon.corner_count,
                     positions, error))
            return false;
    }
    return true;
}

void faces_free(Faces *faces) {
    free(faces->words.items), free(faces->polygons.items);
    *faces = (Faces){.width = faces->width};
}
