add_subdirectory(traversal)
