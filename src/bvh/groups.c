#include "bvh/groups.h"

#include <string.h>

/* Twice the centre. The last lanes hold ids, which are cleared since they would be slow as denormal floats. */
static inline vec4 doubled_center(const struct RTCBuildPrimitive *piece) {
    uvec4 corners[2], keep = {~0u, ~0u, ~0u, 0};
    memcpy(corners, piece, sizeof corners);
    return (vec4)(corners[0] & keep) + (vec4)(corners[1] & keep);
}

size_t split_in_the_middle(Pieces pieces) {
    enum { SAMPLES = 64 }; /* Enough to find a middle. */
    vec4 low = splat4(INFINITY), high = -low;
    for (size_t i = 0; i < SAMPLES; i++) {
        vec4 center = doubled_center(&pieces.items[i * pieces.count / SAMPLES]);
        low = min(low, center), high = max(high, center);
    }
    vec4 size = high - low;
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    float middle = 0.5f * (low[axis] + high[axis]);

    size_t first = 0;
    for (size_t i = 0; i < pieces.count; i++) { /* Always swaps, since a branch would be a coin toss. */
        struct RTCBuildPrimitive piece = pieces.items[i];
        float corners[8];
        memcpy(corners, &piece, sizeof corners);
        pieces.items[i] = pieces.items[first], pieces.items[first] = piece;
        first += corners[axis] + corners[4 + axis] < middle;
    }
    return first == 0 || first == pieces.count ? pieces.count / 2 : first;
}

bool are_even(Pieces pieces) {
    enum { SAMPLES = 4096 };
    double sides = 0, areas = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        double area = box_half_area(piece_box(&pieces.items[i * pieces.count / SAMPLES]));
        sides += sqrt(area), areas += area;
    }
    return sides * sides > 0.5 * SAMPLES * areas; /* The sides deviate by less than their mean. */
}
