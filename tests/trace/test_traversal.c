#include "kernel/geometry/sphere_hit.h"
#include "support/test.h"
#include "trace/brute_force.h"
#include "trace/embree_oracle.h"
#include "trace/traversals.h"

#include <string.h>

enum { RAYS = 4000 };
static Ray rays[RAYS];
static Hit hits[RAYS], other_hits[RAYS];
static Verdict verdicts[RAYS];

static void make_random_rays(Fixture *fixture) {
    for (int i = 0; i < RAYS; i++) rays[i] = random_ray(fixture);
}

static void judge_rays(const Fixture *fixture, uint32_t count) {
    Geometry geometry = geometry_of(fixture);
    uint32_t close_calls = 0;
    for (uint32_t i = 0; i < count; i++)
        verdicts[i] = brute_force(&geometry, &rays[i]), close_calls += verdicts[i].close_call;
    EXPECT(close_calls <= count / 50, "%u close calls leave too little to test", close_calls);
}

/* Frees the fixture. */
static void expect_verdicts(Fixture *fixture, uint32_t count) {
    Trees trees = trees_build(fixture, 2);
    FOR_EACH_TRAVERSAL(traversal) {
        trace_with(traversal, &trees, false, rays, hits, count);
        trace_with(traversal, &trees, true, rays, other_hits, count);
        for (uint32_t i = 0; i < count; i++) {
            Hit hit = hits[i], wanted = verdicts[i].hit;
            EXPECT(verdicts[i].close_call || same_hit(hit, wanted), "%s, ray %u: %x of %x at %g, not %x of %x at %g",
                   traversal_name(traversal), i, hit.primitive, hit.instance, hit.distance, wanted.primitive,
                   wanted.instance, wanted.distance);
            EXPECT((other_hits[i].primitive == NONE) == (hit.primitive == NONE), "%s, shadow ray %u",
                   traversal_name(traversal), i);
        }
    }
    trees_free(&trees), fixture_free(fixture);
}

TEST(hits_agree_with_brute_force) {
    Fixture fixture = mixed_fixture();
    make_random_rays(&fixture), judge_rays(&fixture, RAYS);
    int misses = 0, spheres = 0, instances = 0;
    for (int i = 0; i < RAYS; i++) {
        Hit hit = verdicts[i].hit;
        misses += hit.primitive == NONE, instances += hit.instance != NONE;
        spheres += hit.primitive != NONE && hit.primitive >= SPHERE_PRIMITIVE;
    }
    assert_true(misses > 100 && spheres > 100 && instances > 100 && RAYS - misses - spheres - instances > 100);
    expect_verdicts(&fixture, RAYS);
}

TEST(hits_agree_with_embree) {
    Fixture fixture = mixed_fixture();
    for (size_t i = 0; i < fixture.shapes.count; i++) fixture.shapes.items[i].flags = 0;
    make_random_rays(&fixture), judge_rays(&fixture, RAYS);
    Geometry geometry = geometry_of(&fixture);
    RTCScene scene = embree_scene(&geometry);
    embree_closest(scene, &geometry, rays, hits, RAYS);
    rtcReleaseScene(scene);
    for (int i = 0; i < RAYS; i++) verdicts[i].hit = hits[i];
    expect_verdicts(&fixture, RAYS);
}

TEST(scenes_of_almost_nothing) {
    for (int scene = 0; scene < 5; scene++) {
        Fixture fixture = {0};
        if (scene == 1) add_soup(&fixture, 50, 0, add_shape(&fixture, 0));
        if (scene == 2) add_soup(&fixture, 1, 2, add_shape(&fixture, 0));
        if (scene == 3) add_sphere(&fixture, splat3(0), 0.7f, add_shape(&fixture, 0));
        if (scene == 4) add_soup(&fixture, 1, 2, NONE), add_instance(&fixture, end_prototype(&fixture, 0), 1, 0, 0);
        make_random_rays(&fixture), judge_rays(&fixture, 500), expect_verdicts(&fixture, 500);
    }
}

/* Their boxes lie one inside the next, so the best tree is a chain of over 30 levels. */
static void add_nested_triangles(Fixture *fixture, uint32_t shape) {
    float size = 1e-12f;
    for (int i = 0; i < 2800; i++) {
        add_triangle(fixture, vec3(size, 0, 0), vec3(0, size, 0), vec3(0, 0, size), shape);
        size *= 1.02f;
    }
}

static int levels_below(const CpuTree *tree, Link link) {
    if ((link & LINK_KIND) != LINK_NODE) return 0;
    const CpuNode *node = (const CpuNode *)(tree->bytes + (size_t)(link - LINK_NODE) * LINK_UNIT);
    int most = 0;
    for (int slot = 0; slot < TREE_WIDTH; slot++) most = max(most, levels_below(tree, (Link)node->links[slot]));
    return most + 1;
}

