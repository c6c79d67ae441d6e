#include "import/plugin/spectrum.h"

enum { FIRST_WAVELENGTH = 380, LAST_WAVELENGTH = 780 };

static double lobe(double wavelength, double peak, double width_below, double width_above) {
    double t = (wavelength - peak) / (wavelength < peak ? width_below : width_above);
    return exp(-0.5 * t * t);
}

/* The CIE 1931 observer, as fitted by Wyman, Sloan and Shirley (JCGT 2013). */
static Double3 observer(double w) {
    return (Double3){1.056 * lobe(w, 599.8, 37.9, 31.0) + 0.362 * lobe(w, 442.0, 16.0, 26.7) -
                         0.065 * lobe(w, 501.1, 20.4, 26.2),
                     0.821 * lobe(w, 568.8, 46.9, 40.5) + 0.286 * lobe(w, 530.9, 16.3, 31.1),
                     1.217 * lobe(w, 437.0, 11.8, 36.0) + 0.681 * lobe(w, 459.0, 26.0, 13.8)};
}

/* CIE standard illuminant D65, in steps of 10 nm. */
static double daylight(int wavelength) {
    static const double power[] = {50.0,  54.6,  82.8,  91.5,  93.4,  86.7,  104.9, 117.0, 117.8, 114.9, 115.9,
                                   108.8, 109.4, 107.8, 104.8, 107.7, 104.4, 104.0, 100.0, 96.3,  95.8,  88.7,
                                   90.0,  89.6,  87.7,  83.3,  83.7,  80.0,  80.2,  82.3,  78.3,  69.7,  71.6,
                                   74.3,  61.6,  69.9,  75.1,  63.6,  46.4,  66.8,  63.4};
    int step = (wavelength - FIRST_WAVELENGTH) / 10;
    return power[step] + (power[step + 1] - power[step]) * (wavelength % 10 + 0.5) / 10;
}

static Double3 rgb_from_xyz(Double3 xyz) {
    Double3 rgb = {double3_dot(xyz, (Double3){3.240479, -1.537150, -0.498535}),
                   double3_dot(xyz, (Double3){-0.969256, 1.875991, 0.041556}),
                   double3_dot(xyz, (Double3){0.055648, -0.204043, 1.057311})};
    return __builtin_elementwise_max(rgb, (Double3)0);
}

/* values has one for the middle of each nanometre. Dividing by a flat spectrum's colour cancels the fit's error. */
static Double3 integrate(const double *values, SpectrumUse use) {
    Double3 sum = 0, flat = 0;
    for (int wavelength = FIRST_WAVELENGTH; wavelength < LAST_WAVELENGTH; wavelength++) {
        Double3 weight = observer(wavelength + 0.5) * (use == SPECTRUM_REFLECTANCE ? daylight(wavelength) : 1);
        sum += weight * values[wavelength - FIRST_WAVELENGTH], flat += weight;
    }
    return use == SPECTRUM_REFLECTANCE ? rgb_from_xyz(sum) / rgb_from_xyz(flat) : rgb_from_xyz(sum / flat);
}

Double3 spectrum_from_pairs(Reading *reading, const NumberList *pairs, SpectrumUse use, Location where) {
    const double *p = pairs->items;
    bool valid = pairs->count >= 4 && pairs->count % 2 == 0;
    for (size_t i = 2; valid && i < pairs->count; i += 2) valid = p[i] > p[i - 2];
    if (!valid) {
        REFUSE(reading, where, "a spectrum needs two or more pairs of wavelength and value, by rising wavelength");
        return 0;
    }
    /* Each nanometre gets the exact integral of the lines across it, so that no narrow peak is missed. */
    double values[LAST_WAVELENGTH - FIRST_WAVELENGTH] = {0};
    for (const double *last = p + pairs->count - 2; p < last; p += 2) {
        double from = fmax(p[0], FIRST_WAVELENGTH), end = fmin(p[2], LAST_WAVELENGTH);
        while (from < end) {
            double to = fmin(floor(from) + 1, end), along = ((from + to) / 2 - p[0]) / (p[2] - p[0]);
            values[(int)from - FIRST_WAVELENGTH] += (to - from) * (p[1] + (p[3] - p[1]) * along);
            from = to;
        }
    }
    return integrate(values, use);
}

Double3 spectrum_from_file(Reading *reading, const char *name, SpectrumUse use, Location where) {
    const char *path = reading_find(reading, name, "spectrum", where);
    if (!path) return 0.5;
    NumberList pairs = {0};
    reading_number_file(reading, path, &pairs);
    Double3 rgb = spectrum_from_pairs(reading, &pairs, use, (Location){path, 0});
    free(pairs.items);
    return rgb;
}

Double3 spectrum_blackbody(double kelvins) {
    const double two_h_c_squared = 1.191042972e20, h_c_over_k = 1.438776877e7; /* For wavelengths in nanometres. */
    double values[LAST_WAVELENGTH - FIRST_WAVELENGTH];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        double wavelength = FIRST_WAVELENGTH + 0.5 + (double)i;
        values[i] = kelvins > 0 ? two_h_c_squared / pow(wavelength, 5) / expm1(h_c_over_k / wavelength / kelvins) : 0;
    }
    return integrate(values, SPECTRUM_EMISSION);
}

Double3 spectrum_from_chromaticity(double x, double y) { return rgb_from_xyz((Double3){x / y, 1, (1 - x - y) / y}); }
