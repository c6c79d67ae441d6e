find_path(TALBOT_VOLK_FOLDER volk.h REQUIRED)
find_path(TALBOT_VULKAN_FOLDER vulkan/vulkan_core.h REQUIRED)
find_program(TALBOT_GLSLC glslc REQUIRED)

# Compiles NAME.comp to NAME.comp.spv, and to NAME.comp.inc, a C initialiser that the target can include.
function(talbot_shader target source)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${source})
  set(compile ${TALBOT_GLSLC} --target-env=vulkan1.2 -Werror -I${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  add_custom_command(
    OUTPUT ${stem}.inc ${stem}.spv
    COMMAND ${compile} -mfmt=c -MD -MF ${stem}.d -o ${stem}.inc
    COMMAND ${compile} -o ${stem}.spv
    DEPENDS ${source}
    DEPFILE ${stem}.d
    VERBATIM)
  target_sources(${target} PRIVATE ${stem}.inc)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  set_property(GLOBAL APPEND PROPERTY TALBOT_SHADERS ${stem}.spv)
endfunction()

talbot_layer(vulkan talbot_film talbot_bvh ${CMAKE_DL_LIBS})
target_include_directories(talbot_vulkan SYSTEM PUBLIC ${TALBOT_VOLK_FOLDER} ${TALBOT_VULKAN_FOLDER})
talbot_shader(talbot_vulkan render.comp)
