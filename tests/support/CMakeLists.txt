add_library(import_test_support STATIC import_files.c)
target_include_directories(import_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(import_test_support PUBLIC talbot_import PkgConfig::CMOCKA)

add_library(staging STATIC staging.c)
target_include_directories(staging PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(staging PUBLIC talbot_render talbot_import PkgConfig::CMOCKA)
