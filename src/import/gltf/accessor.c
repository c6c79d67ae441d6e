#include "import/gltf/accessor.h"

#include <string.h>

enum { I8 = 5120, U8, I16, U16, UNUSED_I32, U32, F32 };
enum { ZEROS_ALWAYS_ALLOWED = 1 << 16 };

static size_t type_size(size_t type) { return type >= U32 ? 4 : type >= I16 ? 2 : 1; }
static bool is_index_type(size_t type) { return type == U8 || type == U16 || type == U32; }

static uint32_t index_at(const uint8_t *at, size_t type) {
    uint32_t word;
    uint16_t half;
    if (type == U32) return memcpy(&word, at, sizeof word), word;
    return type == U16 ? (memcpy(&half, at, sizeof half), half) : *at;
}

static float float_at(const uint8_t *at, size_t type) {
    float number;
    if (type == F32) return memcpy(&number, at, sizeof number), number;
    return type == I8    ? (float)(int8_t)*at
           : type == I16 ? (float)(int16_t)index_at(at, U16)
                         : (float)index_at(at, type);
}

float accessor_unit(const Accessor *accessor) {
    static const float largest[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX};
    return accessor->normalized && accessor->type <= U16 ? 1 / largest[accessor->type - I8] : 1;
}

bool accessor_describe(Gltf *gltf, const json_t *object, const char *key, Accessor *accessor) {
    static const struct {
        const char *name;
        size_t width;
    } shapes[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const json_t *json = gltf_item(gltf, object, key, "accessors");
    *accessor =
        (Accessor){json, .count = gltf_size(gltf, json, "count", 0), .type = gltf_size(gltf, json, "componentType", 0),
                   .normalized = gltf_flag(gltf, json, "normalized", false)};
    if (!json || !gltf_require(gltf, json, "count")) return false;
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (strcmp(gltf_text(gltf, json, "type", ""), shapes[i].name) == 0) accessor->width = shapes[i].width;
    if (!accessor->width) return gltf_fail(gltf, json, "type", "must be SCALAR, VEC2, VEC3, VEC4 or MAT4");
    if (accessor->type < I8 || accessor->type > F32 || accessor->type == UNUSED_I32)
        return gltf_fail(gltf, json, "componentType", "is unknown");
    accessor->stride = accessor->width * type_size(accessor->type);
    return !gltf->failed;
}

/* `object` has the members bufferView and byteOffset. */
static const uint8_t *find_data(Gltf *gltf, const json_t *object, size_t count, size_t size, size_t stride) {
    Block view = gltf_view(gltf, object);
    size_t offset = gltf_size(gltf, object, "byteOffset", 0);
    if (!gltf->failed && offset + (count ? (count - 1) * stride + size : 0) <= view.size) return view.data + offset;
    gltf_fail(gltf, object, NULL, "claims %zu elements, which run past the end of its buffer view", count);
    return NULL;
}

bool accessor_open(Gltf *gltf, const json_t *object, const char *key, Accessor *accessor) {
    if (!accessor_describe(gltf, object, key, accessor)) return false;
    const json_t *view = gltf_item(gltf, accessor->json, "bufferView", "bufferViews");
    size_t size = accessor->stride, stride = gltf_size(gltf, view, "byteStride", 0);
    if (stride && (stride < size || stride > 256))
        return gltf_fail(gltf, view, "byteStride", "must be from %zu to 256", size);
    if (stride) accessor->stride = stride;
    if (view)
        accessor->data = find_data(gltf, accessor->json, accessor->count, size, accessor->stride);
    else if (accessor->count > gltf->data_size + ZEROS_ALWAYS_ALLOWED)
        gltf_fail(gltf, accessor->json, "count", "is %zu, far more than the file has data for", accessor->count);
    return !gltf->failed;
}

static void convert_floats(const Accessor *accessor, const uint8_t *from, size_t stride, size_t count, size_t width,
                           void *to) {
    float *out = to, unit = accessor_unit(accessor), least = unit < 1 ? -1 : -INFINITY;
    size_t size = type_size(accessor->type);
    for (size_t i = 0; i < count; i++, from += stride, out += width)
        for (size_t k = 0; k < accessor->width && k < width; k++) {
            float value = float_at(from + k * size, accessor->type) * unit;
            out[k] = value < least ? least : value;
        }
}

static void convert_indices(const Accessor *accessor, const uint8_t *from, size_t stride, size_t count, size_t width,
                            void *to) {
    (void)width;
    for (size_t i = 0; i < count; i++) ((uint32_t *)to)[i] = index_at(from + i * stride, accessor->type);
}

typedef void Convert(const Accessor *accessor, const uint8_t *from, size_t stride, size_t count, size_t width,
                     void *to);

static void apply_sparse(Gltf *gltf, const Accessor *accessor, Range range, size_t width, Convert *convert,
                         uint32_t *words) {
    const json_t *sparse = gltf_object(gltf, accessor->json, "sparse"), *indices = gltf_object(gltf, sparse, "indices");
    if (!sparse || !gltf_require(gltf, sparse, "indices") || !gltf_require(gltf, sparse, "values")) return;
    size_t count = gltf_size(gltf, sparse, "count", 0), type = gltf_size(gltf, indices, "componentType", 0);
    size_t size = accessor->width * type_size(accessor->type);
    if (!is_index_type(type)) gltf_fail(gltf, indices, "componentType", "must be an unsigned integer");
    const uint8_t *places = find_data(gltf, indices, count, type_size(type), type_size(type));
    const uint8_t *values = find_data(gltf, gltf_object(gltf, sparse, "values"), count, size, size);
    for (size_t i = 0; i < count && !gltf->failed; i++) {
        size_t place = index_at(places + i * type_size(type), type);
        if (place >= accessor->count)
            gltf_fail(gltf, indices, NULL, "names element %zu of %zu", place, accessor->count);
        if (place - range.first < range.count)
            convert(accessor, values + i * size, size, 1, width, words + (place - range.first) * width);
    }
}

static void *read_range(Gltf *gltf, const Accessor *accessor, Range range, size_t width, Convert *convert) {
    if (accessor->width != width && !(accessor->width == 3 && width == 4))
        gltf_fail(gltf, accessor->json, "type", "has %zu components, where %zu are needed", accessor->width, width);
    if (range.first + range.count > accessor->count)
        gltf_fail(gltf, accessor->json, "count", "is %zu, where %zu are needed", accessor->count,
                  range.first + range.count);
    void *words = gltf_allocate(gltf, range.count, width * sizeof(uint32_t));
    if (!words) return NULL;
    if (accessor->data)
        convert(accessor, accessor->data + range.first * accessor->stride, accessor->stride, range.count, width, words);
    apply_sparse(gltf, accessor, range, width, convert, words);
    if (gltf->failed) free(words);
    return gltf->failed ? NULL : words;
}

float *accessor_floats(Gltf *gltf, const Accessor *accessor, Range range, size_t width) {
    float *values = read_range(gltf, accessor, range, width, convert_floats);
    for (size_t i = 0; values && accessor->width < width && i < range.count; i++) values[width * i + 3] = 1;
    return values;
}

uint32_t *accessor_indices(Gltf *gltf, const Accessor *accessor) {
    if (!is_index_type(accessor->type)) gltf_fail(gltf, accessor->json, "componentType", "must be an unsigned integer");
    return read_range(gltf, accessor, (Range){0, accessor->count}, 1, convert_indices);
}

float *gltf_floats(Gltf *gltf, const json_t *object, const char *key, size_t width, size_t *count) {
    Accessor accessor;
    if (!accessor_open(gltf, object, key, &accessor)) return NULL;
    float *values = accessor_floats(gltf, &accessor, (Range){0, *count = accessor.count}, width);
    for (size_t i = 0; values && i < accessor.count * width; i++)
        if (!isfinite(values[i])) {
            gltf_fail(gltf, accessor.json, NULL, "holds a number that is not finite");
            free(values), values = NULL;
        }
    return values;
}
