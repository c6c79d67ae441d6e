/* Finds the bodies that shapes bound, ranks them, and works out which ones hold the camera. */
#include "kernel/geometry/derivatives.h"
#include "kernel/medium/stack.h"
#include "scene/pack/packer.h"

#include <limits.h>

#define EVERYWHERE 2e30f
#define OPEN_SHAPES INT_MAX

/* A closed surface's area vector is zero. */
typedef struct {
    Bounds bounds;
    Double3 area_vector;
    double area;
} Extent;

/* The shapes of one material that are closed and of about one size, or all its open ones, or all that name a medium. */
typedef struct {
    const SceneMedium *medium;
    uint32_t material; /* NONE for a named medium. */
    int size_class, priority;
    Extent extent;
    double size;
    int camera_depth; /* How many times the camera is inside. */
    bool leaks_light;
    uint32_t found_as;
} Group;

typedef struct {
    Packer *packer;
    Context scene;
    ARRAY(Group) groups;
    Extent *prototypes;
} Bodies;

static Double3 wide(Float3 v) { return (Double3){v.x, v.y, v.z}; }
static bool is_clear(const SceneMedium *medium) {
    return largest(rgb_of(medium->absorption) + rgb_of(medium->scattering)) == 0;
}

static bool same_medium(const SceneMedium *a, const SceneMedium *b) {
    return largest(abs(rgb_of(a->absorption) - rgb_of(b->absorption)) +
                   abs(rgb_of(a->scattering) - rgb_of(b->scattering))) == 0 &&
           a->anisotropy == b->anisotropy;
}

static Transform shape_transform(const PackedScene *packed, uint32_t shape) {
    if (shape >= packed->geometry.instance_count) return TRANSFORM_IDENTITY;
    const Affine *map = &packed->tables.instances[shape].to_world;
    return transform_from_columns(wide(map->x), wide(map->y), wide(map->z), wide(map->origin));
}

static void triangle_corners(const Bodies *bodies, uint32_t primitive, const Transform *to_world, Double3 corners[3]) {
    Corners at = hit_corners(bodies->scene, (Hit){.primitive = primitive});
    corners[0] = transform_point(to_world, wide(at.a.position)),
    corners[1] = transform_point(to_world, wide(at.b.position));
    corners[2] = transform_point(to_world, wide(at.c.position));
}

static Extent measure_primitives(const Bodies *bodies, ShapePrimitives range) {
    if (range.first_primitive >= SPHERE_PRIMITIVE) {
        Sphere sphere = hit_sphere(bodies->scene, (Hit){.primitive = range.first_primitive});
        return (Extent){{wide(sphere.center) - sphere.radius, wide(sphere.center) + sphere.radius},
                        0,
                        4 * M_PI * square(sphere.radius)};
    }
    Extent extent = {BOUNDS_EMPTY};
    for (uint32_t i = 0; i < range.count; i++) {
        Double3 p[3];
        triangle_corners(bodies, range.first_primitive + i, &TRANSFORM_IDENTITY, p);
        Double3 area = double3_cross(p[1] - p[0], p[2] - p[0]) / 2;
        extent.bounds = bounds_with(bounds_with(bounds_with(extent.bounds, p[0]), p[1]), p[2]);
        extent.area_vector += area, extent.area += double3_length(area);
    }
    return extent;
}

static Extent measure_shape(const Bodies *bodies, uint32_t shape) {
    const PackedScene *packed = bodies->packer->packed;
    Extent extent;
    if (shape < packed->geometry.instance_count) {
        Extent *prototype = &bodies->prototypes[packed->geometry.prototype_of_instance[shape]];
        if (prototype->area == 0) *prototype = measure_primitives(bodies, bodies->packer->primitives[shape]);
        Transform to_world = shape_transform(packed, shape);
        double scale = pow(fabs(transform_determinant(&to_world)), 2.0 / 3);
        vec3 way = affine_transposed(packed->tables.instances[shape].to_object, vec3_of(prototype->area_vector));
        extent = (Extent){transform_bounds(&to_world, prototype->bounds),
                          double3_unit(wide(pack3(way))) * double3_length(prototype->area_vector) * scale,
                          prototype->area * scale};
    } else {
        extent = measure_primitives(bodies, bodies->packer->primitives[shape]);
    }
    if (packed->tables.shapes[shape].flags & SHAPE_FLIPPED) extent.area_vector = -extent.area_vector;
    return extent;
}

