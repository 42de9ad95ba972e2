// The command, the packs and the tables from which the bundled models are made.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

import { commonDeletions, type PackName, phylopTable } from "./recipes.ts";

const folder = "build/models";
export const work = (name: string) => join(folder, name);

export const data = (name: string) =>
  name === commonDeletions ? work(name) : join(process.env.VARFED_DATA ?? "../shared/data", name);

export const varfed = (...args: string[]) =>
  execFileSync(process.env.VARFED_COMMAND ?? "build/native/varfed", args, {
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 29,
  });

/** The cells of the named columns, for each row of a TSV. */
export function columnsOf(tsv: string, ...names: string[]): string[][] {
  const [header = [], ...rows] = tsv
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));
  const places = names.map((name) => header.indexOf(name));
  return rows.map((row) => places.map((place) => row[place] ?? ""));
}

const readTable = (name: string) => gunzipSync(readFileSync(data(name))).toString();

function writeTable(name: string, rows: (string | number | undefined)[][]): string {
  writeFileSync(work(name), rows.map((row) => `${row.join("\t")}\n`).join(""));
  return work(name);
}

/** The table's phyloP column as a track, so that training sees the rounding that scoring will. */
function phylopTrack(): string {
  const rows = columnsOf(readTable(phylopTable), "chrom", "pos", "phyloP100");
  const bySite = new Map(rows.map((row) => [row.slice(0, 2).join(), row]));
  const records = [...bySite.values()].map(([chrom, pos, value]) => [
    chrom,
    Number(pos) - 1,
    pos,
    value,
  ]);
  return writeTable("phylop.bedGraph", records);
}

export const packPath = (name: PackName) => work(`${name}.vfpack`);

export function prepare(): void {
  mkdirSync(folder, { recursive: true });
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
  writeTable(commonDeletions, [["chrom", "start", "end", "label"], ...common]);

  const build = (path: string, genes: string, ...more: string[]) =>
    varfed(
      ...["pack", "build", "--genome", data("grch37/genome.fa.gz"), "--genes", data(genes)],
      ...["--gene-table", data("cnv/annotation/genes.tsv.gz"), ...more, "-o", path],
    );
  const genes = "grch37/genes.gff3.gz";
  build(packPath("genes"), genes);
  build(packPath("phylop"), genes, "--track", `phyloP100=${phylopTrack()}`);
  build(packPath("refseq"), "grch37/dialects/hg19_refFlat.txt.gz");
}
