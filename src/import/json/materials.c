#include "import/json/reader.h"

#define MODEL(name) (1u << MODEL_##name)
#define PRINCIPLED (MODEL(GLTF) | MODEL(DISNEY))
#define GLOSSY (PRINCIPLED | MODEL(CONDUCTOR) | MODEL(GLASS) | MODEL(PLASTIC))
#define SINGLE (GLOSSY | MODEL(DIFFUSE))

/* Which keys mean something to which models. The rest apply to all. */
static const struct {
    uint32_t models;
    const char *keys;
} APPLICABLE[] = {
    {SINGLE, "color normal_map height_map coat coat_roughness coat_ior coat_normal_map sheen_color sheen_roughness"},
    {GLOSSY, "roughness roughness_means"},
    {GLOSSY & ~MODEL(DISNEY), "roughness_v"},
    {GLOSSY & ~PRINCIPLED, "distribution masking"},
    {GLOSSY & ~MODEL(CONDUCTOR), "ior"},
    {GLOSSY & ~MODEL(CONDUCTOR) & ~MODEL(DISNEY), "specular_color"},
    {PRINCIPLED, "metallic specular transmission anisotropy"},
    {PRINCIPLED | MODEL(GLASS), "thin"},
    {PRINCIPLED | MODEL(DIFFUSE), "diffuse_transmission"},
    {MODEL(GLTF) | MODEL(DIFFUSE), "diffuse_transmission_color"},
    {MODEL(GLTF), "anisotropy_rotation anisotropy_map iridescence iridescence_thickness iridescence_ior"},
    {MODEL(CONDUCTOR), "eta k"},
    {MODEL(PLASTIC), "nonlinear"},
    {MODEL(BLEND), "blend"},
    {MODEL(BLEND) | MODEL(SIDES), "children"}};

static const char *const MODEL_PHRASES[] = {"the diffuse model", "the standard model", "the conductor model",
                                            "the glass model",   "the plastic model",  "the disney model",
                                            "the blend model",   "the sides model"};

static const struct {
    const char *key;
    InputKind kind;
} INPUTS[INPUT_COUNT] = {[INPUT_COLOR] = {"color", HOLDS_COLOR},
                         [INPUT_OPACITY] = {"opacity"},
                         [INPUT_EMISSION] = {"emission", HOLDS_COLOR},
                         [INPUT_METALLIC] = {"metallic"},
                         [INPUT_ROUGHNESS] = {"roughness"},
                         [INPUT_ROUGHNESS_V] = {"roughness_v"},
                         [INPUT_SPECULAR] = {"specular"},
                         [INPUT_SPECULAR_COLOR] = {"specular_color", HOLDS_COLOR},
                         [INPUT_TRANSMISSION] = {"transmission"},
                         [INPUT_DIFFUSE_TRANSMISSION] = {"diffuse_transmission"},
                         [INPUT_DIFFUSE_TRANSMISSION_COLOR] = {"diffuse_transmission_color", HOLDS_COLOR},
                         [INPUT_NORMAL] = {"normal_map", HOLDS_DIRECTION},
                         [INPUT_HEIGHT] = {"height_map"},
                         [INPUT_COAT] = {"coat"},
                         [INPUT_COAT_ROUGHNESS] = {"coat_roughness"},
                         [INPUT_COAT_NORMAL] = {"coat_normal_map", HOLDS_DIRECTION},
                         [INPUT_SHEEN_COLOR] = {"sheen_color", HOLDS_COLOR},
                         [INPUT_SHEEN_ROUGHNESS] = {"sheen_roughness"},
                         [INPUT_ANISOTROPY] = {"anisotropy"},
                         [INPUT_ANISOTROPY_DIRECTION] = {"anisotropy_map", HOLDS_DIRECTION},
                         [INPUT_IRIDESCENCE] = {"iridescence"},
                         [INPUT_IRIDESCENCE_THICKNESS] = {"iridescence_thickness"},
                         [INPUT_BLEND] = {"blend"}};

/* The flags that a key sets when it is false and true, or for each of its choices. */
static const struct {
    const char *key;
    uint32_t flags[3];
} FLAGS[] = {{"thin", {MATERIAL_SOLID, 0}},
             {"emits_behind", {0, MATERIAL_EMITS_BEHIND}},
             {"unlit", {0, MATERIAL_UNLIT}},
             {"nonlinear", {0, MATERIAL_NONLINEAR}},
             {"back", {0, MATERIAL_BLACK_BEHIND, MATERIAL_CULLED_BEHIND}},
             {"distribution", {0, MATERIAL_BECKMANN}},
             {"masking", {0, MATERIAL_SEPARABLE_MASKING}},
             {"roughness_means", {0, MATERIAL_ROUGHNESS_IS_ALPHA, MATERIAL_ROUGHNESS_IS_ALPHA_SQUARED}}};

