#include "paths.h"

#include "trace/fixture.h"

enum { WIDTH = 640, HEIGHT = 384, BOUNCES = 8 };

static bool log_batch(RayLog *log, const Ray *rays, uint32_t count, Error *error) {
    for (uint32_t i = 0; i < count; i++)
        if (!ARRAY_PUSH(log->rays, rays[i], error)) return false;
    return ARRAY_PUSH(log->batch_sizes, count, error);
}

/* A ray along the normal, from just off the side of the surface that was hit. */
static Ray normal_ray(const Geometry *geometry, Ray ray, Hit hit) {
    vec3 direction = unpack3(ray.direction), point = unpack3(ray.origin) + direction * hit.distance, normal;
    float size;
    if (hit.primitive >= SPHERE_PRIMITIVE) {
        normal = point - unpack3(geometry->spheres[hit.primitive - SPHERE_PRIMITIVE].center);
        size = 4 * (length(normal) + hit.distance);
    } else {
        Triangle triangle = geometry->triangles[hit.primitive];
        vec3 corners[3] = {unpack3(geometry->vertices[triangle.a].position),
                           unpack3(geometry->vertices[triangle.b].position),
                           unpack3(geometry->vertices[triangle.c].position)};
        for (int i = 0; i < 3 && hit.instance != NONE; i++)
            corners[i] = affine_point(geometry->instances[hit.instance].to_world, corners[i]);
        vec3 ab = corners[1] - corners[0], ac = corners[2] - corners[0];
        point = corners[0] + (ab * hit.u + ac * hit.v), normal = cross(ab, ac), size = length(ab) + length(ac);
    }
    normal = normalize(dot(normal, direction) < 0 ? normal : -normal);
    return (Ray){pack3(point + normal * 0x1p-22f * (length(point) + size)), FAR_AWAY, pack3(normal)};
}

static Ray diffuse_ray(Ray normal, Fixture *random) {
    normal.direction = pack3(normalize(unpack3(normal.direction) + 0.999f * random_direction(random)));
    return normal;
}

bool record_paths(const Tracer *tracer, PathView view, RayLog *closest, RayLog *shadow, Error *error) {
    Fixture random = {0};
    Ray rays[BATCH_LIMIT], shadow_rays[BATCH_LIMIT];
    Hit hits[BATCH_LIMIT];
    for (int tile = 0; tile < WIDTH * HEIGHT / BATCH_LIMIT; tile++) {
        uint32_t count = 0;
        for (int i = 0; i < BATCH_LIMIT; i++) {
            int column = tile % (WIDTH / TILE) * TILE + i % TILE, row = tile / (WIDTH / TILE) * TILE + i / TILE;
            float x = ((float)column + random_unit(&random)) / WIDTH, y = ((float)row + random_unit(&random)) / HEIGHT;
            vec3 direction = view.forward + view.right * (2 * x - 1) + view.up * (1 - 2 * y);
            rays[count++] = (Ray){pack3(view.eye), FAR_AWAY, pack3(normalize(direction))};
        }
        for (int bounce = 0; bounce < BOUNCES && count; bounce++) {
            if (!log_batch(closest, rays, count, error)) return false;
            ((TraceFunction *const[ISA_COUNT])FOR_EACH_ISA(trace_closest))[best_instruction_set()](tracer, rays, hits,
                                                                                                   count);
            uint32_t alive = 0, shadows = 0;
            for (uint32_t i = 0; i < count; i++) {
                if (hits[i].primitive == NONE) continue;
                Ray normal = normal_ray(&tracer->tree->geometry, rays[i], hits[i]);
                rays[alive++] = diffuse_ray(normal, &random);
                if (random_unit(&random) < 0.5f)
                    shadow_rays[shadows++] = diffuse_ray(normal, &random);
                else if (dot(unpack3(normal.direction), view.to_sun) > 0)
                    shadow_rays[shadows++] = (Ray){normal.origin, FAR_AWAY, pack3(view.to_sun)};
            }
            if (!log_batch(shadow, shadow_rays, shadows, error)) return false;
            count = alive;
        }
    }
    return true;
}
