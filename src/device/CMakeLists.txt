add_subdirectory(cpu/trace)