static void read_constants(const Reader *reader, const json_t *object, SceneMaterial *material) {
    material->alpha_cutoff = (float)get_number(reader, object, "alpha_cutoff", material->alpha_cutoff);
    material->ior = (float)get_number(reader, object, "ior", material->ior);
    material->coat_ior = (float)get_number(reader, object, "coat_ior", material->coat_ior);
    material->iridescence_ior = (float)get_number(reader, object, "iridescence_ior", material->iridescence_ior);
    if (json_object_get(object, "anisotropy_rotation"))
        material->anisotropy_rotation = (float)radians_from(get_number(reader, object, "anisotropy_rotation", 0));
    store_floats(material->conductor_eta, get_triple(reader, object, "eta", double3_from(material->conductor_eta)));
    store_floats(material->conductor_k, get_triple(reader, object, "k", double3_from(material->conductor_k)));
    material->priority = (int32_t)get_number(reader, object, "priority", material->priority);
    if (json_object_get(object, "roughness_v")) material->flags |= MATERIAL_TWO_ROUGHNESSES;
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        const uint32_t *flags = FLAGS[i].flags;
        if (!json_object_get(object, FLAGS[i].key)) continue;
        uint32_t choice =
            get_choice(reader, "material", object, FLAGS[i].key, get_flag(reader, object, FLAGS[i].key, false));
        material->flags = (material->flags & ~(flags[0] | flags[1] | flags[2])) | flags[choice];
    }
}

static bool read_interior(Reader *reader, const json_t *object, SceneMaterial *material) {
    const json_t *interior = json_object_get(object, "interior");
    bool invisible = input_is_zero(material->inputs[INPUT_OPACITY]);
    return check_unused(reader, object, invisible || material->flags & MATERIAL_SOLID, "interior priority",
                        "a material that bounds no body: give it transmission, or an opacity of 0") &&
           read_medium(reader, interior, invisible ? 1 : material->ior, &material->interior);
}

bool adjust_material(Reader *reader, json_t *object, SceneMaterial *material) {
    for (size_t i = 0; i < COUNT_OF(APPLICABLE); i++)
        if (!check_unused(reader, object, APPLICABLE[i].models >> material->model & 1, APPLICABLE[i].keys,
                          MODEL_PHRASES[material->model]))
            return false;
    bool was_opaque = input_is_zero(material->inputs[INPUT_TRANSMISSION]);
    for (uint32_t i = 0; i < INPUT_COUNT; i++) {
        json_t *value = json_object_get(object, INPUTS[i].key);
        if (value && !read_input(reader, value, INPUTS[i].kind, &material->inputs[i])) return false;
    }
    if (was_opaque && !input_is_zero(material->inputs[INPUT_TRANSMISSION])) material->flags |= MATERIAL_SOLID;
    read_constants(reader, object, material);
    reader->has_emitter |= json_object_get(object, "emission") && scene_material_emits(material);
    return read_interior(reader, object, material);
}

static bool start_material(Reader *reader, json_t *object, SceneMaterial *material) {
    json_t *base = json_object_get(object, "base");
    uint32_t index;
    if (!check_exclusive(reader, object, "base model preset", false)) return false;
    if (json_object_get(object, "preset")) return *material = preset_material(reader, object), true;
    if (base) {
        if (!read_material(reader, base, &index)) return false;
        *material = reader->scene->materials.items[index];
        return true;
    }
    *material = scene_material_default(get_choice(reader, "material", object, "model", MODEL_GLTF));
    if (PRINCIPLED >> material->model & 1) material->inputs[INPUT_ROUGHNESS] = input_scalar(0.5f);
    if (material->model == MODEL_GLASS) material->flags |= MATERIAL_SOLID;
    return SINGLE >> material->model & 1 || check_exclusive(reader, object, "children", true);
}

static bool define_material(Reader *reader, json_t *object, const char *name, uint32_t *index) {
    if (++reader->material_depth > IMPORT_MAX_NESTING)
        return refuse(reader, object, NULL, "this material is built on itself, or on others more than %d deep",
                      IMPORT_MAX_NESTING);
    SceneMaterial material;
    const json_t *children = json_object_get(object, "children");
    bool ok = start_material(reader, object, &material) && adjust_material(reader, object, &material);
    for (size_t i = 0; ok && children && i < 2; i++)
        ok = read_material(reader, json_array_get(children, i), &material.children[i]);
    reader->material_depth--;
    return ok && importer_add_material(reader->importer, &material, name, index);
}

bool read_named_material(Reader *reader, const char *name, const json_t *use, uint32_t *index) {
    if ((*index = name_map_get(&reader->materials, name)) != NONE) return true;
    json_t *materials = json_object_get(reader->file.root, "materials"), *object = json_object_get(materials, name);
    if (!object) return refuse_unknown(reader, json_file_locate(&reader->file, use, NULL), "material", name, materials);
    return define_material(reader, object, name, index) &&
           name_map_set(&reader->materials, name, *index, reader->error);
}

bool read_material(Reader *reader, json_t *value, uint32_t *index) {
    return json_is_object(value) ? define_material(reader, value, NULL, index)
                                 : read_named_material(reader, text_of(reader, value), value, index);
}
