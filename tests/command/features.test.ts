import { deepEqual, equal, match, ok } from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { attempt, data, realData, realPack, rows, scratch, varfed } from "../support/command.ts";

const file = scratch();
const table = (name: string) => rows(gunzipSync(readFileSync(data(name))).toString());

function smallPack() {
  const exon = (kind: string) => `1\t.\t${kind}\t4\t15\t.\t+\t0\tgene_id "G"; transcript_id "T";\n`;
  const genome = file("genome.fa", ">1\nCCCATGGCTAAATAACCC\n");
  const genes = file("genes.gtf", exon("exon") + exon("CDS"));
  varfed(["pack", "build", "--genome", genome, "--genes", genes, "-o", file("small.vfpack")]);
  return file("small.vfpack");
}
const pack = smallPack();
const variants = "chrom,pos,ref,alt,label\nchr1,8,C,T,=1+1\n1,2,C,G,0\n1,9,TAAA,T,1\n7,5,A,C,1\n";

await test("every allele has a row, and a feature that does not apply is NA", () => {
  const found = rows(varfed(["features", "-", "--pack", pack, "--keep", "label"], variants));
  deepEqual(
    found.map((row) => [row.chrom, row.class, row.consequence, row.label, row.blosum62, row.note]),
    [
      ["chr1", "coding", "missense_variant", "'=1+1", "0", "."],
      ["1", "non-coding", "upstream_gene_variant", "0", "NA", "."],
      ["1", "indel", "inframe_deletion", "1", "NA", "."],
      ["7", ".", ".", "1", "NA", "the pack does not have this contig"],
    ],
  );
});

await test("--groups chooses groups and their parameters", () => {
  const groups = ["--groups", "spectrum_k1_w2,distance_w5"];
  const [first = {}] = rows(varfed(["features", "-", "--pack", pack, ...groups], variants));
  equal(Object.keys(first).length, 8 + 8 + 6 + 1);
  deepEqual(
    [first.ref_k1w2_T, first.alt_k1w2_T, first.near_stop_codon_w5],
    ["1", "2", "0.16666667"],
  );
  match(
    varfed(["features", "--list", "--pack", pack]),
    /^splicing\tyes\tcoding,non-coding,indel\t/m,
  );
});

await test("wrong usage names its cause and leaves no file", () => {
  for (const [args, cause] of [
    [["--pack", pack, "--groups", "splice"], /no feature group 'splice'.*splicing/],
    [[], /--pack is needed/],
  ] as const) {
    const { status, stderr } = attempt(["features", "-", ...args, "-o", file("out.tsv")], variants);
    equal(status, 2);
    match(stderr, cause);
    ok(!existsSync(file("out.tsv")));
  }
});

await test("five-base phyloP windows are those of UCSC's track", realData, (context) => {
  const name = "snv/phylop100_windows.grch37.tsv.gz";
  const ours = rows(
    varfed(["features", data(name), "--pack", realPack(), "--groups", "federated"]),
  );
  const errors = table(name).flatMap((row, at) =>
    ["m2", "m1", "0", "p1", "p2"].map((place) =>
      Math.abs(Number(row[`phyloP100_${place}`]) - Number(ours[at]?.[`phyloP100_${place}`])),
    ),
  );
  equal(errors.length, 2173 * 5);
  context.diagnostic(`the largest difference is ${Math.max(...errors)}`);
  ok(Math.max(...errors) < 0.1);
});

await test("Grantham's distance is that of an independent table", realData, () => {
  const name = "snv/clinvar_phylop100.grch37.tsv.gz";
  const groups = ["--groups", "consequence,substitution"];
  const ours = rows(varfed(["features", data(name), "--pack", realPack(), ...groups]));
  const compared = table(name).flatMap((row, at) =>
    ours[at]?.missense === "1" && row.grantham !== "NA"
      ? Math.abs(Number(row.grantham) - Number(ours[at].grantham))
      : [],
  );
  ok(compared.length > 1500);
  ok(compared.filter((difference) => difference <= 1.5).length > 0.99 * compared.length);
});

await test("a file of the other build is stopped", realData, () => {
  const input = data("vcf/NA12878_GATK.grch38.g.vcf.gz");
  const { status, stderr } = attempt(["features", input, "--pack", realPack()]);
  equal(status, 1);
  match(stderr, /GRCh38/);
});
