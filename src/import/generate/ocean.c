/* Long waves move the mesh. Their slopes and those of short ripples are normal maps, so they show at any distance.
 * What is shorter still is roughness. */
#include "import/generate/ocean.h"

#include "import/generate/sea_mesh.h"
#include "scene/presets.h"

enum { RIPPLE_SIDE = 512, FLAT_SEA_SIDE = 16 };
static const double RIPPLE_SQUARE = 37.3; /* In cells of the mesh. Not whole, so that the two patterns never line up. */
static const double FOAM_SPAN = 1.5;      /* Metres over which a crest must bunch up to break. */
static const double LACE_SHARE = 0.6;
static const float FOAM_ALBEDO = 0.6f;

/* The textures of one band: its normals, doubled to be averaged with the other's, and its share in the foam. */
typedef struct {
    uint32_t normals, foam;
} BandTextures;

OceanOptions ocean_options_default(void) {
    SceneMaterial water = scene_material_water();
    return (OceanOptions){.wind_speed = 9,
                          .fetch = 30e3,
                          .size = 128,
                          .resolution = 512,
                          .choppiness = 1.2,
                          .foam = 0.5,
                          .ior = water.ior,
                          .water = water.interior};
}

static bool check_options(const OceanOptions *options, Location where, Error *error) {
    const struct {
        const char *name;
        double value, least, most;
    } ranges[] = {{"wind speed", options->wind_speed, 0, 40},
                  {"wind direction", options->wind_direction, -1e6, 1e6},
                  {"fetch", options->fetch, 1, 1e8},
                  {"size", options->size, 1, 1e4},
                  {"resolution", options->resolution, 16, 2048},
                  {"choppiness", options->choppiness, 0, 3},
                  {"foam", options->foam, 0, 1},
                  {"time", options->time, -1e9, 1e9}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (!(ranges[i].value >= ranges[i].least && ranges[i].value <= ranges[i].most))
            return fail_at(error, where, "the ocean's %s must be from %g to %g, but is %g", ranges[i].name,
                           ranges[i].least, ranges[i].most, ranges[i].value);
    return !(options->resolution & (options->resolution - 1)) ||
           fail_at(error, where, "the ocean's resolution must be a power of two, but is %u", options->resolution);
}

static float smooth_step(double t) {
    t = fmin(fmax(t, 0), 1);
    return (float)(t * t * (3 - 2 * t));
}

/* How a patch of water about (x, z) is stretched and sheared by the shifts, by rows. */
static void find_stretch(const WaveSample *samples, WaveBand band, double choppiness, size_t x, size_t z, size_t reach,
                         double stretch[2][2]) {
    size_t side = band.side, mask = side - 1;
    const float *ends[2][2] = {{samples[z * side + ((x - reach) & mask)], samples[z * side + ((x + reach) & mask)]},
                               {samples[((z - reach) & mask) * side + x], samples[((z + reach) & mask) * side + x]}};
    double scale = choppiness * (double)side / (2 * (double)reach * band.size);
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 2; column++) {
            WaveField field = row ? WAVE_SHIFT_Z : WAVE_SHIFT_X;
            stretch[row][column] = (row == column) + scale * (ends[column][1][field] - ends[column][0][field]);
        }
}

static double determinant(double m[2][2]) { return m[0][0] * m[1][1] - m[0][1] * m[1][0]; }

/* The normal's x and y over its z, in the frame (+x, -z, +y). */
static void paint_normals(const WaveSample *samples, WaveBand band, double choppiness, float (*texels)[3]) {
    for (size_t i = 0; i < (size_t)band.side * band.side; i++) {
        double m[2][2], slope_x = samples[i][WAVE_SLOPE_X], slope_z = samples[i][WAVE_SLOPE_Z];
        find_stretch(samples, band, choppiness, i % band.side, i / band.side, 1, m);
        double area = fmax(determinant(m), 0.3);
        texels[i][0] = (float)(-(m[1][1] * slope_x - m[1][0] * slope_z) / area);
        texels[i][1] = (float)((m[0][0] * slope_z - m[0][1] * slope_x) / area);
    }
}

/* Covers that share of the square, where the Jacobian over `span` metres shows the water bunching up the most. */
static void paint_foam(const WaveSample *samples, WaveBand band, double span, double share, float (*texels)[3]) {
    size_t count = (size_t)band.side * band.side;
    size_t reach = (size_t)fmin(fmax(round(span / 2 * band.side / band.size), 1), band.side / 4.0);
    double variance = 0, threshold = 0, m[2][2];
    for (size_t i = 0; i < count; i++) {
        find_stretch(samples, band, 1, i % band.side, i / band.side, reach, m);
        texels[i][2] = (float)(1 - determinant(m));
        variance += texels[i][2] * texels[i][2] / (double)count;
    }
    for (int i = 0; i < 16; i++) /* Bisects the normal distribution's tail. */
        threshold += ldexp(erfc(threshold * M_SQRT1_2) / 2 > share ? 4 : -4, -i);
    for (size_t i = 0; i < count; i++)
        texels[i][2] = variance > 0 ? smooth_step(0.5 + texels[i][2] / sqrt(variance) - threshold) : 0;
}

