#!/usr/bin/env bash
# Fits models/human.vfprofiles from $VARFED_DATA and Debian's copy of Swiss-Prot. It takes about ten
# minutes of processor time and 4 GB of memory. Delete build/profiles to search again.
set -euo pipefail
cd "$(dirname "$0")/../.."
data=$(realpath "${VARFED_DATA:-../shared/data}")
varfed=$PWD/build/native/varfed
output=$PWD/models/human.vfprofiles
swissprot=/usr/share/metastudent-data/dataset_201401

if ! hash diamond blastdbcmd || [ ! -d $swissprot ]; then
  echo "Install Debian's diamond-aligner, ncbi-blast+ and metastudent-data first." >&2
  exit 1
fi
mkdir -p build/profiles
cd build/profiles
gzip -dc "$data/protein/proteome.fa.gz" >proteome.fa

# search DATABASE OPTION...
search() {
  diamond makedb --quiet --in "$1.fa" -d "$1"
  diamond blastp --quiet --sensitive -c 1 -q proteome.fa -d "$1" -o hits.part "${@:2}"
  mv hits.part "$1.tsv"
}

if [ ! -e homologues.tsv ]; then
  {
    for part in BPO CCO MFO; do blastdbcmd -db $swissprot/$part/goasp.fasta -entry all -outfmt %s; done
    grep -v '^>' proteome.fa
  } | awk '!seen[$0]++ { print ">" ++count; print }' >homologues.fa
  search homologues -k 600 -e 1e-3 -b 1 --outfmt 6 qseqid qstart btop
fi
[ -e proteome.tsv ] || search proteome -k 40 -e 1e-5 --outfmt 6 qseqid qstart btop sseqid sstart

"$varfed" pack build --genome "$data/exome/genome.fa.gz" --genes "$data/exome/genes.gff3.gz" -o mane.vfpack
xz -dc "$data/protein/mammals.txt.xz" |
  "$varfed" profiles proteome.fa "$data/protein/mammals.species.txt" - homologues.tsv proteome.tsv \
    --pack mane.vfpack -o "$output"
