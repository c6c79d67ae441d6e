/* Meshes that are used once, or whose copies are cheap, go into world space; the others become instances. Transforms
 * are composed in double, and the scene is moved to the origin, before anything is rounded to float. */
#include "base/parallel.h"
#include "kernel/math/vector.h"
#include "scene/pack/ellipsoid.h"
#include "scene/pack/packer.h"

/* Rays cross one tree faster than two levels of them, so this many triangles may be spent on copies. */
enum { COPIED_TRIANGLES_OF_ONE_MESH = 1 << 16, COPIED_TRIANGLES_IN_ALL = 1 << 18 };

/* One copy of a mesh in the tables. */
typedef struct {
    const SceneMesh *mesh;
    const SceneInstance *instance; /* NULL if it stays in its own space. */
    uint32_t shape, first_vertex, first_triangle, first_attribute;
} Copy;

/* One mesh of the scene. */
typedef struct {
    Copy next; /* Its only copy, if it is instanced. */
    Bounds bounds;
    uint32_t uses, prototype;
    bool instanced;
} Placement;

typedef struct {
    Packer *packer;
    Placement *placements; /* For each mesh, and last for ellipsoids. */
    size_t placement_count;
    SceneMesh ellipsoid;
    ARRAY(Copy) copies;
} Layout;

static bool is_visible(const Packer *packer, const SceneInstance *instance) {
    Transform inverse;
    return packer->shape_flags[instance->material] != NONE && transform_invert(&instance->to_world, &inverse);
}

/* NULL for a true sphere. */
static Placement *placement_of(const Layout *layout, const SceneInstance *instance) {
    if (instance->mesh != UNIT_SPHERE) return &layout->placements[instance->mesh];
    return keeps_spheres(&instance->to_world) ? NULL : &layout->placements[layout->placement_count - 1];
}

static uint32_t attribute_stride(const SceneMesh *mesh) {
    if (mesh->uvs[3]) return ATTRIBUTE_UV + 2;
    if (mesh->uvs[1] || mesh->uvs[2]) return ATTRIBUTE_UV + 1;
    return mesh->colors ? ATTRIBUTE_COLOR + 1 : mesh->tangents ? ATTRIBUTE_TANGENT + 1 : 0;
}

/* Counts uses and finds the origin: the triangles' centre, snapped to a grid as coarse as their spread, so that a scene
 * that is near its own origin stays exactly where it is. */
static bool survey(Layout *layout, Error *error) {
    const Scene *scene = layout->packer->scene;
    PackedScene *packed = layout->packer->packed;
    Double3 mean = 0;
    double weight = 0, scatter = 0;
    Bounds all = BOUNDS_EMPTY;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.items[i];
        if (!is_visible(layout->packer, instance)) continue;
        Placement *placement = placement_of(layout, instance);
        if (placement && !placement->uses++) {
            if (instance->mesh == UNIT_SPHERE &&
                !unit_sphere_mesh(2 * ELLIPSOID_RINGS, ELLIPSOID_RINGS, &layout->ellipsoid, error))
                return false;
            placement->next.mesh =
                instance->mesh == UNIT_SPHERE ? &layout->ellipsoid : &scene->meshes.items[instance->mesh];
            placement->bounds = scene_mesh_bounds(placement->next.mesh);
        }
        if (!placement) packed->geometry.sphere_count++;
        double count = placement ? placement->next.mesh->triangle_count : 1;
        if (count == 0) continue;
        Bounds box = transform_bounds(&instance->to_world, placement ? placement->bounds : (Bounds){-1, 1});
        Double3 away = (box.low + box.high) / 2 - mean, size = (box.high - box.low) / 2;
        weight += count, mean += away * count / weight; /* Welford's update. */
        scatter += count * (double3_dot(away, away) * (1 - count / weight) + double3_dot(size, size));
        all = bounds_with(bounds_with(all, box.low), box.high);
    }
    if (weight == 0) return true;
    double grid = exp2(ceil(log2(4 * sqrt(scatter / weight) + 1e-30)));
    for (int k = 0; k < 3; k++) packed->origin[k] = round(mean[k] / grid) * grid;
    double radius = double3_length(all.high - all.low) / 2;
    if (!(radius < 1e15))
        return fail(error, TALBOT_ERR_INPUT, "the scene is %g units across, and the limit is 2e15", 2 * radius);
    packed->tables.constants.scene_center = float3_of((all.low + all.high) / 2 - packed->origin);
    packed->tables.constants.scene_radius = (float)radius;
    return true;
}

static void choose_instanced(const Layout *layout) {
    size_t spent = 0;
    for (Placement *placement = layout->placements; placement < layout->placements + layout->placement_count;
         placement++) {
        if (placement->uses && !placement->next.mesh->triangle_count) placement->uses = 0;
        if (placement->uses < 2) continue;
        const SceneMesh *mesh = placement->next.mesh;
        size_t cost = (size_t)(placement->uses - 1) * max(mesh->triangle_count, mesh->vertex_count / 3);
        placement->instanced = layout->packer->options->keep_instances || cost > COPIED_TRIANGLES_OF_ONE_MESH ||
                               spent + cost > COPIED_TRIANGLES_IN_ALL;
        spent += placement->instanced ? 0 : cost;
    }
}

