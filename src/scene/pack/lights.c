/* The list of lights: distant ones first, then punctual ones and every emitting primitive. */
#include "kernel/light/light.h"
#include "scene/pack/light_tree.h"

enum { MAX_LIGHTS = 1 << 27 };

typedef struct {
    Packer *packer;
    Context scene;
    ARRAY(Light) lights;
    ARRAY(float) powers; /* Peak intensity; of a distant light, irradiance. */
    ARRAY(uint32_t) light_of_primitive;
} LightList;

static bool add_light(LightList *list, Light light, float power, Error *error) {
    if (list->lights.count == MAX_LIGHTS)
        return fail(error, TALBOT_ERR_INPUT, "the scene has more than the limit of %d lights and emitting triangles",
                    MAX_LIGHTS);
    list->packer->packed->uses.light_kinds |= light.flags & KINDS_ALL;
    if (light.flags & LIGHT_VARIES) list->packer->packed->uses.features |= FEATURE_VARYING_LIGHTS;
    if (light.flags & LIGHT_DELTA && list->packer->has_smooth_mesh && list->packer->options->soften_terminator)
        list->packer->packed->uses.features |= FEATURE_TERMINATOR;
    return ARRAY_PUSH(list->lights, light, error) && ARRAY_PUSH(list->powers, power, error);
}

static Light directional_light(const SceneLight *given, vec3 irradiance) {
    Light light = {.flags = KIND_DIRECTIONAL | LIGHT_DELTA,
                   .edge1 = float3_of(-double3_unit(given->direction)),
                   .strength = pack3(irradiance)};
    if (given->angular_radius < 1e-5f) return light; /* Directions cannot resolve a smaller disc. */
    light.flags = KIND_DIRECTIONAL, light.size = 2 * square(sinf(given->angular_radius / 2));
    light.strength = pack3(irradiance / (PI * square(sinf(min(given->angular_radius, PI / 2)))));
    return light;
}

static Light punctual_light(const SceneLight *given, vec3 intensity, Double3 origin) {
    Light light = {.position = float3_of(given->position - origin),
                   .flags = KIND_PUNCTUAL | LIGHT_DELTA,
                   .size = given->range > 0 ? 1 / given->range : 0,
                   .strength = pack3(intensity)};
    light.margin = 4 * ROUNDING * largest(abs(unpack3(light.position)));
    if (given->kind != LIGHT_SPOT) return light;
    light.edge1 = float3_of(double3_unit(given->direction));
    light.flags |= LIGHT_CONE | (given->falloff == FALLOFF_SMOOTHSTEP     ? LIGHT_SMOOTH_FALLOFF
                                 : given->falloff == FALLOFF_LINEAR_ANGLE ? LIGHT_LINEAR_FALLOFF
                                                                          : 0);
    if (given->falloff == FALLOFF_LINEAR_ANGLE)
        light.edge2 = (Float3){given->outer_angle, min(given->inner_angle, given->outer_angle - 1e-6f), 0};
    else
        light.edge2 =
            (Float3){cosf(given->outer_angle), max(cosf(given->inner_angle), cosf(given->outer_angle) + 1e-6f), 0};
    return light;
}

static bool add_scene_lights(LightList *list, bool distant, Error *error) {
    const Scene *scene = list->packer->scene;
    for (size_t i = 0; i < scene->lights.count; i++) {
        const SceneLight *given = &scene->lights.items[i];
        vec3 strength = rgb_of(given->strength) * scene->settings.film_scale;
        if ((given->kind == LIGHT_DIRECTIONAL) != distant || largest(strength) <= 0) continue;
        Light light = distant ? directional_light(given, strength)
                              : punctual_light(given, strength, list->packer->packed->origin);
        if (!add_light(list, light, luminance(strength), error)) return false;
    }
    return true;
}

