pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET OpenEXR spng libjpeg libwebp stb)
talbot_layer(image talbot_base PkgConfig::CODECS ${CMAKE_DL_LIBS})
set(TALBOT_OIDN_PREFIX ${PROJECT_SOURCE_DIR}/build/oidn CACHE PATH "Where to look first for Open Image Denoise")
set_source_files_properties(denoise.c PROPERTIES COMPILE_DEFINITIONS TALBOT_OIDN_PREFIX="${TALBOT_OIDN_PREFIX}")
