#pragma once
#include "kernel/language.h"

typedef struct {
    vec3 low, high;
} Box;

#define EMPTY_BOX ((Box){splat3(INFINITY), splat3(-INFINITY)})

static inline Box box_union(Box a, Box b) { return (Box){min(a.low, b.low), max(a.high, b.high)}; }
static inline Box box_with_point(Box box, vec3 point) { return box_union(box, (Box){point, point}); }
static inline Box box_padded(Box box, vec3 margin) { return (Box){box.low - margin, box.high + margin}; }
static inline vec3 box_size(Box box) { return box.high - box.low; }
static inline vec3 box_magnitude(Box box) { return max(abs(box.low), abs(box.high)); }
static inline float box_half_area(Box box) { return dot(box_size(box), box_size(box).yzx); }
