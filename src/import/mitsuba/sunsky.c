/* The emitters sky, sun and sunsky, as Talbot's own physical sky. */
#include "import/generate/sky.h"
#include "import/mitsuba/reader.h"

/* Mitsuba's luminance of 1 is a watt a nanometre: 683 lm/W times the integral of the CIE's y. */
static const double PER_LUX = 1 / (683 * 106.857);

/* Since noon of 1 January 2000, in universal time. The year is taken from March, so that a leap day ends it. */
static double read_days(Plugin *emitter) {
    int64_t month = plugin_integer(emitter, "month", 7, 1, 12);
    int64_t year = plugin_integer(emitter, "year", 2010, 1, 9999) - (month < 3);
    int64_t days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 +
                   plugin_integer(emitter, "day", 10, 1, 31) - 730426;
    double hours = plugin_number(emitter, "hour", 15) - plugin_number(emitter, "timezone", 9) +
                   plugin_number(emitter, "minute", 0) / 60 + plugin_number(emitter, "second", 0) / 3600;
    return (double)days + (hours - 12) / 24;
}

/* The Astronomical Almanac's short formulas, good to 0.01 degrees. East is +x, up is +y and north is -z. */
static Double3 sun_at_time_and_place(Plugin *emitter) {
    double days = read_days(emitter), anomaly = radians_from(357.528 + 0.9856003 * days);
    double ecliptic = radians_from(280.460 + 0.9856474 * days + 1.915 * sin(anomaly) + 0.020 * sin(2 * anomaly));
    double tilt = radians_from(23.439 - 4e-7 * days),
           latitude = radians_from(plugin_number(emitter, "latitude", 35.6894));
    double sidereal = radians_from(280.46062 + 360.98564737 * days + plugin_number(emitter, "longitude", 139.6917));
    Double3 sun = {cos(ecliptic), sin(ecliptic) * cos(tilt), sin(ecliptic) * sin(tilt)};
    double east = sun.y * cos(sidereal) - sun.x * sin(sidereal),
           meridian = sun.x * cos(sidereal) + sun.y * sin(sidereal);
    return (Double3){east, meridian * cos(latitude) + sun.z * sin(latitude),
                     meridian * sin(latitude) - sun.z * cos(latitude)};
}

/* Mitsuba 0.x has the same axes as our sky. Mitsuba 3 has +z up, +x south and +y west. */
static Transform read_orientation(const Mitsuba *mitsuba, Plugin *emitter) {
    Transform axes = transform_from_columns((Double3){0, -1, 0}, (Double3){0, 0, 1}, (Double3){1, 0, 0}, 0);
    return transform_compose(mitsuba_transform(emitter, "to_world"), mitsuba->legacy ? TRANSFORM_IDENTITY : axes);
}

static SkyOptions read_options(Mitsuba *mitsuba, Plugin *emitter, const Transform *to_world) {
    Transform to_sky = TRANSFORM_IDENTITY;
    if (!transform_invert(to_world, &to_sky))
        REFUSE(emitter->reading, emitter->where, "the sky's transform has no inverse");
    Double3 albedo = mitsuba_constant(mitsuba, emitter, "albedo", AS_SCALAR, mitsuba->legacy ? 0.2f : 0.3f);
    SkyOptions options = {.turbidity = plugin_bounded(emitter, "turbidity", 3, 1, 10), .ground_albedo = albedo.x};
    options.to_sun = plugin_has(emitter, "sun_direction")
                         ? transform_vector(&to_sky, plugin_vector(emitter, "sun_direction", 0))
                         : sun_at_time_and_place(emitter);
    return options;
}

void mitsuba_sunsky(Mitsuba *mitsuba, Plugin *emitter) {
    Reading *reading = &mitsuba->reading;
    Importer *importer = reading->importer;
    SceneSky sky = {.image = (uint32_t)importer->scene->images.count, .to_world = read_orientation(mitsuba, emitter)};
    SkyOptions options = read_options(mitsuba, emitter, &sky.to_world);
    double scale = plugin_bounded(emitter, "scale", 1, 0, INFINITY);
    double sun_scale = plugin_is(emitter, "sky") ? 0 : plugin_bounded(emitter, "sun_scale", scale, 0, INFINITY);
    store_rgb(sky.color, plugin_bounded(emitter, "sky_scale", scale, 0, INFINITY) * PER_LUX);
    double aperture = plugin_bounded(emitter, "sun_aperture", 0.5338, 0, 180) *
                      plugin_bounded(emitter, "sun_radius_scale", 1, 0, 300);
    bool has_ground = plugin_flag(emitter, "extend", false);
    if (plugin_number(emitter, "stretch", 1) != 1) PROBLEM(reading, emitter->where, "a stretched sky is not supported");
    plugin_ignore(emitter, "resolution complex_sun");
    NOTE(reading, emitter->where,
         "Talbot's physical sky stands in for Mitsuba's, and differs in colour and brightness");

    Image image = {0};
    SceneLight sun;
    if (reading->failed ||
        !reading_check(reading, sky_generate(&options, importer->options->threads, &image, &sun, importer->error)))
        return image_free(&image);
    sun.direction = transform_vector(&sky.to_world, sun.direction),
    sun.angular_radius = (float)radians_from(aperture / 2);
    store_rgb(sun.strength, double3_from(sun.strength) * sun_scale * PER_LUX);
    if (sun_scale > 0) reading_check(reading, importer_add_light(importer, sun));
    size_t above = image_bytes(&image) / image.height * (image.height / 2);
    if (!has_ground) memset((char *)image.pixels + above, 0, image_bytes(&image) - above);
    if (plugin_is(emitter, "sun") || !PUSH(reading, importer->scene->images, image)) return image_free(&image);
    importer->scene->sky = sky;
}
