// The labelled missense and in-frame changes. Most lie where the packs have no sequence, and the
// profile model reads none, so they are written as a VCF that carries its own annotations.
import type { Packs } from "./sources.ts";
import { columnsOf, data, readTable, varfed, writeTable } from "./workshop.ts";

export const missenseTable = "protein/clinvar_2025_missense.grch38.tsv.gz";

const format = "Consequence|SYMBOL|Feature|Protein_position|Amino_acids|HGVSp";
const header = [
  ["##fileformat=VCFv4.2"],
  [`##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: ${format}">`],
  ['##INFO=<ID=CLNSIG,Number=1,Type=String,Description="The label">'],
  ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"],
];

function record([chrom, pos, ref, alt]: string[], pathogenic: boolean, annotation: string[]) {
  const label = pathogenic ? "Pathogenic" : "Benign";
  return [chrom, pos, ".", ref, alt, ".", ".", `CLNSIG=${label};CSQ=${annotation.join("|")}`];
}

/** The three bases of MANE's exons beside each intron, as "chrom,pos". */
function exonEdges(): Set<string> {
  const exons = readTable("exome/genes.gff3.gz")
    .split("\n")
    .map((line) => line.split("\t"))
    .filter((cells) => cells[2] === "exon");
  const edges = new Set<string>();
  for (const transcript of Map.groupBy(exons, (cells) => cells[8]).values()) {
    const chrom = transcript[0]?.[0]?.replace("chr", "");
    const sorted = (column: number) =>
      transcript.map((cells) => Number(cells[column])).sort((a, b) => a - b);
    const firsts = [
      ...sorted(3).slice(1),
      ...sorted(4)
        .slice(0, -1)
        .map((end) => end - 2),
    ];
    for (const first of firsts) {
      for (const step of [0, 1, 2]) edges.add([chrom, first + step].join());
    }
  }
  return edges;
}

function missenseRecords() {
  const edges = exonEdges();
  const names = ["label", "gene", "protein", "aa_pos", "aa_ref", "aa_alt"];
  return columnsOf(readTable(missenseTable), ...names, "chrom", "pos", "ref", "alt").map(
    ([label, gene = "", protein = "", position = "", from = "", to = "", ...allele]) => {
      const atEdge = edges.has(allele.slice(0, 2).join());
      const terms = `missense_variant${atEdge ? "&splice_region_variant" : ""}`;
      return record(allele, label === "1", [terms, gene, protein, position, `${from}/${to}`, ""]);
    },
  );
}

/** From both builds, once for each change to a protein, and never where the sources disagree. */
function inFrameRecords(packs: Packs) {
  const sources = [
    ["exome/clinvar_2020.two_stars.grch38.vcf.gz", packs.exome, "CLNSIG"],
    ["exome/clinvar_2020.two_stars.grch38.vcf.gz", packs.panel38, "CLNSIG"],
    ["vcf/clinvar_2016.macarthur.genomewide.vcf.gz", packs.genes, "CLINICAL_SIGNIFICANCE"],
  ] as const;
  const found = sources.flatMap(([file, pack, key]) => {
    const options = [data(file), "--pack", pack];
    const labels = columnsOf(
      varfed("features", ...options, "--groups", "alleles", "--keep", key),
      key,
    );
    const names = ["consequence", "gene", "transcript", "hgvs_p", "chrom", "pos", "ref", "alt"];
    return columnsOf(varfed("score", ...options), ...names).flatMap(
      ([terms = "", gene = "", transcript = "", change = "", ...allele], row) => {
        const label = labels[row]?.[0] ?? "";
        const known = /^((likely.)?(pathogenic|benign)\W?)+$/i.test(label);
        const pathogenic = /pathogenic/i.test(label);
        if (!terms.startsWith("inframe") || !known || pathogenic === /benign/i.test(label))
          return [];
        const annotation = [terms, gene, transcript, "", "", change];
        return [
          { name: `${gene} ${change}`, pathogenic, cells: record(allele, pathogenic, annotation) },
        ];
      },
    );
  });
  return [...Map.groupBy(found, ({ name }) => name).values()].flatMap(([first, ...others]) =>
    first && others.every(({ pathogenic }) => pathogenic === first.pathogenic) ? [first.cells] : [],
  );
}

/** The missense rows come first, in their table's order. */
export const proteinChanges = (packs: Packs) =>
  writeTable("protein-changes.vcf", [...header, ...missenseRecords(), ...inFrameRecords(packs)]);
