pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET OpenEXR spng libjpeg libwebp stb)
talbot_layer(image talbot_base PkgConfig::CODECS ${CMAKE_DL_LIBS})
