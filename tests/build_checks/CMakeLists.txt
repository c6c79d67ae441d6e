find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(shader ${PROJECT_BINARY_DIR}/src/device/vulkan/render.comp.spv)

add_test(NAME shader_layouts_match_c
         COMMAND Python3::Interpreter ${here}/layouts.py ${shader} ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/src)

get_property(shaders GLOBAL PROPERTY TALBOT_SHADERS)
foreach(path ${shaders})
  get_filename_component(name ${path} NAME_WE)
  add_test(NAME shader_${name}_translates_to_metal
           COMMAND spirv-cross ${path} --msl --msl-version 20300 --output ${CMAKE_CURRENT_BINARY_DIR}/${name}.metal)
endforeach()

if(TALBOT_VECTORISED)
  foreach(isa ${TALBOT_INSTRUCTION_SETS})
    add_test(NAME stages_are_vectorised_for_${isa}
             COMMAND Python3::Interpreter ${here}/vectorised.py
                     ${PROJECT_BINARY_DIR}/src/device/cpu/vector_stages_${isa}.remarks)
  endforeach()
endif()
