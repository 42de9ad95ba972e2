#!/usr/bin/env bash
# Reruns the experiments on $VARFED_DATA, or only those named, as in `run.sh headline`.
# The reports land in build/experiments. A run that was stopped goes on from where it was.
set -euo pipefail
cd "$(dirname "$0")/.."
VARFED_DATA=$(realpath "${VARFED_DATA:-../shared/data}")
export VARFED_DATA VARFED_PACKS=$PWD/build/experiments
varfed=${VARFED_COMMAND:-build/native/varfed}
[ -n "${VARFED_COMMAND:-}" ] || ./dev native varfed
mkdir -p "$VARFED_PACKS"

annotation=$VARFED_DATA/cnv/annotation
pack=("$varfed" pack build --genome "$VARFED_DATA/grch37/genome.fa.gz" --gene-table "$annotation/genes.tsv.gz")
"${pack[@]}" --genes "$VARFED_DATA/grch37/genes.gff3.gz" -o "$VARFED_PACKS/snvs.vfpack"

# Deletions need every gene's exons, and the federated paper's regions.
for track in regulatory=ensembl_regulatory ctcf=ctcf_h1 recombination=recombination_hapmap_10kb \
  har lad ucne gaps cpg=cpg_islands; do
  pack+=(--track "${track%=*}=$annotation/${track#*=}.grch37.tsv.gz")
done
"${pack[@]}" --genes "$VARFED_DATA/grch37/dialects/hg19_refFlat.txt.gz" \
  --gene-network "$annotation/string_v12_edges.tsv.gz" -o "$VARFED_PACKS/deletions.vfpack"

[ $# -gt 0 ] || set -- study headline grid federated defaults noise-settings fathmm-xf
for name in "$@"; do
  [ "$name" != study ] || ./dev run node scripts/models/by_folds.ts "$VARFED_PACKS/start.vfmodel"
  "$varfed" simulate --experiment "research/experiments/$name.json" -o "build/experiments/$name"
done
