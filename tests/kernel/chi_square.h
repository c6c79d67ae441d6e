/* The one harness for every sampler: do its draws follow the density that it reports? */
#pragma once
#include "kernel/sampling/sobol.h"
#include "kernel/sampling/warp.h"

#include <stddef.h>

/* Independent numbers, the same on every run. */
vec4 random_numbers(uint32_t index);

/* Fails the test unless the counts fit. Cells that expect under 5 are pooled. */
void expect_counts_fit(const char *name, const double *seen, const double *expected, size_t cells);

typedef struct {
    const char *name;
    const void *context;
    bool (*draw)(const void *context, vec4 u, vec3 *direction); /* False: no sample. Those are counted too. */
    float (*density)(const void *context, vec3 direction);      /* Per steradian. */
    vec3 axis;
    float cap_height; /* All directions lie in this cap about the axis. */
} DirectionSampler;

void expect_sampler_follows_density(DirectionSampler sampler);
/* How far its draws are from its density, in standard deviations. */
double sampler_misfit(DirectionSampler sampler);
