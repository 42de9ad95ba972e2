file(GLOB target_sources CONFIGURE_DEPENDS *_target.cpp *_targets.cpp)
if(EMSCRIPTEN)
  list(FILTER target_sources EXCLUDE REGEX experiment_target)
endif()
add_library(fuzz_targets OBJECT ${target_sources} tiny_genome.cpp)
target_compile_options(fuzz_targets PUBLIC -O0)
target_link_libraries(fuzz_targets PUBLIC test_support varfed_core
                                          $<TARGET_NAME_IF_EXISTS:varfed_research>)

add_executable(fuzz_test replay_test.cpp)
target_link_libraries(fuzz_test PRIVATE fuzz_targets gtest)
add_test(NAME fuzz COMMAND fuzz_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_dependencies(unit_tests fuzz_test)

if(VARFED_SANITIZE MATCHES fuzzer)
  add_executable(varfed_fuzz fuzzer.cpp)
  target_link_libraries(varfed_fuzz PRIVATE fuzz_targets)
  target_link_options(varfed_fuzz PRIVATE -fsanitize=fuzzer)
endif()
