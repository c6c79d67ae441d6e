extern "C" {
#include "import/weld.h"

#include "base/memory.h"
}

#include <meshoptimizer.h>
#include <new>

uint32_t *weld(const VertexArray *arrays, size_t array_count, size_t vertex_count, size_t *distinct, Error *error) {
    meshopt_Stream streams[4];
    for (size_t i = 0; i < array_count; i++) streams[i] = {arrays[i].words, 4 * arrays[i].width, 4 * arrays[i].width};
    auto *numbers = static_cast<uint32_t *>(allocate(vertex_count, sizeof(uint32_t), error));
    if (!numbers) return nullptr;
    try {
        *distinct =
            meshopt_generateVertexRemapMulti(numbers, nullptr, vertex_count, vertex_count, streams, array_count);
        return numbers;
    } catch (const std::bad_alloc &) {
        free(numbers);
        error_set(error, TALBOT_ERR_MEMORY, Location{}, "out of memory for welding a mesh");
        return nullptr;
    }
}
