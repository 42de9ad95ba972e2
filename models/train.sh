#!/usr/bin/env bash
# Trains the bundled models from $VARFED_DATA. The same data gives the same bytes. Run by ./dev models.
set -euo pipefail
varfed=${VARFED_COMMAND:-build/native/varfed}
data=$VARFED_DATA
work=build/models
mkdir -p $work

$varfed pack build --genome "$data/grch37/genome.fa.gz" --genes "$data/grch37/genes.gff3.gz" \
  --gene-table "$data/cnv/annotation/genes.tsv.gz" -o $work/grch37.vfpack

# Files are named richest first, which is the order in which the scorer tries them.
train() {
  local file=$1 name=$2
  shift 2
  echo "== $file" >&2
  $varfed train "$@" --pack $work/grch37.vfpack --name "$name" --report "$work/$file.json" \
    -o "models/$file.vfmodel"
}

small=("$data/snv/clinvar_panel.grch37.tsv.gz" "$data/vcf/clinvar_2016.macarthur.genomewide.vcf.gz"
  --classes coding,noncoding,indel --set trees=120 --set learning_rate=0.12 --set depth=5 --set l2=20
  --set column_share=0.25 --folds 3)
train 2-constraint constraint "${small[@]}" --groups constraint
train 3-sequence sequence "${small[@]}" --groups sequence
train 4-annotations annotations "${small[@]}" --groups annotations

deletions=("$data/cnv/clinvar_losses.grch37.tsv.gz" --match-lengths)
train 5-deletion-constraint constraint "${deletions[@]}" --groups deletion_genes,deletion_constraint
train 6-deletion-genes genes "${deletions[@]}" --groups deletion_genes
