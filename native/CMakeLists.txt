find_package(CLI11 REQUIRED)
find_package(CURL 8.16 REQUIRED)
find_package(OpenSSL REQUIRED)
find_path(BOOST_HEADERS boost/beast.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(varfed ${sources})
target_include_directories(varfed PRIVATE .)
# The work is in the core; optimising options and sockets further only slows the build.
target_compile_options(varfed PRIVATE -O1)
target_link_libraries(varfed PRIVATE varfed_research bundled_ontology CLI11::CLI11 CURL::libcurl OpenSSL::SSL)
target_link_options(varfed PRIVATE ${VARFED_ACROSS_FILES})
target_include_directories(varfed SYSTEM PRIVATE ${BOOST_HEADERS})
set_source_files_properties(shipped_profiles.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/models
  OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/models/human.vfprofiles)

# The libraries travel with the command, so that it runs without the build environment.
# A path that CMake rewrites on installing is padded with empty entries, which mean the current
# folder, and which make it install the system's libraries in place of ours.
set_target_properties(varfed PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/varfed"
                                        BUILD_WITH_INSTALL_RPATH ON)
# Without this, CMake warns of each doubled slash in the path of a library.
install(CODE "if(POLICY CMP0207)\n  cmake_policy(SET CMP0207 NEW)\nendif()")
install(TARGETS varfed RUNTIME_DEPENDENCY_SET libraries)
install(FILES ${PROJECT_BINARY_DIR}/licenses.txt DESTINATION lib/varfed)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/varfed
        PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|resolv)\\.so)")
