#include "kernel/chi_square.h"
#include "kernel/swatch.h"

#define FOR_EACH_MATERIAL(named, roughness)                                                                            \
    NamedMaterial zoo[MOST_NAMED_MATERIALS];                                                                           \
    for (const NamedMaterial *named = zoo, *end = zoo + material_zoo(roughness, zoo); named < end; named++)

static BsdfSample draw(const SwatchView *view, vec4 u) {
    return bsdf_sample(view->scene, view->bsdf, view->lobes, u.xyz);
}
static Scattering evaluate(const SwatchView *view, vec3 to) {
    return bsdf_evaluate(view->scene, view->bsdf, view->lobes, to);
}

static vec3 value_of(const SwatchView *view, vec3 to) {
    Scattering found = evaluate(view, to);
    return found.diffuse + found.specular;
}

static bool draw_direction(const void *view, vec4 u, vec3 *direction) {
    BsdfSample drawn = draw(view, u);
    *direction = drawn.direction;
    return drawn.flags && !(drawn.flags & SCATTER_DELTA);
}

static float density_of(const void *view, vec3 direction) { return evaluate(view, direction).density; }

static vec3 sampled_albedo(const SwatchView *view) {
    enum { DRAWS = 16384 };
    vec3 sum = 0;
    for (uint32_t i = 0; i < DRAWS; i++) {
        BsdfSample drawn = draw(view, sobol_point(1, i, 0));
        if (drawn.flags) sum += drawn.diffuse + drawn.specular;
    }
    return sum / DRAWS;
}

TEST(samples_follow_the_reported_density) {
    FOR_EACH_MATERIAL(named, 0.55f) {
        PackedScene swatch = swatch_of(named->material);
        const float cosines[] = {0.9f, 0.25f, -0.6f};
        for (uint wanted = LOBES_DIFFUSE; wanted <= LOBES_ALL; wanted++) {
            for (size_t i = 0; i < (wanted == LOBES_ALL ? COUNT_OF(cosines) : 1); i++) {
                SwatchView view = swatch_view(&swatch, direction_at(cosines[i]), 0, wanted);
                expect_sampler_follows_density(
                    (DirectionSampler){named->name, &view, draw_direction, density_of, vec3(0, 0, 1), 2});
            }
        }
        packed_scene_free(&swatch);
    }
}

TEST(phase_functions_follow_their_density) {
    const float anisotropies[] = {-0.7f, 0, 1e-5f, 0.45f, 0.9f};
    for (size_t i = 0; i < 2 * COUNT_OF(anisotropies); i++) {
        SwatchView view = {.scene.only.traits = TRAIT_PHASE,
                           .bsdf = {.traits = TRAIT_PHASE,
                                    .normal = direction_at(0.6f),
                                    .tangent = vec3(0, 1, 0),
                                    .anisotropy = anisotropies[i / 2],
                                    .guided_share = i % 2 ? 0.5f : 0,
                                    .diffusion_length = 1.3f}};
        view.lobes = lobes_toward(view.scene, view.bsdf, view.bsdf.normal, LOBES_ALL);
        expect_sampler_follows_density(
            (DirectionSampler){"phase function", &view, draw_direction, density_of, view.bsdf.normal, 2});
        float mean_cosine = 0;
        for (uint32_t k = 0; k < 16384; k++) {
            BsdfSample drawn = draw(&view, sobol_point(0, k, 0));
            mean_cosine -= drawn.diffuse.x * dot(drawn.direction, view.bsdf.normal) / 16384;
        }
        EXPECT_NEAR(mean_cosine, anisotropies[i / 2], 2e-3);
    }
}

static float density_of_a_rougher_lobe(const void *context, vec3 direction) {
    SwatchView view = *(const SwatchView *)context;
    view.bsdf.alpha *= 1.05f;
    return density_of(&view, direction);
}

TEST(the_harness_notices_a_slightly_wrong_density) {
    PackedScene swatch = swatch_of(gltf_material(1, 1, 0.55f));
    SwatchView view = swatch_view(&swatch, direction_at(0.9f), 0, LOBES_ALL);
    assert_true(
        sampler_misfit((DirectionSampler){"", &view, draw_direction, density_of_a_rougher_lobe, vec3(0, 0, 1), 2}) > 6);
    packed_scene_free(&swatch);
}

