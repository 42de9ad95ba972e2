#!/usr/bin/env bash
# Reruns both papers' experiments on $VARFED_DATA, or only those named, as in `run.sh headline`.
# The reports land in build/experiments. A run that was stopped goes on from where it was.
set -euo pipefail
cd "$(dirname "$0")/.."
export VARFED_DATA
VARFED_DATA=$(realpath "${VARFED_DATA:-../shared/data}")
export VARFED_PACK=$PWD/build/experiments/grch37.vfpack
varfed=${VARFED_COMMAND:-build/native/varfed}
[ -n "${VARFED_COMMAND:-}" ] || ./dev native varfed
mkdir -p build/experiments

"$varfed" pack build --genome "$VARFED_DATA/grch37/genome.fa.gz" \
  --genes "$VARFED_DATA/grch37/genes.gff3.gz" \
  --gene-table "$VARFED_DATA/cnv/annotation/genes.tsv.gz" -o "$VARFED_PACK"

[ $# -gt 0 ] || set -- experiments/*.json
for name in "$@"; do
  name=$(basename "$name" .json)
  "$varfed" simulate --experiment "experiments/$name.json" -o "build/experiments/$name"
done
