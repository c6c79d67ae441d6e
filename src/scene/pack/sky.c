/* The sky's texels, and the distribution that light samples draw them from. */
#include "kernel/light/sky.h"

#include "base/parallel.h"
#include "scene/pack/texels.h"

#include <stdatomic.h>

typedef struct {
    const Image *image; /* NULL for a constant sky. */
    PackedScene *packed;
    float *brightness;
    double *row_sums;
    double threshold;
    atomic_size_t repaired;
} SkyBuild;

static Distribution distribution_at(uint32_t first, uint32_t count) {
    uint32_t bits = 0;
    while (8u << bits <= count) bits++; /* About four entries to a step of the guide, which share a cache line. */
    return (Distribution){first, count, bits};
}

static uint32_t distribution_size(Distribution table) { return table.count + (1u << table.guide_bits) + 2; }

/* Every entry that has any weight gets at least one step, so rounding takes no part of the sky away. */
static void distribution_fill(Distribution table, const float *weights, uint32_t *words) {
    uint32_t *totals = words + table.first, *guide = totals + table.count + 1, positive = 0;
    double total = 0, running = 0;
    for (uint32_t i = 0; i < table.count; i++) total += weights[i], positive += weights[i] > 0;
    totals[0] = 0;
    for (uint32_t i = 0, seen = 0; i < table.count; i++) {
        running += weights[i], seen += weights[i] > 0;
        totals[i + 1] = (uint32_t)((total > 0 ? running / total : 1) * ((1u << DISTRIBUTION_BITS) - positive)) + seen;
    }
    for (uint32_t step = 0, entry = 0; step <= 1u << table.guide_bits; step++) {
        while (entry + 1 < table.count && totals[entry + 1] <= step << (DISTRIBUTION_BITS - table.guide_bits)) entry++;
        guide[step] = entry;
    }
}

static double row_solid_angle(const Sky *sky, size_t row) {
    return 2 * M_PI / sky->width *
           (cos(M_PI * (double)row / sky->height) - cos(M_PI * (double)(row + 1) / sky->height));
}

static bool convert_row(void *context, size_t row, unsigned worker, Error *error) {
    (void)worker, (void)error;
    SkyBuild *build = context;
    const Sky *sky = &build->packed->tables.constants.sky;
    size_t repaired = 0;
    for (size_t i = row * sky->width; i < (row + 1) * sky->width; i++) {
        vec3 given = build->image ? image_texel(build->image, i).xyz : splat3(1), texel;
        for (int k = 0; k < 3; k++) texel[k] = is_finite(given[k]) ? max(given[k], 0.0f) : 0;
        repaired += texel.x != given.x || texel.y != given.y || texel.z != given.z;
        if (build->image && build->image->type != PIXELS_F32)
            texel = vec3(srgb_to_linear(texel.x), srgb_to_linear(texel.y), srgb_to_linear(texel.z));
        build->packed->tables.sky_texels[i] = pack3(texel);
    }
    build->repaired += repaired;
    return true;
}

/* The mean luminance of the filtered sky over each texel, which is positive wherever the sky is. */
static bool measure_row(void *context, size_t row, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const SkyBuild *build = context;
    const Sky *sky = &build->packed->tables.constants.sky;
    const Float3 *here = build->packed->tables.sky_texels + row * sky->width;
    const Float3 *above = row ? here - sky->width : here, *below = row + 1 < sky->height ? here + sky->width : here;
    float *brightness = build->brightness + row * sky->width;
    double sum = 0;
    for (size_t x = 0; x < sky->width; x++)
        sum += brightness[x] = luminance(unpack3(sky->color) *
                                         (0.75f * unpack3(here[x]) + 0.125f * (unpack3(above[x]) + unpack3(below[x]))));
    build->row_sums[row] = sum;
    float first = brightness[0], left = brightness[sky->width - 1];
    for (size_t x = 0; x < sky->width; x++) {
        float middle = brightness[x];
        brightness[x] = 0.75f * middle + 0.125f * (left + (x + 1 < sky->width ? brightness[x + 1] : first)),
        left = middle;
    }
    return true;
}

