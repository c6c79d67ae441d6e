/* The choices that a scene makes and the kernel acts on. Constants only, so any file may include it. */
#ifndef KERNEL_VOCABULARY_H
#define KERNEL_VOCABULARY_H

#define NONE 0xffffffffu /* No index; no limit. */

/* A material's inputs. Each is a constant times an optional texture. Scalars are in the first channel. */
#define INPUT_COLOR 0u /* Diffuse albedo, a metal's head-on reflectance, the tint of transmission. */
#define INPUT_OPACITY 1u
#define INPUT_EMISSION 2u /* Radiance. */
#define INPUT_METALLIC 3u
#define INPUT_ROUGHNESS                                                                                                \
    4u                       /* Along the tangent. The microfacets' alpha is its square, unless a flag says otherwise. \
                              */
#define INPUT_ROUGHNESS_V 5u /* Along the bitangent. Read only with MATERIAL_TWO_ROUGHNESSES. */
#define INPUT_SPECULAR 6u    /* Scales the dielectric's reflection (KHR_materials_specular). */
#define INPUT_SPECULAR_COLOR 7u /* Tints it head-on. For plastic and glass models: tints it at every angle. */
#define INPUT_TRANSMISSION 8u
#define INPUT_DIFFUSE_TRANSMISSION 9u
#define INPUT_DIFFUSE_TRANSMISSION_COLOR 10u
#define INPUT_NORMAL 11u /* In the tangent frame, already decoded to [-1, 1]. Read only if textured. */
#define INPUT_HEIGHT 12u /* A bump map, in scene units. Read only if textured. */
#define INPUT_COAT 13u
#define INPUT_COAT_ROUGHNESS 14u
#define INPUT_COAT_NORMAL 15u
#define INPUT_SHEEN_COLOR 16u
#define INPUT_SHEEN_ROUGHNESS 17u
#define INPUT_ANISOTROPY 18u
#define INPUT_ANISOTROPY_DIRECTION 19u /* x and y in the tangent frame, before the material's rotation. */
#define INPUT_IRIDESCENCE 20u
#define INPUT_IRIDESCENCE_THICKNESS 21u /* Nanometres. */
#define INPUT_BLEND 22u                 /* The share of the second child. */
#define INPUT_COUNT 23u

/* What lies under the coat and the sheen. */
#define MODEL_DIFFUSE                                                                                                  \
    0u /* Lambert with COLOR. DIFFUSE_TRANSMISSION_COLOR x DIFFUSE_TRANSMISSION passes through, on top. */
#define MODEL_GLTF 1u      /* The glTF 2.0 material with its extensions. Conserves energy at any roughness. */
#define MODEL_CONDUCTOR 2u /* Complex IOR, times COLOR. Single scattering. */
#define MODEL_GLASS 3u     /* A dielectric boundary that transmits COLOR. Single scattering. */
#define MODEL_PLASTIC 4u   /* COLOR under a dielectric boundary, as in Mitsuba. Single scattering. */
/* Burley's 2015 model as Mitsuba's `principled` has it, on its own terms: ANISOTROPY is `anisotropic`, COAT is
 * `clearcoat`, COAT_ROUGHNESS is 1 - `clearcoat_gloss`, SHEEN_COLOR is `sheen`, SHEEN_ROUGHNESS is `sheen_tint`,
 * SPECULAR is `spec_tint` and DIFFUSE_TRANSMISSION is `flatness`. */
#define MODEL_DISNEY 5u
#define MODEL_BLEND 6u /* One of two children, at random by BLEND. */
#define MODEL_SIDES 7u /* The first child in front, the second behind. */

#define MATERIAL_SOLID 0x1u              /* Transmission refracts into a body. Otherwise it crosses a thin wall. */
#define MATERIAL_BLACK_BEHIND 0x2u       /* The back blocks rays and reflects nothing. */
#define MATERIAL_CULLED_BEHIND 0x4u      /* Camera rays pass through the back; other rays see both sides alike. */
#define MATERIAL_EMITS_BEHIND 0x8u       /* Otherwise only the front emits. */
#define MATERIAL_UNLIT 0x10u             /* Emission shows directly and in mirrors, but lights nothing. */
#define MATERIAL_BECKMANN 0x20u          /* In place of GGX. */
#define MATERIAL_SEPARABLE_MASKING 0x40u /* In place of height-correlated masking. */
#define MATERIAL_ROUGHNESS_IS_ALPHA 0x80u
#define MATERIAL_ROUGHNESS_IS_ALPHA_SQUARED 0x100u
#define MATERIAL_TWO_ROUGHNESSES 0x200u
#define MATERIAL_NONLINEAR 0x400u      /* Plastic: light that bounces under the boundary deepens the colour. */
#define MATERIAL_RELIEF_SHADOWS 0x800u /* A normal or bump map shadows itself from low light, as in Mitsuba. */
/* As in Mitsuba and pbrt, the surface bounds no body: its IOR is already the ratio of behind to in front. */
#define MATERIAL_RELATIVE_IOR 0x1000u
/* With that: a ray that crosses it goes on in its interior or its exterior medium, whatever it was in before. */
#define MATERIAL_NAMES_MEDIA 0x2000u
/* As in Mitsuba, a diffuse surface that is seen from behind its smooth normal shows its back. */
#define MATERIAL_SMOOTH_SIDES 0x4000u

#define WRAP_REPEAT 0u
#define WRAP_CLAMP 1u
#define WRAP_MIRROR 2u
#define WRAP_BLACK 3u

/* What a texture takes from a texel. All but the first give the same number three times. */
#define CHANNEL_RGB 0u
#define CHANNEL_RED 1u
#define CHANNEL_GREEN 2u
#define CHANNEL_BLUE 3u
#define CHANNEL_ALPHA 4u /* 1 in an image that has none. Never sRGB. */
#define CHANNEL_LUMINANCE 5u
#define CHANNEL_AVERAGE 6u

#define UV_SETS 4u

/* How a spot light fades from its inner to its outer cone. */
#define FALLOFF_COSINE_SQUARED 0u /* glTF. */
#define FALLOFF_LINEAR_ANGLE 1u   /* Mitsuba. */
#define FALLOFF_SMOOTHSTEP 2u     /* pbrt. */

#define MIS_POWER 0u
#define MIS_BALANCE 1u
#define MIS_LIGHT 2u
#define MIS_BSDF 3u

#endif
