#include "import/json/reader.h"
#include "scene/presets.h"

SceneMaterial preset_material(const Reader *reader, const json_t *object) {
    return get_choice(reader, "medium", object, "preset", 0) ? scene_material_jade() : scene_material_water();
}

bool read_medium(Reader *reader, const json_t *object, double ior, SceneMedium *medium) {
    if (!object) return true;
    bool by_color = json_object_get(object, "color");
    if (!check_unused(reader, object, !by_color, "preset absorption scattering", "a medium given by color") ||
        !check_unused(reader, object, by_color, "radius", "a medium without a color") ||
        !check_exclusive(reader, object, "radius", by_color))
        return false;
    *medium = json_object_get(object, "preset") ? preset_material(reader, object).interior : (SceneMedium){0};
    medium->anisotropy = (float)get_number(reader, object, "g", medium->anisotropy);
    if (by_color)
        *medium = scene_medium_from_color(get_triple(reader, object, "color", 1),
                                          get_triple(reader, object, "radius", 1), medium->anisotropy, ior);
    double density = get_number(reader, object, "density", 1);
    store_floats(medium->absorption,
                 density * get_triple(reader, object, "absorption", double3_from(medium->absorption)));
    store_floats(medium->scattering,
                 density * get_triple(reader, object, "scattering", double3_from(medium->scattering)));
    return true;
}
