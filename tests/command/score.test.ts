// The score command on a small generated genome. score-real.test.ts has the real files.
import { deepEqual, equal, match, notEqual } from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { attempt, command, rows, run, scratch, varfed } from "../support/command.ts";

const file = scratch();
const bases = "ACGTTGCAAC".repeat(30) + "ATG" + "GCTCGAAAG".repeat(20) + "TAA" + "CATG".repeat(80);
const genes = [
  "1\t.\tgene\t251\t540\t.\t+\t.\tID=gene:G;Name=TOY;biotype=protein_coding",
  "1\t.\tmRNA\t251\t540\t.\t+\t.\tID=transcript:T1;Parent=gene:G;biotype=protein_coding",
  "1\t.\texon\t251\t540\t.\t+\t.\tParent=transcript:T1",
  "1\t.\tCDS\t301\t486\t.\t+\t0\tParent=transcript:T1",
];
const pack = file("toy.vfpack");
varfed([
  ...["pack", "build", "-o", pack],
  ...["--genome", file("toy.fa", `>1\n${bases}\n`)],
  ...["--genes", file("toy.gff3", `##gff-version 3\n${genes.join("\n")}\n`)],
]);

const columns = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO";
const vcf = (...lines: string[]) =>
  lines.map((line) => line.replaceAll(" ", "\t")).join("\n") + "\n";
const score = (input: string | Buffer, ...options: string[]) =>
  rows(varfed(["score", "-", "--pack", pack, ...options], input));

/** SNVs all along the genome, enough of them to fill several chunks. */
function manyRecords(count: number) {
  return Array.from({ length: count }, (_, index) => {
    const at = index % bases.length;
    const ref = bases.charAt(at);
    return `1\t${String(at + 1)}\t.\t${ref}\t${ref === "A" ? "C" : "A"}\t.\tPASS\tN=${String(index)}`;
  });
}

test("each ALT has a row that echoes the input, and placeholders have none", () => {
  const result = score(
    vcf(columns, "Chr1 307 . c T,g,* . . .", "1 5 . T <NON_REF> . . END=9", "decoy 5 . A C . . ."),
  );
  deepEqual(
    result.map((row) => [row.chrom, row.pos, row.ref, row.alt, row.gene, row.consequence]),
    [
      ["Chr1", "307", "c", "T", "TOY", "stop_gained"],
      ["Chr1", "307", "c", "g", "TOY", "missense_variant"],
      ["decoy", "5", "A", "C", ".", "."],
    ],
  );
  match(result[0]?.score ?? "", /^[01]\.\d{4}$/);
  equal(result[2]?.score, ".");
  match(result[2].note ?? "", /decoy|contig/);
});

test("the chosen sample's genotype and depth, the filter and the frequency reach the output", () => {
  const input = vcf(
    `${columns} FORMAT Mère Child`,
    "1 307 . C T,G . LowQ AF=0.5,0.5;gnomAD_AF=1.5e-5,. GT:DP 0/1:30 2|2:12",
  );
  const shown = (...options: string[]) =>
    score(input, ...options).map((row) =>
      [row.genotype, row.carried, row.depth, row.filter, row.population_af].join(" "),
    );
  deepEqual(shown(), ["0/1 yes 30 LowQ 0.000015", "0/1 no 30 LowQ ."]);
  deepEqual(shown("--sample", "Child"), ["2|2 no 12 LowQ 0.000015", "2|2 yes 12 LowQ ."]);
  const absent = attempt(["score", "-", "--sample", "Father"], input);
  equal(absent.status, 2);
  match(absent.stderr, /no sample 'Father'; it has 'Mère', 'Child'/);
});

test("the output is the same on any number of threads", () => {
  const input = gzipSync([columns, ...manyRecords(40_000)].join("\n"));
  const onThreads = (count: string) => varfed(["score", "-", "--pack", pack, "-t", count], input);
  const alone = onThreads("1");
  equal(rows(alone).length, 40_000);
  equal(onThreads("5") === alone, true);
});

test("a malformed file is named with its first bad line, and the old output stays", () => {
  const records = manyRecords(40_000);
  records[20_000] = records[39_000] = "1\tten\t.\tA\tC\t.\t.\t.";
  const output = file("kept.tsv", "earlier results");
  const input = file("bad.vcf", [columns, ...records].join("\n"));
  const { status, stderr } = attempt(["score", input, "--pack", pack, "-t", "4", "-o", output]);
  equal(status, 1);
  match(stderr, /bad\.vcf, line 20002: POS 'ten'/);
  equal(readFileSync(output, "utf8"), "earlier results");
  deepEqual(
    readdirSync(file()).filter((name) => name.startsWith("kept")),
    ["kept.tsv"],
  );
});

