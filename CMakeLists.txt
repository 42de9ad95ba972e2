cmake_minimum_required(VERSION 3.25)
project(varfed VERSION 0.2.0 LANGUAGES C CXX)

option(VARFED_TESTS "Build the tests and benchmarks" ON)
option(VARFED_WERROR "Treat warnings as errors" OFF)
set(VARFED_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# No fused multiply-add: scores and model updates must be the same bits on every platform.
add_compile_options(-O2 -ffp-contract=off -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.)
if(EMSCRIPTEN)
  add_compile_options(-msimd128 -fwasm-exceptions)
  # Eigen's products overflow the default stack of 64 KB.
  add_link_options(-fwasm-exceptions -Wno-version-check -sSTACK_SIZE=1MB -sALLOW_MEMORY_GROWTH
                   -sMAXIMUM_MEMORY=4GB)
endif()

if(VARFED_SANITIZE)
  add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize=${VARFED_SANITIZE}
                      -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${VARFED_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/licenses.cmake)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${VARFED_WERROR}>:-Werror>)

add_subdirectory(core)
if(EMSCRIPTEN)
  add_subdirectory(wasm)
else()
  include(cmake/bundled_ontology.cmake)
  add_subdirectory(research)
  add_subdirectory(native)
endif()
if(VARFED_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
