/* The reader refuses what the schema lacks. This checks the other way: each key that the schema has changes the scene.
 */
#include "import/json/builtin.h"
#include "json/scene_text.h"

#include <jansson.h>
#include <zlib.h>

#define SUM(value) (sum = crc32(sum, (const Bytef *)&(value), sizeof(value)))
#define SUM_RANGE(item, first, last)                                                                                   \
    (sum = crc32(sum, (const Bytef *)&(item).first, (const char *)(&(item).last + 1) - (const char *)&(item).first))
#define EACH(item, list)                                                                                               \
    for (__typeof__(*(list).items) *item = (list).items; item && item != (list).items + (list).count; item++)

/* Leaves out pointers and padding. */
static uLong fingerprint(const Scene *scene) {
    uLong sum = 0;
    EACH(mesh, scene->meshes) sum = crc32(sum, (const Bytef *)mesh->positions, mesh->vertex_count * 12);
    EACH(image, scene->images) sum = crc32(sum, image->pixels, image_bytes(image));
    EACH(it, scene->instances) SUM_RANGE(*it, to_world, inside_out);
    EACH(it, scene->materials) SUM_RANGE(*it, model, children);
    EACH(it, scene->textures) SUM_RANGE(*it, kind, nearest), SUM(it->operands);
    EACH(it, scene->cameras)
    SUM(it->kind), SUM(it->to_world), SUM(it->axis), SUM_RANGE(*it, extent, opencv), sum += !it->name;
    EACH(it, scene->lights) {
        double place[] = {it->position.y, it->direction.x};
        SUM(it->kind), SUM(place), SUM_RANGE(*it, strength, angular_radius);
    }
    SUM(scene->sky), SUM(scene->surrounding), SUM_RANGE(scene->settings, width, complete),
        SUM(scene->settings.display.tonemap);
    return SUM(scene->settings.display.exposure);
}

/* For each definition: places where it can stand, with an empty "?" object to put keys in, and what it needs there. */
static const struct {
    const char *definition, *place, *bases[9];
} CONTEXTS[] = {
    {"material",
     "'materials': {'a': {'coat': 1}, 'b': %s}",
     {"{}", "{'model': 'glass'}", "{'model': 'conductor'}", "{'model': 'plastic'}",
      "{'model': 'blend', 'children': [{}, {}]}"}},
    {"texture", "'materials': {'a': {'color': %s}}", {"{'image': 'a.pfm'}", "{}"}},
    {"object",
     "'materials': {'a': {}}, 'objects': [%s]",
     {"{'shape': 'cube'}", "{'file': 'b.obj', 'fit': 1}", "{'shape': 'lathe', 'profile': [[1, 0], [1, 1], [0, 1]]}",
      "{'objects': [{'shape': 'cube', 'material': 'a'}]}", "{}"}},
    {"placement", "'objects': [{'shape': 'cube', 'copies': [%s]}]", {"{}"}},
    {"light", "'lights': [%s]", {"{'type': 'spot'}", "{'type': 'sun'}"}},
    {"camera", "'camera': %s", {"{'position': [0, 0, 9]}", "{}"}},
    {"intrinsics",
     "'camera': {'position': [0, 0, 9], 'intrinsics': %s}",
     {"{'fx': 1, 'fy': 1, 'cx': 1, 'cy': 1, 'width': 1, 'height': 1}"}},
    {"medium", "'surrounding': %s", {"{'absorption': 1}", "{'color': 0.5, 'radius': 1}"}},
    {"ocean", "'objects': [{'ocean': %s}]", {"{'resolution': 16, 'wind_speed': 15}"}},
    {"daylight", "'sky': {'daylight': %s}", {"{}"}},
    {"sky", "'sky': %s", {"{}"}},
    {"render", "'render': %s", {"{}"}}};

static const char VALUES[] = "'values': [0.25, 3, 32, true, 'a', 'a.pfm', 'a.obj', [2, 3], [0.1, 0.2, 0.3], [0, 0, "
                             "0.5, 0.5], ['a', 'a'], [[1, 0], "
                             "[1, 1]], [{'scale': 2}],"
                             "[{'shape': 'disk'}], {'resolution': 16}, {'g': 0.5}, {'azimuth': 1}, {'image': 'a.pfm'}, "
                             "{'a': {'coat': 1}}, [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 5]],"
                             "{'fx': 1, 'fy': 1, 'cx': 1, 'cy': 1, 'width': 1, 'height': 1}]";

/* 0 if the scene is refused. */
static uLong fingerprint_with(const char *place, const char *base, const char *key, json_t *value) {
    char members[1024];
    snprintf(members, sizeof members, "'base': %s", base);
    json_t *holder = json_loads(scene_text(members), 0, NULL), *object = json_object_get(holder, "base");
    if (key) json_object_set(object, key, value);
    char *text = json_dumps(object, 0);
    snprintf(members, sizeof members, place, text);
    free(text), json_decref(holder);
    remove(scratch_path("scene.json")); /* Truncating it makes some file systems wait for the disk. */
    write_text("scene.json", scene_text(members));
    Scene scene;
    if (!import_scene(scratch_path("scene.json"), &import_options, &scene, &(Error){0})) return 0;
    uLong sum = fingerprint(&scene);
    scene_free(&scene);
    return sum;
}

static bool has_effect(size_t context, const char *key, json_t *values) {
    for (const char *const *base = CONTEXTS[context].bases; *base; base++) {
        uLong before = fingerprint_with(CONTEXTS[context].place, *base, NULL, NULL);
        for (size_t i = 0; i < json_array_size(values); i++) {
            uLong after = fingerprint_with(CONTEXTS[context].place, *base, key, json_array_get(values, i));
            if (after && after != before) return true;
        }
    }
    return false;
}

TEST(each_key_of_the_schema_changes_the_scene) {
    write_bytes("a.pfm", "Pf\n1 1\n-1\n\0\0\0\0", 14);
    write_text("b.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n");
    write_text("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    json_t *schema = json_loads(scene_schema_text(), 0, NULL), *samples = json_loads(scene_text(VALUES), 0, NULL),
           *definition, *rule;
    const char *name, *key;
    json_object_foreach(json_object_get(schema, "$defs"), name, definition) {
        size_t context = 0;
        while (context < COUNT_OF(CONTEXTS) && strcmp(CONTEXTS[context].definition, name) != 0) context++;
        json_object_foreach(json_object_get(definition, "properties"), key, rule) {
            EXPECT(context < COUNT_OF(CONTEXTS), "this test does not know where a %s can stand", name);
            json_t *choices = json_object_get(rule, "enum"),
                   *values = choices ? choices : json_object_get(samples, "values");
            /* The last two need a glTF file, and have a test of their own. */
            bool exempt = !strcmp(key, "comment") || !strcmp(key, "variant") || !strcmp(key, "time");
            EXPECT(exempt != has_effect(context, key, values), "%s.%s", name, key);
        }
    }
    json_decref(schema), json_decref(samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_key_of_the_schema_changes_the_scene)};
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
