#include "device/vulkan/gpu.h"

#include <pthread.h>
#include <string.h>

enum { STAGING_BYTES = 16 << 20, MAX_QUEUE_FAMILIES = 32 };

bool vulkan_ok(VkResult result, const char *doing, Error *error) {
    if (result == VK_SUCCESS) return true;
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        return fail(error, TALBOT_ERR_DEVICE, "the GPU ran out of memory while %s; the CPU may have enough", doing);
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY) return fail(error, TALBOT_ERR_MEMORY, "out of memory while %s", doing);
    if (result == VK_ERROR_DEVICE_LOST) return fail(error, TALBOT_ERR_DEVICE, "the GPU was lost while %s", doing);
    return fail(error, TALBOT_ERR_DEVICE, "Vulkan gave error %d while %s", result, doing);
}

static uint32_t compute_family(VkPhysicalDevice physical) {
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES, family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) family++;
    return family;
}

static const VkDescriptorType binding_types[] = {
    [BINDING_GLOBALS] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, [BINDING_COUNTERS] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};

static bool create_layout(Gpu *gpu, Error *error) {
    const char *doing = "opening the GPU";
    enum { COUNT = COUNT_OF(binding_types) };
    VkDescriptorSetLayoutBinding bindings[COUNT];
    VkDescriptorPoolSize sizes[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, binding_types[i], 1, VK_SHADER_STAGE_COMPUTE_BIT},
        sizes[i] = (VkDescriptorPoolSize){binding_types[i], 1};
    VkDescriptorSetLayoutCreateInfo set_layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                  .bindingCount = COUNT, .pBindings = bindings};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = COUNT, .pPoolSizes = sizes};
    if (!vulkan_ok(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &gpu->set_layout), doing, error) ||
        !vulkan_ok(vkCreateDescriptorPool(gpu->device, &pool, NULL, &gpu->descriptors), doing, error))
        return false;
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, gpu->descriptors, 1,
                                       &gpu->set_layout};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                         .pSetLayouts = &gpu->set_layout, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges =
                                             &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, MOST_PUSH_BYTES}};
    return vulkan_ok(vkAllocateDescriptorSets(gpu->device, &set, &gpu->set), doing, error) &&
           vulkan_ok(vkCreatePipelineLayout(gpu->device, &layout, NULL, &gpu->layout), doing, error);
}

static bool create_device(Gpu *gpu, VkPhysicalDevice physical, Error *error) {
    const char *subset = "VK_KHR_portability_subset"; /* Whoever is offered it must enable it. */
    VkPhysicalDeviceVulkan12Features features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                 .scalarBlockLayout = true, .bufferDeviceAddress = true};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = compute_family(physical), .queueCount = 1,
                                     .pQueuePriorities = &(float){0.5f}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 &features,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = gpu_has_extension(physical, subset),
                                 .ppEnabledExtensionNames = &subset};
    const char *doing = "opening the GPU";
    if (!vulkan_ok(vkCreateDevice(physical, &device, NULL, &gpu->device), doing, error)) return false;
    vkGetDeviceQueue(gpu->device, queue.queueFamilyIndex, 0, &gpu->queue);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = queue.queueFamilyIndex};
    if (!vulkan_ok(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool), doing, error)) return false;
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = gpu->pool,
                                            .commandBufferCount = 1};
    return vulkan_ok(vkAllocateCommandBuffers(gpu->device, &commands, &gpu->commands), doing, error) &&
           vulkan_ok(
               vkCreateFence(gpu->device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &gpu->fence),
               doing, error) &&
           create_layout(gpu, error);
}

static void destroy_device(Gpu *gpu) {
    if (!gpu->device) return;
    for (int i = 0; i < KEPT_PIPELINES; i++) vkDestroyPipeline(gpu->device, gpu->pipelines[i].handle, NULL);
    vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
    vkDestroyDescriptorPool(gpu->device, gpu->descriptors, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
    vkDestroyFence(gpu->device, gpu->fence, NULL);
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    *gpu = (Gpu){0};
}

/* Exchanges *gpu with the idle one of that index. Either may be all zeros. */
static void swap_with_idle(Gpu *gpu, uint32_t index) {
    static Gpu idle[MAX_GPUS];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    Gpu taken = idle[index];
    idle[index] = *gpu, *gpu = taken;
    pthread_mutex_unlock(&lock);
}

bool gpu_open(Gpu *gpu, uint32_t index, Error *error) {
    const VulkanInstance *vulkan = vulkan_instance();
    *gpu = (Gpu){0};
    if (index >= vulkan->count)
        return fail(error, TALBOT_ERR_DEVICE, "there is no gpu:%u; Vulkan lists %u here", index, vulkan->count);
    swap_with_idle(gpu, index);
    VkPhysicalDevice physical = vulkan->devices[index];
    gpu->index = index, gpu->info = gpu_describe(physical);
    if (gpu->info.lacking)
        return fail(error, TALBOT_ERR_DEVICE, "gpu:%u (%s) lacks %s", index, gpu->info.name, gpu->info.lacking);
    VkPhysicalDeviceMaintenance3Properties limits = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
    vkGetPhysicalDeviceProperties2(
        physical, &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits});
    /* Shaders may index a buffer with signed 32-bit offsets. */
    gpu->largest_allocation = limits.maxMemoryAllocationSize < INT32_MAX ? limits.maxMemoryAllocationSize : INT32_MAX;
    vkGetPhysicalDeviceMemoryProperties(physical, &gpu->memory);
    return (gpu->device || create_device(gpu, physical, error)) &&
           gpu_buffer(gpu, STAGING_BYTES, MEMORY_HOST, &gpu->staging, error);
}

