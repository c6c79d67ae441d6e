#include "import/deferred.h"
#include "import/json/reader.h"

/* Scales, turns and offsets, as glTF's KHR_texture_transform does. */
static void read_lookup(const Reader *reader, const json_t *object, SceneTexture *texture) {
    Double3 scale = get_triple(reader, object, "uv_scale", 1), offset = get_triple(reader, object, "uv_offset", 0);
    double angle = radians_from(get_number(reader, object, "uv_rotation", 0));
    store_floats(texture->uv_transform[0], (Double3){scale.x * cos(angle), scale.y * sin(angle), offset.x});
    store_floats(texture->uv_transform[1], (Double3){-scale.x * sin(angle), scale.y * cos(angle), offset.y});
    texture->uv_set = (uint32_t)get_number(reader, object, "uv_set", 0);
}

static bool read_image(Reader *reader, const json_t *object, InputKind kind, SceneTexture *texture) {
    texture->srgb = get_choice(reader, "texture", object, "encoding", kind == HOLDS_COLOR);
    texture->wrap[0] = texture->wrap[1] = get_choice(reader, "texture", object, "wrap", WRAP_REPEAT);
    texture->nearest = get_flag(reader, object, "nearest", false);
    read_lookup(reader, object, texture);
    for (int c = 0; kind == HOLDS_DIRECTION && c < 3; c++)
        texture->bias[c] -= texture->scale[c], texture->scale[c] *= 2;
    const char *path;
    return get_path(reader, object, "image", "texture", &path) &&
           importer_image_file(reader->importer, path, NULL, (Location){reader->file.path, 0}, &texture->image);
}

static bool read_operands(Reader *reader, const json_t *object, InputKind kind, SceneTexture *texture) {
    const json_t *checker = json_object_get(object, "checker"), *product = json_object_get(object, "product");
    const json_t *operands = checker ? checker : product ? product : json_object_get(object, "mix");
    texture->kind = product ? TEXTURE_PRODUCT : TEXTURE_MIX;
    for (size_t i = 0; i < json_array_size(operands); i++)
        if (!read_input(reader, json_array_get(operands, i), i < 2 ? kind : HOLDS_SCALAR, &texture->operands[i]))
            return false;
    if (!checker) return true;
    SceneTexture squares = scene_texture_default(TEXTURE_CHECKER);
    read_lookup(reader, object, &squares);
    texture->operands[2] = input_scalar(1);
    return importer_add_texture(reader->importer, &squares, &texture->operands[2].texture);
}

bool read_input(Reader *reader, json_t *value, InputKind kind, SceneInput *input) {
    *input = input_scalar(1);
    if (!json_is_object(value)) return store_floats(input->value, triple_of(reader, value, 0)), true;
    bool image = json_object_get(value, "image"), vertex_color = json_object_get(value, "vertex_color");
    if (!check_exclusive(reader, value, "image checker vertex_color product mix", true) ||
        !check_unused(reader, value, image, "encoding wrap nearest", "this texture") ||
        !check_unused(reader, value, image || vertex_color, "channel", "this texture") ||
        !check_unused(reader, value, image || json_object_get(value, "checker"),
                      "uv_set uv_scale uv_rotation uv_offset", "this texture"))
        return false;
    SceneTexture texture = scene_texture_default(image ? TEXTURE_IMAGE : TEXTURE_VERTEX_COLOR);
    store_floats(texture.scale, get_triple(reader, value, "scale", 1));
    store_floats(texture.bias, get_triple(reader, value, "bias", 0));
    if (image || vertex_color)
        texture.channel =
            get_choice(reader, "texture", value, "channel", kind == HOLDS_SCALAR ? CHANNEL_LUMINANCE : CHANNEL_RGB);
    if (!(image ? read_image(reader, value, kind, &texture)
                : vertex_color || read_operands(reader, value, kind, &texture)))
        return false;
    if (!image || texture.image != NONE) return importer_add_texture(reader->importer, &texture, &input->texture);
    *input = kind == HOLDS_DIRECTION ? input_rgb(1, 0, 0) : input_scalar(0.5f); /* Stands in for a missing image. */
    return true;
}
