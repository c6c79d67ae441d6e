/* Textures, filtered by the kernel itself so that every device gets the same numbers. */
#ifndef KERNEL_MATERIAL_TEXTURE_H
#define KERNEL_MATERIAL_TEXTURE_H
#include "kernel/geometry/surface.h"

FUNCTION float srgb_to_linear(float x) { return x <= 0.04045f ? x / 12.92f : power((x + 0.055f) / 1.055f, 2.4f); }

/* The two texels on either side of a coordinate, and their weights. */
STRUCT(TexelPair) {
    uint first, second;
    float first_weight, second_weight;
};

FUNCTION TexelPair texel_pair(float coordinate, uint size, uint wrap, bool nearest) {
    if (wrap == WRAP_REPEAT) coordinate -= floor(coordinate);
    if (wrap == WRAP_MIRROR) coordinate = 2.0f * abs(0.5f * coordinate - floor(0.5f * coordinate + 0.5f));
    float place = clamp(coordinate, -1.0f, 2.0f) * to_float(to_int(size)) - (nearest ? 0.0f : 0.5f),
          whole = floor(place);
    int first = to_int(whole), second = first + 1, last = to_int(size) - 1;
    TexelPair pair;
    pair.second_weight = nearest ? 0.0f : place - whole;
    pair.first_weight = 1.0f - pair.second_weight;
    if (wrap == WRAP_REPEAT) first = first < 0 ? last : first, second = second > last ? 0 : second;
    if (wrap == WRAP_BLACK) {
        if (first < 0 || first > last) pair.first_weight = 0.0f;
        if (second < 0 || second > last) pair.second_weight = 0.0f;
    }
    pair.first = to_uint(clamp(first, 0, last)), pair.second = to_uint(clamp(second, 0, last));
    return pair;
}

/* linear_of_srgb holds 256 decoded values, then 256 plain ones. */
FUNCTION float byte_value(Context scene, uint word, uint curve) {
    return load_linear_of_srgb(scene, (word & 255u) + curve);
}

RARE_FUNCTION vec4 wide_texel_at(Context scene, uint source, uint first_word, uint texel, bool srgb) {
    if (source == SOURCE_RGBA_FLOAT) {
        uint at = first_word + 4u * texel;
        return vec4(uintBitsToFloat(load_texels(scene, at)), uintBitsToFloat(load_texels(scene, at + 1u)),
                    uintBitsToFloat(load_texels(scene, at + 2u)), uintBitsToFloat(load_texels(scene, at + 3u)));
    }
    uint low = load_texels(scene, first_word + 2u * texel), high = load_texels(scene, first_word + 2u * texel + 1u);
    vec4 value =
        vec4(to_float(low & 0xffffu), to_float(low >> 16), to_float(high & 0xffffu), to_float(high >> 16)) / 65535.0f;
    return srgb ? vec4(srgb_to_linear(value.x), srgb_to_linear(value.y), srgb_to_linear(value.z), value.w) : value;
}

/* Linear: sRGB is decoded before filtering. */
FUNCTION vec4 texel_at(Context scene, TextureFactor image, uint x, uint y) {
    uint texel = y * image.width + x, curve = has_flag(image.flags, FACTOR_SRGB) ? 0u : 256u;
    if (has_feature(scene, FEATURE_RARE_TEXTURES) && image.source > SOURCE_RGBA8)
        return wide_texel_at(scene, image.source, image.first_word, texel, curve == 0u);
    if (image.source == SOURCE_GREY8) {
        float grey = byte_value(scene, load_texels(scene, image.first_word + texel / 4u) >> (8u * (texel % 4u)), curve);
        return vec4(grey, grey, grey, 1.0f);
    }
    uint word = load_texels(scene, image.first_word + texel);
    return vec4(byte_value(scene, word, curve), byte_value(scene, word >> 8, curve),
                byte_value(scene, word >> 16, curve), byte_value(scene, word >> 24, 256u));
}

FUNCTION vec4 image_at(Context scene, TextureFactor image, vec2 uv) {
    bool nearest = has_flag(image.flags, FACTOR_NEAREST);
    TexelPair x = texel_pair(uv.x, image.width, image.wrap_u, nearest),
              y = texel_pair(uv.y, image.height, image.wrap_v, nearest);
    vec4 sum = splat4(0.0f);
    UNROLLED /* As a loop, a shader compiler has a quarter of the code to inline before it specialises any. */
        for (int corner = 0; corner < 4; corner++) sum +=
        texel_at(scene, image, corner % 2 == 0 ? x.first : x.second, corner < 2 ? y.first : y.second) *
        ((corner % 2 == 0 ? x.first_weight : x.second_weight) * (corner < 2 ? y.first_weight : y.second_weight));
    return sum;
}

