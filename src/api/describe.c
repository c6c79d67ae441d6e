/* What a scene holds, and what can render it, as JSON. */
#include "api/handles.h"
#include "base/parallel.h"
#include "device/vulkan/gpu_list.h"
#include "image/denoise.h"

/* Fitted to peak_memory_bytes of renders on the CPU, without AOVs. */
enum { BYTES_AT_START = 12 << 20, BYTES_A_TRIANGLE = 125, BYTES_AN_INSTANCE = 300, BYTES_A_PIXEL = 84 };

static json_t *json_from_count(uint64_t count) { return json_integer((json_int_t)count); }

/* null if the scene does not say. */
static json_t *json_from_setting(uint32_t value, uint32_t unset) {
    return value == unset ? json_null() : json_integer(value);
}

static json_t *describe_bounds(Bounds b) {
    if (!(b.low.x <= b.high.x)) return json_null();
    return json_pack("{s[fff]s[fff]}", "low", b.low.x, b.low.y, b.low.z, "high", b.high.x, b.high.y, b.high.z);
}

static json_t *describe_lights(const Scene *scene) {
    int kinds[3] = {0}, emitters = 0;
    for (size_t i = 0; i < scene->lights.count; i++) kinds[scene->lights.items[i].kind]++;
    for (size_t i = 0; i < scene->instances.count; i++)
        emitters += scene_material_emits(&scene->materials.items[scene->instances.items[i].material]);
    const float *color = scene->sky.color;
    const char *sky = color[0] + color[1] + color[2] == 0 ? "none" : scene->sky.image == NONE ? "constant" : "image";
    return json_pack("{sisisisiss}", "emissive_shapes", emitters, "point", kinds[LIGHT_POINT], "spot",
                     kinds[LIGHT_SPOT], "directional", kinds[LIGHT_DIRECTIONAL], "sky", sky);
}

static json_t *json_from_name(const char *name) { return name ? json_from_text(name) : json_null(); }

static json_t *describe_scene(const talbot_scene *handle, Bounds bounds) {
    const Scene *scene = &handle->scene;
    uint64_t distinct_triangles = 0, spheres = 0, texture_bytes = 0;
    for (size_t i = 0; i < scene->meshes.count; i++) distinct_triangles += scene->meshes.items[i].triangle_count;
    for (size_t i = 0; i < scene->instances.count; i++) spheres += scene->instances.items[i].mesh == UNIT_SPHERE;
    for (size_t i = 0; i < scene->images.count; i++) texture_bytes += image_bytes(&scene->images.items[i]);
    uint64_t pixels = (uint64_t)scene->settings.width * scene->settings.height;
    if (!pixels) pixels = (uint64_t)DEFAULT_WIDTH * DEFAULT_HEIGHT;
    /* Images are held twice while the scene is packed. */
    uint64_t memory = BYTES_AT_START + distinct_triangles * BYTES_A_TRIANGLE +
                      scene->instances.count * BYTES_AN_INSTANCE + pixels * BYTES_A_PIXEL + 2 * texture_bytes;
    json_t *materials = json_array(), *cameras = json_array();
    for (size_t i = 0; i < scene->materials.count; i++)
        materials = json_appended(materials, json_from_name(scene->materials.items[i].name));
    for (size_t i = 0; i < scene->cameras.count; i++)
        cameras = json_appended(cameras, json_from_name(scene->cameras.items[i].name));
    const JsonMember members[] = {{"scene", json_from_text(handle->name)},
                                  {"triangles", json_from_count(scene_triangle_count(scene))},
                                  {"distinct_triangles", json_from_count(distinct_triangles)},
                                  {"spheres", json_from_count(spheres)},
                                  {"meshes", json_from_count(scene->meshes.count)},
                                  {"instances", json_from_count(scene->instances.count)},
                                  {"bounds", describe_bounds(bounds)},
                                  {"materials", materials},
                                  {"images", json_from_count(scene->images.count)},
                                  {"lights", describe_lights(scene)},
                                  {"cameras", cameras},
                                  {"width", json_from_setting(scene->settings.width, 0)},
                                  {"height", json_from_setting(scene->settings.height, 0)},
                                  {"samples", json_from_setting(scene->settings.samples, 0)},
                                  {"bounces", json_from_setting(scene->settings.max_bounces, NONE)},
                                  {"files", json_from_count(scene->files.count)},
                                  {"image_memory_bytes", json_from_count(texture_bytes)},
                                  {"estimated_memory_bytes", json_from_count(memory)},
                                  {"load_seconds", json_from_number(handle->load_seconds)},
                                  {"warnings", json_from_texts(scene->warnings.items, scene->warnings.count)}};
    return json_from_members(members, COUNT_OF(members));
}

talbot_status talbot_scene_describe(const talbot_scene *scene, char **json, talbot_error *error) {
    ENSURE_ERROR(error);
    *json = NULL;
    Bounds bounds;
    return status_from(REQUIRE_GIVEN(scene, error) && scene_bounds(&scene->scene, &bounds, error) &&
                           json_to_text(describe_scene(scene, bounds), json, error),
                       error);
}

talbot_status talbot_devices_describe(char **json, talbot_error *error) {
    ENSURE_ERROR(error);
    GpuInfo gpus[MAX_GPUS];
    json_t *list = json_array();
    for (uint32_t i = 0, count = gpu_list(gpus); i < count; i++) {
        const char *kind = gpus[i].software ? "software" : gpus[i].discrete ? "discrete" : "integrated";
        list =
            json_appended(list, json_pack("{sosssIss?}", "name", json_from_text(gpus[i].name), "kind", kind,
                                          "memory_bytes", (json_int_t)gpus[i].memory_bytes, "lacks", gpus[i].lacking));
    }
    Error absent;
    json_t *devices = json_pack("{sisosb}", "cpu_threads", (int)available_threads(), "gpus", list, "denoiser",
                                denoiser_available(&absent));
    return status_from(json_to_text(devices, json, error), error);
}
