#!/usr/bin/env bash
# After ./dev build: writes build/site, the page that ./dev start serves. Where $VARFED_DATA exists,
# partial packs made from it lie beside the page.
set -euo pipefail
cd "$(dirname "$0")/.."
varfed=${VARFED_COMMAND:-dist/bin/varfed}
data=${VARFED_DATA:-../shared/data}
offered=()

# partial_pack BUILD FOLDER OPTION...
partial_pack() {
  local pack=build/packs/$1-partial.vfpack
  [ -d "$data/$2" ] || return 0
  mkdir -p build/packs
  [ "$pack" -nt "$varfed" ] ||
    "$varfed" pack build --genome "$data/$2/genome.fa.gz" --genes "$data/$2/genes.gff3.gz" \
      --gene-table "$data/cnv/annotation/genes.tsv.gz" \
      --frequencies "$data/exome/gnomad_common.${1,,}.vcf.gz" "${@:3}" -o "$pack"
  offered+=(--pack "$pack")
}
partial_pack GRCh38 exome --clinvar "$data/exome/clinvar_2020.two_stars.grch38.vcf.gz"
partial_pack GRCh37 grch37

rm -rf build/site
cp -r dist/web build/site
[ ${#offered[@]} -eq 0 ] || "$varfed" publish build/site --page dist/web "${offered[@]}"