static bool add_distant_lights(LightList *list, Error *error) {
    Constants *constants = &list->packer->packed->tables.constants;
    if (list->packer->sky_weight > 0) {
        constants->sky.light = 0;
        if (!add_light(list, (Light){.flags = KIND_SKY}, (float)list->packer->sky_weight, error)) return false;
    }
    if (!add_scene_lights(list, true, error)) return false;
    constants->distant_light_count = (uint32_t)list->lights.count;
    double total = 0;
    for (size_t i = 0; i < list->lights.count; i++) total += list->powers.items[i];
    /* A weak light may be the only one that reaches a point, so a fifth of the samples are shared evenly. */
    for (size_t i = 0; i < list->lights.count; i++)
        list->lights.items[i].probability =
            (float)(0.8 * list->powers.items[i] / total + 0.2 / (double)list->lights.count);
    return true;
}

static Surface surface_of(const LightList *list, const Light *light, float u, float v) {
    return surface_at(list->scene, (Ray){0}, (Hit){0, u, v, light->primitive, light->instance});
}

static Light triangle_light(const LightList *list, Light light) {
    Hit hit = {0, 0, 0, light.primitive, light.instance};
    Corners at = hit_corners(list->scene, hit);
    Surface first = surface_of(list, &light, 0, 0);
    vec3 edge1 = vector_in_world(list->scene, hit, unpack3(at.b.position) - unpack3(at.a.position));
    vec3 edge2 = vector_in_world(list->scene, hit, unpack3(at.c.position) - unpack3(at.a.position));
    light.position = pack3(first.position), light.edge1 = pack3(edge1), light.edge2 = pack3(edge2);
    light.margin = 2 * first.margin;
    light.flags |= KIND_POLYGON | (dot(cross(edge1, edge2), first.normal) < 0 ? LIGHT_FLIPPED : 0);
    return light;
}

static vec3 front_of(const Light *light) {
    return cross(unpack3(light->edge1), unpack3(light->edge2)) * (light->flags & LIGHT_FLIPPED ? -1.0f : 1.0f);
}

/* If the two triangles make a parallelogram, the first becomes that. */
static bool join_parallelogram(Light *light, const Light *next) {
    if ((light->flags | next->flags) & (LIGHT_VARIES | LIGHT_PARALLELOGRAM) ||
        dot(front_of(light), front_of(next)) <= 0)
        return false;
    vec3 p = unpack3(light->position), q = unpack3(next->position);
    const vec3 own[] = {p, p + unpack3(light->edge1), p + unpack3(light->edge2)},
               other[] = {q, q + unpack3(next->edge1), q + unpack3(next->edge2)};
    float tolerance = 4 * ROUNDING * (largest(abs(p)) + largest(abs(own[1] - p) + abs(own[2] - p)));
    for (int lone = 0; lone < 3; lone++) {
        vec3 left = own[(lone + 1) % 3], right = own[(lone + 2) % 3];
        const vec3 wanted[] = {left, right, left + (right - own[lone])};
        bool found = true;
        for (int i = 0; i < 3; i++)
            found &= min(length(other[0] - wanted[i]),
                         min(length(other[1] - wanted[i]), length(other[2] - wanted[i]))) <= tolerance;
        if (!found) continue;
        light->position = pack3(own[lone]), light->edge1 = pack3(left - own[lone]),
        light->edge2 = pack3(right - own[lone]);
        light->flags |= LIGHT_PARALLELOGRAM, light->margin = max(light->margin, next->margin) + tolerance;
        return true;
    }
    return false;
}

/* It only steers the choice of light. */
static float mean_luminance(const LightList *list, const Light *light, uint32_t samples) {
    if (!(light->flags & LIGHT_VARIES)) return luminance(unpack3(light->strength));
    float sum = 0;
    for (uint32_t i = 0; i < samples; i++) {
        vec2 u = sobol_point(0, i, 0).xy;
        vec3 outward = light->flags & KIND_SPHERE ? sample_cap(u, 2)
                                                  : normalize(cross(unpack3(light->edge1), unpack3(light->edge2)));
        vec3 point =
            unpack3(light->position) + (light->flags & KIND_SPHERE ? outward * light->size : polygon_offset(*light, u));
        sum += luminance(
            varying_radiance(list->scene, *light, point, light->flags & LIGHT_FLIPPED ? outward : -outward, 0));
    }
    return sum / (float)samples;
}