TEST(deep_trees_do_not_overflow_the_stack) {
    enum { INSTANCES = 2 };
    Fixture fixture = {0};
    add_nested_triangles(&fixture, INSTANCES);
    size_t first = fixture.triangles.count;
    add_nested_triangles(&fixture, NONE);
    uint32_t prototype = end_prototype(&fixture, first);
    for (int i = 0; i < INSTANCES; i++) add_instance(&fixture, prototype, 1, 0, 0);
    add_shape(&fixture, 0);
    Trees trees = trees_build(&fixture, 1);
    assert_in_range(levels_below(trees.cpu, trees.cpu->root), 2, TREE_MAX_LEVELS);
    assert_in_range(levels_below(trees.cpu, trees.cpu->prototype_roots[0]), 2, TREE_MAX_LEVELS);
    trees_free(&trees);
    make_random_rays(&fixture), judge_rays(&fixture, 20), expect_verdicts(&fixture, 20);
}

TEST(no_ray_escapes_a_closed_mesh) {
    FOR_EACH_TRAVERSAL(traversal) {
        for (const ClosedMesh *mesh = closed_meshes; mesh < closed_meshes + CLOSED_MESH_COUNT; mesh++) {
            size_t leaks = count_leaks(traversal, mesh, 50000);
            EXPECT(leaks == 0, "%s: %zu rays left the %s", traversal_name(traversal), leaks, mesh->name);
        }
    }
}

TEST(rays_that_are_not_numbers_miss) {
    Fixture fixture = mixed_fixture();
    Trees trees = trees_build(&fixture, 1);
    make_random_rays(&fixture);
    const float poisons[] = {NAN, -NAN, INFINITY, -INFINITY};
    for (int i = 0; i < RAYS; i++) {
        float *fields[] = {&rays[i].origin.x, &rays[i].origin.z, &rays[i].direction.x, &rays[i].direction.y};
        *fields[i % 4] = poisons[i / 4 % 4];
        if (i % 7 == 0) rays[i].direction = (Float3){NAN, NAN, NAN}, rays[i].reach = NAN;
    }
    FOR_EACH_TRAVERSAL(traversal) {
        for (int any_hit = 0; any_hit < 2; any_hit++) {
            trace_with(traversal, &trees, any_hit, rays, hits, RAYS);
            for (int i = 0; i < RAYS; i++)
                EXPECT(hits[i].primitive == NONE, "%s, ray %d", traversal_name(traversal), i);
        }
    }
    trees_free(&trees), fixture_free(&fixture);
}

TEST(batch_size_changes_nothing) {
    Fixture fixture = mixed_fixture();
    Trees trees = trees_build(&fixture, 1);
    make_random_rays(&fixture);
    FOR_EACH_TRAVERSAL(traversal) {
        trace_with(traversal, &trees, false, rays, hits, RAYS);
        for (uint32_t done = 0, size = 0; done < RAYS; done += size++)
            trace_with(traversal, &trees, false, rays + done, other_hits + done, min(size, RAYS - done));
        assert_memory_equal(hits, other_hits, sizeof hits);
    }
    trees_free(&trees), fixture_free(&fixture);
}

/* Ties between coplanar duplicates are settled by the tree, so it must not vary. */
static void expect_one_tree(Fixture fixture) {
    Trees first = trees_build(&fixture, 1);
    for (unsigned threads = 2; threads < 8; threads += 5) {
        Trees again = trees_build(&fixture, threads);
        assert_true(first.cpu->size == again.cpu->size && !memcmp(first.cpu->bytes, again.cpu->bytes, first.cpu->size));
        assert_true(first.gpu.count == again.gpu.count &&
                    !memcmp(first.gpu.words, again.gpu.words, first.gpu.count * sizeof(uvec4)));
        trees_free(&again);
    }
    trees_free(&first), fixture_free(&fixture);
}

TEST(thread_count_changes_no_byte_of_the_tree) {
    for (int even = 0; even < 2; even++) { /* They are built in different ways. */
        Fixture fixture = {0};
        uint32_t shape = add_shape(&fixture, 0);
        for (int copy = 0; copy < 3; copy++)
            fixture.random = 0, add_soup(&fixture, 15000, 0.02f, shape), add_soup(&fixture, even ? 0 : 1000, 1, shape);
        for (int copy = 0; copy < 5000; copy++)
            add_triangle(&fixture, 0, vec3(0.02f, 0, 0), vec3(0, 0.02f, 0.02f), shape);
        expect_one_tree(fixture);
    }
}

