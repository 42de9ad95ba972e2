# Gives both platforms the same targets: zlib, deflate, sodium, bigwig, eigen, json, fast_float,
# and for tests gtest and benchmark.
include(cmake/sources.cmake)

function(library_alias name)
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE ${ARGN})
endfunction()

if(EMSCRIPTEN)
  include(cmake/wasm_dependencies.cmake)
else()
  # Before glibc 2.34, threads are a library of their own.
  set(THREADS_PREFER_PTHREAD_FLAG ON)
  find_package(Threads REQUIRED)
  link_libraries(Threads::Threads)
  find_package(ZLIB REQUIRED)
  find_package(Eigen3 5 REQUIRED NO_MODULE)
  find_package(nlohmann_json 3.11 REQUIRED)
  find_package(FastFloat REQUIRED)
  find_library(SODIUM_LIBRARY sodium REQUIRED)
  find_library(DEFLATE_LIBRARY deflate REQUIRED)
  library_alias(zlib ZLIB::ZLIB)
  library_alias(deflate ${DEFLATE_LIBRARY})
  library_alias(sodium ${SODIUM_LIBRARY})
  library_alias(eigen Eigen3::Eigen)
  library_alias(json nlohmann_json::nlohmann_json)
  library_alias(fast_float FastFloat::fast_float)
  if(VARFED_TESTS)
    find_package(GTest REQUIRED)
    find_package(benchmark REQUIRED)
    library_alias(gtest GTest::gtest_main GTest::gtest)
    library_alias(benchmark benchmark::benchmark_main)
  endif()
endif()

fetch_source(libbigwig
  DEBIAN libb/libbigwig/libbigwig_0.4.7+dfsg.orig.tar.xz
  DEBIAN_SHA256 82b0fd739b88b731d64400992ac944e1432c5442ae31f0dda168af598f034705)
foreign_library(bigwig
  SOURCES ${libbigwig_SOURCE_DIR}/bw*.c ${libbigwig_SOURCE_DIR}/io.c
  INCLUDE ${libbigwig_SOURCE_DIR})
target_compile_definitions(bigwig PUBLIC NOCURL)
target_link_libraries(bigwig PRIVATE zlib)
