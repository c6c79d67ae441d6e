/* Sums of samples, in double, on the host. Devices add their tallies to it. */
#pragma once
#include "base/error.h"
#include "kernel/integrator/estimate.h"

#include <stdatomic.h>

typedef struct {
    double radiance[3], squares[3];
    uint64_t samples, uncovered;
} FilmPixel;

enum { PART_EMISSION, PART_DIFFUSE, PART_SPECULAR, PART_ALBEDO, PART_NORMAL, PART_COUNT };

typedef struct {
    double sums[PART_COUNT][3];
} FilmParts;

typedef struct {
    uint32_t left, top, width, height; /* Its window of the whole image. */
    FilmPixel *pixels;
    FilmParts *parts; /* May be NULL. */
    atomic_uint_least64_t non_finite;
    atomic_uint_least64_t first_non_finite; /* The least of sample * 2^32 + pixel. */
} Film;

/* window is x0, y0, x1, y1. */
bool film_create(Film *film, const uint32_t window[4], bool with_parts, Error *error);
void film_free(Film *film);

static inline size_t film_pixel_count(const Film *film) { return (size_t)film->width * film->height; }

/* Threads may add to different pixels at once. */
void film_add(Film *film, size_t pixel, uint32_t first_sample, uint32_t samples, const Tally *tally);
void film_add_parts(Film *film, size_t pixel, const Parts *parts);