/* Exits less entries, along a line from the camera straight up. */
static int exits_above_camera(const Bodies *bodies, uint32_t shape, Bounds bounds) {
    const PackedScene *packed = bodies->packer->packed;
    /* The odd step keeps the line off the edges of regular grids. */
    Double3 eye =
        wide(packed->tables.constants.camera.position) + (bounds.high - bounds.low) * (Double3){3.1e-10, 0, 1.7e-10};
    ShapePrimitives range = bodies->packer->primitives[shape];
    if (eye.x < bounds.low.x || eye.x > bounds.high.x || eye.z < bounds.low.z || eye.z > bounds.high.z ||
        eye.y > bounds.high.y)
        return 0;
    if (range.first_primitive >= SPHERE_PRIMITIVE)
        return double3_length(2 * eye - bounds.low - bounds.high) < bounds.high.x - bounds.low.x;
    Transform to_world = shape_transform(packed, shape);
    int exits = 0;
    for (uint32_t i = 0; i < range.count; i++) {
        Double3 p[3];
        triangle_corners(bodies, range.first_primitive + i, &to_world, p);
        Double3 weights = {double3_cross(p[1] - eye, p[2] - eye).y, double3_cross(p[2] - eye, p[0] - eye).y,
                           double3_cross(p[0] - eye, p[1] - eye).y};
        int side = weights.x > 0 ? 1 : -1;
        if (weights.x * side > 0 && weights.y * side > 0 && weights.z * side > 0 &&
            side * double3_dot(weights, (Double3){p[0].y, p[1].y, p[2].y} - eye.y) > 0)
            exits += side;
    }
    return (transform_determinant(&to_world) < 0) != !!(packed->tables.shapes[shape].flags & SHAPE_FLIPPED) ? -exits
                                                                                                            : exits;
}

static bool find_group(Bodies *bodies, Group wanted, uint32_t *index, Error *error) {
    /* Backward, since neighbouring shapes are often alike. Entry 0 is the surrounding. */
    for (*index = (uint32_t)bodies->groups.count - 1; *index > 0; --*index) {
        const Group *group = &bodies->groups.items[*index];
        if (group->material == wanted.material && (wanted.material == NONE ? same_medium(group->medium, wanted.medium)
                                                                           : group->size_class == wanted.size_class))
            return true;
    }
    if (wanted.material == NONE && same_medium(bodies->groups.items[0].medium, wanted.medium)) return true;
    if (bodies->groups.count == MOST_BODIES)
        return fail(error, TALBOT_ERR_INPUT, "the scene has more than the limit of %u different solids and media",
                    MOST_BODIES - 1);
    wanted.found_as = *index = (uint32_t)bodies->groups.count, wanted.extent.bounds = BOUNDS_EMPTY;
    return ARRAY_PUSH(bodies->groups, wanted, error);
}

static Group named_medium(const SceneMedium *medium) { return (Group){medium, NONE, .priority = INT_MIN}; }

