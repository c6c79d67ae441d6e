/* The table `albedos`. Materials ask for the rows that they can reach, and only those are integrated. */
#pragma once
#include "scene/pack/packer.h"

typedef struct {
    uint32_t traits; /* TRAIT_SHEEN, or those of a dielectric that shape its table. */
    float eta;
    uint32_t rows; /* A bit for each. */
} AlbedoTable;

typedef ARRAY(AlbedoTable) AlbedoTables;

/* A negative roughness stands for any. */
bool albedo_table_ask(AlbedoTables *tables, uint32_t traits, float eta, float roughness, uint32_t *first_row,
                      Error *error);
bool albedo_tables_pack(const AlbedoTables *tables, unsigned threads, PackedScene *packed, Error *error);
