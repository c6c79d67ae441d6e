/* The spectra that pbrt knows by name. */
#include "import/pbrt/reader.h"
#include "import/plugin/spectrum.h"

/* Metals: the Luxpop database's measurements, averaged under D65; for brass, Querry's (1985) at 650, 550 and 450 nm.
 * Glasses: Schott's indices at 587.6 nm. */
static const struct {
    const char *name;
    float rgb[3];
} CONSTANTS[] = {{"metal-Ag-eta", {0.128f, 0.124f, 0.151f}},   {"metal-Ag-k", {4.065f, 3.286f, 2.392f}},
                 {"metal-Al-eta", {1.407f, 0.927f, 0.584f}},   {"metal-Al-k", {7.740f, 6.602f, 5.361f}},
                 {"metal-Au-eta", {0.080f, 0.405f, 1.561f}},   {"metal-Au-k", {3.390f, 2.504f, 1.771f}},
                 {"metal-Cu-eta", {0.105f, 0.978f, 1.205f}},   {"metal-Cu-k", {3.274f, 2.592f, 2.369f}},
                 {"metal-CuZn-eta", {0.444f, 0.527f, 1.094f}}, {"metal-CuZn-k", {3.695f, 2.765f, 1.829f}},
                 {"metal-MgO-eta", {1.734f, 1.741f, 1.754f}},  {"metal-MgO-k", {0, 0, 0}},
                 {"metal-TiO2-eta", {2.860f, 2.957f, 3.185f}}, {"metal-TiO2-k", {0, 0, 0.001f}},
                 {"glass-BK7", {1.5168f, 1.5168f, 1.5168f}},   {"glass-BAF10", {1.6700f, 1.6700f, 1.6700f}},
                 {"glass-FK51A", {1.4866f, 1.4866f, 1.4866f}}, {"glass-LASF9", {1.8503f, 1.8503f, 1.8503f}},
                 {"glass-F5", {1.6727f, 1.6727f, 1.6727f}},    {"glass-F10", {1.7283f, 1.7283f, 1.7283f}},
                 {"glass-F11", {1.7847f, 1.7847f, 1.7847f}}};

/* Chromaticities from CIE 15, and the ACES white. */
static const struct {
    const char *name;
    double x, y;
} ILLUMINANTS[] = {
    {"stdillum-A", 0.44757, 0.40745},   {"stdillum-D50", 0.34567, 0.35850}, {"stdillum-D65", 0.31271, 0.32902},
    {"stdillum-F1", 0.31310, 0.33727},  {"stdillum-F2", 0.37208, 0.37529},  {"stdillum-F3", 0.40910, 0.39430},
    {"stdillum-F4", 0.44018, 0.40329},  {"stdillum-F5", 0.31379, 0.34531},  {"stdillum-F6", 0.37790, 0.38835},
    {"stdillum-F7", 0.31292, 0.32933},  {"stdillum-F8", 0.34588, 0.35875},  {"stdillum-F9", 0.37417, 0.37281},
    {"stdillum-F10", 0.34609, 0.35986}, {"stdillum-F11", 0.38052, 0.37713}, {"stdillum-F12", 0.43695, 0.40441},
    {"illum-acesD60", 0.32168, 0.33767}};

bool pbrt_named_spectrum(const char *name, Double3 *rgb) {
    for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++)
        if (same_text(name, CONSTANTS[i].name)) return *rgb = double3_from(CONSTANTS[i].rgb), true;
    for (size_t i = 0; i < COUNT_OF(ILLUMINANTS); i++)
        if (same_text(name, ILLUMINANTS[i].name))
            return *rgb = spectrum_from_chromaticity(ILLUMINANTS[i].x, ILLUMINANTS[i].y), true;
    return false;
}
