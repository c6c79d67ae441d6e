/* The container, and what a file asks of its reader. */
#include "import/gltf/gltf.h"

#include "import/deferred.h"
#include "import/source.h"

#include <string.h>

enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

static const char *const SUPPORTED[] = {"EXT_mesh_gpu_instancing",
                                        "EXT_meshopt_compression",
                                        "EXT_texture_webp",
                                        "KHR_animation_pointer",
                                        "KHR_draco_mesh_compression",
                                        "KHR_lights_punctual",
                                        "KHR_materials_anisotropy",
                                        "KHR_materials_clearcoat",
                                        "KHR_materials_diffuse_transmission",
                                        "KHR_materials_dispersion",
                                        "KHR_materials_emissive_strength",
                                        "KHR_materials_ior",
                                        "KHR_materials_iridescence",
                                        "KHR_materials_pbrSpecularGlossiness",
                                        "KHR_materials_sheen",
                                        "KHR_materials_specular",
                                        "KHR_materials_transmission",
                                        "KHR_materials_unlit",
                                        "KHR_materials_variants",
                                        "KHR_materials_volume",
                                        "KHR_mesh_quantization",
                                        "KHR_node_visibility",
                                        "KHR_texture_transform",
                                        "KHR_xmp",
                                        "KHR_xmp_json_ld"};

static size_t word_at(const uint8_t *at) {
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static bool split_glb(Block file, Block *text, Block *binary, Location where, Error *error) {
    if (file.size < GLB_HEADER_BYTES + CHUNK_HEADER_BYTES) return fail_at(error, where, "the file is cut short");
    size_t version = word_at(file.data + 4), length = word_at(file.data + 8);
    if (version != 2) return fail_at(error, where, "it is GLB version %zu, and only 2 is supported", version);
    if (length > file.size)
        return fail_at(error, where, "the file is cut short: it has %zu of its %zu bytes", file.size, length);
    *text = (Block){0};
    for (size_t at = GLB_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= length;) {
        const uint8_t *type = file.data + at + 4;
        Block chunk = {file.data + at + CHUNK_HEADER_BYTES, word_at(file.data + at)};
        at += CHUNK_HEADER_BYTES + chunk.size;
        if (at > length) return fail_at(error, where, "a chunk runs past the end of the file");
        if (!text->data && memcmp(type, "JSON", 4) == 0) *text = chunk;
        if (!binary->data && memcmp(type, "BIN", 4) == 0) *binary = chunk;
    }
    while (text->size && !text->data[text->size - 1]) text->size--; /* Some writers pad with zeros. */
    return text->data || fail_at(error, where, "it has no JSON chunk");
}

static bool is_supported(const char *extension) {
    for (size_t i = 0; i < COUNT_OF(SUPPORTED); i++)
        if (strcmp(extension, SUPPORTED[i]) == 0) return true;
    return false;
}

static void check_extensions(Gltf *gltf, bool required) {
    const char *key = required ? "extensionsRequired" : "extensionsUsed";
    const json_t *names = gltf_list(gltf, key);
    for (size_t i = 0; i < json_array_size(names) && !gltf->failed; i++) {
        const json_t *item = json_array_get(names, i);
        const char *name = json_string_value(item);
        if (!name) gltf_fail(gltf, gltf->json.root, key, "must hold strings");
        if (!name || is_supported(name)) continue;
        Location where = gltf_locate(gltf, item, NULL);
        gltf_check(gltf, required
                             ? importer_problem(gltf->importer, where, "the required extension %s is unsupported", name)
                             : importer_note(gltf->importer, where, "the extension %s is ignored", name));
    }
}

static void check_version(Gltf *gltf) {
    const json_t *asset = gltf_object(gltf, gltf->json.root, "asset");
    if (!gltf_require(gltf, gltf->json.root, "asset") || !gltf_require(gltf, asset, "version")) return;
    const char *version = gltf_text(gltf, asset, "version", "");
    if (version[0] != '2' || (version[1] && version[1] != '.'))
        gltf_fail(gltf, asset, "version", "is \"%s\", and only glTF 2 is supported", version);
}

static bool read_document(Gltf *gltf, Block binary) {
    check_version(gltf);
    check_extensions(gltf, true), check_extensions(gltf, false);
    gltf->images = gltf_allocate_owned(gltf, json_array_size(gltf_list(gltf, "images")), sizeof *gltf->images);
    size_t material_count = json_array_size(gltf_list(gltf, "materials")) + 1;
    gltf->materials = gltf_allocate_owned(gltf, material_count, sizeof *gltf->materials);
    if (gltf->failed) return false;
    for (size_t i = 0; i < material_count; i++) gltf->materials[i][0].index = gltf->materials[i][1].index = NONE;
    void (*const steps[])(Gltf *) = {gltf_choose_variant, gltf_animate, gltf_add_nodes};
    gltf_load_views(gltf, binary);
    for (size_t i = 0; i < COUNT_OF(steps) && !gltf->failed; i++) steps[i](gltf);
    return !gltf->failed && importer_load(gltf->importer);
}

bool import_gltf(Importer *importer, const char *path) {
    Bytes bytes;
    if (!source_read(path, &bytes, importer->error)) return false;
    Gltf gltf = {.importer = importer, .error = importer->error};
    Block text = {(const uint8_t *)bytes.data, bytes.size}, binary = {0};
    bool ok =
        (strncmp(bytes.data, "glTF", 4) != 0 || split_glb(text, &text, &binary, (Location){path, 0}, gltf.error)) &&
        json_file_parse(&gltf.json, path, (const char *)text.data, text.size, JSON_DECODE_INT_AS_REAL, gltf.error) &&
        read_document(&gltf, binary);
    for (size_t i = 0; i < gltf.owned.count; i++) free(gltf.owned.items[i]);
    free((void *)gltf.owned.items), free(bytes.data);
    json_decref(gltf.animated), json_decref(gltf.json.root);
    return ok;
}
