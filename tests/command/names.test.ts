// HGVS names and rsIDs as input, on real genes.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { attempt, data, exomePack, realData, rows, scratch, varfed } from "../support/command.ts";

type Row = Record<string, string>;

const table = (name: string) => rows(gunzipSync(readFileSync(data(name))).toString());
const score = (lines: string[], ...options: string[]) =>
  rows(varfed(["score", "-", ...options], lines.join("\n")));
const inPack = (lines: string[]) => score(lines, "--pack", exomePack());
const cells = (row: Row | undefined, ...names: string[]) => names.map((name) => row?.[name]);
const place = (row?: Row) =>
  cells(row, "chrom", "pos", "ref", "alt")
    .join("-")
    .replace(/^(chr|NC_0+)|\.\d+/g, "");
const hgvs = (row?: Row) => cells(row, "transcript", "hgvs_c").join(":");

await test("a protein change is scored without a pack", () => {
  const found = score(["TP53 R175H, P72R and p.Arg196*", "TP53 H175R", "BRCA1 c.181T>G"]);
  const [hotspot, common, stop, wrong, coding] = found;
  deepEqual(cells(hotspot, "gene", "hgvs_p", "name"), ["TP53", "p.Arg175His", "TP53 p.R175H"]);
  ok(Number(hotspot?.score) > Number(common?.score));
  deepEqual(cells(stop, "consequence", "evidence"), ["stop_gained", "predicted_LoF"]);
  deepEqual(cells(wrong, "gene", "score", "note"), [
    "TP53",
    ".",
    "the name says His but TP53 has Arg at 175",
  ]);
  match(coding?.note ?? "", /takes a pack/);
});

await test("every kind of name gives the variant's own row", realData, () => {
  const [byPlace, ...byName] = inPack([
    "17-43106487-A-C",
    "Dear all, we found BRCA1 c.181T>G (p.Cys61Gly), also called rs28897672 by some.",
    "• NM_007294.3:c.181T>G; NC_000017.11:g.43106487A>C; BRCA1 C61G",
  ]).filter((row) => row.alt === "C");
  equal(byName.length, 5);
  const result = (row?: Row) => [place(row), ...cells(row, "score", "call", "hgvs_p", "clinvar")];
  for (const row of byName) deepEqual(result(row), result(byPlace));
  const [otherBuild] = inPack(["NC_000017.10:g.41258504A>C"]);
  equal(otherBuild?.note, "the name is on GRCh37, and the pack is GRCh38");
});

await test("published cases' names give their coordinates", realData, (context) => {
  const named = table("phenotype/solved_cases.grch38.tsv.gz").filter(({ hgvs_c = "" }) =>
    /^[^;]+:[^;]+$/.test(hgvs_c),
  );
  const cases = [...new Map(named.map((row) => [`${row.hgvs_c} ${place(row)}`, row])).values()];
  const byPlace = inPack(cases.map(place));
  const byName = inPack(cases.map((row) => row.hgvs_c ?? ""));
  equal(byName.length, cases.length);
  const scored = [...byPlace.entries()].filter(([, row]) => row.score !== ".");
  const same = scored.filter(
    ([at, row]) => place(byName[at]) === place(row) || hgvs(byName[at]) === hgvs(row),
  );
  context.diagnostic(`${same.length} of ${scored.length}`);
  ok(scored.length > 2000 && same.length >= 0.99 * scored.length);
});

await test("a sheet of names trains what its coordinates do", realData, () => {
  const file = scratch();
  const clinvar = data("exome/clinvar_2020.two_stars.grch38.vcf.gz");
  const labelled = rows(varfed(["score", clinvar, "--pack", exomePack()])).filter(
    (row, at) => at % 20 === 0 && row.consequence === "missense_variant" && row.score !== ".",
  );
  const label = (row: Row) => (/pathogenic/i.test(row.clinvar ?? "") ? 5 : 1);
  const train = (name: string, header: string, columns: string[], last = "") => {
    const lines = labelled.map((row) => [...cells(row, ...columns), label(row)].join(";"));
    const sheet = file(`${name}.csv`, [header, ...lines, last].join("\n"));
    const model = file(`${name}.vfmodel`);
    const { status, stderr } = attempt(["train", sheet, "--pack", exomePack(), "-o", model]);
    equal(status, 0, stderr);
    const scores = score(labelled.map(place), "--pack", exomePack(), "--model", model);
    return { stderr, scores: scores.map((row) => row.score) };
  };
  const byName = train(
    "names",
    "Gene;Transcript;cDNA change;ACMG class",
    ["gene", "transcript", "hgvs_c"],
    "BRCA1;NM_007294.4;c.181A>G;5",
  );
  const byPlace = train("places", "chrom;pos;ref;alt;ACMG class", ["chrom", "pos", "ref", "alt"]);
  ok(labelled.length > 200);
  deepEqual(byName.scores, byPlace.scores);
  match(byName.stderr, /c\.181A>G' is left out: the name says A but NM_007294\.4 has T there/);
});
