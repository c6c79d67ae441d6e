#include <draco/compression/decode.h> // First, since iostream has a fail() of its own.

extern "C" {
#include "import/gltf/draco.h"
}

struct DracoMesh {
    draco::Mesh mesh;
};

DracoMesh *draco_decode(const void *data, size_t size, size_t *vertex_count, size_t *triangle_count, Error *error) {
    try {
        auto decoded = std::make_unique<DracoMesh>();
        draco::DecoderBuffer buffer;
        buffer.Init(static_cast<const char *>(data), size);
        draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &decoded->mesh);
        *vertex_count = decoded->mesh.num_points(), *triangle_count = decoded->mesh.num_faces();
        if (status.ok()) return decoded.release();
        error_set(error, TALBOT_ERR_INPUT, Location{}, "%s", status.error_msg());
    } catch (const std::exception &) {
        error_set(error, TALBOT_ERR_MEMORY, Location{}, "out of memory for a Draco mesh");
    }
    return nullptr;
}

void draco_indices(const DracoMesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < mesh->mesh.num_faces(); ++face)
        for (draco::PointIndex corner : mesh->mesh.face(face)) *indices++ = corner.value();
}

bool draco_attribute(DracoMesh *mesh, uint32_t id, size_t width, float unit, size_t stride, float *values) {
    int index = mesh->mesh.GetAttributeIdByUniqueId(id);
    draco::PointAttribute *attribute = index < 0 ? nullptr : mesh->mesh.attribute(index);
    if (!attribute || attribute->num_components() != width) return false;
    attribute->set_normalized(false); /* The accessor decides that. */
    for (draco::PointIndex point(0); point < mesh->mesh.num_points(); ++point, values += stride) {
        draco::AttributeValueIndex stored = attribute->mapped_index(point);
        if (stored.value() >= attribute->size() || !attribute->ConvertValue(stored, values)) return false;
        for (size_t k = 0; k < width; k++) values[k] *= unit;
    }
    return true;
}

void draco_free(DracoMesh *mesh) { delete mesh; }
