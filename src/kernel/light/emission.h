/* Sampling a light's emission, to start a path there. */
#ifndef KERNEL_LIGHT_EMISSION_H
#define KERNEL_LIGHT_EMISSION_H
#include "kernel/light/light.h"

STRUCT(Emission) {
    vec3 origin, direction;
    vec3 power;              /* Radiance times the cosine, over both densities: its mean is the light's flux. */
    float position_density;  /* Per unit of area; 1 for a punctual light. */
    float direction_density; /* Per steradian; 1 for a delta directional light. */
};

/* u.xy is from light_numbers(). A distant light shines from a disk that covers the scene's bounding sphere. */
FUNCTION Emission light_emit(Context scene, Light light, vec4 u) {
    Emission emission = {unpack3(light.position), sample_cap(u.zw, 2.0f), unpack3(light.strength), 1.0f,
                         0.25f * INV_PI};
    if (has_flag(light.flags, KIND_PUNCTUAL)) {
        emission.power *= spot_falloff(light, emission.direction);
    } else if (has_flag(light.flags, KINDS_LOCAL)) {
        vec3 normal = cross(unpack3(light.edge1), unpack3(light.edge2)), offset = polygon_offset(light, u.xy);
        float area = length(normal) * (has_flag(light.flags, LIGHT_PARALLELOGRAM) ? 1.0f : 0.5f);
        if (has_flag(light.flags, KIND_SPHERE))
            normal = sample_cap(u.xy, 2.0f), offset = normal * light.size, area = 2.0f * TWO_PI * square(light.size);
        float sides = has_flag(light.flags, LIGHT_TWO_SIDED) ? 2.0f : 1.0f, side = floor(u.z * sides);
        normal = normalize(normal) * ((side > 0.0f) != has_flag(light.flags, LIGHT_FLIPPED) ? -1.0f : 1.0f);
        vec3 local = sample_cosine(vec2(u.z * sides - side, u.w));
        emission.origin += offset + normal * light.margin, emission.direction = to_world(frame_around(normal), local);
        emission.position_density = 1.0f / area, emission.direction_density = local.z * INV_PI / sides;
        if (has_flag(light.flags, LIGHT_VARIES))
            emission.power = varying_radiance(scene, light, emission.origin, -emission.direction, 0.0f);
        emission.power *= local.z;
    } else {
        LightSample drawn = light_sample(scene, light, 1.0f, splat3(0.0f), u.xy);
        vec2 disk = sample_disk(u.zw);
        float radius = constants(scene).scene_radius;
        emission.origin = unpack3(constants(scene).scene_center) +
                          to_world(frame_around(drawn.direction), vec3(disk.x, disk.y, 1.0f)) * radius;
        emission.direction = -drawn.direction, emission.power = drawn.radiance;
        emission.position_density = INV_PI / square(radius), emission.direction_density = drawn.density;
    }
    emission.power *= ratio_or_zero(1.0f, emission.position_density * emission.direction_density);
    return emission;
}

#endif
