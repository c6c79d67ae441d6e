/* The substances that Mitsuba knows by name. */
#include "import/mitsuba/reader.h"

#include <strings.h>

/* At 589 nm, after Hecht's Optics. */
static const struct {
    const char *name;
    double ior;
} DIELECTRICS[] = {
    {"vacuum", 1.0},      {"helium", 1.000036},        {"hydrogen", 1.000132},
    {"air", 1.000277},    {"carbon dioxide", 1.00045}, {"water", 1.3330},
    {"acetone", 1.36},    {"ethanol", 1.361},          {"carbon tetrachloride", 1.461},
    {"glycerol", 1.4729}, {"benzene", 1.501},          {"silicone oil", 1.52045},
    {"bromine", 1.661},   {"water ice", 1.31},         {"fused quartz", 1.458},
    {"pyrex", 1.470},     {"acrylic glass", 1.49},     {"polypropylene", 1.49},
    {"bk7", 1.5046},      {"sodium chloride", 1.544},  {"amber", 1.55},
    {"pet", 1.5750},      {"diamond", 2.419},
};

/* Measurements from Palik's Handbook of Optical Constants of Solids and the Luxpop database, as Mitsuba turns them into
 * RGB: under equal-energy light, which is why even the clear ones lean to red. */
static const struct {
    const char *name;
    float eta[3], k[3];
} CONDUCTORS[] = {
    {"Ag", {0.1553f, 0.1167f, 0.1384f}, {4.828f, 3.122f, 2.147f}},
    {"Al", {1.657f, 0.8804f, 0.5212f}, {9.224f, 6.269f, 4.837f}},
    {"AlAs", {3.605f, 3.233f, 2.216f}, {0.0007f, 0.0f, 0.0075f}},
    {"AlSb", {0.0f, 4.139f, 4.669f}, {0.0f, 0.094f, 1.301f}},
    {"Au", {0.143f, 0.3753f, 1.442f}, {3.983f, 2.386f, 1.603f}},
    {"Be", {4.185f, 3.185f, 2.784f}, {3.836f, 3.01f, 2.869f}},
    {"Cr", {4.37f, 2.917f, 1.655f}, {5.207f, 4.231f, 3.755f}},
    {"CsI", {2.145f, 1.702f, 1.662f}, {0.0f, 0.0f, 0.0f}},
    {"Cu", {0.201f, 0.9237f, 1.102f}, {3.913f, 2.453f, 2.142f}},
    {"Cu2O", {3.552f, 2.95f, 2.752f}, {0.1142f, 0.1939f, 0.6061f}},
    {"CuO", {3.248f, 2.448f, 2.21f}, {0.5211f, 0.57f, 0.7222f}},
    {"Cu_palik", {0.2132f, 0.9197f, 1.102f}, {3.922f, 2.457f, 2.137f}},
    {"Hg", {2.399f, 1.44f, 0.9096f}, {6.328f, 4.372f, 3.422f}},
    {"HgTe", {4.779f, 3.231f, 2.66f}, {1.632f, 1.581f, 1.729f}},
    {"Ir", {3.086f, 2.082f, 1.618f}, {5.592f, 4.067f, 3.267f}},
    {"K", {0.064f, 0.0464f, 0.0382f}, {2.104f, 1.349f, 0.9131f}},
    {"Li", {0.2658f, 0.1956f, 0.2209f}, {3.54f, 2.311f, 1.669f}},
    {"MgO", {2.09f, 1.651f, 1.595f}, {0.0f, 0.0f, 0.0f}},
    {"Mo", {4.484f, 3.525f, 2.776f}, {4.111f, 3.421f, 3.151f}},
    {"Na_palik", {0.0603f, 0.0561f, 0.062f}, {3.179f, 2.112f, 1.579f}},
    {"Nb", {3.42f, 2.79f, 2.396f}, {3.441f, 2.738f, 2.58f}},
    {"Ni_palik", {2.367f, 1.663f, 1.467f}, {4.499f, 3.05f, 2.345f}},
    {"Rh", {2.586f, 1.86f, 1.554f}, {6.782f, 4.703f, 3.976f}},
    {"Se-e", {5.723f, 4.166f, 4.081f}, {0.8711f, 1.105f, 1.565f}},
    {"Se", {4.058f, 2.843f, 2.821f}, {0.754f, 0.6384f, 0.5218f}},
    {"SiC", {3.172f, 2.526f, 2.479f}, {0.0f, 0.0f, 0.0f}},
    {"SnTe", {4.524f, 1.982f, 1.282f}, {0.0f, 0.0f, 0.0f}},
    {"Ta", {2.063f, 2.393f, 2.628f}, {2.408f, 1.742f, 1.947f}},
    {"Te-e", {7.509f, 4.296f, 2.37f}, {5.584f, 4.947f, 3.998f}},
    {"Te", {7.39f, 4.482f, 2.637f}, {3.256f, 3.527f, 3.292f}},
    {"ThF4", {1.831f, 1.442f, 1.388f}, {0.0f, 0.0f, 0.0f}},
    {"TiC", {3.7f, 2.837f, 2.582f}, {3.266f, 2.352f, 2.173f}},
    {"TiN", {1.648f, 1.151f, 1.38f}, {3.368f, 1.944f, 1.102f}},
    {"TiO2-e", {3.107f, 2.513f, 2.582f}, {0.0f, 0.0f, 0.0002f}},
    {"TiO2", {3.457f, 2.802f, 2.905f}, {0.0001f, 0.0f, 0.0007f}},
    {"VC", {3.658f, 2.753f, 2.533f}, {3.068f, 2.199f, 1.963f}},
    {"VN", {2.866f, 2.119f, 1.94f}, {3.032f, 2.056f, 1.616f}},
    {"V_palik", {4.278f, 3.513f, 2.761f}, {3.491f, 2.889f, 3.111f}},
    {"W", {4.371f, 3.3f, 2.998f}, {3.501f, 2.605f, 2.273f}},
    {"a-C", {2.944f, 2.227f, 1.968f}, {0.8875f, 0.7993f, 0.8153f}},
    {"d-C", {2.709f, 2.319f, 2.229f}, {0.0f, 0.0f, 0.0f}},
};

bool mitsuba_named_ior(const char *name, double *ior) {
    for (size_t i = 0; i < COUNT_OF(DIELECTRICS); i++)
        if (strcasecmp(name, DIELECTRICS[i].name) == 0) return *ior = DIELECTRICS[i].ior, true;
    return false;
}

/* Most have a second name, ending in _palik, for the same data. The few that differ come later in the table. */
bool mitsuba_named_conductor(const char *name, Double3 *eta, Double3 *k) {
    for (size_t i = COUNT_OF(CONDUCTORS); i-- > 0;) {
        size_t length = strlen(CONDUCTORS[i].name);
        if (strncmp(name, CONDUCTORS[i].name, length) != 0) continue;
        if (name[length] && !same_text(name + length, "_palik")) continue;
        *eta = double3_from(CONDUCTORS[i].eta), *k = double3_from(CONDUCTORS[i].k);
        return true;
    }
    return false;
}
