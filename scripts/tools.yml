# Tools that cannot share environment.yml's environment, where Emscripten pins older ones:
# its binaryen cannot link at -O2, and clang-tidy before 22 spends its time in system headers.
name: varfed-tools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binaryen=121
  - clang-tools=22.1
  - clang-22=22.1 # for the built-in headers that clang-tidy reads
  - clang-format=22.1
  - ruff
  - mypy
