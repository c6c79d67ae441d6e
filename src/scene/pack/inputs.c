/* Materials' inputs. Each graph of textures is multiplied out into the kernel's sum of products. */
#include "kernel/math/vector.h"
#include "scene/pack/texels.h"

enum { MAX_FACTORS = 96, MAX_NODES = 128 };

/* Terms, one after another. Past the limits it is of no use, and says so. */
typedef struct {
    TextureFactor factors[MAX_FACTORS];
    uint32_t count;
    bool too_large;
} Sum;

typedef struct {
    const Scene *scene;
    uint32_t nodes_visited;
} Expansion;

static void append(Sum *sum, TextureFactor factor) {
    if (sum->count == MAX_FACTORS)
        sum->too_large = true;
    else
        sum->factors[sum->count++] = factor;
}

static void set_single(Sum *sum, TextureFactor factor) {
    factor.flags |= FACTOR_ENDS_TERM;
    sum->factors[0] = factor, sum->count = 1, sum->too_large = false;
}

static TextureFactor constant_factor(vec3 value) {
    return (TextureFactor){.source = SOURCE_CONSTANT, .flags = FACTOR_ENDS_TERM, .bias = pack3(value)};
}

static bool is_constant(const Sum *sum) { return sum->count == 1 && sum->factors[0].source == SOURCE_CONSTANT; }

static void scale_and_shift(Sum *sum, vec3 scale, vec3 shift) {
    for (TextureFactor *factor = sum->factors; factor < sum->factors + sum->count; factor++)
        if (factor->flags & FACTOR_ENDS_TERM)
            factor->scale = pack3(unpack3(factor->scale) * scale), factor->bias = pack3(unpack3(factor->bias) * scale);
    if (sum->count == 1)
        sum->factors[0].bias = pack3(unpack3(sum->factors[0].bias) + shift);
    else if (largest(abs(shift)) > 0)
        append(sum, constant_factor(shift));
}

static void add(Sum *sum, const Sum *other) {
    if (is_constant(other))
        scale_and_shift(sum, splat3(1), unpack3(other->factors[0].bias));
    else
        for (uint32_t i = 0; i < other->count; i++) append(sum, other->factors[i]);
    sum->too_large |= other->too_large;
}

static void multiply(Sum *sum, const Sum *other) {
    Sum left = *sum;
    if (is_constant(&left) || is_constant(other)) {
        if (is_constant(&left)) *sum = *other, other = &left;
        scale_and_shift(sum, unpack3(other->factors[0].bias), splat3(0));
    } else {
        sum->count = 0;
        for (uint32_t start = 0, end = 0; end < left.count; end++) {
            if (!(left.factors[end].flags & FACTOR_ENDS_TERM)) continue;
            left.factors[end].flags &= ~FACTOR_ENDS_TERM;
            for (uint32_t i = 0; i < other->count; i++) { /* This term goes before each of the other's. */
                if (i == 0 || other->factors[i - 1].flags & FACTOR_ENDS_TERM)
                    for (uint32_t k = start; k <= end; k++) append(sum, left.factors[k]);
                append(sum, other->factors[i]);
            }
            start = end + 1;
        }
    }
    sum->too_large |= left.too_large || other->too_large;
}

/* Spoils second and share. */
static void blend(Sum *sum, Sum *second, Sum *share) {
    if (is_constant(sum) && is_constant(second)) {
        vec3 first = unpack3(sum->factors[0].bias);
        if (largest(abs(unpack3(second->factors[0].bias) - first)) == 0) return;
        *sum = *share;
        scale_and_shift(sum, unpack3(second->factors[0].bias) - first, first);
        return;
    }
    multiply(second, share);
    scale_and_shift(share, splat3(-1), splat3(1));
    multiply(sum, share);
    add(sum, second);
}

static TextureFactor leaf_factor(const SceneTexture *texture) {
    const uint32_t sources[] = {[TEXTURE_IMAGE] = SOURCE_RGBA8,
                                [TEXTURE_CHECKER] = SOURCE_CHECKER,
                                [TEXTURE_VERTEX_COLOR] = SOURCE_VERTEX_COLOR};
    return (TextureFactor){.source = sources[texture->kind],
                           .flags = (texture->srgb ? FACTOR_SRGB : 0) | (texture->nearest ? FACTOR_NEAREST : 0),
                           .channel = texture->channel,
                           .uv_set = texture->uv_set,
                           .first_word = texture->image,
                           .wrap_u = texture->wrap[0],
                           .wrap_v = texture->wrap[1],
                           .u_from = pack3(rgb_of(texture->uv_transform[0])),
                           .v_from = pack3(rgb_of(texture->uv_transform[1])),
                           .scale = {1, 1, 1}};
}

