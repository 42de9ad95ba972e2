#!/usr/bin/env bash
# After ./dev build: writes an archive of the command with its libraries, the page and the manual,
# into the folder $1 (default dist), and prints its path.
set -euo pipefail
folder=$(realpath "${1:-$(dirname "$0")/../dist}")
cd "$(dirname "$0")/.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
name="varfed-$(build/native/varfed --version | grep -o '[0-9][0-9.]*')-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)"

cmake --install build/native --prefix "$stage/$name" >/dev/null
# The C++ library comes with 20 MB of debugging symbols.
llvm-strip --strip-debug "$stage/$name"/lib/varfed/libstdc++.so.*.*.*
cp -r dist/web dist/varfed.html docs LICENSE README.md CHANGELOG.md "$stage/$name/"
# The pages that the manual links to.
find models research \( -name '*.md' -o -name '*.svg' \) -exec cp --parents {} "$stage/$name/" \;
(cd "$stage/$name" && find . -type f -print0 | sort -z | xargs -0 sha256sum) >"$stage/SHA256SUMS"
mv "$stage/SHA256SUMS" "$stage/$name/"

# No times, owners or order of the disk: the same files give the same archive.
tar -C "$stage" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -c "$name" |
  gzip --no-name >"$folder/$name.tar.gz"
echo "$folder/$name.tar.gz"
