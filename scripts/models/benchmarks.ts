// The data and options of `varfed evaluate` for each benchmark in research/learners.md.
import { buildPack, columnsOf, data, readTable, writeTable } from "./workshop.ts";

const panel = "snv/clinvar_panel.grch37.tsv.gz";
const manyFeatures = "snv/many_features.grch37.tsv.gz";
const phylop = "snv/clinvar_phylop100.grch37.tsv.gz";

/** All but ClinGen's, which are curated from the same cases as the labels. */
const geneColumns = [
  ...["pli", "loeuf", "pnull", "phaplo", "ptriplo", "ohnolog_strict", "tf", "crispr_kbm7"],
  ...["humap2_conf1", "gtex_v4_mean", "gtex_v4_min"],
];

const cellsOf = (name: string) =>
  readTable(name)
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));

/** Returns a function that gives a position's distances from the nearest donor and acceptor. */
function spliceDistances() {
  const transcripts = Map.groupBy(cellsOf("grch37/dialects/hg19_refFlat.txt.gz"), ([gene]) => gene);
  const numbers = (list = "") => list.split(",").filter(Boolean).map(Number);
  const nearest = (distances: number[]) =>
    distances.toSorted((a, b) => Math.abs(a) - Math.abs(b))[0] ?? "NA";
  return (gene: string, position: number) => {
    // Each is 1 at an intron's outermost base, and 0 at the exon's.
    const sides = (transcripts.get(gene) ?? []).map((cells) => {
      const left = numbers(cells[10])
        .slice(0, -1)
        .map((end) => position - end);
      const right = numbers(cells[9])
        .slice(1)
        .map((start) => start + 1 - position);
      return cells[3] === "+" ? [left, right] : [right, left];
    });
    return [0, 1].map((side) => nearest(sides.flatMap((both) => both[side] ?? [])));
  };
}

/**
 * Most of these tables' rows lie where the pack has no sequence, so they are read as feature tables,
 * with each gene's numbers and splice distances joined on. `disputed` marks the rows that the panel
 * labels the other way.
 */
function withGenes(name: string): string[] {
  const genes = columnsOf(readTable("cnv/annotation/genes.tsv.gz"), "symbol", ...geneColumns);
  const byGene = new Map(genes.map(([symbol, ...values]) => [symbol, values]));
  const allele = (cells: string[]) => cells.slice(0, 4).join();
  const panelLabels = new Map(cellsOf(panel).map((cells) => [allele(cells), cells[4]]));
  const distances = spliceDistances();
  const [header = [], ...rows] = cellsOf(name);
  const joined = rows.map((cells) => {
    const gene = cells[header.indexOf("gene")] ?? "";
    return [
      ...cells,
      ...(byGene.get(gene) ?? geneColumns.map(() => "NA")),
      ...distances(gene, Number(cells[1])),
      (panelLabels.get(allele(cells)) ?? cells[4]) === cells[4] ? "no" : "yes",
    ];
  });
  const added = [...geneColumns, "from_donor", "from_acceptor", "disputed"];
  return [writeTable("with-genes.tsv", [[...header, ...added], ...joined]), "--ignore", "disputed"];
}

const besideCadd = ["--compare", "peer_cadd_raw"];

export const benchmarks = {
  many_features: () => [data(manyFeatures), ...besideCadd],
  many_features_with_genes: () => [...withGenes(manyFeatures), ...besideCadd],
  clinvar_panel: () => [
    data(panel),
    "--pack",
    buildPack("genes", "grch37/genes.gff3.gz"),
    "--groups",
    "constraint",
  ],
  clinvar_phylop100: () => withGenes(phylop),
  clinvar_phylop100_undisputed: () => [...withGenes(phylop), "--where", "disputed=no"],
};