void gpu_close(Gpu *gpu) {
    if (!gpu->device) return;
    bool sound = vkDeviceWaitIdle(gpu->device) == VK_SUCCESS && gpu->layout &&
                 vkGetFenceStatus(gpu->device, gpu->fence) == VK_NOT_READY;
    for (size_t i = 0; i < gpu->buffers.count; i++) {
        vkDestroyBuffer(gpu->device, gpu->buffers.items[i].handle, NULL);
        vkFreeMemory(gpu->device, gpu->buffers.items[i].memory, NULL);
    }
    free(gpu->buffers.items);
    memset(&gpu->buffers, 0, sizeof gpu->buffers);
    if (sound) swap_with_idle(gpu, gpu->index);
    destroy_device(gpu);
}

/* Vulkan promises each buffer a coherent host type and a device type, and lists the better types first. */
static uint32_t memory_type(const Gpu *gpu, uint32_t allowed, MemoryKind kind) {
    VkMemoryPropertyFlags needed =
        kind == MEMORY_HOST ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    VkMemoryPropertyFlags wished =
        kind == MEMORY_HOST ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags tries[] = {needed | wished, needed};
    for (size_t i = 0; i < COUNT_OF(tries); i++)
        for (uint32_t type = 0; type < gpu->memory.memoryTypeCount; type++)
            if (allowed >> type & 1 && (gpu->memory.memoryTypes[type].propertyFlags & tries[i]) == tries[i])
                return type;
    return 0;
}

bool gpu_buffer(Gpu *gpu, size_t bytes, MemoryKind kind, GpuBuffer *buffer, Error *error) {
    if (!ARRAY_PUSH(gpu->buffers, (GpuBuffer){0}, error)) return false;
    GpuBuffer *kept = &gpu->buffers.items[gpu->buffers.count - 1];
    const char *doing = "allocating memory";
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes,
                               .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (!vulkan_ok(vkCreateBuffer(gpu->device, &info, NULL, &kept->handle), doing, error)) return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, kept->handle, &needs);
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                       memory_type(gpu, needs.memoryTypeBits, kind)};
    if (!vulkan_ok(vkAllocateMemory(gpu->device, &allocation, NULL, &kept->memory), doing, error) ||
        !vulkan_ok(vkBindBufferMemory(gpu->device, kept->handle, kept->memory, 0), doing, error) ||
        (kind == MEMORY_HOST &&
         !vulkan_ok(vkMapMemory(gpu->device, kept->memory, 0, VK_WHOLE_SIZE, 0, &kept->mapped), doing, error)))
        return false;
    VkDeviceAddress address =
        vkGetBufferDeviceAddress(gpu->device, &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                                           .buffer = kept->handle});
    kept->address = (Address){(uint32_t)address, (uint32_t)(address >> 32)};
    *buffer = *kept;
    return true;
}

bool gpu_upload(Gpu *gpu, const void *data, size_t bytes, GpuBuffer *buffer, Error *error) {
    if (!gpu_buffer(gpu, bytes, MEMORY_DEVICE, buffer, error)) return false;
    for (size_t done = 0; done < bytes; done += STAGING_BYTES) {
        VkBufferCopy part = {0, done, bytes - done < STAGING_BYTES ? bytes - done : STAGING_BYTES};
        memcpy(gpu->staging.mapped, (const char *)data + done, part.size);
        if (!gpu_begin(gpu, error)) return false;
        vkCmdCopyBuffer(gpu->commands, gpu->staging.handle, buffer->handle, 1, &part);
        if (!gpu_finish(gpu, error)) return false;
    }
    return true;
}

void gpu_bind(const Gpu *gpu, uint32_t binding, const GpuBuffer *buffer) {
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = gpu->set,
                                  .dstBinding = binding,
                                  .descriptorCount = 1,
                                  .descriptorType = binding_types[binding],
                                  .pBufferInfo = &(VkDescriptorBufferInfo){buffer->handle, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void gpu_barrier(const Gpu *gpu) {
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask =
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                         NULL);
}

bool gpu_begin(Gpu *gpu, Error *error) {
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return vulkan_ok(vkBeginCommandBuffer(gpu->commands, &info), "recording work", error);
}

bool gpu_finish(Gpu *gpu, Error *error) {
    gpu_barrier(gpu);
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &gpu->commands};
    const char *doing = "working";
    return vulkan_ok(vkEndCommandBuffer(gpu->commands), doing, error) &&
           vulkan_ok(vkQueueSubmit(gpu->queue, 1, &submit, gpu->fence), doing, error) &&
           vulkan_ok(vkWaitForFences(gpu->device, 1, &gpu->fence, true, UINT64_MAX), doing, error) &&
           vulkan_ok(vkResetFences(gpu->device, 1, &gpu->fence), doing, error);
}
