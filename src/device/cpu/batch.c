/* The stages that chase pointers run path by path here, and sort sites into blocks for the vector stages. */
#include "device/cpu/batch.h"

#include "device/cpu/vector_stages.h"

#include <string.h>

enum { HITS_TOGETHER = 64 };

/* The hottest loops are compiled twice: once for scenes that have none of these, and never ask. */
#define RARE_FEATURES                                                                                                  \
    (FEATURE_BODIES | FEATURE_MEDIA | FEATURE_SCATTERING | FEATURE_SURROUNDING | FEATURE_BLENDS | FEATURE_PARTS |      \
     FEATURE_SPLIT_LOBES | FEATURE_LABELS)
#define CALL_SPECIALIZED(function, scene, ...)                                                                         \
    (has_feature(scene, RARE_FEATURES) ? function(scene, __VA_ARGS__)                                                  \
                                       : function(without_rare_features(scene), __VA_ARGS__))

FUNCTION Context without_rare_features(Context scene) {
    scene.only.features &= ~RARE_FEATURES;
    return scene;
}

static bool filter_hit(const void *scene, const Ray *ray, const Hit *hit) {
    return hit_is_present(*(const Context *)scene, *ray, *hit);
}

FUNCTION void add_gain(Context scene, Batch *batch, uint32_t slot, Gain gain) {
    batch->estimates[slot] = estimate_with_gain(batch->estimates[slot], gain);
    if (has_feature(scene, FEATURE_PARTS)) batch->parts[slot] = parts_with_gain(batch->parts[slot], gain);
}

FUNCTION void add_landing(Context scene, Batch *batch, uint32_t at, Landing landing) {
    uint32_t slot = batch->front->slots[at];
    add_gain(scene, batch, slot, landing.gain);
    batch->estimates[slot].flags |= landing.estimate_flags;
    if (has_feature(scene, FEATURE_PARTS)) batch->parts[slot] = parts_with_guide(batch->parts[slot], landing.guide);
    if (batch->observer) {
        Landing copy = landing; /* Keeps the original in registers. */
        batch->observer->landed(batch->observer, &batch->front->paths[at], &batch->front->rays[at], &batch->hits[at],
                                &copy);
    }
}

