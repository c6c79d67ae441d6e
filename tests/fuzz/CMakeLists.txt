option(TALBOT_FUZZ "Build the libFuzzer targets. Use it with TALBOT_SANITIZE=address,undefined" OFF)
if(NOT TALBOT_FUZZ)
  return()
endif()
foreach(layer talbot_import talbot_scene talbot_image)
  target_compile_options(${layer} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
add_custom_target(fuzzers)

# Makes fuzz_NAME, and a short seeded test of it that starts from seeds/NAME. Each input is written to the file INPUT,
# in a copy of the folder `beside`. Then that file is imported, or the one that a third argument names.
function(talbot_fuzzer name input)
  list(APPEND ARGN ${input})
  list(GET ARGN 0 scene)
  add_executable(fuzz_${name} harness.c)
  add_dependencies(fuzzers fuzz_${name})
  target_compile_definitions(fuzz_${name} PRIVATE INPUT="${input}" SCENE="${scene}"
                                                  BESIDE="${CMAKE_CURRENT_SOURCE_DIR}/beside")
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE talbot_import)
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
  list(JOIN seeds "," seeds)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -runs=10000 -timeout=20 -verbosity=0 -seed_inputs=${seeds})
endfunction()

talbot_fuzzer(obj input.obj)
talbot_fuzzer(mtl input.mtl uses_input_mtl.obj)
talbot_fuzzer(ply input.ply)
talbot_fuzzer(gltf input.gltf)
