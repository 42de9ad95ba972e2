#!/usr/bin/env bash
# Installs each program that is missing, from the Debian package of its name in lower case.
# PROGRAM=PACKAGE names another package.
set -euo pipefail

missing=()
for wanted in "$@"; do
  package=${wanted#*=}
  command -v "${wanted%=*}" >/dev/null || missing+=("${package,,}")
done
[ ${#missing[@]} -gt 0 ] || exit 0

if ! command -v apt-get >/dev/null; then
  echo "Install these with your system's package manager, then run this again: ${missing[*]}" >&2
  exit 1
fi
echo "Installing ${missing[*]} with apt-get" >&2
as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
