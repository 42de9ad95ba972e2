import { equal, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { data, realData, realPack, rows, sharedPack, varfed } from "../support/command.ts";

const annotation = (name: string) => data(`cnv/annotation/${name}.tsv.gz`);
const table = (path: string) => rows(gunzipSync(readFileSync(path)).toString());
const authors = data("cnv/authors_deletions.grch37.tsv.gz");

const tracks = {
  regulatory: "ensembl_regulatory",
  ctcf: "ctcf_h1",
  recombination: "recombination_hapmap_10kb",
  har: "har",
  lad: "lad",
  ucne: "ucne",
  gaps: "gaps",
  cpg: "cpg_islands",
  exons: "refseq_exons",
};
const pack = () =>
  sharedPack("deletions", [
    ...["--genome", data("grch37/genome.fa.gz")],
    ...["--genes", data("grch37/dialects/hg19_refFlat.txt.gz")],
    ...["--gene-table", annotation("genes"), "--gene-network", annotation("string_v12_edges")],
    ...Object.entries(tracks).flatMap(([name, file]) => [
      "--track",
      `${name}=${annotation(`${file}.grch37`)}`,
    ]),
  ]);

/** Undoes the features' log scale, which is straight between powers of two. */
const unscaled = (value: number) => 2 ** Math.floor(value) * (1 + (value % 1)) - 1;

await test("features agree with those that the paper's authors published", realData, () => {
  const key = (row: Record<string, string>, firstBase = 0) =>
    [row.chrom, Number(row.start) - firstBase, row.end].join();
  // Their benign rows were annotated at the wrong positions.
  const theirs = new Map(
    table(data("cnv/authors_features.tsv.gz"))
      .filter((row) => row.label === "1")
      .map((row) => [key(row, 1), row]),
  );
  const ours = rows(
    varfed(["features", authors, "--pack", pack(), "--keep", "start,end,label"]),
  ).filter((row) => row.label === "1" && theirs.has(key(row)));
  ok(ours.length > 3000);
  const same = (value: number) => value;
  const megabases = (value: number) => unscaled(value) / 1e6;
  for (const [their, our, convert, within, least] of [
    ["length_cnv", "genes_length", unscaled, 2, 0.99],
    ["n_genes", "genes_count", unscaled, 0.01, 0.95],
    ["ohnolog", "gene_ohnolog_strict_max", same, 0, 0.98],
    ["tf", "gene_tf_max", same, 0, 0.95],
    ["hars", "intervals_har_any", same, 0, 0.99],
    ["lads", "intervals_lad_any", same, 0, 0.99],
    ["ucne", "intervals_ucne_any", same, 0, 0.99],
    ["dist_cent", "intervals_gaps.centromere_distance", megabases, 0.01, 0.95],
  ] as const) {
    const agreeing = ours.filter((row) => {
      const value = convert(Number(row[`deletion_${our}`]));
      return Math.abs(value - Number(theirs.get(key(row))?.[their])) <= within;
    });
    ok(agreeing.length / ours.length >= least, `${their}: ${String(agreeing.length)} agree`);
  }
});

await test("a gene table fills the gaps in a panel's genes", realData, () => {
  const [start, end] = [18_900_000, 21_500_000];
  const listed = table(annotation("genes")).filter(
    (gene) =>
      gene.chrom === "22" && Number(gene.start_grch37) < end && Number(gene.end_grch37) > start,
  );
  const bed = `22\t${String(start)}\t${String(end)}\n`;
  const [row] = rows(varfed(["features", "-", "--pack", realPack()], bed));
  equal(unscaled(Number(row?.deletion_genes_count)), listed.length);
});

function auc(...args: string[]) {
  const report = varfed(["evaluate", ...args, "--pack", pack(), "--loco", "--json"]);
  return (JSON.parse(report) as { subsets: { auc: number }[] }).subsets[0]?.auc ?? 0;
}

await test("deletions on held-out chromosomes are told apart", realData, () => {
  const matched = auc(data("cnv/clinvar_losses.grch37.tsv.gz"), "--match-lengths");
  ok(matched >= 0.88, String(matched));
  const small = auc(authors);
  ok(small >= 0.97, String(small));
});
