# Sees only the public header, but links the library statically, so that it is one file that starts fast.
file(GLOB sources CONFIGURE_DEPENDS talbot/*.c)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_executable(talbot ${sources})
add_library(talbot_client INTERFACE)
target_include_directories(talbot_client INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(talbot_client INTERFACE $<LINK_ONLY:talbot_api>)
target_link_libraries(talbot PRIVATE talbot_client PkgConfig::JANSSON)
install(TARGETS talbot)
