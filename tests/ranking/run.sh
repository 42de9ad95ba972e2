#!/usr/bin/env bash
# run.sh [--fit], from ./dev ranking. Builds the packs that the solved cases are ranked with.
set -euo pipefail
exome=$VARFED_DATA/exome
mkdir -p build/packs

pack() {
  build/native/varfed pack build --genome "$exome/genome.fa.gz" --genes "$exome/genes.gff3.gz" \
    --gene-table "$VARFED_DATA/cnv/annotation/genes.tsv.gz" \
    --frequencies "$exome/gnomad_common.grch38.vcf.gz" -o "build/packs/$1.vfpack" "${@:2}" >&2
}

pack solved
if [ "${1:-}" = --fit ]; then
  exec build/native/solved_cases fit "$VARFED_DATA" build/packs/solved.vfpack "$VARFED_HPO"
fi
pack solved-clinvar --clinvar "$exome/clinvar_2020.two_stars.grch38.vcf.gz"
build/native/solved_cases report "$VARFED_DATA" build/packs/solved{,-clinvar}.vfpack
