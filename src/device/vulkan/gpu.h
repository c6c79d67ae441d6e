/* One Vulkan device: its queue, its memory, and submissions that are waited for. */
#pragma once
#include "base/memory.h"
#include "device/vulkan/instance.h"
#include "device/vulkan/launch.h"

typedef enum {
    MEMORY_DEVICE, /* Only the GPU touches it. */
    MEMORY_HOST    /* Mapped, and cached on the host where the driver offers that. */
} MemoryKind;

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    Address address;
    void *mapped;
} GpuBuffer;

typedef struct {
    const uint32_t *code;
    uint32_t constants[CONSTANT_COUNT];
    VkPipeline handle;
} Pipeline;

enum { MOST_PUSH_BYTES = 128, KEPT_PIPELINES = 32 };

typedef struct {
    uint32_t index;
    GpuInfo info;
    VkPhysicalDeviceMemoryProperties memory;
    VkDeviceSize largest_allocation;

    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    /* Every shader has the BINDING_* buffers and push constants. */
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    Pipeline pipelines[KEPT_PIPELINES]; /* A ring. */
    uint32_t pipelines_made;
    ARRAY(GpuBuffer) buffers;
    GpuBuffer staging;
} Gpu;

/* True on success. Otherwise the error says what failed while `doing` what. */
bool vulkan_ok(VkResult result, const char *doing, Error *error);

/* Call gpu_close() also after a failure. */
bool gpu_open(Gpu *gpu, uint32_t index, Error *error);
/* Frees its buffers. The device and its pipelines wait for the next gpu_open(), since compiling takes seconds. */
void gpu_close(Gpu *gpu);

/* The buffer lives until gpu_close(). */
bool gpu_buffer(Gpu *gpu, size_t bytes, MemoryKind kind, GpuBuffer *buffer, Error *error);
/* A new buffer in device memory, with these contents. */
bool gpu_upload(Gpu *gpu, const void *data, size_t bytes, GpuBuffer *buffer, Error *error);

void gpu_bind(const Gpu *gpu, uint32_t binding, const GpuBuffer *buffer);

/* Between these two, record into gpu->commands. gpu_finish() returns once the host can see the results. */
bool gpu_begin(Gpu *gpu, Error *error);
bool gpu_finish(Gpu *gpu, Error *error);
/* All that was recorded before ends before anything after begins. */
void gpu_barrier(const Gpu *gpu);
