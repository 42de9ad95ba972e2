# Gathers the notices that must travel with a program, from the libraries that it is built with.

# Adds the files that match any of the patterns to ${notices}, under one heading.
function(add_notices library)
  file(GLOB_RECURSE files ${ARGN})
  if(NOT files)
    message(WARNING "licenses.txt will lack the notice of ${library}")
    return()
  endif()
  string(APPEND notices "## ${library}\n\n")
  foreach(file IN LISTS files)
    file(READ ${file} content)
    string(APPEND notices "${content}\n")
  endforeach()
  set(notices "${notices}" PARENT_SCOPE)
endfunction()

set(notices "")
set(packaged $ENV{VARFED_ENV}/share/licenses)
set(packages eigen fast_float nlohmann_json)
add_notices(libBigWig ${libbigwig_SOURCE_DIR}/LICENSE)
if(EMSCRIPTEN)
  add_notices(libdeflate ${libdeflate_SOURCE_DIR}/COPYING)
  add_notices(libsodium ${libsodium_SOURCE_DIR}/LICENSE)
  add_notices(zlib ${zlib_SOURCE_DIR}/LICENSE)
  add_notices(musl ${EMSCRIPTEN_ROOT_PATH}/system/lib/libc/musl/COPYRIGHT)
  add_notices("LLVM's runtime" ${EMSCRIPTEN_ROOT_PATH}/system/lib/libcxx/LICENSE.TXT)
  list(APPEND packages emscripten)
else()
  add_notices("GCC's runtime" ${packaged}/gcc-libs/RUNTIME.LIBRARY.EXCEPTION
              /usr/share/common-licenses/GPL-3)
  list(APPEND packages cli11 libboost-headers libdeflate libsodium libzlib openssl zstd
       libcurl icu keyutils krb5 libnghttp2 libpsl libssh2)
endif()
foreach(package IN LISTS packages)
  add_notices(${package} ${packaged}/${package}/*)
endforeach()
string(APPEND notices "## The Human Phenotype Ontology\n\nvarfed uses the Human Phenotype Ontology "
       "and its annotations, release 2025-01-16, by the Human Phenotype Ontology Consortium and the "
       "Monarch Initiative. Its licence is at https://hpo.jax.org/app/license.\n")
file(WRITE ${PROJECT_BINARY_DIR}/licenses.txt "${notices}")
