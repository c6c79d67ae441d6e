#include "device/film.h"

#include "base/memory.h"

bool film_create(Film *film, const uint32_t window[4], bool with_parts, Error *error) {
    *film = (Film){window[0], window[1], window[2] - window[0], window[3] - window[1], .first_non_finite = UINT64_MAX};
    film->pixels = allocate(film_pixel_count(film), sizeof *film->pixels, error);
    if (film->pixels && with_parts) film->parts = allocate(film_pixel_count(film), sizeof *film->parts, error);
    return film->pixels && (film->parts || !with_parts);
}

void film_free(Film *film) {
    free(film->pixels), free(film->parts);
    *film = (Film){0};
}

static void add3(double sum[3], Float3 more) { sum[0] += more.x, sum[1] += more.y, sum[2] += more.z; }

void film_add(Film *film, size_t pixel, uint32_t first_sample, uint32_t samples, const Tally *tally) {
    FilmPixel *sums = &film->pixels[pixel];
    add3(sums->radiance, tally->radiance), add3(sums->squares, tally->squares);
    sums->samples += samples, sums->uncovered += tally->uncovered;
    if (!tally->non_finite) return;
    film->non_finite += tally->non_finite & 0xffff;
    uint64_t mine = (uint64_t)(first_sample + (tally->non_finite >> 16)) << 32 | pixel, first = film->first_non_finite;
    while (mine < first && !atomic_compare_exchange_weak(&film->first_non_finite, &first, mine)) continue;
}

void film_add_parts(Film *film, size_t pixel, const Parts *parts) {
    double(*sums)[3] = film->parts[pixel].sums;
    add3(sums[PART_EMISSION], parts->emission), add3(sums[PART_DIFFUSE], parts->diffuse),
        add3(sums[PART_SPECULAR], parts->specular);
    add3(sums[PART_ALBEDO], parts->albedo), add3(sums[PART_NORMAL], parts->normal);
}
