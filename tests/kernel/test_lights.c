#include "device/cpu/trace/trace.h"
#include "kernel/chi_square.h"
#include "kernel/integrator/shade.h"
#include "kernel/light/emission.h"
#include "kernel/swatch.h"

/* Every light is seen from the origin. */
typedef struct {
    const char *name;
    PackedScene packed;
    CpuTree *tree;
    vec3 axis;
    float cap_height;
    double flux; /* 0 if it has no closed form. */
} Rig;

enum { RIG_COUNT = 11 };

static Rig rig_of(const char *name, Scene *scene, vec3 axis, float cap_height, double flux) {
    Rig rig = {name, pack_and_free(scene, MIS_POWER), NULL, axis, cap_height, flux};
    rig.tree = cpu_tree_build(&rig.packed.geometry, 1, &(Error){0});
    return rig;
}

static Rig light_rig(int which) {
    Scene scene = scene_default();
    SceneMaterial lamp = lamp_material(2);
    switch (which) {
    case 0:
        add_rectangle(&scene, lamp, XYZ(0.5, 0.2, 1), XYZ(0, 1, 0), XYZ(2, 0, 0));
        return rig_of("rectangle", &scene, vec3(0, 0, 1), 1, 16 * M_PI);
    case 1:
        add_rectangle(&scene, lamp, XYZ(0, 0, 9), XYZ(0, 0.1, 0.1), XYZ(0.1, 0, 0));
        return rig_of("far rectangle", &scene, vec3(0, 0, 1), 2e-4f, 0);
    case 2:
        add_rectangle(&scene, lamp, XYZ(0.3, 0, 0.2), XYZ(0.5, 1, 0), XYZ(2, 0, 0.1)),
            scene.meshes.items[0].triangle_count = 1;
        return rig_of("triangle", &scene, vec3(0, 0, 1), 2, 0);
    case 3:
        add_sphere(&scene, lamp, XYZ(1, 0, 2), 1), add_sphere(&scene, diffuse_material(0), XYZ(0, 0, -99), 1);
        return rig_of("sphere", &scene, vec3(1, 0, 2), 0.2f, 8 * M_PI * M_PI);
    case 4: add_sphere(&scene, lamp, XYZ(0, 0, 100), 0.1); return rig_of("far sphere", &scene, vec3(0, 0, 1), 6e-7f, 0);
    case 5:
        add_sphere(&scene, lamp, XYZ(1, 0, 0.5), 2)->inside_out = true;
        return rig_of("dome", &scene, vec3(0, 0, 1), 2, 32 * M_PI * M_PI);
    case 6:
        add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(-1, 0, -2), 3)->angular_radius = 0.3f;
        return rig_of("sun", &scene, vec3(1, 0, 2), 0.06f, 0);
    case 7:
        set_sunny_sky(&scene), scene.sky.to_world = transform_rotation(XYZ(1, 0, 0), M_PI / 2);
        return rig_of("sky", &scene, vec3(0, 0, 1), 2, 0);
    case 8: { /* Bright at a pole and across the seam. */
        float texels[6][8] = {{9, 9, 9, 9, 1, 9, 9, 9}, [3] = {20, 0, 0, 0, 0, 0, 0, 30}};
        set_sky(&scene, 1), scene.sky.image = add_image(&scene, (Image){8, 6, 1, PIXELS_F32, texels});
        return rig_of("pole and seam", &scene, vec3(0, 1, 0), 2, 0);
    }
    case 9: { /* Textured, and instanced with uneven scales, one of them a mirror. */
        SceneTexture checker = scene_texture_default(TEXTURE_CHECKER);
        checker.uv_transform[0][0] = 4, checker.bias[0] = checker.bias[1] = checker.bias[2] = 0.5f;
        lamp.inputs[INPUT_EMISSION].texture = add_texture(&scene, checker);
        uint32_t mesh = add_mesh(&scene, rectangle_mesh());
        add_instance(&scene, mesh, lamp,
                     transform_from_columns(XYZ(0, 2, 0), XYZ(0.5, 0, 0), XYZ(0, 0, -1), XYZ(1, 0, 1)));
        add_instance(&scene, mesh, lamp,
                     transform_from_columns(XYZ(0.5, 0, 0), XYZ(0, 1, 0), XYZ(0, 0, -1), XYZ(-1, 0, 2)));
        return rig_of("instances", &scene, vec3(0, 0, 1), 1, 2 * M_PI * 6);
    }
    default: /* Many lights, none hiding another, and a sun in a gap. */
        for (int i = 0; i < 60; i++) {
            Double3 center = {i % 8 - 3.5, floor(i / 8.0) - 3.5, 3};
            if (i % 3)
                add_rectangle(&scene, lamp_material((float)(1 + i % 5)), center, XYZ(0, 0.25, 0.02 * (i % 4)),
                              XYZ(0.25, 0, 0));
            else
                add_sphere(&scene, lamp, center, 0.2);
        }
        add_light(&scene, LIGHT_DIRECTIONAL, 0, XYZ(-9, 0, -1), 3)->angular_radius = 0.1f;
        return rig_of("many", &scene, vec3(0, 0, 1), 1, 0);
    }
}

