#include "scene/pack/albedo_tables.h"

#include "base/parallel.h"
#include "kernel/material/albedo.h"
#include "kernel/sampling/sobol.h"

#include <string.h>

/* Enough for an error near 0.1%. */
enum { SAMPLES_FOR_ENTRY = 512, SAMPLES_FOR_MEAN = 8192 };

bool albedo_table_ask(AlbedoTables *tables, uint32_t traits, float eta, float roughness, uint32_t *first_row,
                      Error *error) {
    size_t index = 0;
    while (index < tables->count && (tables->items[index].traits != traits || tables->items[index].eta != eta)) index++;
    if (index == tables->count && !ARRAY_PUSH(*tables, ((AlbedoTable){traits, eta, 0}), error)) return false;
    tables->items[index].rows |= roughness < 0 ? ~0u : 3u << (int)albedo_row_of(0, roughness);
    *first_row = (uint32_t)index * ALBEDO_ROWS;
    return true;
}

static float facet_weight(Microfacets facets, vec3 from, vec3 to, float eta) {
    Facet facet = facet_between(facets, from, to, eta);
    return ratio_or_zero(facet.value, facet.density);
}

/* One sample of each member of an Albedo. */
static vec4 albedo_sample(AlbedoTable table, float roughness, float cosine, vec2 u) {
    vec3 from = vec3(safe_sqrt(1 - square(cosine)), 0, cosine);
    if (table.traits & TRAIT_SHEEN) { /* Its light lies near the horizon. */
        float z = square(u.x);
        vec2 around = circle_point(u.y) * safe_sqrt(1 - square(z));
        return vec4(sheen_value(roughness, from, vec3(around.x, around.y, z)) * TWO_PI * 2 * u.x, 0, 0, 0);
    }
    float alpha = max(square(roughness), 1e-4f);
    Microfacets facets = {vec2(alpha, alpha), table.traits & TRAIT_BECKMANN, table.traits & TRAIT_SEPARABLE};
    vec3 normal = sample_facet_normal(facets, from, u), up = mirrored(from, normal);
    float incidence = dot(from, normal);
    if (incidence <= 0) return vec4(0, 0, 0, 1);
    float fresnel = fresnel_dielectric(incidence, table.eta),
          white = up.z > 0 ? facet_weight(facets, from, up, table.eta) : 0;
    float rise = table.traits & TRAIT_SCHLICK ? schlick_rise(incidence) : dielectric_rise(incidence, table.eta);
    if (!(table.traits & (TRAIT_SOLID | TRAIT_PLASTIC))) return vec4(white, white * rise, 0, 0);
    vec3 down = refracted(from, normal, table.eta);
    float passed = abs(table.eta - 1) < 1e-4f ? 1
                   : down.z < 0               ? (1 - fresnel) * facet_weight(facets, from, down, table.eta)
                                              : 0;
    return vec4(white, white * rise, passed, 1 - white * fresnel - passed);
}

/* The inverse of albedo_at()'s spacing. */
static float cosine_of_column(AlbedoTable table, uint32_t column) {
    float critical = table.traits & TRAIT_SOLID ? critical_cosine(table.eta) : 0;
    float root = mix(-sqrt(critical), sqrt(1 - critical), (float)column / (ALBEDO_COSINES - 1));
    return min(critical + root * abs(root), 1.0f);
}

typedef struct {
    const AlbedoTables *tables;
    vec4 *albedos;
    vec4 numbers[SAMPLES_FOR_MEAN];
} Integration;

static bool integrate_row(void *context, size_t row, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Integration *integration = context;
    AlbedoTable table = integration->tables->items[row / ALBEDO_ROWS];
    vec4 *entries = integration->albedos + row * ALBEDO_COLUMNS;
    memset(entries, 0, ALBEDO_COLUMNS * sizeof *entries);
    if (!(table.rows >> row % ALBEDO_ROWS & 1)) return true;
    float roughness = (float)(row % ALBEDO_ROWS) / (ALBEDO_ROWS - 1);
    for (uint32_t column = 0; column < ALBEDO_COLUMNS; column++) {
        bool mean = column == ALBEDO_COSINES;
        int count = mean ? SAMPLES_FOR_MEAN : SAMPLES_FOR_ENTRY;
        for (int i = 0; i < count; i++) {
            vec4 u = integration->numbers[i];
            float cosine = mean ? sqrt(u.x) : cosine_of_column(table, column);
            entries[column] += albedo_sample(table, roughness, max(cosine, 1e-3f), mean ? u.yz : u.xy) / (float)count;
        }
        entries[column] = max(entries[column], splat4(0));
        if (!(table.traits & TRAIT_SHEEN)) entries[column] = min(entries[column], splat4(1));
    }
    return true;
}

bool albedo_tables_pack(const AlbedoTables *tables, unsigned threads, PackedScene *packed, Error *error) {
    if (!tables->count) return true;
    Integration integration = {tables};
    for (uint32_t i = 0; i < SAMPLES_FOR_MEAN; i++) integration.numbers[i] = sobol_point(0, i, 0);
    if (!ALLOCATE_TABLE(packed, albedos, tables->count * ALBEDO_ROWS * ALBEDO_COLUMNS, error)) return false;
    integration.albedos = packed->tables.albedos;
    return parallel_for(threads, tables->count * ALBEDO_ROWS, integrate_row, &integration, error);
}
