// The packs and the labelled tables from which the bundled models are made.
import { buildPack, columnsOf, data, readTable, varfed, writeTable } from "./workshop.ts";

const allele = ["chrom", "pos", "ref", "alt"];

/**
 * Every phyloP value at hand as a track, so that training sees the rounding that scoring will.
 * The labels beside them are not used: of the first table's benign missense variants that the
 * panel has too, a quarter are pathogenic there.
 */
function phylopTrack(): string {
  const rows = [
    ...columnsOf(readTable("snv/clinvar_phylop100.grch37.tsv.gz"), "chrom", "pos", "phyloP100"),
    ...columnsOf(readTable("snv/phylop100_windows.grch37.tsv.gz"), "chrom", "pos", "phyloP100_0"),
  ];
  const bySite = new Map(
    rows.map(([chrom, pos, value]) => [[chrom, pos].join(), { chrom, end: Number(pos), value }]),
  );
  const sorted = [...bySite.values()].sort((a, b) => a.end - b.end);
  const byContig = [...Map.groupBy(sorted, ({ chrom }) => chrom).values()].flat();
  return writeTable(
    "phylop.bedGraph",
    byContig.map(({ chrom, end, value }) => [chrom, end - 1, end, value]),
  );
}

export function buildPacks() {
  const genes = "grch37/genes.gff3.gz";
  return {
    genes: buildPack("genes", genes),
    phylop: buildPack("phylop", genes, "--track", `phyloP100=${phylopTrack()}`),
    exome: buildPack("exome", "exome/genes.gff3.gz"),
    panel38: buildPack("panel38", "grch38/genes.gff3.gz"),
    /** Deletions need exons genome-wide, which only this has. */
    refseq: buildPack("refseq", "grch37/dialects/hg19_refFlat.txt.gz"),
  };
}

export type Packs = ReturnType<typeof buildPacks>;

const inProtein =
  /missense|synonymous|stop_|start_|frameshift|inframe|splice_(donor|acceptor)_variant/;

/**
 * ClinVar has five benign indels outside genes and a genome has tens of thousands, which the trees
 * would score as they do the usual labelled indel: high. So one in four of the benign SNVs there
 * gives its place to a generated indel, presumed benign.
 */
function generatedIndels(snvs: string[][]) {
  return snvs
    .filter(([terms = "", , , , , label]) => label === "0" && /stream|intergenic/.test(terms))
    .filter((_, row) => row % 4 === 0)
    .map(([, chrom, pos, ref = "", alt = ""], row) => {
      const changed = row % 2 === 0 ? "-" : ref + alt.repeat(1 + (row % 5));
      return [chrom, pos, ref, changed, 0];
    });
}

/** Likewise for RNA genes, where every labelled indel is pathogenic: insertions at even steps. */
function generatedInRnaGenes(pack: string) {
  const places = Array.from({ length: 6000 }, (_, step) => [
    ...[20, 100_000 + 10_000 * step],
    ...["-", "ACGT".slice(step % 4)],
  ]);
  const table = writeTable("insertions.tsv", [allele, ...places]);
  const described = varfed("features", table, "--pack", pack, "--groups", "alleles");
  return columnsOf(described, "consequence").flatMap(([terms = ""], row) =>
    terms.includes("non_coding") && !terms.includes("splice") ? [[...(places[row] ?? []), 0]] : [],
  );
}

/**
 * ClinVar's variants, less those in a protein that RefSeq has and the training pack lacks. They
 * would pass for non-coding, and teach that an indel between genes is pathogenic.
 */
export function smallVariants(packs: Packs): string {
  const rowsOf = (file: string, label: string) => {
    const described = (pack: string) =>
      columnsOf(
        varfed("features", data(file), "--pack", pack, "--groups", "alleles", "--keep", label),
        ...["consequence", ...allele, label],
      );
    const byRefseq = described(packs.refseq).map(([terms = ""]) => inProtein.test(terms));
    return described(packs.genes).filter(
      ([terms = ""], row) => terms !== "." && (inProtein.test(terms) || !byRefseq[row]),
    );
  };
  const panel = rowsOf("snv/clinvar_panel.grch37.tsv.gz", "label");
  const older = rowsOf("vcf/clinvar_2016.macarthur.genomewide.vcf.gz", "CLINICAL_SIGNIFICANCE");
  return writeTable("small-variants.tsv", [
    [...allele, "label"],
    ...[...panel, ...older].map((row) => row.slice(1)),
    ...generatedIndels(panel),
    ...generatedInRnaGenes(packs.genes),
  ]);
}

export function deletions(): string[] {
  const gnomad = columnsOf(
    readTable("cnv/gnomad_deletions.grch37.tsv.gz"),
    "chrom",
    "start",
    "end",
    "af",
  );
  const common = gnomad
    .filter((row) => Number(row[3]) >= 0.01)
    .map((row) => [...row.slice(0, 3), 0]);
  // Without its copy numbers, since one copy of X is not always a loss.
  const names = ["chrom", "start", "end", "label"];
  const losses = columnsOf(readTable("cnv/clinvar_losses.grch37.tsv.gz"), ...names);
  return [
    writeTable("clinvar-losses.tsv", [names, ...losses]),
    data("cnv/authors_deletions.grch37.tsv.gz"),
    writeTable("common-deletions.tsv", [names, ...common]),
  ];
}
