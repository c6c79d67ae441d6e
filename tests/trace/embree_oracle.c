#include "trace/embree_oracle.h"

#if EMBREE_VERSION == 4
#define QUERY(function, scene, ray) function(scene, ray, NULL)
#else
#define QUERY(function, scene, ray)                                                                                    \
    do {                                                                                                               \
        struct RTCIntersectContext context;                                                                            \
        rtcInitIntersectContext(&context), function(scene, &context, ray);                                             \
    } while (0)
#endif

enum { TRIANGLES_ID, SPHERES_ID, FIRST_INSTANCE_ID };

static void attach(RTCScene scene, RTCGeometry part, unsigned id) {
    rtcCommitGeometry(part), rtcAttachGeometryByID(scene, part, id), rtcReleaseGeometry(part);
}

static RTCScene triangle_scene(RTCDevice device, const Geometry *geometry, TriangleRange range) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    if (!range.count) return scene;
    const Triangle *triangles = geometry->triangles + range.first;
    uint32_t last = 0;
    for (uint32_t i = 0; i < range.count; i++)
        last = max(max(last, triangles[i].a), max(triangles[i].b, triangles[i].c));
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, geometry->vertices, 0,
                               sizeof(Vertex), last + 1);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles, 0, sizeof(Triangle),
                               range.count);
    attach(scene, mesh, TRIANGLES_ID);
    return scene;
}

static void attach_instances(RTCDevice device, RTCScene scene, const Geometry *geometry, uint32_t prototype) {
    RTCScene shared = triangle_scene(device, geometry, geometry->prototypes[prototype]);
    rtcCommitScene(shared);
    for (uint32_t i = 0; i < geometry->instance_count; i++) {
        if (geometry->prototype_of_instance[i] != prototype) continue;
        RTCGeometry instance = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(instance, shared);
        rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &geometry->instances[i].to_world);
        attach(scene, instance, FIRST_INSTANCE_ID + i);
    }
    rtcReleaseScene(shared);
}

RTCScene embree_scene(const Geometry *geometry) {
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = triangle_scene(device, geometry, (TriangleRange){0, geometry->world_triangle_count});
    if (geometry->sphere_count) {
        RTCGeometry spheres = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
        rtcSetSharedGeometryBuffer(spheres, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, geometry->spheres, 0,
                                   sizeof(Sphere), geometry->sphere_count);
        attach(scene, spheres, SPHERES_ID);
    }
    for (uint32_t i = 0; i < geometry->prototype_count; i++) attach_instances(device, scene, geometry, i);
    rtcCommitScene(scene), rtcReleaseDevice(device);
    return scene;
}

static struct RTCRay embree_ray(const Ray *ray) {
    return (struct RTCRay){ray->origin.x,    ray->origin.y,
                           ray->origin.z,    0,
                           ray->direction.x, ray->direction.y,
                           ray->direction.z, 0,
                           ray->reach,       ~0u};
}

void embree_closest(RTCScene scene, const Geometry *geometry, const Ray *rays, Hit *hits, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        struct RTCRayHit query = {embree_ray(&rays[i]), {.primID = NONE, .geomID = NONE, .instID = {NONE}}};
        QUERY(rtcIntersect1, scene, &query);
        Hit hit = {query.ray.tfar, query.hit.u, query.hit.v, query.hit.primID, NONE};
        if (query.hit.geomID == SPHERES_ID) hit.primitive += SPHERE_PRIMITIVE;
        if (query.hit.instID[0] != NONE) {
            hit.instance = query.hit.instID[0] - FIRST_INSTANCE_ID;
            hit.primitive += geometry->prototypes[geometry->prototype_of_instance[hit.instance]].first;
        }
        hits[i] = hit;
    }
}

void embree_any(RTCScene scene, const Ray *rays, Hit *hits, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        struct RTCRay query = embree_ray(&rays[i]);
        QUERY(rtcOccluded1, scene, &query);
        hits[i].primitive = query.tfar < 0 ? 0 : NONE;
    }
}