static void rig_free(Rig *rig) { cpu_tree_destroy(rig->tree), packed_scene_free(&rig->packed); }

static LightChoice choose(Context scene, vec3 position, vec3 normal, float u) {
    LightChoice choice = light_choice_start(scene, u);
    while (!light_is_chosen(choice)) choice = light_choice_step(scene, choice, position, normal);
    return choice;
}

static LightSample draw_light(Context scene, vec3 position, vec4 u) {
    LightChoice choice = choose(scene, position, 0, u.z);
    uint index = choice.at - LIGHT_LEAF;
    if (choice.probability == 0) return no_light_sample();
    return light_sample_with_material(scene, index, position,
                                      light_sample(scene, load_lights(scene, index), choice.probability, position,
                                                   light_numbers(scene, index, u.xy)));
}

static vec3 origin_of(const Rig *rig) { return __builtin_convertvector(-rig->packed.origin, vec3); }

/* What the integrator makes of a ray that a BSDF sent with this density. */
static Landing follow(const Rig *rig, vec3 direction, float density) {
    Context scene = packed_context(&rig->packed);
    Path path = {.throughput = 1, .last_position = origin_of(rig), .last_density = density, .sites = 1, .bounces = 1};
    Ray ray = {pack3(path.last_position), FAR_AWAY, pack3(direction)};
    Hit hit;
    trace_closest_baseline(&(Tracer){rig->tree}, &ray, &hit, 1);
    return hit.primitive == NONE ? path_escape(scene, path, ray)
                                 : path_arrive(scene, path, ray, hit, surface_at(scene, ray, hit)).landing;
}

static bool draw_direction(const void *rig, vec4 u, vec3 *direction) {
    LightSample drawn = draw_light(packed_context(&((const Rig *)rig)->packed), origin_of(rig), u);
    *direction = drawn.direction;
    return drawn.density > 0;
}

static float density_of_a_hit(const void *rig, vec3 direction) { return follow(rig, direction, 1).densities.light; }

TEST(light_samples_follow_the_density_that_rays_get) {
    for (int which = 0; which < RIG_COUNT; which++) {
        Rig rig = light_rig(which);
        expect_sampler_follows_density(
            (DirectionSampler){rig.name, &rig, draw_direction, density_of_a_hit, rig.axis, rig.cap_height});
        rig_free(&rig);
    }
}

