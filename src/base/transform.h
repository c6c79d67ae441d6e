/* Host-side geometry, in double so that far-away scenes lose nothing before they are recentred. */
#pragma once
#include <math.h>
#include <stdbool.h>

typedef double Double3 __attribute__((ext_vector_type(3), aligned(16))); /* 16 is what malloc gives. */

/* An affine map, by rows: p' = m[.][0..2] p + m[.][3]. */
typedef struct {
    double m[3][4];
} Transform;

typedef struct {
    Double3 low, high;
} Bounds;

#define TRANSFORM_IDENTITY ((Transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})
#define BOUNDS_EMPTY ((Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline Double3 double3_from(const float *v) { return (Double3){v[0], v[1], v[2]}; }
static inline double double3_dot(Double3 a, Double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Double3 double3_cross(Double3 a, Double3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
static inline double double3_length(Double3 a) { return sqrt(double3_dot(a, a)); }
/* A zero vector stays zero. */
static inline Double3 double3_unit(Double3 a) {
    double length = double3_length(a);
    return length > 0 ? a / length : a;
}
static inline double radians_from(double degrees) { return degrees * (M_PI / 180); }

static inline Bounds bounds_with(Bounds bounds, Double3 point) {
    return (Bounds){__builtin_elementwise_min(bounds.low, point), __builtin_elementwise_max(bounds.high, point)};
}

static inline Double3 transform_column(const Transform *t, int column) {
    return (Double3){t->m[0][column], t->m[1][column], t->m[2][column]};
}
static inline Double3 transform_vector(const Transform *t, Double3 v) {
    return transform_column(t, 0) * v.x + transform_column(t, 1) * v.y + transform_column(t, 2) * v.z;
}
static inline Double3 transform_point(const Transform *t, Double3 p) {
    return transform_vector(t, p) + transform_column(t, 3);
}
/* Takes the inverse of the transform that moves the surface. The result is not of unit length. */
static inline Double3 transform_normal(const Transform *inverse, Double3 n) {
    return (Double3){double3_dot(transform_column(inverse, 0), n), double3_dot(transform_column(inverse, 1), n),
                     double3_dot(transform_column(inverse, 2), n)};
}

Transform transform_from_columns(Double3 x, Double3 y, Double3 z, Double3 origin);
Transform transform_translation(Double3 offset);
Transform transform_scaling(Double3 factors);
/* Counter-clockwise, seen from the tip of the axis. */
Transform transform_rotation(Double3 axis, double radians);
/* inner acts first. */
Transform transform_compose(Transform outer, Transform inner);
/* A frame at eye whose -z points at target and whose +y leans toward up. False if those do not define one. */
bool transform_look_at(Double3 eye, Double3 target, Double3 up, Transform *frame);
double transform_determinant(const Transform *t);
/* False if it has no finite inverse. */
bool transform_invert(const Transform *t, Transform *inverse);
bool transform_is_finite(const Transform *t);
Bounds transform_bounds(const Transform *t, Bounds bounds);