/* The second half shows that sampling reaches every direction that has a value. */
TEST(weight_is_value_over_density) {
    FOR_EACH_MATERIAL(named, 0.6f) {
        PackedScene swatch = swatch_of(named->material);
        SwatchView view = swatch_view(&swatch, direction_at(0.6f), 0, LOBES_ALL);
        for (uint32_t i = 0; i < 1000; i++) {
            BsdfSample drawn = draw(&view, random_numbers(i));
            if (!drawn.flags) continue;
            Scattering found = evaluate(&view, drawn.direction);
            vec3 miss = abs(drawn.diffuse * found.density - found.diffuse) +
                        abs(drawn.specular * found.density - found.specular);
            EXPECT(drawn.density == found.density && largest(miss) <= 1e-5f * largest(found.diffuse + found.specular),
                   "%s", named->name);
        }
        enum { POINTS = 65536 };
        vec3 integral = 0;
        for (uint32_t i = 0; i < POINTS; i++)
            integral += value_of(&view, sample_cap(sobol_point(2, i, 0).xy, 2)) * (4 * PI / POINTS);
        EXPECT(largest(abs(integral - sampled_albedo(&view))) < 0.004f, "%s: %g by quadrature, %g by sampling",
               named->name, integral.x, sampled_albedo(&view).x);
        packed_scene_free(&swatch);
    }
}

/* Radiance one way equals importance the other, for every material. A reciprocal one may also swap eye and light. */
TEST(lobes_are_reciprocal) {
    FOR_EACH_MATERIAL(named, 0.5f) {
        PackedScene swatch = swatch_of(named->material);
        for (uint32_t i = 0; i < 500; i++) {
            vec3 a = sample_cap(random_numbers(i).xy, 2), b = sample_cap(random_numbers(i).zw, 2);
            if (min(abs(a.z), abs(b.z)) < 0.02f) continue;
            SwatchView eye = swatch_view(&swatch, a, 0, LOBES_ALL),
                       light = swatch_view(&swatch, b, TRAIT_IMPORTANCE, LOBES_ALL);
            SwatchView swapped = swatch_view(&swatch, b, 0, LOBES_ALL);
            vec3 forward = value_of(&eye, b) / abs(b.z), adjoint = value_of(&light, a) / abs(a.z);
            vec3 backward = value_of(&swapped, a) / abs(a.z) *
                            (a.z * b.z < 0 && eye.bsdf.traits & TRAIT_SOLID ? 1 / square(eye.bsdf.eta) : 1);
            float tolerance = 2e-3f * largest(forward) + 1e-5f;
            EXPECT(largest(abs(forward - adjoint)) < tolerance, "%s: %g, but %g for importance", named->name, forward.x,
                   adjoint.x);
            EXPECT(!named->reciprocal || largest(abs(forward - backward)) < tolerance, "%s: %g, but %g backward",
                   named->name, forward.x, backward.x);
            float reverse = bsdf_reverse_density(eye.scene, eye.bsdf, a, b);
            EXPECT_NEAR(reverse, evaluate(&swapped, a).density, 1e-3f * reverse + 1e-6f);
        }
        packed_scene_free(&swatch);
    }
}

TEST(white_materials_lose_no_energy) {
    const float roughnesses[] = {0, 0.07f, 0.2f, 0.45f, 0.7f, 1},
                cosines[] = {1, 0.7f, 0.3f, 0.1f, -0.9f, -0.7f, -0.2f};
    for (size_t r = 0; r < COUNT_OF(roughnesses); r++) {
        FOR_EACH_MATERIAL(named, roughnesses[r]) {
            if (!named->lossless) continue;
            PackedScene swatch = swatch_of(named->material);
            for (size_t c = 0; c < COUNT_OF(cosines); c++) {
                /* Only importance is conserved across a refraction. */
                SwatchView view = swatch_view(&swatch, direction_at(cosines[c]),
                                              swatch.uses.traits & TRAIT_SOLID ? TRAIT_IMPORTANCE : 0, LOBES_ALL);
                float albedo = sampled_albedo(&view).y;
                EXPECT(abs(albedo - 1) < 0.01f, "%s, roughness %g, cosine %g: %g", named->name, roughnesses[r],
                       cosines[c], albedo);
            }
            packed_scene_free(&swatch);
        }
    }
}

TEST(single_scattering_loses_what_the_closed_form_says) {
    SceneMaterial mirror = scene_material_default(MODEL_CONDUCTOR);
    mirror.inputs[INPUT_ROUGHNESS] = input_scalar(1);
    PackedScene swatch = swatch_of(mirror);
    SwatchView view = swatch_view(&swatch, direction_at(1), 0, LOBES_ALL);
    EXPECT_NEAR(sampled_albedo(&view).x, 1 - LN_2, 1e-3);
    packed_scene_free(&swatch);
}

