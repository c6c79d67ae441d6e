/* Spectra as linear Rec. 709. Wavelengths are in nanometres. What lies outside the gamut is clamped to 0. */
#pragma once
#include "import/plugin/plugin.h"

typedef enum {
    SPECTRUM_REFLECTANCE, /* Seen under D65: a flat 1 is white. */
    SPECTRUM_EMISSION     /* Seen directly: a flat 1 has luminance 1, and is a little pink. */
} SpectrumUse;

/* Pairs of wavelength and value, joined by lines, and 0 beyond the ends. Refuses wavelengths that do not rise. */
Double3 spectrum_from_pairs(Reading *reading, const NumberList *pairs, SpectrumUse use, Location where);
/* The same from a file. Grey if it is missing. */
Double3 spectrum_from_file(Reading *reading, const char *name, SpectrumUse use, Location where);
/* Planck's radiance, in W / (m^2 sr nm), as an emission. */
Double3 spectrum_blackbody(double kelvins);
/* Of luminance 1. */
Double3 spectrum_from_chromaticity(double x, double y);

static inline double rgb_luminance(Double3 rgb) { return double3_dot(rgb, (Double3){0.212671, 0.715160, 0.072169}); }
