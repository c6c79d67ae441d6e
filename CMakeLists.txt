cmake_minimum_required(VERSION 3.22)
project(talbot VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_C_COMPILER_ID MATCHES "Clang" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 18)
  message(FATAL_ERROR "The kernel uses the vector types of Clang 18 or later. Run `make`, or set CC and CXX.")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(TALBOT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
option(TALBOT_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A contracted a*b - b*a is not zero, which opens cracks between triangles.
set(TALBOT_C_FLAGS -Wall -Wextra -Wshadow -Wno-psabi -Wno-missing-field-initializers -D_GNU_SOURCE
                   -ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_options(${TALBOT_C_FLAGS})
if(TALBOT_SANITIZE)
  add_compile_options(-fsanitize=${TALBOT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${TALBOT_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Makes the library talbot_NAME from the sources in and below the current folder.
function(talbot_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
  add_library(talbot_${name} STATIC ${sources})
  target_include_directories(talbot_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(talbot_${name} PUBLIC ${ARGN})
endfunction()

# Each layer uses only those before it.
foreach(folder src/base src/image src/scene src/bvh src/import src/device src/render src/api apps)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(TALBOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/bench/CMakeLists.txt)
    add_subdirectory(bench)
  endif()
endif()
