include_directories(${PROJECT_SOURCE_DIR}/src) # For support/test.h.
talbot_tests(talbot_shared)
