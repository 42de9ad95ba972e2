file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC varfed_io)

if(EMSCRIPTEN)
  set(CMAKE_EXECUTABLE_SUFFIX .cjs)
  get_directory_property(core_link_options LINK_OPTIONS)
  add_link_options(-sNODERAWFS -sEXIT_RUNTIME -O1
                   --pre-js ${CMAKE_CURRENT_SOURCE_DIR}/support/environment.cjs)
endif()

# One test program for each folder of the core, natively and as wasm.
add_custom_target(unit_tests)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/core core/*)
foreach(module IN LISTS modules)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/${module}/*.cpp)
  add_executable(${module}_test ${sources})
  target_compile_options(${module}_test PRIVATE -O0)
  target_link_libraries(${module}_test PRIVATE test_support varfed_${module} gtest)
  add_test(NAME ${module} COMMAND ${module}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_dependencies(unit_tests ${module}_test)
endforeach()
add_subdirectory(fuzz)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_library(bench_kernels OBJECT ${bench_sources})
target_link_libraries(bench_kernels PUBLIC test_support varfed_core benchmark)
add_executable(varfed_bench)
target_link_libraries(varfed_bench PRIVATE bench_kernels)
if(EMSCRIPTEN)
  # The same for a browser's worker, with its files in memory.
  add_executable(varfed_bench_worker EXCLUDE_FROM_ALL)
  target_link_libraries(varfed_bench_worker PRIVATE bench_kernels)
  set_target_properties(varfed_bench_worker PROPERTIES SUFFIX .js LINK_OPTIONS
    "${core_link_options};-O2;-sENVIRONMENT=worker;-sEXIT_RUNTIME;-sFORCE_FILESYSTEM")
endif()
