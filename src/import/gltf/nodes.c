/* The node tree, and the instances that it places. */
#include "base/parallel.h"
#include "import/gltf/primitive.h"

typedef struct {
    uint32_t parent;
    bool in_scene, hidden;
} Node;

typedef struct {
    Gltf *gltf;
    const json_t *list;
    size_t count;
    Node *nodes;
    ARRAY(Primitive) primitives; /* To be read. */
    Range *shared;               /* By glTF mesh: its primitives, once a node has shown it undeformed. */
} Tree;

static Transform transform_from_parts(Double3 translation, const double rotation[4], Double3 scale) {
    Double3 axis = {rotation[0], rotation[1], rotation[2]}, columns[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    double norm = double3_dot(axis, axis) + rotation[3] * rotation[3];
    for (int i = 0; i < 3; i++) {
        Double3 across = double3_cross(axis, columns[i]);
        if (norm > 0) columns[i] += (across * rotation[3] + double3_cross(axis, across)) * (2 / norm);
        columns[i] *= scale[i];
    }
    return transform_from_columns(columns[0], columns[1], columns[2], translation);
}

static Transform local_transform(Gltf *gltf, const json_t *node) {
    double m[16], t[3] = {0, 0, 0}, r[4] = {0, 0, 0, 1}, s[3] = {1, 1, 1};
    if (gltf_numbers(gltf, node, "matrix", m, 16))
        return (Transform){{{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
    gltf_numbers(gltf, node, "translation", t, 3), gltf_numbers(gltf, node, "rotation", r, 4),
        gltf_numbers(gltf, node, "scale", s, 3);
    return transform_from_parts((Double3){t[0], t[1], t[2]}, r, (Double3){s[0], s[1], s[2]});
}

static void link_nodes(Tree *tree) {
    Gltf *gltf = tree->gltf;
    /* A file with no scenes is a library of objects. Showing them is more use than showing nothing. */
    const json_t *scene = gltf_item(gltf, gltf->json.root, "scene", "scenes");
    if (!scene) scene = json_array_get(gltf_list(gltf, "scenes"), 0);
    for (size_t i = 0; i < tree->count; i++) tree->nodes[i] = (Node){NONE, .in_scene = !scene};
    const json_t *roots = gltf_array(gltf, scene, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        uint32_t root = gltf_index_at(gltf, roots, i, tree->list);
        if (root != NONE) tree->nodes[root].in_scene = true;
    }
    for (size_t i = 0; i < tree->count; i++) {
        const json_t *node = json_array_get(tree->list, i), *children = gltf_array(gltf, node, "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            uint32_t child = gltf_index_at(gltf, children, k, tree->list);
            if (child == NONE) return;
            if (tree->nodes[child].parent != NONE)
                gltf_fail(gltf, node, "children", "has node %u, which already has a parent", child);
            tree->nodes[child].parent = (uint32_t)i;
        }
    }
}

/* From the roots down, without recursion, so any depth will do. What is never reached hangs from a cycle. */
static void place_nodes(Tree *tree) {
    Gltf *gltf = tree->gltf;
    uint32_t *queue = gltf_allocate(gltf, tree->count, sizeof *queue);
    if (!queue) return;
    size_t queued = 0;
    for (size_t i = 0; i < tree->count; i++)
        if (tree->nodes[i].parent == NONE) queue[queued++] = (uint32_t)i;
    for (size_t next = 0; next < queued; next++) {
        const json_t *json = json_array_get(tree->list, queue[next]), *children = gltf_array(gltf, json, "children");
        Node *node = &tree->nodes[queue[next]];
        Transform *world = &gltf->world[queue[next]];
        *world = local_transform(gltf, json);
        node->hidden = !gltf_flag(gltf, gltf_extension(gltf, json, "KHR_node_visibility"), "visible", true);
        if (node->parent != NONE) {
            *world = transform_compose(gltf->world[node->parent], *world);
            node->in_scene |= tree->nodes[node->parent].in_scene, node->hidden |= tree->nodes[node->parent].hidden;
        }
        for (size_t k = 0; k < json_array_size(children); k++)
            queue[queued++] = gltf_index_at(gltf, children, k, tree->list);
    }
    if (queued < tree->count) gltf_fail(gltf, gltf->json.root, "nodes", "has a cycle: a node is its own ancestor");
    free(queue);
}

static Range add_primitives(Tree *tree, const json_t *node, const json_t *mesh) {
    Gltf *gltf = tree->gltf;
    const json_t *list = gltf_array(gltf, mesh, "primitives");
    size_t first = tree->primitives.count;
    for (size_t i = 0; i < json_array_size(list) && !gltf->failed; i++) {
        Primitive primitive = {json_array_get(list, i), mesh, node};
        size_t mode = gltf_size(gltf, primitive.json, "mode", MODE_TRIANGLES);
        if (mode > MODE_FAN) gltf_fail(gltf, primitive.json, "mode", "must be from 0 to 6");
        if (!gltf_require(gltf, primitive.json, "attributes") || gltf->failed) break;
        if (mode < MODE_TRIANGLES) {
            gltf_check(gltf, importer_note(gltf->importer, gltf_locate(gltf, primitive.json, "mode"),
                                           "lines and points have no area, and are not drawn"));
            continue;
        }
        primitive.material = gltf_material(gltf, primitive.json);
        gltf_check(gltf, !gltf->failed && importer_add_mesh(gltf->importer, &(SceneMesh){0}, &primitive.mesh) &&
                             ARRAY_PUSH(tree->primitives, primitive, gltf->error));
    }
    return (Range){first, tree->primitives.count - first};
}

static void add_instance(Tree *tree, Range primitives, Transform to_world) {
    Importer *importer = tree->gltf->importer;
    uint32_t object = importer->object_count++;
    for (size_t i = 0; i < primitives.count && !tree->gltf->failed; i++) {
        const Primitive *primitive = &tree->primitives.items[primitives.first + i];
        gltf_check(tree->gltf, importer_add_instance(importer, (SceneInstance){to_world, primitive->mesh,
                                                                               primitive->material.index, object}));
    }
}

static void add_gpu_instances(Tree *tree, const json_t *attributes, Range primitives, Transform to_world) {
    Gltf *gltf = tree->gltf;
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    float *parts[3];
    size_t count = SIZE_MAX;
    for (int i = 0; i < 3; i++) {
        size_t own_count = count;
        parts[i] = gltf_floats(gltf, attributes, names[i], i == 1 ? 4 : 3, &own_count);
        if (count != SIZE_MAX && own_count != count) gltf_fail(gltf, attributes, NULL, "differ in their counts");
        count = own_count;
    }
    if (count == SIZE_MAX) count = 1;
    if (count * primitives.count > IMPORT_MAX_INSTANCES)
        gltf_fail(gltf, attributes, NULL, "make over the limit of %d instances", IMPORT_MAX_INSTANCES);
    for (size_t i = 0; i < count && !gltf->failed; i++) {
        const float *r = parts[1] ? parts[1] + 4 * i : (const float[]){0, 0, 0, 1};
        Transform local = transform_from_parts(parts[0] ? double3_from(parts[0] + 3 * i) : (Double3){0, 0, 0},
                                               (double[]){r[0], r[1], r[2], r[3]},
                                               parts[2] ? double3_from(parts[2] + 3 * i) : (Double3){1, 1, 1});
        add_instance(tree, primitives, transform_compose(to_world, local));
    }
    for (int i = 0; i < 3; i++) free(parts[i]);
}

static void add_mesh(Tree *tree, const json_t *node, Transform to_world) {
    Gltf *gltf = tree->gltf;
    const json_t *meshes = gltf_list(gltf, "meshes");
    uint32_t mesh = gltf_index(gltf, node, "mesh", meshes);
    if (mesh == NONE) return;
    bool skinned = gltf_item(gltf, node, "skin", "skins");
    bool deformed = skinned || gltf_array(gltf, node, "weights") || gltf_overriding(gltf, node, "weights");
    Range primitives = tree->shared[mesh];
    if (deformed || !primitives.count) primitives = add_primitives(tree, node, json_array_get(meshes, mesh));
    if (!deformed) tree->shared[mesh] = primitives;
    if (!primitives.count) return;
    /* Joints alone place a skinned mesh. */
    if (skinned &&
        json_object_get(gltf_object(gltf, tree->primitives.items[primitives.first].json, "attributes"), "JOINTS_0"))
        to_world = TRANSFORM_IDENTITY;
    const json_t *attributes = gltf_object(gltf, gltf_extension(gltf, node, "EXT_mesh_gpu_instancing"), "attributes");
    if (attributes)
        add_gpu_instances(tree, attributes, primitives, to_world);
    else
        add_instance(tree, primitives, to_world);
}

static bool read_primitive(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Tree *tree = context;
    const Primitive *primitive = &tree->primitives.items[index];
    Gltf own = *tree->gltf;
    own.error = error;
    gltf_read_primitive(&own, primitive, &own.importer->scene->meshes.items[primitive->mesh]);
    return !own.failed;
}

void gltf_add_nodes(Gltf *gltf) {
    Tree tree = {gltf, gltf_list(gltf, "nodes")};
    tree.count = json_array_size(tree.list);
    tree.nodes = gltf_allocate_owned(gltf, tree.count, sizeof *tree.nodes);
    tree.shared = gltf_allocate_owned(gltf, json_array_size(gltf_list(gltf, "meshes")), sizeof *tree.shared);
    gltf->world = gltf_allocate_owned(gltf, tree.count, sizeof *gltf->world);
    if (gltf->failed) return;
    link_nodes(&tree);
    place_nodes(&tree);
    for (size_t i = 0; i < tree.count && !gltf->failed; i++) {
        const json_t *node = json_array_get(tree.list, i);
        if (tree.nodes[i].in_scene) gltf_add_camera(gltf, node, &gltf->world[i]);
        if (!tree.nodes[i].in_scene || tree.nodes[i].hidden) continue;
        gltf_add_light(gltf, node, &gltf->world[i]);
        add_mesh(&tree, node, gltf->world[i]);
    }
    if (!gltf->failed)
        gltf_check(gltf, parallel_for(gltf->importer->options->threads, tree.primitives.count, read_primitive, &tree,
                                      gltf->error));
    free(tree.primitives.items);
}