static bool tabulate_row(void *context, size_t row, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const SkyBuild *build = context;
    const Sky *sky = &build->packed->tables.constants.sky;
    float *weights = build->brightness + row * sky->width;
    build->row_sums[row] = 0;
    for (size_t x = 0; x < sky->width; x++)
        build->row_sums[row] += weights[x] = max(weights[x] - (float)build->threshold, 0.0f);
    distribution_fill(sky_row(*sky, (uint32_t)row), weights, build->packed->tables.distributions);
    return true;
}

static double integral(const SkyBuild *build) {
    const Sky *sky = &build->packed->tables.constants.sky;
    double sum = 0;
    for (size_t row = 0; row < sky->height; row++) sum += build->row_sums[row] * row_solid_angle(sky, row);
    return sum;
}

static bool tabulate(Packer *packer, SkyBuild *build, Error *error) {
    PackedScene *packed = packer->packed;
    Sky *sky = &packed->tables.constants.sky;
    unsigned threads = packer->options->threads;
    sky->rows = distribution_at(0, sky->height),
    sky->first_row = distribution_at(distribution_size(sky->rows), sky->width);
    sky->row_stride = distribution_size(sky->first_row);
    if (!ALLOCATE_TABLE(packed, distributions, sky->first_row.first + (size_t)sky->height * sky->row_stride, error) ||
        !parallel_for(threads, sky->height, measure_row, build, error))
        return false;

    /* BSDF samples already cover the even part of a sky, so light samples go to what exceeds the mean (Karlik et al.
     * 2019, "MIS compensation"). Light sampling alone needs all of it. */
    double whole = integral(build);
    build->threshold = packer->options->mis == MIS_LIGHT ? 0 : whole / (4 * M_PI);
    if (!parallel_for(threads, sky->height, tabulate_row, build, error)) return false;
    packer->sky_weight = integral(build) > 0.01 * whole ? integral(build) : 0;
    for (size_t row = 0; row < sky->height; row++)
        build->brightness[row] = (float)(build->row_sums[row] * row_solid_angle(sky, row));
    distribution_fill(sky->rows, build->brightness, packed->tables.distributions);
    return true;
}

bool pack_sky(Packer *packer, Error *error) {
    const SceneSky *given = &packer->scene->sky;
    PackedScene *packed = packer->packed;
    vec3 color = rgb_of(given->color) * packer->scene->settings.film_scale;
    SkyBuild build = {.image = given->image != NONE && largest(color) > 0 ? &packer->scene->images.items[given->image]
                                                                          : NULL,
                      .packed = packed};
    Double3 y = double3_unit(transform_column(&given->to_world, 1));
    Double3 z = double3_unit(double3_cross(transform_column(&given->to_world, 0), y));
    Sky *sky = &packed->tables.constants.sky;
    *sky = (Sky){.color = pack3(color),
                 .x = float3_of(double3_cross(y, z)),
                 .y = float3_of(y),
                 .z = float3_of(transform_determinant(&given->to_world) < 0 ? -z : z),
                 .width = build.image ? build.image->width : 1,
                 .height = build.image ? build.image->height : 1,
                 .light = NONE};
    if (build.image) packed->uses.features |= FEATURE_SKY_IMAGE;

    build.brightness = allocate_aligned((size_t)sky->width * sky->height, sizeof(float), error);
    build.row_sums = allocate(sky->height, sizeof(double), error);
    bool ok = build.brightness && build.row_sums &&
              ALLOCATE_TABLE(packed, sky_texels, (size_t)sky->width * sky->height, error) &&
              parallel_for(packer->options->threads, sky->height, convert_row, &build, error) &&
              tabulate(packer, &build, error);
    free(build.brightness), free(build.row_sums);
    return ok &&
           (!build.repaired ||
            text_list_take(&packed->warnings,
                           text_format(error,
                                       "%zu texels of the sky had negative or non-finite channels, which were set to 0",
                                       (size_t)build.repaired),
                           error));
}
