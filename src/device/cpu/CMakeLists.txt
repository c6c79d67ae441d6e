add_subdirectory(trace)

# Clang vectorises a loop that holds vec3 values only after LLVM's scalarizer has run, which takes `opt`. Without it,
# or under a sanitizer, the stages are scalar and give the same bits.
string(REGEX MATCH "^[0-9]+" clang_major ${CMAKE_C_COMPILER_VERSION})
get_filename_component(compiler ${CMAKE_C_COMPILER} REALPATH)
get_filename_component(compiler_folder ${compiler} DIRECTORY)
find_program(TALBOT_OPT NAMES opt-${clang_major} opt NAMES_PER_DIR HINTS ${compiler_folder} NO_DEFAULT_PATH)
set(TALBOT_VECTORISED FALSE CACHE INTERNAL "")
if(TALBOT_OPT AND NOT TALBOT_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set(TALBOT_VECTORISED TRUE CACHE INTERNAL "")
endif()

set(combine "instcombine<no-verify-fixpoint>")
if(clang_major LESS 20)
  set(scalarizer scalarizer)
  set(scalarizer_option -scalarize-load-store)
else()
  set(scalarizer "scalarizer<load-store>")
endif()

add_library(talbot_cpu STATIC cpu_device.c)
target_link_libraries(talbot_cpu PUBLIC talbot_film talbot_trace)
foreach(isa ${TALBOT_INSTRUCTION_SETS})
  add_library(talbot_batch_${isa} OBJECT batch.c)
  target_compile_options(talbot_batch_${isa} PRIVATE ${TALBOT_ISA_FLAGS_${isa}})
  target_link_libraries(talbot_batch_${isa} PRIVATE talbot_bvh)
  target_sources(talbot_cpu PRIVATE $<TARGET_OBJECTS:talbot_batch_${isa}>)
  if(NOT TALBOT_VECTORISED)
    target_sources(talbot_batch_${isa} PRIVATE vector_stages.c)
    continue()
  endif()

  target_compile_definitions(talbot_batch_${isa} PRIVATE KERNEL_INLINE_ALL)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
  list(APPEND flags -O3 -fPIC -fvisibility=hidden ${TALBOT_C_FLAGS} ${TALBOT_ISA_FLAGS_${isa}})
  if(isa STREQUAL avx512)
    list(APPEND flags -mprefer-vector-width=512)
  endif()
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/vector_stages_${isa})
  add_custom_command(
    OUTPUT ${stem}.o ${stem}.remarks
    COMMAND ${CMAKE_C_COMPILER} ${flags} -I${PROJECT_SOURCE_DIR}/src -DKERNEL_INLINE_ALL -MD -MF ${stem}.d -MT ${stem}.o
            -Xclang -disable-llvm-passes -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/vector_stages.c -o ${stem}.bc
    COMMAND ${TALBOT_OPT} ${scalarizer_option} "-passes=function(sroa),always-inline,function(sroa,${combine},${scalarizer},${combine},simplifycfg)"
            ${stem}.bc -o ${stem}.scalar.bc
    COMMAND ${CMAKE_C_COMPILER} ${flags} -Wno-unused-command-line-argument -foptimization-record-file=${stem}.remarks
            -foptimization-record-passes=loop-vectorize -c ${stem}.scalar.bc -o ${stem}.o
    DEPENDS vector_stages.c
    DEPFILE ${stem}.d
    COMMENT "Vectorising the shading stages for ${isa}"
    VERBATIM)
  target_sources(talbot_cpu PRIVATE ${stem}.o)
endforeach()