TEST(large_even_scenes_agree_with_brute_force) {
    enum { COUNT = 17000 };
    Fixture fixture = {0};
    add_soup(&fixture, COUNT, 0.03f, COUNT), add_soup(&fixture, 1, 1, NONE);
    uint32_t prototype = end_prototype(&fixture, COUNT);
    for (int i = 0; i < COUNT; i++) add_instance(&fixture, prototype, 0.03f, random_point(&fixture), 0);
    add_shape(&fixture, 0);
    make_random_rays(&fixture), judge_rays(&fixture, 300), expect_verdicts(&fixture, 300);
}

/* Rays start as near the surface as the kernel's offset puts them. Half leave it, and half go back through it. */
TEST(thin_triangles_do_not_shadow_themselves) {
    enum { TRIANGLES = 20, RAYS_EACH = RAYS / TRIANGLES };
    Fixture fixture = {0};
    for (int triangle = 0; triangle < TRIANGLES; triangle++) {
        vec3 along = random_direction(&fixture), normal = normalize(cross(along, random_direction(&fixture)));
        vec3 a = 0.1f * random_point(&fixture) - 0.5f * along, b = a + along;
        vec3 c = b + cross(along, normal) * (triangle % 2 ? 1e-3f : 0.3f);
        add_triangle(&fixture, a, b, c, add_shape(&fixture, 0));
        for (int i = 0; i < RAYS_EACH; i++) {
            vec3 point = mix(a, mix(b, c, 0.25f + 0.5f * random_unit(&fixture)), 0.2f + 0.7f * (float)i / RAYS_EACH);
            vec3 origin = point + normal * 0x1p-22f * (length(point) + 1);
            vec3 direction = normalize(normal + 0.9f * random_direction(&fixture)) * (i % 2 ? -1.0f : 1.0f);
            rays[triangle * RAYS_EACH + i] = (Ray){pack3(origin), 1e-5f, pack3(direction)};
        }
    }
    Trees trees = trees_build(&fixture, 1);
    FOR_EACH_TRAVERSAL(traversal) {
        trace_with(traversal, &trees, false, rays, hits, RAYS);
        for (uint32_t i = 0; i < RAYS; i++)
            EXPECT((hits[i].primitive == i / RAYS_EACH) == i % 2, "%s, ray %u", traversal_name(traversal), i);
    }
    trees_free(&trees), fixture_free(&fixture);
}

TEST(small_far_spheres_keep_their_outline) {
    Fixture fixture = {0};
    for (int i = 0; i < RAYS; i++) {
        vec3 direction = random_direction(&fixture), aside = normalize(cross(direction, random_direction(&fixture)));
        Sphere sphere = {pack3(1e4f * direction + aside * (i % 2 ? 0.095f : 0.105f)), 0.1f};
        vec2 distances = sphere_distances(sphere, (Ray){.direction = pack3(direction)});
        EXPECT(i % 2 ? abs(distances.x - 1e4f) < 0.1f : distances.y < 0, "ray %d: %g", i, distances.x);
    }
}

TEST(spheres_do_not_shadow_themselves) {
    Fixture fixture = {0};
    for (int i = 0; i < 100000; i++) {
        Sphere sphere = {pack3(random_point(&fixture) * (i % 3 ? 0.0f : 100.0f)), 0.5f + random_unit(&fixture)};
        vec3 normal = random_direction(&fixture), direction = normalize(normal + 0.999f * random_direction(&fixture));
        float gap = 0x1p-21f * (length(unpack3(sphere.center)) + sphere.radius), side = i % 2 ? -1 : 1;
        vec3 origin = unpack3(sphere.center) + normal * (sphere.radius + side * gap);
        vec2 distances = sphere_distances(sphere, (Ray){pack3(origin), FAR_AWAY, pack3(side * direction)});
        EXPECT(distances.x < 0 && (side > 0 ? distances.y < 0 : distances.y > 0.04f), "ray %d", i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hits_agree_with_brute_force),
        cmocka_unit_test(hits_agree_with_embree),
        cmocka_unit_test(scenes_of_almost_nothing),
        cmocka_unit_test(deep_trees_do_not_overflow_the_stack),
        cmocka_unit_test(no_ray_escapes_a_closed_mesh),
        cmocka_unit_test(rays_that_are_not_numbers_miss),
        cmocka_unit_test(batch_size_changes_nothing),
        cmocka_unit_test(thread_count_changes_no_byte_of_the_tree),
        cmocka_unit_test(large_even_scenes_agree_with_brute_force),
        cmocka_unit_test(thin_triangles_do_not_shadow_themselves),
        cmocka_unit_test(small_far_spheres_keep_their_outline),
        cmocka_unit_test(spheres_do_not_shadow_themselves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
