#!/usr/bin/env bash
# Runs clang-tidy on one file, unless it has passed with the same headers, flags and checks.
set -euo pipefail
file=$1

flags=(-std=c++20 -I. -Icore -Inative -Itests
  '-DVARFED_VERSION="0"' -isystem build/native/_deps/libbigwig-src -DNOCURL)
if [[ $file == wasm/* ]]; then
  sysroot=$(em-config CACHE)/sysroot
  flags+=(--target=wasm32-unknown-emscripten "--sysroot=$sysroot" -fwasm-exceptions -msimd128
    -isystem "$sysroot/include/c++/v1" -isystem "$sysroot/include/compat"
    -isystem build/wasm/include)
else
  flags+=("--sysroot=$VARFED_ENV/x86_64-conda-linux-gnu/sysroot" --target=x86_64-conda-linux-gnu
    "--gcc-toolchain=$VARFED_ENV" -isystem "$VARFED_ENV/include" -isystem "$VARFED_ENV/include/eigen3")
fi

# Library headers are covered by the environments' names, which are hashes.
own_files=$(clang++ --no-default-config -MM -MG -nostdinc -nostdinc++ -I. -Icore -Inative -Itests "$file" |
  grep -oE '(core|research|native|wasm|tests)/[^ ]+\.[ch]pp')
key=$({ echo "$VARFED_ENV $VARFED_TOOLS" && cat "$0" .clang-tidy tests/.clang-tidy $own_files; } | sha256sum)
passed=$VARFED_CACHE/tidy/${key%% *}
[ -e "$passed" ] && exit 0

"$VARFED_TOOLS/bin/clang-tidy" --quiet "$file" -- "${flags[@]}" \
  2> >(grep -v 'warnings\? generated' >&2)
mkdir -p "${passed%/*}"
touch "$passed"
