// The score command on real files, with bcftools as the judge of what they hold.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";

import {
  attempt,
  data,
  realData,
  realPack,
  rows,
  run,
  scratch,
  varfed,
} from "../support/command.ts";

const file = scratch();
const na12878 = data("vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz");

const filesUnder = (folder: string, pattern: RegExp) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

function allelesByBcftools(path: string) {
  const { stdout } = run("bcftools", ["query", "-f", "%CHROM %POS %REF %ALT\n", path]);
  return stdout.split("\n").flatMap((line) => {
    const split = line.lastIndexOf(" ");
    const alts = line.slice(split + 1).split(",");
    const real = alts.filter((alt) => !["", ".", "*", "<*>", "<NON_REF>"].includes(alt));
    return real.map((alt) => `${line.slice(0, split)} ${alt}`);
  });
}

test("every allele of every real VCF has its row, with a score or a reason", realData, () => {
  const paths = filesUnder(data("vcf"), /\.vcf(\.gz)?$/);
  ok(paths.length >= 20);
  for (const path of paths) {
    const onGrch38 = /grch38/i.test(path);
    const result = rows(varfed(["score", path, ...(onGrch38 ? [] : ["--pack", realPack()])]));
    const alleles = result.map((row) => [row.chrom, row.pos, row.ref, row.alt].join(" "));
    equal(alleles.join() === allelesByBcftools(path).join(), true, path);
    equal(result.filter((row) => row.score === "." && row.note === ".").length, 0, path);
  }
});

test("a GRCh38 file stops against a GRCh37 pack, with or without its header", realData, () => {
  const path = data("vcf/NA12878_GATK.grch38.g.vcf.gz");
  const lines = gunzipSync(readFileSync(path)).toString().split("\n");
  const panel = rows(gunzipSync(readFileSync(data("snv/clinvar_panel.grch37.tsv.gz"))).toString());
  const bare = panel.map((row) => [row.chrom, row.pos_grch38, row.ref, row.alt].join("-"));
  for (const input of [lines, bare.filter((line) => !line.includes("NA"))]) {
    const written = file("other-build.txt", input.join("\n"));
    const { status, stdout, stderr } = attempt(["score", written, "--pack", realPack()]);
    deepEqual([status, stdout], [1, ""]);
    match(stderr, /on GRCh38.*GRCh37/);
  }
});

test("VCF output keeps every input field, and bcftools reads the TSV's scores", realData, () => {
  const output = file("scored.vcf.gz");
  varfed(["score", na12878, "--pack", realPack(), "-o", output]);
  const records = (path: string) =>
    gunzipSync(readFileSync(path))
      .toString()
      .replace(/^##.*\n/gm, "");
  equal(records(output).replace(/;VARFED_[^\t]*/g, "") === records(na12878), true);

  const queried = run("bcftools", ["query", "-f", "%VARFED_SCORE\n", output]);
  deepEqual([queried.stderr, run("tabix", [output]).stderr], ["", ""]);
  const table = rows(varfed(["score", na12878, "--pack", realPack()]));
  deepEqual(
    queried.stdout.trim().split(/[,\n]/).map(Number),
    table.map((row) => Number(row.score)),
  );
});

test("bcftools has no warning for scored files, but for their own header's", realData, () => {
  const output = file("any.vcf.gz");
  for (const path of filesUnder(data("vcf"), /\.vcf(\.gz)?$/)) {
    varfed(["score", path, "-o", output]);
    const { stderr } = run("bcftools", ["view", "-Ou", "-o", "/dev/null", output]);
    equal(stderr.replace(/.*(GL|PL) should be declared as Number=G\n/g, ""), "", path);
  }
});

test("a bgzip file without its end marker is truncated", realData, () => {
  const cut = file("cut.vcf.gz", readFileSync(na12878).subarray(0, -28));
  match(attempt(["score", cut, "-o", file("cut.tsv")]).stderr, /cut\.vcf\.gz is truncated/);
});

test("gnomAD's spreadsheet export is scored as it comes", realData, () => {
  const result = rows(
    varfed(["score", data("vcf/gnomad_2017.BRCA1.csv.gz"), "--pack", realPack()]),
  );
  ok(result.length > 1000);
  deepEqual(
    result.filter((row) => row.score === "."),
    [],
  );
});

test("the specification's valid files are read, and no invalid one crashes", realData, () => {
  run("tar", ["xzf", data("formats/hts-specs_vcf.tar.gz"), "-C", file()]);
  const paths = filesUnder(file("vcf"), /\.vcf$/);
  ok(paths.length > 600);
  for (const path of paths) {
    const { status, stderr } = attempt(["score", path, "-t", "1"]);
    if (status === 0) continue;
    deepEqual([status, path.includes("failed")], [1, true], stderr);
    match(stderr, /\.vcf(, line \d+: | is empty)/);
  }
});
