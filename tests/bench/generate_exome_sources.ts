// Writes GENERATED sources of an exome pack, at the size of the public ones, around MANE's real
// exons. The bases, classes, diseases and frequencies mean nothing. They take 2 GB.
//   node tests/bench/generate_exome_sources.ts FOLDER
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { data } from "../support/command.ts";
import { below, Output, uniform, writeGenome, type Bases } from "./generated.ts";

const clinvarRecords = 4_500_000;
/** dbSNP 151 has 37 million common variants. Only those near exons are written here. */
const basesForEachCommonVariant = 80;

const features = gunzipSync(readFileSync(data("exome/genes.gff3.gz")))
  .toString()
  .split("\n")
  .map((line) => line.split("\t"))
  .map(([chrom, , type, start, end, , strand]) => {
    return { chrom, type, start: Number(start) - 1, end: Number(end), reverse: strand === "-" };
  });
const codingBases = features
  .filter(({ type }) => type === "CDS")
  .reduce((sum, { start, end }) => sum + end - start + 40, 0);

/** A record of which one in twelve is a deletion. */
function record(chrom: string, bases: Bases, place: number, id: string, info: string) {
  const base = bases.at(place);
  const other = "ACGT".replace(base, "").charAt(below(3));
  const [ref, alt] = below(12) === 0 ? [base + bases.at(place + 1), base] : [base, other];
  return [chrom, place + 1, id, ref, alt, ".", ".", info].join("\t");
}

function clinvarInfo(gene: number) {
  const draw = below(100);
  const significance =
    draw < 8 ? "Pathogenic" : draw < 42 ? "Likely_benign" : "Uncertain_significance";
  const disease =
    below(2) === 0 ? "not_provided" : `Generated_disease_${String(gene)}_type_${String(below(2))}`;
  return (
    (below(5) === 0 ? "AF_EXAC=0.0001;" : "") +
    `CLNDN=${disease};CLNREVSTAT=criteria_provided,_single_submitter;CLNSIG=${significance}` +
    (below(3) === 0 ? "" : `;RS=${String(1 + below(2_500_000_000))}`)
  );
}

const header = ["##fileformat=VCFv4.1", "##source=generated at random", "##reference=GRCh38"];
const columns = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO";
const clinvar = new Output("generated.clinvar.vcf");
const common = new Output("generated.common.vcf");
clinvar.lines([...header, columns]);
common.lines([...header, columns]);

writeGenome(({ name }, bases) => {
  const own = features.filter(({ chrom }) => chrom === name);
  for (const { start, end, reverse } of own.filter(({ type }) => type === "exon")) {
    for (const place of [start - 1, end]) bases.set(place, reverse ? "C" : "G");
  }
  const classified = [];
  const frequent = [];
  let gene = 0;
  for (const { type, start, end } of own) {
    if (type === "gene") gene++;
    const width = end - start + (type === "CDS" ? 40 : 400);
    const places = (count: number, first: number) =>
      Array.from({ length: Math.floor(count + uniform()) }, () => first + below(width));
    if (type === "CDS") {
      for (const place of places((width * clinvarRecords) / codingBases, start - 20)) {
        // One in fifty lies deep in an intron.
        const moved = below(50) === 0 ? place + below(5000) : place;
        const id = String(1 + below(5_000_000));
        classified.push(record(name, bases, moved, id, clinvarInfo(gene)));
      }
    } else if (type === "exon") {
      for (const place of places(width / basesForEachCommonVariant, start - 200)) {
        const id = `rs${String(1 + below(800_000_000))}`;
        frequent.push(record(name, bases, place, id, `AF=${uniform().toFixed(4)}`));
      }
    }
  }
  clinvar.lines(classified);
  common.lines(frequent);
}, false);
