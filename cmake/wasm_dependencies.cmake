# Eigen, fast_float and nlohmann/json are headers alone. Their folder also holds native headers,
# so the wasm build sees only links to these three.
set(VARFED_HEADERS /usr/include CACHE PATH "The folder that holds those libraries")
set(linked_headers ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${linked_headers})
file(CREATE_LINK ${VARFED_HEADERS}/eigen3/Eigen ${linked_headers}/Eigen SYMBOLIC)
file(CREATE_LINK ${VARFED_HEADERS}/nlohmann ${linked_headers}/nlohmann SYMBOLIC)
file(CREATE_LINK ${VARFED_HEADERS}/fast_float ${linked_headers}/fast_float SYMBOLIC)
foreach(name IN ITEMS eigen json fast_float)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${linked_headers})
endforeach()

fetch_source(zlib
  DEBIAN z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
  DEBIAN_SHA256 60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb)
file(GLOB zlib_sources ${zlib_SOURCE_DIR}/*.c)
add_library(zlib STATIC ${zlib_sources})
target_include_directories(zlib SYSTEM PUBLIC ${zlib_SOURCE_DIR})
target_compile_options(zlib PRIVATE -w -DHAVE_UNISTD_H)

fetch_source(libdeflate
  DEBIAN libd/libdeflate/libdeflate_1.23.orig.tar.gz
  DEBIAN_SHA256 1ab18349b9fb0ce8a0ca4116bded725be7dcbfa709e19f6f983d99df1fb8b25f
  MAKERS https://github.com/ebiggers/libdeflate/archive/refs/tags/v1.23.tar.gz)
foreign_library(deflate SOURCES ${libdeflate_SOURCE_DIR}/lib/*.c INCLUDE ${libdeflate_SOURCE_DIR})

fetch_source(libsodium
  DEBIAN libs/libsodium/libsodium_1.0.22.orig.tar.gz
  DEBIAN_SHA256 5838bb0c3da6148c24ebe531d1ed1297de9a87aea77d426bcd99f289e681631c
  MAKERS https://download.libsodium.org/libsodium/releases/libsodium-1.0.22.tar.gz
  MAKERS_SHA256 adbdd8f16149e81ac6078a03aca6fc03b592b89ef7b5ed83841c086191be3349)
set(sodium_folder ${libsodium_SOURCE_DIR}/src/libsodium)
file(COPY ${libsodium_SOURCE_DIR}/builds/msvc/version.h DESTINATION ${sodium_folder}/include/sodium)
foreign_library(sodium
  SOURCES ${sodium_folder}/*.c
  INCLUDE ${sodium_folder}/include
  DEFINE CONFIGURED=1 NATIVE_LITTLE_ENDIAN=1 _GNU_SOURCE)
target_include_directories(sodium PRIVATE ${sodium_folder}/include/sodium)
# libsodium 1.0.22's Argon2 for wasm SIMD multiplies the wrong lanes (fBlaMka_wasm), so a key that
# it locked would open nowhere else. This file then picks the reference code.
set_source_files_properties(${sodium_folder}/crypto_pwhash/argon2/argon2-core.c
  PROPERTIES COMPILE_OPTIONS -mno-simd128)

if(VARFED_TESTS)
  fetch_source(googletest
    DEBIAN g/googletest/googletest_1.16.0.orig.tar.gz
    DEBIAN_SHA256 2f54382b5d13d6cd0be2afc524f1e510d37f8ba78c2d439c5bea64ef37e30d01)
  set(gtest_folder ${googletest_SOURCE_DIR}/googletest)
  foreign_library(gtest
    SOURCES ${gtest_folder}/src/gtest-all.cc ${gtest_folder}/src/gtest_main.cc
    INCLUDE ${gtest_folder}/include ${gtest_folder})
  target_compile_definitions(gtest PUBLIC GTEST_HAS_PTHREAD=0)

  fetch_source(googlebenchmark
    DEBIAN b/benchmark/benchmark_1.9.1.orig.tar.gz
    DEBIAN_SHA256 32131c08ee31eeff2c8968d7e874f3cb648034377dfc32a4c377fa8796d84981
    MAKERS https://github.com/google/benchmark/archive/refs/tags/v1.9.1.tar.gz)
  foreign_library(benchmark
    SOURCES ${googlebenchmark_SOURCE_DIR}/src/*.cc
    INCLUDE ${googlebenchmark_SOURCE_DIR}/include
    DEFINE HAVE_STD_REGEX HAVE_STEADY_CLOCK BENCHMARK_VERSION="1.9.1")
endif()
