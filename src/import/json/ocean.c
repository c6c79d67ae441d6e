#include "import/generate/ocean.h"

#include "import/json/reader.h"

bool add_ocean(Reader *reader, const json_t *object, double time) {
    OceanOptions sea = ocean_options_default();
    sea.wind_speed = get_number(reader, object, "wind_speed", sea.wind_speed);
    if (json_object_get(object, "wind_direction"))
        sea.wind_direction = radians_from(get_number(reader, object, "wind_direction", 0));
    sea.fetch = get_number(reader, object, "fetch", sea.fetch), sea.size = get_number(reader, object, "size", sea.size);
    sea.resolution = (uint32_t)get_number(reader, object, "resolution", sea.resolution);
    sea.choppiness = get_number(reader, object, "choppiness", sea.choppiness);
    sea.foam = get_number(reader, object, "foam", sea.foam), sea.time = time;
    sea.seed = (uint32_t)get_number(reader, object, "seed", sea.seed);
    sea.ior = (float)get_number(reader, object, "ior", sea.ior);
    return read_medium(reader, json_object_get(object, "water"), sea.ior, &sea.water) &&
           ocean_generate(reader->importer, &sea, json_file_locate(&reader->file, object, NULL));
}