test("a VCF under a tool's log is refused, and not read as a table without its genotypes", () => {
  const vcf = ["##fileformat=VCFv4.2", columns, ...manyRecords(3)].join("\n");
  for (const log of [" ann GRCh37 in.vcf\n", "\nnohup: ignoring input\nINFO\tstarting\n"]) {
    const { status, stderr } = attempt(["score", file("logged.vcf", log + vcf), "--pack", pack]);
    equal(status, 1);
    match(stderr, /logged\.vcf, line [12]: '(ann|nohup).*' stands above the VCF's ##fileformat/);
  }
});

test("one wrong REF is noted, and many stop the run before any score is shown", () => {
  const [wrong, right] = score("1-307-A-T\n1-307-C-T\n");
  equal(wrong?.score, ".");
  match(wrong.note ?? "", /A.*C|C.*A/);
  notEqual(right?.score, ".");
  const shifted = manyRecords(500).map((line) =>
    line.replace(/\t(\d+)/, (_, at) => `\t${String(Number(at) + 2)}`),
  );
  const { status, stdout, stderr } = attempt(["score", "-", "--pack", pack], shifted.join("\n"));
  deepEqual([status, stdout], [1, ""]);
  match(stderr, /probably on another build/);
});

test("a VCF made from a bare file is read by bcftools and tabix without a warning", () => {
  const records = manyRecords(20_000).sort((a, b) => parseInt(a.slice(2)) - parseInt(b.slice(2)));
  const input = vcf(columns, ...records, "chr2 9 . A C,*,G . late FLAG;DP=3");
  const output = file("bare.vcf.gz");
  varfed(["score", "-", "--pack", pack, "-o", output], input);
  const viewed = run("bcftools", ["view", "-H", output]);
  deepEqual([viewed.stderr, run("tabix", [output]).stderr], ["", ""]);
  equal(viewed.stdout.split("\n").length, 20_002);
  match(viewed.stdout, /late\tFLAG;DP=3;VARFED_NOTE=[^,]+,\.,[^,]+\n$/);
});

test("scoring a scored VCF replaces the earlier results", () => {
  const asVcf = (input: string) => varfed(["score", "-", "--pack", pack, "--format", "vcf"], input);
  const once = asVcf("chrom,pos,ref,alt\n1,307,C,T\n1,307,C,-\n");
  match(once, /\n1\t306\t\.\tTC\tT\t.*frameshift/);
  const records = (text: string) => text.split("\n").filter((line) => !line.startsWith("#"));
  deepEqual(records(asVcf(once)), records(once));
});

test("a cell that a spreadsheet would run stays text", () => {
  const [row] = score(vcf(columns, "=HYPERLINK(1) 5 . A C . @SUM(1) ."));
  deepEqual([row?.chrom, row?.filter], ["'=HYPERLINK(1)", "'@SUM(1)"]);
});

test("a transcript that the pack lacks is refused", () => {
  const list = file("transcripts.txt", "gene,transcript\nTOY,T1\nBRCA1,NM_007294.4\n");
  const { stderr } = attempt(["score", "-", "--pack", pack, "--transcripts", list], "1-307-C-T");
  match(stderr, /line 3: .* has no transcript 'NM_007294.4'/);
});

test("the input is never written over", () => {
  const input = file("patient.vcf", vcf(columns, "1 307 . C T . . ."));
  equal(attempt(["score", input, "-o", input]).status, 2);
  match(readFileSync(input, "utf8"), /307\t\.\tC\tT\t\.\t\.\t\.\n$/);
});

test("a full disk and a closed pipe are errors, and leave no file", () => {
  const input = file("many.vcf", [columns, ...manyRecords(40_000)].join("\n"));
  const shell = (script: string) =>
    run("bash", ["-c", script, command, input, pack, file("cut.tsv")]);
  const full = shell('ulimit -f 64; "$0" score "$1" --pack "$2" -o "$3"');
  equal(full.status, 1);
  match(full.stderr, /cannot write .*cut\.tsv/);
  equal(existsSync(file("cut.tsv")), false);
  const closed = shell('set -o pipefail; "$0" score "$1" --pack "$2" | head -1');
  equal(closed.status, 1);
  match(closed.stderr, /cannot write standard output/);
});