/* Each weight is read from what its stage really adds to the image. */
static void expect_weights_sum_to_one(Rig *rig, const NamedMaterial *named, const SwatchView *view) {
    Context scene = packed_context(&rig->packed), surface = view->scene;
    Path path = {.throughput = 1, .etendue = 1};
    Site site = {
        .position = origin_of(rig), .normal = view->bsdf.normal, .from = to_world(view->lobes.frame, view->lobes.from)};
    int compared = 0, wrong = 0;
    for (uint32_t i = 0; i < 100; i++) {
        LightSample light = draw_light(scene, site.position, random_numbers(i));
        Scattering found = bsdf_evaluate(surface, view->bsdf, view->lobes, light.direction);
        float unweighted = (found.diffuse + found.specular).x * light.radiance.x / light.density;
        if (!(unweighted > 1e-20f)) continue;
        float light_weight =
            path_connect(surface, path, site, view->bsdf, view->lobes, light).connection.radiance.x / unweighted;
        float bsdf_weight = follow(rig, light.direction, found.density).gain.radiance.x / light.radiance.x;
        compared++, wrong += abs(light_weight + bsdf_weight - 1) > 1e-3f ||
                             abs(light_weight - 1 / (1 + square(found.density / light.density))) > 1e-3f;
    }
    EXPECT(!wrong, "%s under %s: %d of %d pairs of weights are wrong", named->name, rig->name, wrong, compared);
    EXPECT(compared > 0 || view->lobes.wanted != LOBES_ALL, "%s under %s: nothing to compare", named->name, rig->name);
}

TEST(the_two_sides_weights_sum_to_one) {
    NamedMaterial zoo[MOST_NAMED_MATERIALS];
    size_t count = material_zoo(0.6f, zoo);
    Rig rigs[RIG_COUNT];
    for (int which = 0; which < RIG_COUNT; which++) rigs[which] = light_rig(which);
    for (size_t m = 0; m < count; m++) {
        PackedScene swatch = swatch_of(zoo[m].material);
        for (uint wanted = LOBES_DIFFUSE; wanted <= LOBES_ALL; wanted++) {
            SwatchView view = swatch_view(&swatch, direction_at(0.8f), 0, wanted);
            for (int which = 0; which < RIG_COUNT; which++) expect_weights_sum_to_one(&rigs[which], &zoo[m], &view);
        }
        packed_scene_free(&swatch);
    }
    for (int which = 0; which < RIG_COUNT; which++) rig_free(&rigs[which]);
}

TEST(lights_are_chosen_with_their_stated_probability) {
    enum { LIGHTS = 300, DRAWS = 200000 };
    Scene given = scene_default();
    for (uint32_t i = 0; i < LIGHTS; i++) {
        Double3 center = __builtin_convertvector(random_numbers(i).xyz * 8 - 4, Double3),
                way = __builtin_convertvector(sample_cap(random_numbers(~i).xy, 2), Double3);
        if (i % 3)
            add_rectangle(&given, lamp_material(1 + (float)(i % 7)), center, way * 0.2,
                          double3_cross(way, XYZ(0.1, 0.1, 0)));
        else
            add_light(&given, i % 30 == 0 ? LIGHT_DIRECTIONAL : i % 2 ? LIGHT_POINT : LIGHT_SPOT, center, way, 1);
    }
    PackedScene packed = pack_and_free(&given, MIS_POWER);
    Context scene = packed_context(&packed);
    assert_int_equal(packed.counts.lights, LIGHTS);
    vec3 position = vec3(1, -1, 0.5f), normal = vec3(0, 0.6f, 0.8f);
    double seen[LIGHTS + 1] = {0}, expected[LIGHTS + 1] = {[LIGHTS] = DRAWS};
    for (uint32_t i = 0; i < DRAWS; i++) {
        LightChoice choice = choose(scene, position, normal, random_numbers(i).x);
        seen[choice.probability > 0 ? choice.at - LIGHT_LEAF : LIGHTS]++;
        if (choice.probability > 0)
            EXPECT_NEAR(light_probability(scene, choice.at - LIGHT_LEAF, position, normal) / choice.probability, 1,
                        1e-5);
    }
    for (uint32_t light = 0; light < LIGHTS; light++) {
        expected[LIGHTS] -= expected[light] = DRAWS * (double)light_probability(scene, light, position, normal);
        for (uint32_t i = 0; i < 16; i++) {
            LightSample drawn = light_sample(scene, load_lights(scene, light), 1, position, random_numbers(i).xy);
            EXPECT(expected[light] > 0 || largest(drawn.radiance) == 0 || dot(drawn.direction, normal) <= 0,
                   "light %u shines here but is never chosen", light);
        }
    }
    expect_counts_fit("light selection", seen, expected, LIGHTS + 1);
    packed_scene_free(&packed);
}

