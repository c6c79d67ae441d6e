#include "device/vulkan/compute.h"

#include <string.h>

#define DECLARE_CHUNKS(Type, name) Address name[MOST_CHUNKS];
typedef struct {
    GPU_TABLES(DECLARE_CHUNKS)
    Constants constants;
} Globals;

typedef struct {
    const char *entries;
    size_t count, entry_bytes;
    Address *chunks;
} Upload;

/* The largest chunks in which every table fits an allocation, or 0 if they all do whole. */
static uint32_t chunk_bits_for(const Gpu *gpu, const Upload *uploads, size_t count) {
    uint32_t bits = 32;
    for (const Upload *table = uploads; table < uploads + count; table++)
        while (table->count * table->entry_bytes > gpu->largest_allocation &&
               table->entry_bytes << bits > gpu->largest_allocation)
            bits--;
    return bits % 32;
}

static bool upload_table(Gpu *gpu, const Upload *table, uint32_t chunk_bits, Error *error) {
    size_t step = chunk_bits ? (size_t)1 << chunk_bits : table->count;
    if (table->count > step * MOST_CHUNKS)
        return fail(error, TALBOT_ERR_DEVICE,
                    "the scene is too large for this GPU's allocations; the CPU may have room");
    table->chunks[0] = gpu->staging.address; /* A compiler may load early from a table that is never used. */
    for (size_t first = 0; first < table->count; first += step) {
        GpuBuffer buffer;
        size_t count = table->count - first < step ? table->count - first : step;
        if (!gpu_upload(gpu, table->entries + first * table->entry_bytes, count * table->entry_bytes, &buffer, error))
            return false;
        table->chunks[first / step] = buffer.address;
    }
    return true;
}

static bool upload_scene(Gpu *gpu, const PackedScene *scene, const GpuTree *tree, GpuBuffer *buffer,
                         uint32_t *chunk_bits, Error *error) {
    Globals globals = {.constants = scene->tables.constants};
#define LIST_UPLOAD(Type, name) {(const char *)scene->tables.name, scene->counts.name, sizeof(Type), globals.name},
    const Upload uploads[] = {{(const char *)tree->words, tree->count, sizeof *tree->words, globals.tree},
                              KERNEL_TABLES(LIST_UPLOAD)};
    *chunk_bits = chunk_bits_for(gpu, uploads, COUNT_OF(uploads));
    for (size_t i = 0; i < COUNT_OF(uploads); i++)
        if (!upload_table(gpu, &uploads[i], *chunk_bits, error)) return false;
    return gpu_upload(gpu, &globals, sizeof globals, buffer, error);
}

static bool compile(const Gpu *gpu, size_t code_bytes, Pipeline *pipeline, Error *error) {
    const char *doing = "compiling the kernel";
    VkShaderModuleCreateInfo source = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code_bytes,
                                       .pCode = pipeline->code};
    VkShaderModule module;
    if (!vulkan_ok(vkCreateShaderModule(gpu->device, &source, NULL, &module), doing, error)) return false;
    VkSpecializationMapEntry entries[CONSTANT_COUNT];
    for (uint32_t i = 0; i < CONSTANT_COUNT; i++)
        entries[i] = (VkSpecializationMapEntry){i, i * sizeof(uint32_t), sizeof(uint32_t)};
    VkSpecializationInfo constants = {CONSTANT_COUNT, entries, sizeof pipeline->constants, pipeline->constants};
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = gpu->layout,
                                        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module,
                                                  .pName = "main", .pSpecializationInfo = &constants}};
    VkResult result = vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline->handle);
    vkDestroyShaderModule(gpu->device, module, NULL);
    return vulkan_ok(result, doing, error);
}

bool compute_create(Gpu *gpu, const PackedScene *scene, const GpuTree *tree, ShaderCode code, VkPipeline *pipeline,
                    Error *error) {
    Pipeline wanted = {
        code.words, {scene->uses.features, scene->uses.traits, scene->uses.light_kinds, scene->uses.textured_inputs}};
    GpuBuffer globals;
    if (!upload_scene(gpu, scene, tree, &globals, &wanted.constants[CONSTANT_CHUNK_BITS], error)) return false;
    gpu_bind(gpu, BINDING_GLOBALS, &globals);

    for (const Pipeline *kept = gpu->pipelines; kept < gpu->pipelines + KEPT_PIPELINES; kept++)
        if (kept->code == wanted.code && memcmp(kept->constants, wanted.constants, sizeof wanted.constants) == 0)
            wanted = *kept;
    if (!wanted.handle) {
        if (!compile(gpu, code.bytes, &wanted, error)) return false;
        Pipeline *oldest = &gpu->pipelines[gpu->pipelines_made++ % KEPT_PIPELINES];
        vkDestroyPipeline(gpu->device, oldest->handle, NULL);
        *oldest = wanted;
    }
    *pipeline = wanted.handle;
    return true;
}

void compute_dispatch(const Gpu *gpu, VkPipeline pipeline, const void *push, uint32_t push_bytes, uint32_t threads) {
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->layout, 0, 1, &gpu->set, 0, NULL);
    vkCmdPushConstants(gpu->commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes, push);
    vkCmdDispatch(gpu->commands, (threads + WORKGROUP_SIZE - 1) / WORKGROUP_SIZE, 1, 1);
}