static bool add_shape(Bodies *bodies, uint32_t index, Error *error) {
    const Tables *tables = &bodies->packer->packed->tables;
    Shape *shape = &tables->shapes[index];
    const SceneMaterial *given = &bodies->packer->scene->materials.items[shape->material];
    Extent extent = measure_shape(bodies, index);
    double size = double3_length(extent.bounds.high - extent.bounds.low);
    bool closed = double3_length(extent.area_vector) <= 1e-4 * extent.area, named = given->flags & MATERIAL_NAMES_MEDIA;
    Group wanted = {&given->interior, shape->material, closed ? (int)(8 * log2(size + 1e-30)) : OPEN_SHAPES,
                    given->priority};
    if (!find_group(bodies, named ? named_medium(&given->interior) : wanted, &shape->body, error)) return false;
    if (named) {
        uint32_t *exterior = &tables->materials[shape->material].exterior;
        if (!find_group(bodies, named_medium(&given->exterior), exterior, error)) return false;
        bodies->groups.items[*exterior].leaks_light = true;
    }
    Group *group = &bodies->groups.items[shape->body];
    group->extent.bounds = bounds_with(bounds_with(group->extent.bounds, extent.bounds.low), extent.bounds.high);
    group->extent.area_vector += extent.area_vector, group->extent.area += extent.area;
    group->size =
        fmax(group->size, closed ? size : double3_length(group->extent.bounds.high - group->extent.bounds.low));
    group->leaks_light |= (shape->flags & SHAPE_SEE_THROUGH) != 0;
    if (!named) group->camera_depth += exits_above_camera(bodies, index, extent.bounds);
    return true;
}

static int by_rank(const void *first, const void *second) {
    const Group *a = first, *b = second;
    if (a->priority != b->priority) return a->priority < b->priority ? -1 : 1;
    return a->size != b->size ? (a->size > b->size ? -1 : 1)
                              : (a->found_as > b->found_as) - (a->found_as < b->found_as);
}

static bool holds_a_light(const PackedScene *packed, const Body *body) {
    for (size_t i = packed->tables.constants.distant_light_count; i < packed->counts.lights; i++) {
        vec3 position = unpack3(packed->tables.lights[i].position);
        if (largest(unpack3(body->low) - position) <= 0 && largest(position - unpack3(body->high)) <= 0) return true;
    }
    return false;
}

/* Guiding is for walks under a surface. It assumes even scattering, so it is trusted less the more forward that is. */
static void plan_guiding(Body *body, double size) {
    vec3 scattering = unpack3(body->scattering) * (1 - body->anisotropy);
    float albedo = largest(ratio_or_zero3(scattering, scattering + unpack3(body->absorption)));
    if (!(body->flags & BODY_UNLIT) || largest(scattering) * size < 10 || albedo < 0.3f) return;
    double low = 1.001, high = 100; /* The root of albedo x length x atanh(1 / length) = 1. */
    for (int turn = 0; turn < 30; turn++)
        *(albedo * (low + high) / 2 * atanh(2 / (low + high)) > 1 ? &low : &high) = (low + high) / 2;
    body->diffusion_length = (float)high, body->guided_share = 0.5f * power(1 - abs(body->anisotropy), 3);
}

static Body body_of(const Bodies *bodies, const Group *group, bool surrounds) {
    const PackedScene *packed = bodies->packer->packed;
    const Material *material = group->material == NONE ? NULL : &packed->tables.materials[group->material];
    Bounds box = group->extent.bounds;
    double openness = double3_length(group->extent.area_vector) / group->extent.area;
    double padding = 1e-3 * group->size + 1e-5 * (double3_length(box.low) + double3_length(box.high));
    Body body = {pack3(rgb_of(group->medium->absorption)),
                 group->medium->anisotropy,
                 pack3(rgb_of(group->medium->scattering)),
                 material && !(material->flags & MATERIAL_INVISIBLE) ? material->ior : 1,
                 float3_of(box.low - padding),
                 0,
                 float3_of(box.high + padding),
                 group->material,
                 0,
                 2};
    if (group->extent.area_vector.y > 0.5 * group->extent.area)
        body.low.y = -EVERYWHERE; /* A sheet that faces up is a sea. */
    if (!surrounds && !group->leaks_light && openness < 0.1 && !is_clear(group->medium) &&
        !holds_a_light(packed, &body))
        body.flags = BODY_UNLIT;
    plan_guiding(&body, group->size);
    if (!material) body.low = pack3(splat3(-EVERYWHERE)), body.high = pack3(splat3(EVERYWHERE));
    return body;
}