static bool visit(Expansion *expansion, Sum *sum) {
    sum->too_large |= ++expansion->nodes_visited > MAX_NODES;
    return !sum->too_large;
}

static void expand_input(Expansion *expansion, SceneInput input, Sum *sum) {
    set_single(sum, constant_factor(rgb_of(input.value)));
    if (input.texture == NONE || input_is_zero(input) || !visit(expansion, sum)) return;
    const SceneTexture *texture = &expansion->scene->textures.items[input.texture];
    if (texture->kind == TEXTURE_PRODUCT || texture->kind == TEXTURE_MIX) {
        Sum second, share;
        expand_input(expansion, texture->operands[0], sum), expand_input(expansion, texture->operands[1], &second);
        if (texture->kind == TEXTURE_MIX)
            expand_input(expansion, texture->operands[2], &share), blend(sum, &second, &share);
        else
            multiply(sum, &second);
    } else {
        set_single(sum, leaf_factor(texture));
    }
    scale_and_shift(sum, rgb_of(texture->scale) * rgb_of(input.value), rgb_of(texture->bias) * rgb_of(input.value));
}

/* A ray tracer asks only the top of a blend, so that holds its children's opacity too. */
static void expand_opacity(Expansion *expansion, const SceneMaterial *material, Sum *sum) {
    expand_input(expansion, material->inputs[INPUT_OPACITY], sum);
    if (material->model != MODEL_BLEND || !visit(expansion, sum)) return;
    Sum first, second, share;
    expand_opacity(expansion, &expansion->scene->materials.items[material->children[0]], &first);
    expand_opacity(expansion, &expansion->scene->materials.items[material->children[1]], &second);
    expand_input(expansion, material->inputs[INPUT_BLEND], &share);
    blend(&first, &second, &share);
    if (first.count == 1 && largest(abs(unpack3(first.factors[0].scale))) == 0)
        set_single(&first, constant_factor(unpack3(first.factors[0].bias)));
    multiply(sum, &first);
}

typedef ARRAY(TextureFactor) Factors;

static bool pack_input(Packer *packer, size_t index, uint32_t which, Factors *factors, Error *error) {
    const SceneMaterial *material = &packer->scene->materials.items[index];
    Expansion expansion = {packer->scene, 0};
    Sum sum;
    if (which == INPUT_OPACITY)
        expand_opacity(&expansion, material, &sum);
    else
        expand_input(&expansion, material->inputs[which], &sum);
    if (sum.too_large || expansion.nodes_visited > MAX_NODES)
        return fail(error, TALBOT_ERR_INPUT,
                    "a texture of material \"%s\" is too complex: the limits are %d nodes and %d lookups",
                    material->name ? material->name : "", MAX_NODES, MAX_FACTORS);
    if (which == INPUT_EMISSION) scale_and_shift(&sum, splat3(packer->scene->settings.film_scale), splat3(0));

    Input *input = &packer->packed->tables.inputs[index * INPUT_COUNT + which];
    *input = (Input){sum.factors[0].bias, NONE};
    if (is_constant(&sum)) return true;
    *input = (Input){{1, 1, 1}, (uint32_t)factors->count};
    packer->packed->uses.textured_inputs |= 1u << which;
    sum.factors[sum.count - 1].flags |= FACTOR_ENDS_TEXTURE;
    for (uint32_t i = 0; i < sum.count; i++)
        if (!ARRAY_PUSH(*factors, sum.factors[i], error)) return false;
    return true;
}

bool pack_inputs(Packer *packer, Error *error) {
    PackedScene *packed = packer->packed;
    Factors factors = {0};
    bool ok = ALLOCATE_TABLE(packed, inputs, packer->scene->materials.count * INPUT_COUNT, error);
    for (size_t i = 0; ok && i < packed->counts.inputs; i++)
        ok = pack_input(packer, i / INPUT_COUNT, i % INPUT_COUNT, &factors, error);
    packed->tables.factors = factors.items, packed->counts.factors = factors.count;
    return ok && pack_texels(packer, error);
}
