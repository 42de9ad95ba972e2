# The papers' experiments. Only the command runs them, so WebAssembly leaves them out.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(varfed_research STATIC ${sources})
target_include_directories(varfed_research PUBLIC ${PROJECT_SOURCE_DIR})
# runner.cpp is the command's `--experiment`, and uses its options and files.
target_include_directories(varfed_research PRIVATE ${PROJECT_SOURCE_DIR}/native)
target_link_libraries(varfed_research PUBLIC varfed_core)