static bool write_bodies(Bodies *bodies, uint32_t named_at_camera, Error *error) {
    PackedScene *packed = bodies->packer->packed;
    Group *groups = bodies->groups.items;
    uint32_t *rank = allocate(bodies->groups.count, sizeof *rank, error);
    if (!rank || !ALLOCATE_TABLE(packed, bodies, bodies->groups.count, error)) return free(rank), false;
    qsort(groups + 1, bodies->groups.count - 1, sizeof *groups, by_rank);
    uvec2 at_camera = 0;
    for (uint32_t i = 0; i < bodies->groups.count; i++) {
        rank[groups[i].found_as] = i, packed->tables.bodies[i] = body_of(bodies, &groups[i], i == 0);
        for (int depth = groups[i].found_as == named_at_camera ? 1 : min(groups[i].camera_depth, 4); depth > 0; depth--)
            at_camera = stack_with(at_camera, i);
        if (!is_clear(groups[i].medium)) packed->uses.features |= FEATURE_MEDIA | (i == 0 ? FEATURE_SURROUNDING : 0);
        if (largest(rgb_of(groups[i].medium->scattering)) > 0)
            packed->uses.features |= FEATURE_SCATTERING, packed->uses.traits |= TRAIT_PHASE;
    }
    packed->tables.constants.camera_bodies_top = at_camera.x, packed->tables.constants.camera_bodies_rest = at_camera.y;

    bool any_unseen = false;
    for (size_t i = 0; i < packed->counts.shapes; i++)
        any_unseen |= packed->tables.shapes[i].body != NONE && packed->tables.shapes[i].flags & SHAPE_SEE_THROUGH;
    for (size_t i = 0; i < packed->counts.shapes; i++) {
        Shape *shape = &packed->tables.shapes[i];
        if (shape->body == NONE) continue;
        shape->body = rank[shape->body];
        /* Beyond an unseen boundary, a shadow ray may be in a body that hides this one. */
        if (any_unseen && groups[shape->body].material != NONE) shape->flags |= SHAPE_SEE_THROUGH;
    }
    for (size_t i = 0; i < packed->counts.materials; i++)
        if (packed->tables.materials[i].exterior != NONE)
            packed->tables.materials[i].exterior = rank[packed->tables.materials[i].exterior];
    free(rank);
    packed->uses.features |= FEATURE_BODIES;
    return true;
}

bool material_bounds_a_body(const SceneMaterial *given, const Material *material) {
    if (given->flags & MATERIAL_RELATIVE_IOR) return given->flags & MATERIAL_NAMES_MEDIA;
    return material->flags & MATERIAL_INVISIBLE ? !is_clear(&given->interior) : material->traits & TRAIT_SOLID;
}

bool pack_bodies(Packer *packer, Error *error) {
    PackedScene *packed = packer->packed;
    const Scene *scene = packer->scene;
    Bodies bodies = {packer, packed_context(packed),
                     .prototypes = allocate(packed->geometry.prototype_count, sizeof(Extent), error)};
    uint32_t at_camera = 0;
    bool ok = bodies.prototypes && ARRAY_PUSH(bodies.groups, named_medium(&scene->surrounding), error) &&
              (is_clear(&scene->at_camera) || find_group(&bodies, named_medium(&scene->at_camera), &at_camera, error));
    if (ok) bodies.groups.items[at_camera].leaks_light = true;
    bool needed = at_camera || !is_clear(&scene->surrounding);
    for (uint32_t i = 0; ok && i < packed->counts.shapes; i++) {
        uint32_t material = packed->tables.shapes[i].material;
        if (material_bounds_a_body(&scene->materials.items[material], &packed->tables.materials[material]))
            needed = true, ok = add_shape(&bodies, i, error);
    }
    ok = ok && (!needed || write_bodies(&bodies, at_camera, error));
    free(bodies.groups.items), free(bodies.prototypes);
    return ok;
}
