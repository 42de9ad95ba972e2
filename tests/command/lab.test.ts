// --lab: a lab's own classes beside each variant.
import { deepEqual, equal, match, notEqual, ok } from "node:assert/strict";
import { test } from "node:test";

import { attempt, exomePack, realData, rows, scratch, varfed } from "../support/command.ts";

const file = scratch();
const withLab = (sheet: string, input: string, ...options: string[]) => {
  const { status, stdout, stderr } = attempt(
    ["score", "-", "--lab", file("lab.csv", sheet), ...options],
    input,
  );
  equal(status, 0, stderr);
  return { results: rows(stdout), stderr };
};
const histories = (sheet: string) =>
  withLab(sheet, "1-100-A-G\nchr1-200-CAT-C\n1-100-A-T").results.map((row) => row.lab_history);

test("the latest class comes first, however the sheet writes classes, dates and alleles", () => {
  const expected = ["classified 4 here in March 2023; 3 in June 2019", "classified 2 here", "."];
  for (const sheet of [
    "Variant,Class,Date\n1-100-A-G,4,44989\n1-100-A-G,3,2019-06-20\n1-200-CATG-CG,2,",
    "Chr;Pos;Ref;Alt;Classification;Date classified\r\n1;100;A;G;VUS;20/06/2019\r\n" +
      "chr1;100;a;g;Likely pathogenic (PS1, PM2);04/03/2023\r\n1;201;AT;-;LB;\r\n",
    "Variant\tACMG class\tDate\n1-100-A-G\tClass 4\t3/4/23\n1-100-A-G\tClass 3\t6/20/19\n1-200-CAT-C\tClass 2\t",
    'Variant,Class,Date\n1-100-A-G,P/LP,"Mar 04, 2023"\n1-100-A-G,uncertain,20-Jun-19\n1-200-CAT-C,likely benign,-',
  ]) {
    deepEqual(histories(sheet), expected, sheet);
  }
  equal(histories("Variant,Class,Date\n1-100-A-G,5,03/04/2023")[0], "classified 5 here in 2023");
  equal(histories("Variant,Label\n1-100-A-G,1\n1-7-A-G,0")[0], "classified 5 here");
});

test("a row that cannot be used is named, and costs no other", () => {
  const { results, stderr } = withLab(
    "Variant,Class\n1-100-A-G,5\n1-7-A-G,ask Monday\nTotal,2",
    "1-100-A-G",
  );
  equal(results[0]?.lab_class, "5");
  match(stderr, /line 3 is left out: 'ask Monday' is not a class\n.*line 4 is left out/);
});

test(
  "a sheet of names changes calls and ranks, never scores, and ClinVar is compared with it",
  realData,
  () => {
    const pack = ["--pack", exomePack()];
    const sheet = "Gene,cDNA,Class\nTP53,c.524G>A,2\nTP53,c.523C>T,3\nTP53,c.375+40T>A,5\n";
    const input = "TP53 c.524G>A\nTP53 c.375+40T>A\n";
    const { results, stderr } = withLab(sheet, input, ...pack);
    const plain = rows(varfed(["score", "-", ...pack], input));
    deepEqual(
      results.map((row) => row.score),
      plain.map((row) => row.score),
    );
    equal(results[0]?.lab_same_codon, "p.Arg175Cys (uncertain)");
    notEqual(results[0]?.call, "damaging");
    notEqual(results[1]?.call, "tolerated");
    match(stderr, /TP53 c.524G>A was classified 2 here, but ClinVar calls it pathogenic/);

    const ranked = (...options: string[]) =>
      rows(varfed(["rank", "-", ...pack, ...options], input)).map((row) => row.hgvs_c);
    deepEqual(ranked(), ["c.524G>A"]);
    ok(ranked("--lab", file("lab.csv", sheet)).includes("c.375+40T>A"));
  },
);
