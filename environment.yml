# The compilers and libraries. ./dev creates this environment in the user's cache folder.
name: varfed
channels:
  - conda-forge
  - nodefaults
dependencies:
  - emscripten=4.0.9
  - clangxx=21
  - gxx=14.4
  - cmake=4.4
  - ninja=1.13
  - ccache=4
  - nodejs=24.16
  - eigen=5.0.1
  - nlohmann_json=3.12
  - fast_float=8
  - zlib=1.3.2
  - libdeflate=1.26
  - benchmark=1.9.5
  - gtest=1.18
  - libsodium=1.0.22
  - cli11=2.7
  - libboost-headers=1.91
  - libcurl=8.23
  - openssl=3.6
  # The oldest glibc that the release runs on, which is that of RHEL 8.
  - sysroot_linux-64=2.28
