// The ways in which labs write the same variants, each with its right result, on a generated genome.
import { deepEqual, equal, match, notEqual } from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { attempt, rows, run, scratch, varfed } from "../support/command.ts";

const file = scratch();
// The gene codes ATG GCT CGA AAA TGG and then 40 times GAT, from base 301.
const coding = "ATGGCTCGAAAATGG" + "GAT".repeat(40) + "TAA";
const bases = "ACGTTGCAAC".repeat(30) + coding + "CATG".repeat(80) + "N".repeat(50);
const gene = (contig: string) =>
  `${contig}\t.\tCDS\t301\t438\t.\t+\t0\tgene_id "G${contig}"; transcript_id "T${contig}";\n`;
const pack = file("toy.vfpack");
varfed([
  ...["pack", "build", "-o", pack, "--genes", file("toy.gtf", gene("1") + gene("MT"))],
  ...["--genome", file("toy.fa", `>chr1\n${bases.toLowerCase()}\n>chrM\n${bases}\n`)],
]);

const columns = "#CHROM POS ID REF ALT QUAL FILTER INFO";
const tabbed = (...lines: string[]) => lines.join("\n").replaceAll(" ", "\t") + "\n";
const score = (input: string | Buffer) => rows(varfed(["score", "-", "--pack", pack], input));
const answers = (input: string | Buffer) =>
  score(input).map((row) => [row.consequence, row.hgvs_c, row.score].join(" "));

/** Every row of every input has one answer, which fits `expected`. */
function allAlike(inputs: (string | Buffer)[], expected: RegExp) {
  const found = inputs.flatMap(answers);
  deepEqual([...new Set(found)], [found[0]]);
  equal(found.length >= inputs.length, true);
  match(found[0] ?? "", expected);
}
const stopGained = /^stop_gained c\.7C>T [01]\.\d+$/;

await test("every spelling of a contig is one contig, and the output keeps it", () => {
  const names = ["chr1", "1", "Chr1", "NC_000001.11", "1.0"];
  const input = tabbed(columns, ...names.map((name) => `${name} 307 . C T . . .`));
  allAlike([input], stopGained);
  deepEqual(
    score(input).map((row) => row.chrom),
    names,
  );
});

await test("a change on MT is read with the mitochondrial code", () => {
  allAlike(["chrM-315-G-A\nM-315-G-A\nMT-315-G-A"], /^synonymous_variant c\.15G>A /);
  allAlike(["1-315-G-A"], /^stop_gained c\.15G>A /);
});

await test("a place without sequence is unscored, and is no other build", () => {
  for (const row of score("1-780-A-C\n".repeat(30))) {
    deepEqual([row.score, row.call, row.note], [".", ".", "the pack has no sequence here"]);
  }
});

await test("an SNV beside an indel is the SNV, and one indel has one result", () => {
  const [snv, indel] = answers(tabbed(columns, "1 307 . CG TG,C . . ."));
  match(snv ?? "", stopGained);
  notEqual(snv, indel);
  allAlike(["1-308-GA-G\n1-309-AA-A\n1-311-aat-at\n1 312 A -"], /^frameshift_variant c\.12del /);
});

await test("compression, line ends and missing header lines change nothing", () => {
  const record = "1 307 . C T . . .";
  const plain = tabbed("##fileformat=VCFv4.2", columns, record, record);
  const halves = [plain.slice(0, 70), plain.slice(70)].map((half) => gzipSync(half));
  allAlike(
    [
      plain,
      gzipSync(plain),
      Buffer.concat(halves),
      "\ufeff" + plain.replaceAll("\n", "\r\n"),
      plain.replace("\n", "\r").trimEnd(),
      tabbed(columns, record),
      tabbed("#CHROM POS ID REF ALT", "1 307 . C T"),
      tabbed("1 307 . C T"),
    ],
    stopGained,
  );
  match(attempt(["score", "-"], gzipSync(plain).subarray(0, -3)).stderr, /is truncated/);
});

await test("lists and spreadsheets are read as a clean table is", () => {
  allAlike(
    [
      "1,307,C,T\n1-307-C-T\n1:307:C:T\n1 307 C T\n1:g.307C>T",
      "chr pos ref alt\n1 307 C T\n",
      "Our list;;;;;\n;;;;;\nGene;CHROMOSOME;Position;Ref;Alt;AF\n2-Sep;1;307;C;T;0,5\n;;;;;\n",
    ],
    stopGained,
  );
});

await test("a deletion has one span, however it is written", () => {
  const symbolic = ["END=380", "SVLEN=-100", "SVLEN=100", "END=380;SVLEN=-100"];
  allAlike(
    [
      tabbed(columns, ...symbolic.map((info) => `1 280 . C <DEL> . . ${info}`)),
      tabbed(
        columns,
        "1 280 . C <CNV> . . END=380;CN=1",
        `1 280 . ${bases.slice(279, 380)} C . . .`,
      ),
      tabbed("1 280 380"),
    ],
    /start_lost.* [01]\.\d+$/,
  );
  const others = ["<DEL> . . .", "<DUP> . . END=380", "<INV> . . END=380", "C[2:9[ . . ."];
  deepEqual(
    score(tabbed(columns, ...others.map((rest) => `1 280 . C ${rest}`))).map(
      (row) => `${row.score ?? ""} ${row.note?.split(" ")[0] ?? ""}`,
    ),
    [". deletion", ". duplications", ". inversions", ". breakends"],
  );
});

await test("haploid, phased and absent calls are shown as written", () => {
  const calls = ["1", "0|1", "0/0", "./.", "1/1:7 "];
  const lines = calls.map((call) => tabbed("1 307 . C T . . . GT:DP ").replace("\n", call + "\n"));
  deepEqual(
    score(tabbed(`${columns} FORMAT A`) + lines.join("")).map((row) =>
      [row.genotype, row.carried, row.depth].join(),
    ),
    ["1,yes,.", "0|1,yes,.", "0/0,no,.", "./.,.,.", "1/1,yes,7"],
  );
});

await test("a file that bcftools annotated is scored without a pack", () => {
  const gff = tabbed(
    "chr1 . gene 301 438 . + . ID=gene:G;Name=G;biotype=protein_coding",
    "chr1 . mRNA 301 438 . + . ID=transcript:T;Parent=gene:G;biotype=protein_coding",
    "chr1 . exon 301 438 . + . Parent=transcript:T",
    "chr1 . CDS 301 438 . + 0 Parent=transcript:T",
  );
  const header = ["##fileformat=VCFv4.2", "##contig=<ID=chr1>", columns];
  const input = tabbed(...header, "chr1 5 . T G . . .", "chr1 307 . C T,G,A . . .");
  const sources = ["-f", file("toy.fa"), "-g", file("toy.gff3", gff)];
  const annotated = run("bcftools", ["csq", "-l", ...sources, file("plain.vcf", input)]).stdout;
  deepEqual(
    rows(varfed(["score", "-"], annotated)).map((row) => [row.consequence, row.score !== "."]),
    [
      [".", false],
      ["stop_gained", true],
      ["missense_variant", true],
      ["synonymous_variant", true],
    ],
  );
});