TEST(extreme_numbers_give_finite_weights) {
    const float roughnesses[] = {0, 0.0316f, 0.032f, 1}, cosines[] = {1, 1e-4f, 1e-8f, 0, -1e-8f, -0.745356f, -1},
                ends[] = {0, 0.5f, BELOW_ONE};
    for (size_t r = 0; r < 2 * COUNT_OF(roughnesses); r++) {
        FOR_EACH_MATERIAL(named, roughnesses[r / 2]) {
            SceneMaterial material = named->material;
            if (r % 2) material.ior = 1;
            PackedScene swatch = swatch_of(material);
            for (size_t i = 0; i < 27 * COUNT_OF(cosines); i++) {
                SwatchView view = swatch_view(&swatch, direction_at(cosines[i / 27]), 0, LOBES_ALL);
                BsdfSample drawn = draw(&view, vec4(ends[i % 3], ends[i / 3 % 3], ends[i / 9 % 3], 0));
                Scattering found = evaluate(&view, direction_at(cosines[i % COUNT_OF(cosines)]) * vec3(-1, -1, 1));
                EXPECT(is_finite(average(found.diffuse + found.specular) + found.density),
                       "%s, case %zu, %zu: evaluation", named->name, r, i);
                EXPECT(!drawn.flags || (is_finite(average(drawn.diffuse + drawn.specular) + drawn.density) &&
                                        abs(length(drawn.direction) - 1) < 1e-2f),
                       "%s, case %zu, %zu: sampling", named->name, r, i);
            }
            packed_scene_free(&swatch);
        }
    }
}

TEST(fresnel_has_its_known_values) {
    EXPECT_NEAR(fresnel_dielectric(1, 1.5f), 0.04, 1e-6);
    EXPECT_NEAR(fresnel_dielectric(1 / sqrt(3.25f), 1.5f), 0.5 * pow(1.25 / 3.25, 2), 1e-6); /* Brewster's angle. */
    assert_true(fresnel_dielectric(0.745f, 1 / 1.5f) == 1 && fresnel_dielectric(0.746f, 1 / 1.5f) < 1);
    EXPECT_NEAR(fresnel_conductor(1, 0.2f, 3), (0.64 + 9) / (1.44 + 9), 1e-6);
    EXPECT_NEAR(fresnel_conductor(0.4f, 1.5f, 0), fresnel_dielectric(0.4f, 1.5f), 1e-6);
    /* A quarter wave of green, at the root of the base's index, is an anti-reflection coating. */
    assert_true(fresnel_thin_film(1, splat3(0.04f), 1.2247f, 550 / 4.0f / 1.2247f).y < 0.003f);
}

TEST(smooth_glass_picks_by_fresnel_and_scales_only_radiance) {
    PackedScene swatch = swatch_of(gltf_glass(0, MATERIAL_SOLID));
    SwatchView eye = swatch_view(&swatch, direction_at(0.5f), 0, LOBES_ALL),
               light = swatch_view(&swatch, direction_at(0.5f), TRAIT_IMPORTANCE, LOBES_ALL);
    float fresnel = fresnel_dielectric(0.5f, 1.5f);
    vec4 reflects = vec4(0, 0, fresnel - 1e-3f, 0), refracts = vec4(0, 0, fresnel + 1e-3f, 0);
    assert_int_equal(draw(&eye, reflects).flags, SCATTER_VALID | SCATTER_DELTA);
    assert_int_equal(draw(&eye, refracts).flags, SCATTER_VALID | SCATTER_DELTA | SCATTER_THROUGH);
    EXPECT_NEAR(draw(&eye, reflects).specular.x, 1, 1e-4);
    EXPECT_NEAR(draw(&eye, refracts).specular.x, 1 / 2.25, 1e-4);
    EXPECT_NEAR(draw(&light, refracts).specular.x, 1, 1e-4);
    EXPECT_NEAR(draw(&eye, refracts).direction.z, -sqrt(1 - 0.75 / 2.25), 1e-6);
    assert_true(largest(value_of(&eye, draw(&eye, reflects).direction)) == 0);

    SwatchView trapped = swatch_view(&swatch, direction_at(-0.5f), 0, LOBES_ALL);
    assert_int_equal(draw(&trapped, splat4(BELOW_ONE)).flags, SCATTER_VALID | SCATTER_DELTA);
    EXPECT_NEAR(draw(&trapped, splat4(BELOW_ONE)).specular.x, 1, 1e-4);
    packed_scene_free(&swatch);
}

TEST(each_format_maps_roughness_its_own_way) {
    assert_true(alpha_of(0, 0.25f) == 0.0625f && alpha_of(MATERIAL_ROUGHNESS_IS_ALPHA, 0.25f) == 0.25f &&
                alpha_of(MATERIAL_ROUGHNESS_IS_ALPHA_SQUARED, 0.25f) == 0.5f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_follow_the_reported_density),
        cmocka_unit_test(the_harness_notices_a_slightly_wrong_density),
        cmocka_unit_test(phase_functions_follow_their_density),
        cmocka_unit_test(weight_is_value_over_density),
        cmocka_unit_test(lobes_are_reciprocal),
        cmocka_unit_test(white_materials_lose_no_energy),
        cmocka_unit_test(single_scattering_loses_what_the_closed_form_says),
        cmocka_unit_test(extreme_numbers_give_finite_weights),
        cmocka_unit_test(fresnel_has_its_known_values),
        cmocka_unit_test(smooth_glass_picks_by_fresnel_and_scales_only_radiance),
        cmocka_unit_test(each_format_maps_roughness_its_own_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
