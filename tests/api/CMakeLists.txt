include_directories(${PROJECT_SOURCE_DIR}/src) # For support/test.h.
talbot_tests(talbot_shared)
set_target_properties(api_api PROPERTIES LINKER_LANGUAGE CXX) # Sanitizers then link what the C++ inside needs.