/* The light of a shape's first primitive, without its geometry. */
static Light light_of_shape(const LightList *list, uint32_t index) {
    const PackedScene *packed = list->packer->packed;
    const Shape *shape = &packed->tables.shapes[index];
    const Material *material = &packed->tables.materials[shape->material];
    Input emission = packed->tables.inputs[shape->material * INPUT_COUNT + INPUT_EMISSION];
    bool varies = emission.first_factor != NONE || shape->flags & SHAPE_MASKED || material->traits & TRAIT_COAT;
    return (Light){.flags =
                       (varies ? LIGHT_VARIES : 0) | (material->flags & MATERIAL_EMITS_BEHIND ? LIGHT_TWO_SIDED : 0),
                   .strength = emission.value,
                   .primitive = list->packer->primitives[index].first_primitive,
                   .instance = index < packed->geometry.instance_count ? index : NONE};
}

static bool add_emitting_shape(LightList *list, uint32_t index, Error *error) {
    const PackedScene *packed = list->packer->packed;
    Shape *shape = &packed->tables.shapes[index];
    uint32_t count = list->packer->primitives[index].count, samples = max(8u, 1024 / count);
    Light common = light_of_shape(list, index);
    shape->light_map = (uint32_t)list->light_of_primitive.count - common.primitive;
    size_t first = list->lights.count;
    double total = 0;
    for (uint32_t i = 0; i < count; i++, common.primitive++) {
        Light light = common;
        if (common.primitive >= SPHERE_PRIMITIVE) {
            Sphere sphere = packed->tables.spheres[common.primitive - SPHERE_PRIMITIVE];
            light.position = sphere.center, light.size = sphere.radius, light.margin = 2 * sphere_margin(sphere);
            light.flags |= KIND_SPHERE | (shape->flags & SHAPE_FLIPPED ? LIGHT_FLIPPED : 0);
        } else {
            light = triangle_light(list, common);
        }
        float area = light.flags & KIND_SPHERE ? PI * square(light.size) : length(front_of(&light)) / 2;
        if (area > 1e-18f) { /* A smaller one is left to the rays that hit it. */
            float power = area * mean_luminance(list, &light, samples);
            total += power;
            if (list->lights.count > first && join_parallelogram(&list->lights.items[list->lights.count - 1], &light))
                list->powers.items[list->powers.count - 1] += power;
            else if (!add_light(list, light, power, error))
                return false;
        }
        if (!ARRAY_PUSH(list->light_of_primitive, area > 1e-18f ? (uint32_t)list->lights.count - 1 : NONE, error))
            return false;
    }
    /* The few samples may have missed a bright spot of a texture. */
    for (size_t i = first; i < list->lights.count && common.flags & LIGHT_VARIES; i++)
        list->powers.items[i] += (float)(0.02 * total / count) + 1e-30f;
    return true;
}

bool pack_lights(Packer *packer, Error *error) {
    PackedScene *packed = packer->packed;
    LightList list = {.packer = packer, .scene = packed_context(packed)};
    bool ok = add_distant_lights(&list, error) && add_scene_lights(&list, false, error);
    for (uint32_t i = 0; ok && i < packed->counts.shapes; i++) {
        const Material *material = &packed->tables.materials[packed->tables.shapes[i].material];
        if (material->emits && !(material->flags & MATERIAL_UNLIT)) ok = add_emitting_shape(&list, i, error);
    }
    packed->tables.lights = list.lights.items, packed->counts.lights = list.lights.count;
    packed->tables.light_of_primitive = list.light_of_primitive.items,
    packed->counts.light_of_primitive = list.light_of_primitive.count;

    /* Nothing says which of the two groups a point can see, so they share evenly. */
    Constants *constants = &packed->tables.constants;
    constants->distant_share = !constants->distant_light_count ? 0 : packed->uses.light_kinds & KINDS_LOCAL ? 0.5f : 1;
    ok = ok && pack_light_tree(packed, list.powers.items, error);
    free(list.powers.items);
    return ok;
}
