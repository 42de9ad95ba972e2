// Runs the command, and reads and writes the tables and packs in build/models.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const root = join(import.meta.dirname, "../..");

export const data = (name: string) =>
  join(process.env.VARFED_DATA ?? join(root, "../shared/data"), name);

export function work(name: string) {
  mkdirSync(join(root, "build/models"), { recursive: true });
  return join(root, "build/models", name);
}

export const varfed = (...args: string[]) =>
  execFileSync(process.env.VARFED_COMMAND ?? join(root, "build/native/varfed"), args, {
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
  if (places.includes(-1)) throw new Error(`a table lacks one of ${names.join(", ")}`);
  return rows.map((row) => places.map((place) => row[place] ?? ""));
}

export const readTable = (name: string) => gunzipSync(readFileSync(data(name))).toString();

export function writeTable(name: string, rows: (string | number | undefined)[][]): string {
  writeFileSync(work(name), rows.map((row) => `${row.join("\t")}\n`).join(""));
  return work(name);
}

/** A pack of these gene models, with the genome in their folder and the gene table. */
export function buildPack(name: string, genes: string, ...more: string[]): string {
  const path = work(`${name}.vfpack`);
  const genome = genes.replace(/\/.*/, "/genome.fa.gz");
  varfed(
    ...["pack", "build", "--genome", data(genome), "--genes", data(genes)],
    ...["--gene-table", data("cnv/annotation/genes.tsv.gz"), ...more, "-o", path],
  );
  return path;
}

/** The figures for one kind of variant, as `varfed evaluate --json` writes them. */
export interface Subset {
  name: string;
  class: string;
  pathogenic: number;
  benign: number;
  auc: number | null;
  intervals: { auc: [number, number] };
  calls: Record<"pathogenic" | "benign", Record<"damaging" | "uncertain" | "tolerated", number>>;
  cautious?: { coverage: number } | null;
  compared: { name: string; auc: number }[];
}

export const subsetsOf = (report: string) => (JSON.parse(report) as { subsets: Subset[] }).subsets;

export function markdownTable(header: string[], rows: string[][]): string {
  const lines = [header, header.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
