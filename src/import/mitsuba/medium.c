#include "import/mitsuba/reader.h"

static double read_phase(Plugin *phase) {
    if (!phase) return 0;
    if (!plugin_is(phase, "hg isotropic")) plugin_unsupported(phase);
    double g = plugin_is(phase, "hg") ? plugin_number(phase, "g", 0.8) : 0;
    plugin_report_unused(phase);
    return g;
}

SceneMedium mitsuba_medium(Mitsuba *mitsuba, Plugin *medium) {
    if (!medium) return (SceneMedium){0};
    if (!plugin_is(medium, "homogeneous")) return plugin_unsupported(medium), (SceneMedium){0};
    Double3 absorption, scattering;
    if (plugin_has(medium, "sigma_a") && plugin_has(medium, "sigma_s")) {
        absorption = mitsuba_constant(mitsuba, medium, "sigma_a", AS_COLOR, 0);
        scattering = mitsuba_constant(mitsuba, medium, "sigma_s", AS_COLOR, 0);
    } else {
        Double3 extinction = mitsuba_constant(mitsuba, medium, "sigma_t", AS_COLOR, 1);
        Double3 albedo = mitsuba_constant(mitsuba, medium, "albedo", AS_COLOR, 0.75f);
        absorption = extinction * (1 - albedo), scattering = extinction * albedo;
    }
    /* Mitsuba 0.x takes a g on the medium itself as reduced scattering. */
    if (mitsuba->legacy) scattering *= 1 - plugin_bounded(medium, "g", 0, -1, 1);
    SceneMedium result = build_medium(medium, absorption, scattering, read_phase(mitsuba_child(medium, "phase")));
    plugin_ignore(medium,
                  "sample_emitters has_spectral_extinction strategy channel medium_sampling_weight sampling_density");
    plugin_report_unused(medium);
    return result;
}
