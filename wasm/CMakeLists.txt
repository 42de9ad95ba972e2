option(VARFED_QUICK_LINK "Link without wasm-opt, for development" OFF)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(varfed_wasm ${sources})
set_target_properties(varfed_wasm PROPERTIES OUTPUT_NAME core SUFFIX .cjs)
target_include_directories(varfed_wasm PRIVATE .)
target_compile_options(varfed_wasm PRIVATE -Os)
target_link_libraries(varfed_wasm PRIVATE varfed_core embind)

# The module is compiled once and handed to each instance, so the glue loads nothing and runs in
# Node as it does in a worker. It evaluates no text, which the Content-Security-Policy forbids.
target_link_options(varfed_wasm PRIVATE
  $<IF:$<BOOL:${VARFED_QUICK_LINK}>,-O1,-O2>
  # A browser compiles each function when it is first called, and again once it is hot. Merging
  # functions into their one caller would make it compile, and wait for, much that never runs.
  -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=40
  -sMODULARIZE -sENVIRONMENT=web,worker -sINCOMING_MODULE_JS_API=instantiateWasm
  -sDYNAMIC_EXECUTION=0 -sFILESYSTEM=0 -sASSERTIONS=0 -sMEMORY_GROWTH_GEOMETRIC_CAP=16MB
  -sEXPORT_EXCEPTION_HANDLING_HELPERS --emit-tsd=core.d.ts)
