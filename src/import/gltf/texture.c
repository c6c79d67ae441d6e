#include "import/deferred.h"
#include "import/gltf/gltf.h"

enum { GL_NEAREST = 9728, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };

static uint32_t request_image(Gltf *gltf, const json_t *image) {
    const char *uri = gltf_text(gltf, image, "uri", NULL), *path = NULL;
    Block data = {0};
    if (uri)
        gltf_follow_uri(gltf, image, &data, &path);
    else
        data = gltf_view(gltf, image);
    Importer *importer = gltf->importer;
    Location where = gltf_locate(gltf, image, "uri");
    uint32_t index = NONE;
    if (gltf->failed) return NONE;
    gltf_check(gltf, data.data ? importer_image_bytes(importer, data.data, data.size, where, &index)
                               : (path || importer_need(importer, gltf->json.path, uri, "texture", where, &path)) &&
                                     importer_image_file(importer, path, NULL, where, &index));
    return index;
}

static uint32_t image_of(Gltf *gltf, const json_t *texture) {
    const json_t *images = gltf_list(gltf, "images");
    uint32_t image = gltf_index(gltf, gltf_extension(gltf, texture, "EXT_texture_webp"), "source", images);
    if (image == NONE) image = gltf_index(gltf, texture, "source", images);
    if (gltf->failed) return NONE;
    if (image == NONE) {
        gltf_check(gltf, importer_problem(gltf->importer, gltf_locate(gltf, texture, NULL),
                                          "a texture has no image in a supported format"));
        return NONE;
    }
    if (!gltf->images[image]) gltf->images[image] = request_image(gltf, json_array_get(images, image)) + 1;
    return gltf->images[image] - 1;
}

static uint32_t wrap_from(size_t mode) {
    return mode == GL_CLAMP_TO_EDGE ? WRAP_CLAMP : mode == GL_MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

/* Scales, turns counter-clockwise as seen in the image, then moves. The extension's sample shader has the turn wrong.
 */
static void set_uv_transform(Gltf *gltf, const json_t *transform, SceneTexture *texture) {
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = gltf_number(gltf, transform, "rotation", 0);
    gltf_numbers(gltf, transform, "offset", offset, 2), gltf_numbers(gltf, transform, "scale", scale, 2);
    const double rows[2][3] = {{scale[0] * cos(angle), scale[1] * sin(angle), offset[0]},
                               {-scale[0] * sin(angle), scale[1] * cos(angle), offset[1]}};
    for (int i = 0; i < 6; i++) texture->uv_transform[i / 3][i % 3] = (float)rows[i / 3][i % 3];
}

bool gltf_texture(Gltf *gltf, const json_t *info, SceneTexture *texture) {
    if (!info || !gltf_require(gltf, info, "index")) return false;
    const json_t *source = gltf_item(gltf, info, "index", "textures"),
                 *sampler = gltf_item(gltf, source, "sampler", "samplers");
    const json_t *transform = gltf_extension(gltf, info, "KHR_texture_transform");
    *texture = scene_texture_default(TEXTURE_IMAGE);
    texture->wrap[0] = wrap_from(gltf_size(gltf, sampler, "wrapS", 0));
    texture->wrap[1] = wrap_from(gltf_size(gltf, sampler, "wrapT", 0));
    texture->nearest = gltf_size(gltf, sampler, "magFilter", 0) == GL_NEAREST;
    set_uv_transform(gltf, transform, texture);
    size_t set = gltf_size(gltf, transform, "texCoord", gltf_size(gltf, info, "texCoord", 0));
    if (set < UV_SETS)
        texture->uv_set = (uint32_t)set;
    else if (!gltf->failed)
        gltf_check(gltf, importer_problem(gltf->importer, gltf_locate(gltf, info, "texCoord"),
                                          "only the first %u sets of texture coordinates are supported", UV_SETS));
    texture->image = image_of(gltf, source);
    return texture->image != NONE && !gltf->failed;
}