static bool allocate_tables(Layout *layout, Error *error) {
    PackedScene *packed = layout->packer->packed;
    Geometry *geometry = &packed->geometry;
    TriangleRange *prototypes = allocate(layout->placement_count, sizeof *prototypes, error);
    if (!(geometry->prototypes = prototypes)) return false;
    size_t vertices = 0, triangles = 0, attributes = 0, shapes = geometry->sphere_count, instances = 0;
    for (int instanced = 0; instanced < 2; instanced++) {
        geometry->world_triangle_count = (uint32_t)triangles;
        for (Placement *placement = layout->placements; placement < layout->placements + layout->placement_count;
             placement++) {
            if (!placement->uses || placement->instanced != instanced) continue;
            const SceneMesh *mesh = placement->next.mesh;
            size_t copies = instanced ? 1 : placement->uses;
            placement->next = (Copy){mesh, NULL, NONE, (uint32_t)vertices, (uint32_t)triangles, (uint32_t)attributes};
            vertices += copies * mesh->vertex_count, triangles += copies * mesh->triangle_count;
            attributes += copies * mesh->vertex_count * attribute_stride(mesh);
            shapes += placement->uses;
            layout->packer->has_smooth_mesh |= mesh->normals != NULL;
            if (!instanced) continue;
            instances += placement->uses, placement->prototype = geometry->prototype_count++;
            prototypes[placement->prototype] = (TriangleRange){placement->next.first_triangle, mesh->triangle_count};
            if (!ARRAY_PUSH(layout->copies, placement->next, error)) return false;
        }
    }
    if (vertices >= SPHERE_PRIMITIVE || triangles >= SPHERE_PRIMITIVE || attributes >= NONE ||
        shapes >= SPHERE_PRIMITIVE)
        return fail(error, TALBOT_ERR_INPUT,
                    "the scene has more than the limit of 2^31 distinct triangles, vertices or instances");
    geometry->instance_count = (uint32_t)instances;
    geometry->prototype_of_instance = allocate(instances, sizeof(uint32_t), error);
    layout->packer->primitives = allocate(shapes, sizeof(ShapePrimitives), error);
    return geometry->prototype_of_instance && layout->packer->primitives &&
           ALLOCATE_TABLE(packed, vertices, vertices, error) && ALLOCATE_TABLE(packed, triangles, triangles, error) &&
           ALLOCATE_TABLE(packed, attributes, attributes, error) && ALLOCATE_TABLE(packed, shapes, shapes, error) &&
           ALLOCATE_TABLE(packed, instances, instances, error) &&
           ALLOCATE_TABLE(packed, spheres, geometry->sphere_count, error);
}

static Transform recentred(const PackedScene *packed, const SceneInstance *instance) {
    return transform_compose(transform_translation(-packed->origin), instance->to_world);
}

static Affine affine_of(const Transform *t) {
    return (Affine){float3_of(transform_column(t, 0)), float3_of(transform_column(t, 1)),
                    float3_of(transform_column(t, 2)), float3_of(transform_column(t, 3))};
}

static Sphere sphere_of(const Transform *t, uint32_t shape) {
    double determinant = transform_determinant(t);
    return (Sphere){float3_of(transform_column(t, 3)),
                    (float)cbrt(fabs(determinant)),
                    float3_of(double3_unit(transform_column(t, 0))),
                    shape,
                    float3_of(double3_unit(transform_column(t, 1))),
                    determinant < 0 ? -1 : 1};
}

static Shape shape_of(const Packer *packer, const SceneInstance *instance, const Placement *placement) {
    Shape shape = {.material = instance->material,
                   .flags = packer->shape_flags[instance->material],
                   .object = instance->object,
                   .body = NONE};
    bool mirrored = transform_determinant(&instance->to_world) < 0;
    if (mirrored) shape.flags |= SHAPE_MIRRORED;
    /* An instance's normal comes through the inverse transpose, which a mirror does not turn over. */
    if (instance->inside_out != (mirrored && placement && !placement->instanced)) shape.flags |= SHAPE_FLIPPED;
    if (!placement) return shape;
    const Copy *copy = &placement->next;
    shape.flags |= (copy->mesh->uvs[0] ? SHAPE_HAS_UV : 0) | (copy->mesh->tangents ? SHAPE_HAS_TANGENTS : 0);
    shape.attribute_stride = attribute_stride(copy->mesh);
    shape.attributes = copy->first_attribute - copy->first_vertex * shape.attribute_stride;
    return shape;
}

static bool add_world_copy(Layout *layout, Copy *next, const SceneInstance *instance, uint32_t shape, Error *error) {
    Copy copy = *next;
    copy.instance = instance, copy.shape = shape;
    next->first_vertex += copy.mesh->vertex_count, next->first_triangle += copy.mesh->triangle_count;
    next->first_attribute += copy.mesh->vertex_count * attribute_stride(copy.mesh);
    return ARRAY_PUSH(layout->copies, copy, error);
}

