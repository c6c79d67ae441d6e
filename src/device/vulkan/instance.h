/* Vulkan itself, loaded at run time, so that a machine without it can still render on its CPU. */
#pragma once
#include "device/vulkan/gpu_list.h"

#include <volk.h>

typedef struct {
    VkInstance handle; /* NULL if there is no Vulkan. */
    uint32_t count;
    VkPhysicalDevice devices[MAX_GPUS];
} VulkanInstance;

/* The process has one, made at the first call. */
const VulkanInstance *vulkan_instance(void);
GpuInfo gpu_describe(VkPhysicalDevice device);
bool gpu_has_extension(VkPhysicalDevice device, const char *name);
