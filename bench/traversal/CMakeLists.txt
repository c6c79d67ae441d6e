add_executable(bench_traversal main.c paths.c race.c)
target_link_libraries(bench_traversal PRIVATE trace_test_helpers talbot_import)
