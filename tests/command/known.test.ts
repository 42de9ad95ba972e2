// ClinVar and frequencies beside the scores, on real data.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { attempt, data, exomePack, realData, rows, scratch, varfed } from "../support/command.ts";

const clinvar = () => data("exome/clinvar_2020.two_stars.grch38.vcf.gz");
const score = (input: string, pack = exomePack()) => rows(varfed(["score", input, "--pack", pack]));

await test(
  "every ClinVar record is found by its allele, and no call contradicts it",
  realData,
  () => {
    // Without INFO, only the pack can tell the classes.
    const records = gunzipSync(readFileSync(clinvar()))
      .toString()
      .split("\n")
      .filter((line) => line && !line.startsWith("#"))
      .map((line) => line.split("\t"));
    const bare = records.map(([chrom, pos, , ref, alt]) => `${chrom}-${pos}-${ref}-${alt}\n`);
    const results = score(
      scratch()("alleles.txt", bare.filter((line) => !line.endsWith("-.\n")).join("")),
    );
    const expected = records.filter((record) => record[4] !== ".");
    equal(results.length, expected.length);
    let scored = 0;
    results.forEach((row, at) => {
      if (row.score === ".") return;
      scored++;
      const written = /CLNSIG=([^;,]*)/.exec(expected[at]?.[7] ?? "")?.[1] ?? "";
      deepEqual([row.clinvar, row.clinvar_id], [written, expected[at]?.[2]]);
      ok(row.call !== (/athogenic/.test(written) ? "tolerated" : "damaging"), JSON.stringify(row));
    });
    ok(scored > 40_000, String(scored));
  },
);

await test("a known variant has its class, disease, rsID and neighbours", realData, () => {
  const [row = {}] = score(scratch()("tp53.txt", "17-7675088-C-T\n"));
  deepEqual([row.hgvs_p, row.clinvar, row.rsid], ["p.Arg175His", "Pathogenic", "rs28934578"]);
  match(row.clinvar_disease ?? "", /Li-Fraumeni/);
  match(row.same_residue ?? "", /^p\.Arg175[A-Z][a-z]{2}/);
});

await test("a ClinVar of the other build is refused", realData, () => {
  const other = data("vcf/clinvar_20180701.BRCA1.vcf.gz");
  const out = scratch()("out.vfpack");
  const { status, stderr } = attempt([
    "pack",
    "refresh",
    exomePack(),
    "--clinvar",
    other,
    "-o",
    out,
  ]);
  equal(status, 1);
  match(stderr, /is for GRCh37.* the genome is GRCh38/);
});