TEST(emitted_rays_carry_the_lights_flux) {
    enum { DRAWS = 4096 };
    for (int which = 0; which < RIG_COUNT; which++) {
        Rig rig = light_rig(which);
        Context scene = packed_context(&rig.packed);
        double flux = 0;
        for (uint32_t i = 0; i < DRAWS * rig.packed.counts.lights && rig.flux > 0; i++)
            flux += light_emit(scene, load_lights(scene, i / DRAWS), sobol_point(0, i, 0)).power.x / DRAWS;
        EXPECT(fabs(flux - rig.flux) <= 2e-3 * rig.flux, "%s: %g, not %g", rig.name, flux, rig.flux);
        rig_free(&rig);
    }
    Scene given = scene_default();
    add_sphere(&given, diffuse_material(1), 0, 1), add_light(&given, LIGHT_DIRECTIONAL, 0, XYZ(0, -1, 0), 2),
        add_light(&given, LIGHT_POINT, XYZ(0, 3, 0), XYZ(0, 0, 1), 5);
    PackedScene packed = pack_and_free(&given, MIS_POWER);
    Emission sun = light_emit(packed_context(&packed), packed.tables.lights[0], random_numbers(0));
    assert_true(sun.direction.y == -1 && sun.origin.y > 1);
    EXPECT_NEAR(sun.power.x, 2 * 3 * M_PI, 1e-4); /* Its disk covers the sphere's box. */
    EXPECT_NEAR(light_emit(packed_context(&packed), packed.tables.lights[1], random_numbers(0)).power.x, 5 * 4 * M_PI,
                1e-4);
    packed_scene_free(&packed);
}

TEST(awkward_points_give_finite_light_samples) {
    const float ends[] = {0, 0.5f, BELOW_ONE};
    for (int which = 0; which < RIG_COUNT; which++) {
        Rig rig = light_rig(which);
        Light light = rig.packed.tables.lights[0];
        vec3 corner = unpack3(light.position), edge = unpack3(light.edge1);
        const vec3 points[] = {corner,
                               corner + edge,
                               corner + 3 * edge,
                               corner + 0.2f * (edge + unpack3(light.edge2)),
                               corner + vec3(light.size, 0, 0),
                               splat3(1e10f)};
        for (size_t i = 0; i < 27 * COUNT_OF(points); i++) {
            LightSample drawn = draw_light(packed_context(&rig.packed), points[i / 27],
                                           vec4(ends[i % 3], ends[i / 3 % 3], ends[i / 9 % 3], 0));
            EXPECT(drawn.density == 0 ||
                       is_finite(average(drawn.radiance / drawn.density + drawn.direction + drawn.end)),
                   "%s, case %zu", rig.name, i);
        }
        rig_free(&rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(light_samples_follow_the_density_that_rays_get),
                                       cmocka_unit_test(the_two_sides_weights_sum_to_one),
                                       cmocka_unit_test(lights_are_chosen_with_their_stated_probability),
                                       cmocka_unit_test(emitted_rays_carry_the_lights_flux),
                                       cmocka_unit_test(awkward_points_give_finite_light_samples)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
