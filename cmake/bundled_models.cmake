# Compiles models/*.vfmodel into the core, as bundled_files() of model/bundled.hpp.
file(GLOB model_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.vfmodel)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${model_files})

set(model_arrays "")
set(model_entries "")
foreach(model_file IN LISTS model_files)
  cmake_path(GET model_file STEM LAST_ONLY model_name)
  # The hash names the array, so a changed model is a changed source for the compiler's cache too.
  file(SHA256 ${model_file} model_hash)
  string(MAKE_C_IDENTIFIER "model_${model_name}_${model_hash}" array)
  string(APPEND model_arrays "const uint8_t ${array}[] = {\n#embed \"${model_file}\"\n};\n")
  string(APPEND model_entries "      {\"${model_name}\", ${array}},\n")
endforeach()

set(bundled_source ${CMAKE_CURRENT_BINARY_DIR}/bundled_files.cpp)
file(CONFIGURE OUTPUT ${bundled_source} @ONLY CONTENT [[
#include "model/bundled.hpp"

namespace varfed::model {

@model_arrays@
std::vector<BundledFile> bundled_files() {
  return {
@model_entries@  };
}

}  // namespace varfed::model
]])
set_source_files_properties(${bundled_source} PROPERTIES COMPILE_OPTIONS -Wno-c23-extensions)
target_sources(varfed_model PRIVATE ${bundled_source})