/* At a foam of one half, what Monahan and O'Muircheartaigh 1980 measured. */
static double whitecap_share(const OceanOptions *options) {
    return fmin(3.84e-6 * pow(options->wind_speed, 3.41) * pow(2 * options->foam, 3), 0.4);
}

static bool add_textures(Importer *importer, const OceanOptions *options, const WaveSample *samples, WaveBand band,
                         BandTextures *textures) {
    Scene *scene = importer->scene;
    Image image;
    if (!image_create(&image, band.side, band.side, 3, PIXELS_F32, importer->error)) return false;
    paint_normals(samples, band, options->choppiness, image.pixels);
    /* Long waves carry whitecaps, which ripples tear into lace. */
    bool is_long = isinf(band.longest);
    paint_foam(samples, band, is_long ? FOAM_SPAN : 0, is_long ? whitecap_share(options) / LACE_SHARE : LACE_SHARE,
               image.pixels);
    SceneTexture foam = scene_texture_default(TEXTURE_IMAGE);
    foam.image = (uint32_t)scene->images.count;
    if (!ARRAY_PUSH(scene->images, image, importer->error)) return image_free(&image), false;
    for (int i = 0; i < 2; i++)
        foam.uv_transform[i][i] = (float)(options->size / band.size), foam.uv_transform[i][2] = 0.5f / (float)band.side;
    SceneTexture normals = foam;
    foam.channel = CHANNEL_BLUE;
    normals.scale[0] = normals.scale[1] = 2, normals.scale[2] = 0, normals.bias[2] = 1;
    return importer_add_texture(importer, &normals, &textures->normals) &&
           importer_add_texture(importer, &foam, &textures->foam);
}

static bool add_material(Importer *importer, const OceanOptions *options, const BandTextures bands[2],
                         uint32_t *index) {
    SceneMaterial water = scene_material_water();
    water.ior = options->ior, water.interior = options->water;
    if (options->wind_speed == 0) return importer_add_material(importer, &water, "ocean", index);
    /* Cox and Munk 1954 found a slope variance of 0.00512 for each m/s. This is the few percent that the maps lack. */
    water.inputs[INPUT_ROUGHNESS] = input_scalar(powf(0.0002f * (float)options->wind_speed, 0.25f));
    SceneTexture both = scene_texture_default(TEXTURE_MIX);
    for (int i = 0; i < 2; i++) both.operands[i] = input_texture(bands[i].normals);
    both.operands[2] = input_scalar(0.5f);
    water.inputs[INPUT_NORMAL] = input_scalar(1);
    if (!importer_add_texture(importer, &both, &water.inputs[INPUT_NORMAL].texture)) return false;
    if (options->foam == 0) return importer_add_material(importer, &water, "ocean", index);
    SceneMaterial foam = scene_material_default(MODEL_DIFFUSE), sea = scene_material_default(MODEL_BLEND);
    foam.inputs[INPUT_COLOR] = input_scalar(FOAM_ALBEDO), foam.inputs[INPUT_NORMAL] = water.inputs[INPUT_NORMAL];
    sea.flags = water.flags, sea.ior = water.ior, sea.interior = water.interior, sea.priority = water.priority;
    sea.inputs[INPUT_BLEND] = input_texture(bands[0].foam);
    return importer_multiply(importer, &sea.inputs[INPUT_BLEND], input_texture(bands[1].foam)) &&
           importer_add_material(importer, &water, NULL, &sea.children[0]) &&
           importer_add_material(importer, &foam, NULL, &sea.children[1]) &&
           importer_add_material(importer, &sea, "ocean", index);
}

bool ocean_generate(Importer *importer, const OceanOptions *options, Location where) {
    Error *error = importer->error;
    if (!check_options(options, where, error)) return false;
    bool windy = options->wind_speed > 0;
    unsigned threads = importer->options->threads;
    WaveBand waves = {options->size, INFINITY, windy ? options->resolution : FLAT_SEA_SIDE, options->seed};
    WaveBand ripples = {RIPPLE_SQUARE * waves.size / waves.side, wave_band_shortest(waves), RIPPLE_SIDE,
                        ~options->seed};
    WaveSample *long_samples = waves_sample(options, waves, threads, error), *short_samples = NULL;
    BandTextures textures[2] = {0};
    SceneMesh mesh;
    SceneInstance instance = {TRANSFORM_IDENTITY, .object = importer->object_count++};
    bool ok = long_samples &&
              (!windy || ((short_samples = waves_sample(options, ripples, threads, error)) &&
                          add_textures(importer, options, long_samples, waves, &textures[0]) &&
                          add_textures(importer, options, short_samples, ripples, &textures[1]))) &&
              add_material(importer, options, textures, &instance.material) &&
              sea_mesh(long_samples, waves, options->choppiness, &mesh, error) &&
              importer_add_mesh(importer, &mesh, &instance.mesh) && importer_add_instance(importer, instance);
    free(long_samples), free(short_samples);
    return ok;
}
