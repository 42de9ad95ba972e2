// The track command, on a generated genome.
import { deepEqual, equal, match } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { attempt, rows, scratch, varfed } from "../support/command.ts";
import { generatedPack } from "../support/generated_pack.ts";

const file = scratch();
const { pack } = generatedPack(file);

function track(where: string, name: string) {
  varfed(["track", where, "--pack", pack, "-o", file(name)]);
  return readFileSync(file(name), "utf8");
}
const afterFirstLine = (text: string) => text.slice(text.indexOf("\n") + 1);

await test("a gene's track has the score that `score` gives each of its SNVs", () => {
  const bases = rows(afterFirstLine(track("gen1", "gene.igv")));
  equal(bases.length, 276);
  deepEqual([bases[0]?.Chromosome, bases[0]?.Start, bases[0]?.End], ["chr1", "10000", "10001"]);
  const changes = bases.flatMap((base) =>
    ["A", "C", "G", "T"].map((alt) => ({ ref: base.Feature, alt, base, score: base[`to ${alt}`] })),
  );
  deepEqual(
    changes.filter(({ score }) => score === "NaN"),
    changes.filter(({ ref, alt }) => ref === alt),
  );
  const snvs = changes.filter(({ ref, alt }) => ref !== alt);
  const list = snvs.map(({ base, ref, alt }) => [1, base.End, ref, alt].join("-")).join("\n");
  const scores = rows(varfed(["score", "-", "--pack", pack], list)).map(({ score }) => score);
  deepEqual(
    snvs.map(({ score }) => score),
    scores,
  );
  deepEqual(
    rows(track("GEN1", "gene.tsv")).map(({ score }) => score),
    scores,
  );
  const highest = Math.max(...scores.slice(3, 6).map(Number)).toFixed(4);
  equal(afterFirstLine(track("chr1:10,002", "base.bedgraph")), `chr1\t10001\t10002\t${highest}\n`);
});

await test("a long region is whole and in order", () => {
  const lines = afterFirstLine(track("1:1-30000", "long.bedgraph")).trimEnd().split("\n");
  deepEqual(
    lines.map((line) => Number(line.split("\t")[1])),
    Array.from({ length: 30_000 }, (_, at) => at),
  );
});

await test("a place that the pack lacks, or a name that IGV would not know, is refused", () => {
  for (const [where, output, message] of [
    ["GEN2", "-", /has no gene 'GEN2'/],
    ["9:1-5", "-", /has no chromosome '9'/],
    ["1:50-5", "-", /is no region/],
    ["GEN1", file("scores.txt"), /end .* in \.igv/],
  ] as const) {
    match(attempt(["track", where, "--pack", pack, "-o", output]).stderr, message);
  }
});