/* Lanes are listed without a branch, which would be a coin toss. */
#define LIST_LANES(list, block, condition)                                                                             \
    uint8_t list[LANES] = {0};                                                                                         \
    uint32_t list##_count = 0;                                                                                         \
    for (uint32_t lane = 0; lane < (block)->count; lane++)                                                             \
    list[list##_count] = (uint8_t)lane, list##_count += (condition)

FUNCTION void queue_paths_in(Context scene, Batch *batch, Block *block) {
    bool flies = false;
    for (uint32_t lane = 0; lane < block->count && has_feature(scene, FEATURE_BODIES); lane++)
        flies |= path_needs_flight(scene, read_path(scene, &block->path, lane));
    if (flies) FOR_THIS_ISA(fly_paths)(&batch->scene, block);
    Front *next = batch->next;
    LIST_LANES(alive, block, has_flag(block->path.flags[lane], PATH_ALIVE));
    for (uint32_t i = 0, at = next->count; i < alive_count; i++, at++) {
        next->paths[at] = read_path(scene, &block->path, alive[i]);
        next->rays[at] = ray_of(read_segment(scene, &block->ray, alive[i])), next->slots[at] = block->slot[alive[i]];
    }
    next->count += alive_count, block->count = 0;
}

static void queue_paths(Batch *batch, Block *block) { CALL_SPECIALIZED(queue_paths_in, batch->scene, batch, block); }

FUNCTION void queue_shadows(Context scene, Batch *batch, const Block *block) {
    LIST_LANES(lit, block, carries_light(read_connection(scene, &block->connection, lane)));
    for (uint32_t i = 0, at = batch->shadow_count; i < lit_count; i++, at++) {
        batch->connections[at] = read_connection(scene, &block->connection, lit[i]);
        batch->shadow_rays[at] = ray_of(read_segment(scene, &block->shadow_ray, lit[i])),
        batch->shadow_slots[at] = block->slot[lit[i]];
    }
    batch->shadow_count += lit_count;
}

static void start_samples(Batch *batch) {
    Block *block = &batch->unshaded;
    for (uint32_t slot = 0; slot < batch->sample_count; slot++) {
        for (uint branch = batch->first_branch; branch <= last_branch(batch->first_branch); branch++) {
            uint32_t lane = block->count++;
            block->x[lane] = batch->samples[slot].x, block->y[lane] = batch->samples[slot].y,
            block->index[lane] = batch->samples[slot].index;
            block->branch[lane] = branch, block->slot[lane] = slot;
        }
        if (block->count < LANES && slot + 1 < batch->sample_count) continue;
        FOR_THIS_ISA(start_paths)(&batch->scene, block);
        queue_paths(batch, block);
    }
}

/* The lanes go down the light tree level by level, so the core overlaps their long, dependent steps. */
static void walk_light_tree(Context scene, const Block *block, LightChoice *choices) {
    LIST_LANES(walking, block, !light_is_chosen(choices[lane]));
    while (walking_count) {
        uint32_t left = 0;
        for (uint32_t i = 0; i < walking_count; i++) {
            uint32_t lane = walking[i];
            LightChoice choice = choices[lane] = light_choice_step(
                scene, choices[lane], READ_vec3(block->site.position), READ_vec3(block->site.lit_normal));
            const char *next = light_is_chosen(choice) ? (char *)&scene.tables->lights[choice.at - LIGHT_LEAF]
                                                       : (char *)&scene.tables->light_nodes[choice.at];
            __builtin_prefetch(next), __builtin_prefetch(next + 64), __builtin_prefetch(next + 128);
            walking[left] = (uint8_t)lane, left += !light_is_chosen(choice);
        }
        walking_count = left;
    }
}

/* On entry light_kind says which lanes want a light. */
static void sample_lights(const Context *given, Block *block) {
    const Context scene = *given;
    uint wanted = 0;
    for (uint32_t lane = 0; lane < block->count; lane++)
        wanted |= block->light_kind[lane], block->light_sample.density[lane] = 0;
    if (!wanted || !scene.only.light_kinds) return;
    LightChoice choices[LANES];
    FOR_THIS_ISA(draw_light_numbers)(given, block);
    for (uint32_t lane = 0; lane < block->count; lane++)
        choices[lane] = block->light_kind[lane] ? light_choice_start(scene, block->light_numbers[2][lane])
                                                : (LightChoice){LIGHT_LEAF};
    if (has_light_kind(scene, KINDS_LOCAL)) walk_light_tree(scene, block, choices);

    uint kinds = 0;
    for (uint32_t lane = 0; lane < block->count; lane++) {
        uint index = block->light[lane] = choices[lane].at - LIGHT_LEAF;
        kinds |= block->light_kind[lane] =
            choices[lane].probability > 0 ? load_lights(scene, index).flags & KINDS_ALL : 0;
        block->light_probability[lane] = choices[lane].probability;
    }
    if (kinds & KIND_SKY) {
        LIST_LANES(skyward, block, block->light_kind[lane] == KIND_SKY);
        for (uint32_t i = 0; i < skyward_count; i++) {
            uint32_t lane = skyward[i];
            vec2 u = light_numbers(scene, block->light[lane], READ_vec2(block->light_numbers));
            WRITE_vec2(block->light_numbers, u);
        }
    }
    FOR_THIS_ISA(sample_lights)(given, block, kinds);

    for (uint32_t lane = 0; has_feature(scene, FEATURE_VARYING_LIGHTS) && lane < block->count; lane++) {
        LightSample drawn = read_light_sample(scene, &block->light_sample, lane);
        drawn = light_sample_with_material(scene, block->light[lane], READ_vec3(block->site.position), drawn);
        WRITE_vec3(block->light_sample.radiance, drawn.radiance);
    }
}

static void shade_block(Batch *batch, MaterialClass group) {
    Block *block = &batch->blocks[group];
    const Context scene = batch->scene;
    sample_lights(&batch->scene, block);
    FOR_THIS_ISA(shade_sites)(&batch->scene, block, group);
    for (uint32_t lane = 0; batch->observer && lane < block->count; lane++) {
        LightSample light = read_light_sample(scene, &block->light_sample, lane);
        Connection connection = read_connection(scene, &block->connection, lane);
        Flight next = {read_path(scene, &block->path, lane), read_segment(scene, &block->ray, lane)};
        batch->observer->shaded(batch->observer, &light, &connection, &next);
    }
    CALL_SPECIALIZED(queue_shadows, scene, batch, block);
    queue_paths(batch, block);
}

FUNCTION void go_on(Context scene, Batch *batch, uint32_t at, MaterialClass group, Arrival arrival) {
    if (has_feature(scene, FEATURE_EMISSION | FEATURE_PARTS | FEATURE_LABELS) || batch->observer)
        add_landing(scene, batch, at, arrival.landing);
    if (arrival.outcome == ARRIVAL_ENDS) return;
    Block *block = arrival.outcome == ARRIVAL_PASSES ? &batch->unshaded : &batch->blocks[group];
    uint32_t lane = block->count++;
    write_path(scene, &block->path, lane, arrival.path);
    block->slot[lane] = batch->front->slots[at];
    if (arrival.outcome == ARRIVAL_PASSES) {
        write_segment(scene, &block->ray, lane, segment_of(arrival.onward));
        if (block->count == LANES) queue_paths(batch, block);
        return;
    }
    write_site(scene, &block->site, lane, arrival.site);
    write_bsdf(scene, &block->bsdf, lane, arrival.bsdf);
    block->light_kind[lane] = wants_a_light(scene, arrival.path, arrival.bsdf);
    if (block->count == LANES) shade_block(batch, group);
}

FUNCTION void arrive(Context scene, Batch *batch, uint32_t at, const Surface *surface, MaterialClass group,
                     uint traits) {
    scene.only.traits = traits;
    go_on(scene, batch, at, group,
          path_arrive(scene, batch->front->paths[at], batch->front->rays[at], batch->hits[at], *surface));
}

static __attribute__((noinline)) void stop_in_body(Batch *batch, uint32_t at) {
    Context scene = batch->scene;
    scene.only.traits = TRAIT_PHASE;
    Arrival arrival = path_stop(scene, batch->front->paths[at], batch->front->rays[at]);
    batch->volume_events += arrival.outcome == ARRIVAL_SCATTERS;
    go_on(scene, batch, at, CLASS_medium, arrival);
}

#define DEFINE_ARRIVE(name, traits)                                                                                    \
    static __attribute__((noinline)) void arrive_at_##name(Batch *batch, uint32_t at, const Surface *surface) {        \
        if (CLASS_##name == CLASS_diffuse)                                                                             \
            CALL_SPECIALIZED(arrive, batch->scene, batch, at, surface, CLASS_##name, traits);                          \
        else                                                                                                           \
            arrive(batch->scene, batch, at, surface, CLASS_##name, traits);                                            \
    }
MATERIAL_CLASSES(DEFINE_ARRIVE)

static void arrive_in_class(Batch *batch, uint32_t at, const Surface *surface) {
    uint wanted = load_materials(batch->scene, surface->shape.material).traits;
#define TRY_CLASS(name, traits)                                                                                        \
    if (!(wanted & ~(traits))) {                                                                                       \
        arrive_at_##name(batch, at, surface);                                                                          \
        return;                                                                                                        \
    }
    MATERIAL_CLASSES(TRY_CLASS)
}

/* The two rows of a colour texture that a lookup will read. They are seldom in any cache. */
FUNCTION void prefetch_color(Context scene, const Surface *surface) {
    uint first = load_inputs(scene, surface->shape.material * INPUT_COUNT + INPUT_COLOR).first_factor;
    const TextureFactor *image = first == NONE ? NULL : &scene.tables->factors[first];
    if (!image || image->source != SOURCE_RGBA8) return;
    vec2 uv = factor_uv(scene, *image, surface->point);
    TexelPair x = texel_pair(uv.x, image->width, WRAP_REPEAT, false),
              y = texel_pair(uv.y, image->height, WRAP_REPEAT, false);
    const uint *column = scene.tables->texels + image->first_word + x.first;
    __builtin_prefetch(column + (size_t)y.first * image->width),
        __builtin_prefetch(column + (size_t)y.second * image->width);
}

/* Each step waits on memory or on a square root. In short loops of their own, the steps of many hits overlap. */
static void land_hits(Batch *batch, const uint16_t *struck, uint32_t count) {
    const Context scene = batch->scene;
    Surface surfaces[HITS_TOGETHER];
    for (uint32_t i = 0; i < count; i++) {
        if (hit_is_sphere(scene, batch->hits[struck[i]])) continue;
        Triangle triangle = load_triangles(scene, batch->hits[struck[i]].primitive);
        const Vertex *vertices = scene.tables->vertices;
        __builtin_prefetch(&vertices[triangle.a]), __builtin_prefetch(&vertices[triangle.b]),
            __builtin_prefetch(&vertices[triangle.c]);
    }
    for (uint32_t i = 0; i < count; i++)
        surfaces[i] = surface_at(scene, batch->front->rays[struck[i]], batch->hits[struck[i]]);
    for (uint32_t i = 0; i < count && has_flag(scene.only.textured_inputs, 1u << INPUT_COLOR); i++)
        prefetch_color(scene, &surfaces[i]);
    for (uint32_t i = 0; i < count; i++) arrive_in_class(batch, struck[i], &surfaces[i]);
}

static void land_paths(Batch *batch) {
    const Context scene = batch->scene;
    uint16_t struck[BATCH_PATHS], escaped[BATCH_PATHS];
    uint32_t struck_count = 0, escaped_count = 0;
    for (uint32_t at = 0; at < batch->front->count; at++) {
        struck[struck_count] = escaped[escaped_count] = (uint16_t)at;
        struck_count += batch->hits[at].primitive != NONE, escaped_count += batch->hits[at].primitive == NONE;
    }
    batch->shadow_count = 0;
    for (uint32_t i = 0; i < escaped_count; i++) {
        uint32_t at = escaped[i];
        if (path_stops(scene, batch->front->paths[at]))
            stop_in_body(batch, at);
        else
            add_landing(scene, batch, at, path_escape(scene, batch->front->paths[at], batch->front->rays[at]));
    }
    for (uint32_t i = 0; i < struck_count; i += HITS_TOGETHER)
        land_hits(batch, struck + i, min(struck_count - i, (uint32_t)HITS_TOGETHER));
    for (MaterialClass group = 0; group < CLASS_COUNT; group++)
        if (batch->blocks[group].count) shade_block(batch, group);
    queue_paths(batch, &batch->unshaded);
}

/* Any blocker ends a shadow ray, unless it is see-through. Such rays are then followed from surface to surface. */
static void trace_shadows(Batch *batch, const Tracer *tracer) {
    const Context scene = batch->scene;
    for (bool in_order = false; batch->shadow_count; in_order = true) {
        uint32_t count = batch->shadow_count, clear_count = 0;
        (in_order ? FOR_THIS_ISA(trace_closest) : FOR_THIS_ISA(trace_any))(tracer, batch->shadow_rays, batch->hits,
                                                                           count);
        batch->ray_count += count, batch->shadow_count = 0;
        uint16_t clear[BATCH_PATHS];
        for (uint32_t at = 0; at < count; at++)
            clear[clear_count] = (uint16_t)at, clear_count += batch->hits[at].primitive == NONE;
        for (uint32_t i = 0; i < clear_count; i++) {
            Gain gain =
                gain_of(scene, (Shadow){batch->connections[clear[i]], segment_of(batch->shadow_rays[clear[i]])});
            add_gain(scene, batch, batch->shadow_slots[clear[i]], gain);
            if (batch->observer) batch->observer->lit(batch->observer, gain.radiance);
        }
        for (uint32_t at = 0; has_feature(scene, FEATURE_SEE_THROUGH | FEATURE_BODIES) && at < count; at++) {
            if (batch->hits[at].primitive == NONE ||
                !blocker_is_see_through(scene, batch->connections[at], batch->hits[at]))
                continue;
            Shadow shadow = {batch->connections[at], segment_of(batch->shadow_rays[at])};
            if (in_order) shadow = shadow_cross(scene, shadow, batch->hits[at]);
            uint32_t next = batch->shadow_count;
            batch->connections[next] = shadow.connection, batch->shadow_rays[next] = ray_of(shadow.ray),
            batch->shadow_slots[next] = batch->shadow_slots[at];
            batch->shadow_count += carries_light(shadow.connection);
        }
    }
}

void FOR_THIS_ISA(run_batch)(Batch *batch) {
    const Tracer tracer = {batch->tree, filter_hit, &batch->scene};
    memset(batch->estimates, 0, batch->sample_count * sizeof *batch->estimates);
    if (has_feature(batch->scene, FEATURE_PARTS)) memset(batch->parts, 0, batch->sample_count * sizeof *batch->parts);
    batch->front = &batch->fronts[0], batch->next = &batch->fronts[1];
    for (start_samples(batch); batch->next->count;) {
        Front *spent = batch->front;
        batch->front = batch->next, batch->next = spent, spent->count = 0;
        FOR_THIS_ISA(trace_closest)(&tracer, batch->front->rays, batch->hits, batch->front->count);
        batch->ray_count += batch->front->count;
        land_paths(batch);
        trace_shadows(batch, &tracer);
    }
    batch->front->count = 0;
}
