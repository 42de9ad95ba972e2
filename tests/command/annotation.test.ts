// What score, features and train share: the build check, and where an allele's annotation comes from.
import { deepEqual, equal, match } from "node:assert/strict";
import { test } from "node:test";

import { attempt, data, realData, realPack, rows, scratch, varfed } from "../support/command.ts";

const file = scratch();
const coding = `ATG${"GCTCGAAAGTTCCAT".repeat(12)}TAA`;
const bases = "ACGTTGCAAC".repeat(30) + coding + "CATG".repeat(80) + "N".repeat(200);
const gene = (contig: string, name: string, first: number, last: number) =>
  ["exon", "CDS"].map(
    (type) =>
      `${contig}\t.\t${type}\t${first}\t${last}\t.\t+\t0\t` +
      `gene_id "${name}"; transcript_id "${name}.1"; gene_name "${name}";\n`,
  );
const genes = [...gene("1", "OUTER", 301, 486), ...gene("1", "INNER", 331, 486)];
const vcf = (...lines: string[]) => lines.join("\n").replaceAll(" ", "\t") + "\n";
const columns = "#CHROM POS ID REF ALT QUAL FILTER INFO";
const longDeletion = `1 320 . ${bases.slice(319, 390)} ${bases[319]} . .`;

const pack = file("toy.vfpack");
varfed([
  ...["pack", "build", "-o", pack],
  ...["--genome", file("toy.fa", `>1\n${bases}\n>2\n${bases}\n>MT\n${bases}\n`)],
  ...["--genes", file("toy.gtf", genes.join(""))],
  ...["--frequencies", file("sites.vcf", vcf(columns, `${longDeletion} AF=0.25`))],
]);
const score = (input: string, ...options: string[]) =>
  rows(varfed(["score", "-", "--pack", pack, ...options], input));
const scoreReal = (input: string) => attempt(["score", "-", "--pack", realPack()], input);

test("score, features and train judge the build alike, and leave the mitochondrion out", () => {
  const lines = (contig: string, count: number, fits: boolean) =>
    Array.from({ length: count }, (_, index) => {
      const others = "ACGT".replace(bases.charAt(300 + index), "");
      return `${contig} ${301 + index} ${fits ? bases[300 + index] : others[0]} ${others[1]} ${index % 2}`;
    });
  for (const [contig, status] of [
    ["chrM", 0],
    ["2", 1],
  ] as const) {
    const table = vcf(
      "chrom pos ref alt label",
      ...lines("1", 50, true),
      ...lines(contig, 30, false),
    );
    const input = file("labelled.tsv", table);
    for (const command of ["score", "features", "train"]) {
      const { stderr } = attempt([command, input, "--pack", pack, "-o", file(`${command}.out`)]);
      equal(/another build/.test(stderr), status === 1, `${command} ${contig}: ${stderr}`);
    }
  }
});

test(
  "##reference stops a file of another build, unless contig lengths correct it",
  realData,
  () => {
    const record = [columns, "17 41258504 . A C . . ."];
    const stale = "##reference=file:///genomes/Homo_sapiens_assembly38.fasta";
    match(scoreReal(vcf(stale, ...record)).stderr, /is on GRCh38, going by the reference/);
    equal(scoreReal(vcf(stale, "##contig=<ID=17,length=81195210>", ...record)).status, 0);
  },
);

test("a long deletion has no call where its REF cannot be checked", () => {
  const [row] = score(vcf(columns, `1 850 . ${"ACGT".repeat(20)} A . . .`));
  deepEqual([row?.score, row?.call], [".", "."]);
  match(row?.note ?? "", /to check REF/);
});

test("a long deletion has the pack's frequency, spelt out or not", () => {
  const found = score(vcf(columns, `${longDeletion} .`, "1 320 . N <DEL> . . END=390"));
  deepEqual(
    found.map((row) => row.population_af),
    ["0.25", "0.25"],
  );
});

test("annotations serve where the pack has no sequence, no contig or no gene", () => {
  const header =
    '##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|Consequence|SYMBOL">';
  const places = ["1 307 . C", "1 900 . C", "7 5 . C", "2 307 . C", "1 307 . A"];
  const records = places.map((place) => `${place} T . . CSQ=T|stop_gained|CSQ`);
  deepEqual(
    score(`${header}\n${vcf(columns, ...records)}`).map((row) => [row.gene, row.score !== "."]),
    [
      ["OUTER", true],
      ["CSQ", true],
      ["CSQ", true],
      ["CSQ", true],
      ["OUTER", false],
    ],
  );
});

test("the summary counts the chosen sample's alleles alone", () => {
  const input = vcf(`${columns} FORMAT A B`, "1 307 . C T,G . . . GT 1/2 0/2");
  const { stderr } = attempt(["score", "-", "--pack", pack, "--sample", "B"], input);
  match(stderr, /^Scored 1 of 1 alleles[^]*\n1 not carried by the sample/);
});

test(
  "a deletion of coding sequence is never tolerated, and one of an intron may be",
  realData,
  () => {
    const deletion = (start: number, end: number) => `5 ${start} . N <DEL> . . END=${end}`;
    const input = vcf(columns, deletion(70220700, 70249800), deletion(70225000, 70225400));
    const [smn1, intron] = rows(scoreReal(input).stdout);
    deepEqual([smn1?.gene, smn1?.call, intron?.call], ["SMN1", "uncertain", "tolerated"]);
    match(smn1?.note ?? "", /coding sequence/);
  },
);

test("the bundled model scores what a lab's model did not learn, and says so", realData, () => {
  const model = file("lab.vfmodel");
  const panel = data("snv/phylop100_windows.grch37.tsv.gz");
  varfed(["train", panel, "--pack", realPack(), "--learner", "trees", "-o", model]);
  const input = "17-41258504-A-C\n7-117199644-ATCT-A\n";
  const [snv, indel] = rows(varfed(["score", "-", "--pack", realPack(), "--model", model], input));
  match(snv?.model ?? "", /^coding/);
  match(indel?.model ?? "", /^bundled:indel/);
  equal(indel?.score, rows(scoreReal(input).stdout)[1]?.score);
});

test("a VCF, and a TSV on request, say whose results they are and how they were made", () => {
  const input = vcf(`${columns} FORMAT A B`, "1 307 . C T . . . GT 0/1 1/1");
  for (const option of ["--provenance", "--format=vcf"]) {
    const written = varfed(["score", "-", "--pack", pack, "--sample", "B", option], input);
    match(written, /^##varfed_sample=B\n[^]*^##varfed_model=\w{16,}$/m);
  }
});

test("a row that cannot be scored has its genes, end and size, and a shared base names both", () => {
  const insertion = `1 334 . ${bases[333]} ${bases[333]}A . . .`;
  const records = ["1 250 . N <DUP> . . END=340", "1 305 . A G . . .", insertion];
  deepEqual(
    score(vcf(columns, ...records)).map((row) => [row.gene, row.other_genes, row.end, row.size]),
    [
      ["OUTER&INNER", ".", "340", "90"],
      ["OUTER", ".", ".", "."],
      ["OUTER", "INNER", ".", "."],
    ],
  );
});
