talbot_tests(kernel_test_helpers)

# The same programs again on the first Vulkan device, under the validation layer.
foreach(name closed_forms surfaces film media)
  add_test(NAME render_${name}_vulkan COMMAND render_${name} vulkan)
endforeach()
set_tests_properties(render_closed_forms_vulkan render_surfaces_vulkan render_film_vulkan render_media_vulkan
  render_devices PROPERTIES
  ENVIRONMENT "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
  FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")

# lavapipe takes seconds to compile each of their many variants of the kernel.
set_tests_properties(render_closed_forms_vulkan render_surfaces_vulkan render_media_vulkan PROPERTIES LABELS slow)
set_tests_properties(render_devices PROPERTIES COST 100)
