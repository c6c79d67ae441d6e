add_compile_definitions(TALBOT_VERSION="${PROJECT_VERSION}")
talbot_layer(api talbot_render talbot_import)

# The same as libtalbot, which exports only what the public header declares.
add_library(talbot_shared SHARED $<TARGET_OBJECTS:talbot_api>)
set_target_properties(talbot_shared PROPERTIES OUTPUT_NAME talbot SOVERSION ${PROJECT_VERSION_MAJOR}
                                               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(talbot_shared INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(talbot_shared PRIVATE talbot_render talbot_import)
if(NOT APPLE)
  target_link_options(talbot_shared PRIVATE LINKER:--exclude-libs,ALL)
endif()
install(TARGETS talbot_shared)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
