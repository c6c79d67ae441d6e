#include "device/vulkan/compute.h"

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

static bool bind_globals(const Gpu *gpu, const GpuBuffer *globals, Compute *compute, Error *error) {
    const char *doing = "binding the scene";
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    VkDescriptorSetLayoutCreateInfo set_layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    if (!vulkan_ok(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &compute->set_layout), doing, error) ||
        !vulkan_ok(vkCreateDescriptorPool(gpu->device, &pool, NULL, &compute->pool), doing, error))
        return false;
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, compute->pool, 1,
                                       &compute->set_layout};
    if (!vulkan_ok(vkAllocateDescriptorSets(gpu->device, &set, &compute->set), doing, error)) return false;
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = compute->set, .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &(VkDescriptorBufferInfo){globals->handle, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                         .pSetLayouts = &compute->set_layout, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges =
                                             &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, MOST_PUSH_BYTES}};
    return vulkan_ok(vkCreatePipelineLayout(gpu->device, &layout, NULL, &compute->layout), doing, error);
}

static bool compile(const Gpu *gpu, ShaderCode code, const uint32_t values[CONSTANT_COUNT], Compute *compute,
                    Error *error) {
    const char *doing = "compiling the kernel";
    VkShaderModule module;
    if (!vulkan_ok(vkCreateShaderModule(gpu->device,
                                        &(VkShaderModuleCreateInfo){VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                                    .codeSize = code.bytes, .pCode = code.words},
                                        NULL, &module),
                   doing, error))
        return false;
    VkSpecializationMapEntry entries[CONSTANT_COUNT];
    for (uint32_t i = 0; i < CONSTANT_COUNT; i++)
        entries[i] = (VkSpecializationMapEntry){i, i * sizeof *values, sizeof *values};
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = compute->layout,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module, .pName = "main",
                  .pSpecializationInfo =
                      &(VkSpecializationInfo){CONSTANT_COUNT, entries, CONSTANT_COUNT * sizeof *values, values}}};
    VkResult result = vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &compute->pipeline);
    vkDestroyShaderModule(gpu->device, module, NULL);
    return vulkan_ok(result, doing, error);
}

bool compute_create(Gpu *gpu, const PackedScene *scene, const GpuTree *tree, ShaderCode code, Compute *compute,
                    Error *error) {
    *compute = (Compute){0};
    uint32_t values[CONSTANT_COUNT] = {scene->uses.features, scene->uses.traits, scene->uses.light_kinds,
                                       scene->uses.textured_inputs};
    GpuBuffer globals;
    return upload_scene(gpu, scene, tree, &globals, &values[CONSTANT_CHUNK_BITS], error) &&
           bind_globals(gpu, &globals, compute, error) && compile(gpu, code, values, compute, error);
}

void compute_free(const Gpu *gpu, Compute *compute) {
    if (!gpu->device) return;
    vkDestroyPipeline(gpu->device, compute->pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, compute->layout, NULL);
    vkDestroyDescriptorPool(gpu->device, compute->pool, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, compute->set_layout, NULL);
    *compute = (Compute){0};
}

void compute_dispatch(const Gpu *gpu, const Compute *compute, const void *push, uint32_t push_bytes, uint32_t threads) {
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute->pipeline);
    vkCmdBindDescriptorSets(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute->layout, 0, 1, &compute->set, 0,
                            NULL);
    vkCmdPushConstants(gpu->commands, compute->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes, push);
    vkCmdDispatch(gpu->commands, threads / WORKGROUP_SIZE, 1, 1);
}
