// Runs the built command for the tests, and finds the real data.
import { equal } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");
export const command = process.env.VARFED_COMMAND ?? join(root, "build/native/varfed");

const dataFolder = resolve(root, process.env.VARFED_DATA ?? "../shared/data");
export const data = (relative: string) => join(dataFolder, relative);

/** Options for a test that needs the real data: it always runs in CI. */
export const realData = {
  skip: !process.env.CI && !existsSync(data("grch37")) && "skipped: no real data in $VARFED_DATA",
};

export function run(program: string, args: string[], input?: string | Buffer) {
  const result = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 2 ** 29 });
  if (result.error) throw result.error;
  return result;
}

/** Runs varfed, whatever comes of it. */
export const attempt = (args: string[], input?: string | Buffer) => run(command, args, input);

/** Runs varfed, expects success, and returns its standard output. */
export function varfed(args: string[], input?: string | Buffer) {
  const { status, stdout, stderr } = attempt(args, input);
  equal(status, 0, `varfed ${args.join(" ")}\n${stderr}`);
  return stdout;
}

const scratchFolders: string[] = [];
process.on("exit", () => {
  for (const folder of scratchFolders) rmSync(folder, { recursive: true, force: true });
});

/** A new folder that goes when the tests end. Returns a function that names, or writes, a file. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "varfed-"));
  scratchFolders.push(folder);
  return (name = "", content?: string | Uint8Array) => {
    const path = join(folder, name);
    if (content !== undefined) writeFileSync(path, content);
    return path;
  };
}

/** The rows of a TSV with one header line. */
export function rows(tsv: string): Record<string, string>[] {
  const [names = [], ...lines] = tsv
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => line.split("\t"));
  return lines.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at] ?? ""])));
}

/** A pack that all tests share, built again only when the command is newer. */
export function sharedPack(name: string, sources: string[]) {
  const path = join(root, "build/packs", `${name}.vfpack`);
  if (!existsSync(path) || statSync(path).mtimeMs < statSync(command).mtimeMs) {
    mkdirSync(join(root, "build/packs"), { recursive: true });
    varfed(["pack", "build", ...sources, "-o", path]);
  }
  return path;
}

/** The real GRCh37 data: sequence, genes, gene constraint, and phyloP for three genes. */
export const realPack = () =>
  sharedPack("grch37", [
    ...["--genome", data("grch37/genome.fa.gz")],
    ...["--genes", data("grch37/genes.gff3.gz")],
    ...["--track", `phyloP100=${data("grch37/phyloP100way.three_genes.bw")}`],
    ...["--gene-table", data("cnv/annotation/genes.tsv.gz")],
  ]);

/** The real half of a GRCh38 exome, with gene constraint, common variants and ClinVar. */
export const exomePack = () =>
  sharedPack("exome-known", [
    ...["--exome", "--genome", data("exome/genome.fa.gz")],
    ...["--genes", data("exome/genes.gff3.gz")],
    ...["--gene-table", data("cnv/annotation/genes.tsv.gz")],
    ...["--frequencies", data("exome/gnomad_common.grch38.vcf.gz")],
    ...["--clinvar", data("exome/clinvar_2020.two_stars.grch38.vcf.gz")],
  ]);
