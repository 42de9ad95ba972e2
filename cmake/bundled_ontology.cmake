# Compiles the Human Phenotype Ontology from its package, and links it into the command. The page
# and the npm package get theirs from scripts/ontology.ts, so that core.wasm stays small.
set(release $ENV{VARFED_HPO})
set(release_files ${release}/hp.obo ${release}/phenotype.hpoa ${release}/genes_to_phenotype.txt)
if(NOT EXISTS ${release}/hp.obo)
  message(FATAL_ERROR "Set VARFED_HPO to a folder with a release of HPO, as ./dev does.")
endif()

# It has its own copy of the two sources, so that no other change in core/rank runs it again.
add_executable(compile_ontology ${PROJECT_SOURCE_DIR}/scripts/compile_ontology.cpp
               ${PROJECT_SOURCE_DIR}/core/rank/ontology.cpp
               ${PROJECT_SOURCE_DIR}/core/rank/ontology_sources.cpp)
target_link_libraries(compile_ontology PRIVATE varfed_io)

set(ontology_source ${CMAKE_CURRENT_BINARY_DIR}/bundled_ontology.cpp)
add_custom_command(OUTPUT ${ontology_source}
                   COMMAND compile_ontology ${release_files} ${ontology_source}
                   DEPENDS compile_ontology ${release_files})
add_library(bundled_ontology STATIC ${ontology_source})
target_link_libraries(bundled_ontology PUBLIC varfed_base)
target_compile_options(bundled_ontology PRIVATE -Wno-overlength-strings)
