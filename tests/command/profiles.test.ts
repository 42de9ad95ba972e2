// The protein profiles, through the command.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { test } from "node:test";
import { data, realData, realPack, rows, scratch, sharedPack, varfed } from "../support/command.ts";

const file = scratch();
const score = (input: string, ...options: string[]) => rows(varfed(["score", input, ...options]));

/** A VCF with one record for each INFO value, annotated in one tool's way. */
function annotated(key: string, format: string, entries: string[], alleles = "C\tT") {
  const header = [
    "##fileformat=VCFv4.2",
    `##INFO=<ID=${key},Number=.,Type=String,Description="Format: ${format}">`,
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO",
  ];
  const records = entries.map((entry) => `17\t100\t.\t${alleles}\t.\t.\t${key}=${entry}`);
  return file("annotated.vcf", [...header, ...records, ""].join("\n"));
}

const vep = "Consequence|SYMBOL|Feature|Protein_position|Amino_acids|CANONICAL";
const byVep = (...entries: string[]) => score(annotated("CSQ", vep, entries));

await test("with no pack, TP53 R175H is damaging and P72R is not", () => {
  const [hotspot, polymorphism] = byVep(
    "missense_variant|TP53|NM_000546.6|175|R/H|YES",
    "missense_variant|TP53|NM_000546.6|72|P/R|YES",
  );
  deepEqual([hotspot?.model, hotspot?.call], ["coding/profile", "damaging"]);
  equal(polymorphism?.call, "tolerated");
});

await test("a residue that does not match has no profile, and the next model scores it", () => {
  const results = byVep("missense_variant|TP53||175|K/E|", "missense_variant|NOSUCHGENE||175|R/H|");
  deepEqual(
    results.map((row) => row.model),
    ["coding/annotations", "coding/annotations"],
  );
});

await test("an annotation of another isoform finds the same residue", () => {
  const [usual, byLength, byOtherEntry] = byVep(
    "missense_variant|TP53||175|R/H|",
    "missense_variant|TP53|NM_001126115.2|43/261|R/H|",
    "missense_variant|TP53|NM_001126115.2|43|R/H|YES,missense_variant|TP53|NM_000546.6|175|R/H|",
  );
  deepEqual([byLength?.score, byOtherEntry?.score], [usual?.score, usual?.score]);
});

await test("an in-frame deletion is judged by its profile", () => {
  const input = annotated("CSQ", vep, ["inframe_deletion|CFTR||507-508|IF/I|"], "ATCT\tA");
  equal(score(input)[0]?.model, "indel/profile");
});

await test("a change scores alike on both builds and from annotations", realData, () => {
  const exome = sharedPack("tp53-lrg", [
    ...["--genome", data("grch38/genome.fa.gz"), "--genes", data("grch38/genes.gff3.gz")],
    ...["--gene-table", data("cnv/annotation/genes.tsv.gz")],
  ]);
  const [on37] = score(file("37.txt", "17-7578406-C-T"), "--pack", realPack());
  const [on38] = score(file("38.txt", "17-7675088-C-T"), "--pack", exome);
  const [named] = byVep("missense_variant|TP53||175|R/H|");
  equal(on37?.hgvs_p, "p.Arg175His");
  deepEqual([on37.score, on38?.score], [named?.score, named?.score]);
});

await test("a missense change that weakens a splice site is judged by its bases", realData, () => {
  // BRCA1 c.5074G>A changes the last base of an exon.
  const [row] = score(file("edge.txt", "17-41219625-C-T"), "--pack", realPack());
  deepEqual([row?.hgvs_p, row?.model], ["p.Asp1692Asn", "coding/sequence"]);
  ok(Number(row?.score) > 0.5);
});

await test("a name may count along MANE's isoform or the older one, and says which", () => {
  const [mane, older] = score(file("names.txt", "MECP2 T170M\nMECP2 T158M\n"));
  deepEqual([mane?.model, older?.score], ["coding/profile", mane?.score]);
  match(older?.note ?? "", /isoform of 486 residues/);
});