FUNCTION vec2 factor_uv(Context scene, TextureFactor factor, TexturePoint point) {
    vec2 uv = point.uv;
    if (factor.uv_set != 0u) {
        vec4 two_sets = attribute_at(scene, point, ATTRIBUTE_UV + (factor.uv_set - 1u) / 2u, splat4(0.0f));
        uv = factor.uv_set % 2u == 1u ? two_sets.xy : two_sets.zw;
    }
    return vec2(dot(unpack3(factor.u_from), vec3(uv.x, uv.y, 1.0f)),
                dot(unpack3(factor.v_from), vec3(uv.x, uv.y, 1.0f)));
}

FUNCTION vec3 factor_source(Context scene, TextureFactor factor, TexturePoint point) {
    vec2 uv = factor_uv(scene, factor, point);
    vec4 value = splat4(0.0f);
    if (!has_feature(scene, FEATURE_RARE_TEXTURES) || factor.source < SOURCE_CHECKER)
        value = image_at(scene, factor, uv);
    else if (factor.source == SOURCE_VERTEX_COLOR)
        value = attribute_at(scene, point, ATTRIBUTE_COLOR, splat4(1.0f));
    else if (factor.source == SOURCE_CHECKER)
        value = splat4(floor(uv.x) + floor(uv.y) - 2.0f * floor(0.5f * (floor(uv.x) + floor(uv.y))));
    if (factor.channel == CHANNEL_RGB) return value.xyz;
    if (factor.channel == CHANNEL_LUMINANCE) return splat3(luminance(value.xyz));
    if (factor.channel == CHANNEL_AVERAGE) return splat3(average(value.xyz));
    vec2 pair = factor.channel <= CHANNEL_GREEN ? value.xy : value.zw;
    return splat3(factor.channel == CHANNEL_RED || factor.channel == CHANNEL_BLUE ? pair.x : pair.y);
}

RARE_FUNCTION vec3 texture_at(Context scene, uint first_factor, TexturePoint point) {
    vec3 sum = splat3(0.0f), product = splat3(1.0f);
    for (uint index = first_factor;; index++) {
        TextureFactor factor = load_factors(scene, index);
        product *= unpack3(factor.bias) + unpack3(factor.scale) * factor_source(scene, factor, point);
        if (has_flag(factor.flags, FACTOR_ENDS_TERM)) sum += product, product = splat3(1.0f);
        if (has_flag(factor.flags, FACTOR_ENDS_TEXTURE)) break;
    }
    return sum;
}

FUNCTION bool input_is_textured(Context scene, uint material, uint which) {
    return has_flag(load_materials(scene, material).textured_inputs, scene.only.textured_inputs & (1u << which));
}

FUNCTION vec3 input_at(Context scene, uint material, uint which, TexturePoint point) {
    Input stored = load_inputs(scene, material * INPUT_COUNT + which);
    return has_flag(scene.only.textured_inputs, 1u << which) && stored.first_factor != NONE
               ? texture_at(scene, stored.first_factor, point)
               : unpack3(stored.value);
}

/* The inputs that shape a BSDF, at one point. */
STRUCT(Inputs) { vec3 of[INPUT_COUNT]; };

#define INPUTS_OF_BSDF (~((1u << INPUT_OPACITY) | (1u << INPUT_EMISSION) | (1u << INPUT_HEIGHT) | (1u << INPUT_BLEND)))

/* Looks all textures up in one loop: a GPU inlines that code once, and its lanes stay together whichever input each
 * is at. The array is indexed by constants alone, so it stays in registers and unused inputs cost nothing. */
FUNCTION Inputs inputs_at(Context scene, uint material, uint wanted, TexturePoint point) {
    Inputs inputs;
    UNROLLED
    for (uint which = 0u; which < INPUT_COUNT; which++)
        inputs.of[which] = unpack3(load_inputs(scene, material * INPUT_COUNT + which).value);
    for (uint left = load_materials(scene, material).textured_inputs & (wanted & scene.only.textured_inputs);
         left != 0u;) {
        uint found = to_uint(findMSB(left));
        vec3 value = texture_at(scene, load_inputs(scene, material * INPUT_COUNT + found).first_factor, point);
        UNROLLED
        for (uint which = 0u; which < INPUT_COUNT; which++)
            if (has_flag(wanted & scene.only.textured_inputs, 1u << which) && which == found) inputs.of[which] = value;
        left ^= 1u << found;
    }
    return inputs;
}

FUNCTION float as_fraction(vec3 value) { return saturate(value.x); }
FUNCTION vec3 as_color(vec3 value) { return max(value, splat3(0.0f)); }

#endif
