#include "device/vulkan/instance.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MAX_EXTENSIONS = 512 };

static VulkanInstance instance;

static bool lists(const VkExtensionProperties *extensions, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(extensions[i].extensionName, name) == 0) return true;
    return false;
}

static void create_instance(void) {
    VkExtensionProperties extensions[MAX_EXTENSIONS];
    uint32_t count = MAX_EXTENSIONS;
    if (volkInitialize() != VK_SUCCESS || vkEnumerateInstanceExtensionProperties(NULL, &count, extensions) < 0) return;
    /* MoltenVK is listed only to those who ask for portability drivers. */
    const char *portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    bool portable = lists(extensions, count, portability);
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Talbot",
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .flags = portable ? VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0,
                                 .pApplicationInfo = &application, .enabledExtensionCount = portable,
                                 .ppEnabledExtensionNames = &portability};
    VkInstance handle;
    if (vkCreateInstance(&info, NULL, &handle) != VK_SUCCESS) return;
    volkLoadInstance(handle); /* Through the loader's dispatch, so the functions serve every device. */
    instance.handle = handle, instance.count = MAX_GPUS;
    if (vkEnumeratePhysicalDevices(handle, &instance.count, instance.devices) < 0) instance.count = 0;
}

const VulkanInstance *vulkan_instance(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_instance);
    return &instance;
}

bool gpu_has_extension(VkPhysicalDevice device, const char *name) {
    VkExtensionProperties extensions[MAX_EXTENSIONS];
    uint32_t count = MAX_EXTENSIONS;
    return vkEnumerateDeviceExtensionProperties(device, NULL, &count, extensions) >= 0 &&
           lists(extensions, count, name);
}

GpuInfo gpu_describe(VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceProperties(device, &properties), vkGetPhysicalDeviceMemoryProperties(device, &memory);
    GpuInfo info = {.software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                    .discrete = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU};
    snprintf(info.name, sizeof info.name, "%s", properties.deviceName);
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++)
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT &&
            memory.memoryHeaps[i].size > info.memory_bytes)
            info.memory_bytes = memory.memoryHeaps[i].size;

    VkPhysicalDeviceVulkan12Features features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceSubgroupProperties subgroups = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    if (properties.apiVersion >= VK_API_VERSION_1_2) {
        vkGetPhysicalDeviceFeatures2(
            device, &(VkPhysicalDeviceFeatures2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features});
        vkGetPhysicalDeviceProperties2(
            device, &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups});
    }
    if (!(subgroups.supportedOperations & VK_SUBGROUP_FEATURE_VOTE_BIT)) info.lacking = "subgroup votes";
    if (!features.scalarBlockLayout) info.lacking = "scalar block layout";
    if (!features.bufferDeviceAddress) info.lacking = "buffer device addresses";
    if (properties.apiVersion < VK_API_VERSION_1_2) info.lacking = "Vulkan 1.2";
    return info;
}

uint32_t gpu_list(GpuInfo gpus[MAX_GPUS]) {
    const VulkanInstance *vulkan = vulkan_instance();
    for (uint32_t i = 0; i < vulkan->count; i++) gpus[i] = gpu_describe(vulkan->devices[i]);
    return vulkan->count;
}