static bool place_shapes(Layout *layout, Error *error) {
    const Packer *packer = layout->packer;
    PackedScene *packed = packer->packed;
    uint32_t next_instance = 0, next_other = packed->geometry.instance_count, next_sphere = 0;
    for (size_t i = 0; i < packer->scene->instances.count; i++) {
        const SceneInstance *instance = &packer->scene->instances.items[i];
        Placement *placement = placement_of(layout, instance);
        if (!is_visible(packer, instance) || (placement && !placement->uses)) continue;
        uint32_t shape = placement && placement->instanced ? next_instance++ : next_other++;
        packed->tables.shapes[shape] = shape_of(packer, instance, placement);
        Transform to_world = recentred(packed, instance), to_object;
        if (!placement) {
            packer->primitives[shape] = (ShapePrimitives){SPHERE_PRIMITIVE + next_sphere, 1};
            packed->tables.spheres[next_sphere++] = sphere_of(&to_world, shape);
            continue;
        }
        packer->primitives[shape] =
            (ShapePrimitives){placement->next.first_triangle, placement->next.mesh->triangle_count};
        if (!placement->instanced) {
            if (!add_world_copy(layout, &placement->next, instance, shape, error)) return false;
            continue;
        }
        transform_invert(&to_world, &to_object);
        packed->tables.instances[shape] = (Instance){affine_of(&to_world), affine_of(&to_object)};
        ((uint32_t *)packed->geometry.prototype_of_instance)[shape] = placement->prototype;
    }
    return true;
}

static vec2 uv_of(const SceneMesh *mesh, uint32_t set, size_t vertex) {
    return mesh->uvs[set] ? vec2(mesh->uvs[set][2 * vertex], mesh->uvs[set][2 * vertex + 1]) : vec2(0, 0);
}

static void write_attributes(const SceneMesh *mesh, size_t vertex, const Transform *to_world, vec4 *attributes) {
    vec4 all[ATTRIBUTE_UV + 2] = {[ATTRIBUTE_COLOR] = splat4(1)};
    if (mesh->tangents) {
        all[ATTRIBUTE_TANGENT].xyz =
            vec3_of(double3_unit(transform_vector(to_world, double3_from(mesh->tangents + 4 * vertex))));
        all[ATTRIBUTE_TANGENT].w = mesh->tangents[4 * vertex + 3];
    }
    for (size_t k = 0; k < 4 && mesh->colors; k++) all[ATTRIBUTE_COLOR][k] = mesh->colors[4 * vertex + k];
    all[ATTRIBUTE_UV].xy = uv_of(mesh, 1, vertex), all[ATTRIBUTE_UV].zw = uv_of(mesh, 2, vertex),
    all[ATTRIBUTE_UV + 1].xy = uv_of(mesh, 3, vertex);
    for (uint32_t k = 0; k < attribute_stride(mesh); k++) attributes[k] = all[k];
}

static bool write_mesh(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Layout *layout = context;
    const Copy *copy = &layout->copies.items[index];
    const SceneMesh *mesh = copy->mesh;
    const PackedScene *packed = layout->packer->packed;
    Transform to_world = copy->instance ? recentred(packed, copy->instance) : TRANSFORM_IDENTITY, to_object;
    transform_invert(&to_world, &to_object);
    uint32_t first = copy->first_vertex, stride = attribute_stride(mesh);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        Double3 normal =
            mesh->normals ? double3_unit(transform_normal(&to_object, double3_from(mesh->normals + 3 * i))) : 0;
        vec2 uv = uv_of(mesh, 0, i);
        packed->tables.vertices[first + i] =
            (Vertex){float3_of(transform_point(&to_world, double3_from(mesh->positions + 3 * i))), uv.x,
                     float3_of(normal), uv.y};
        if (stride)
            write_attributes(mesh, i, &to_world, packed->tables.attributes + copy->first_attribute + i * stride);
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->indices + 3 * i;
        packed->tables.triangles[copy->first_triangle + i] =
            (Triangle){first + corners[0], first + corners[1], first + corners[2], copy->shape};
    }
    return true;
}

bool pack_geometry(Packer *packer, Error *error) {
    PackedScene *packed = packer->packed;
    Layout layout = {.packer = packer, .placement_count = packer->scene->meshes.count + 1};
    layout.placements = allocate(layout.placement_count, sizeof *layout.placements, error);
    bool ok = layout.placements && survey(&layout, error);
    if (ok) choose_instanced(&layout);
    ok = ok && allocate_tables(&layout, error) && place_shapes(&layout, error) &&
         parallel_for(packer->options->threads, layout.copies.count, write_mesh, &layout, error);
    free(layout.placements), free(layout.copies.items), scene_mesh_free(&layout.ellipsoid);

    Geometry *geometry = &packed->geometry;
    geometry->vertices = packed->tables.vertices, geometry->triangles = packed->tables.triangles,
    geometry->spheres = packed->tables.spheres;
    geometry->shapes = packed->tables.shapes, geometry->instances = packed->tables.instances;
    packed->uses.features |=
        (geometry->sphere_count ? FEATURE_SPHERES : 0) | (geometry->instance_count ? FEATURE_INSTANCES : 0);
    return ok;
}
