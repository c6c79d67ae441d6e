#include "base/transform.h"

Transform transform_from_columns(Double3 x, Double3 y, Double3 z, Double3 origin) {
    return (Transform){{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}

Transform transform_translation(Double3 offset) {
    return (Transform){{{1, 0, 0, offset.x}, {0, 1, 0, offset.y}, {0, 0, 1, offset.z}}};
}

Transform transform_scaling(Double3 factors) {
    return (Transform){{{factors.x, 0, 0, 0}, {0, factors.y, 0, 0}, {0, 0, factors.z, 0}}};
}

Transform transform_rotation(Double3 axis, double radians) {
    Double3 unit = double3_unit(axis), columns[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) /* Rodrigues' formula. */
        columns[i] = columns[i] * cos(radians) + double3_cross(unit, columns[i]) * sin(radians) +
                     unit * unit[i] * (1 - cos(radians));
    return transform_from_columns(columns[0], columns[1], columns[2], (Double3){0, 0, 0});
}

Transform transform_compose(Transform outer, Transform inner) {
    return transform_from_columns(
        transform_vector(&outer, transform_column(&inner, 0)), transform_vector(&outer, transform_column(&inner, 1)),
        transform_vector(&outer, transform_column(&inner, 2)), transform_point(&outer, transform_column(&inner, 3)));
}

bool transform_look_at(Double3 eye, Double3 target, Double3 up, Transform *frame) {
    Double3 back = double3_unit(eye - target), right = double3_cross(double3_unit(up), back);
    if (!(double3_length(right) > 1e-9)) return false;
    right = double3_unit(right);
    *frame = transform_from_columns(right, double3_cross(back, right), back, eye);
    return true;
}

double transform_determinant(const Transform *t) {
    return double3_dot(transform_column(t, 0), double3_cross(transform_column(t, 1), transform_column(t, 2)));
}

bool transform_invert(const Transform *t, Transform *inverse) {
    double determinant = transform_determinant(t);
    if (determinant == 0) return false;
    Transform result;
    for (int i = 0; i < 3; i++) {
        Double3 row = double3_cross(transform_column(t, (i + 1) % 3), transform_column(t, (i + 2) % 3)) / determinant;
        for (int k = 0; k < 3; k++) result.m[i][k] = row[k];
        result.m[i][3] = -double3_dot(row, transform_column(t, 3));
    }
    *inverse = result;
    return transform_is_finite(inverse);
}

bool transform_is_finite(const Transform *t) {
    for (int i = 0; i < 12; i++)
        if (!isfinite(t->m[i / 4][i % 4])) return false;
    return true;
}

Bounds transform_bounds(const Transform *t, Bounds bounds) {
    Bounds moved = BOUNDS_EMPTY;
    if (bounds.low.x > bounds.high.x) return moved;
    for (int i = 0; i < 8; i++) {
        Double3 corner = {i & 1 ? bounds.high.x : bounds.low.x, i & 2 ? bounds.high.y : bounds.low.y,
                          i & 4 ? bounds.high.z : bounds.low.z};
        moved = bounds_with(moved, transform_point(t, corner));
    }
    return moved;
}
