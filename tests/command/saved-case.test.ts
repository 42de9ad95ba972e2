// Seeded mutations of a saved case's content. $VARFED_FUZZ_SECONDS makes the run a long one.
import { deepEqual, equal, match, throws } from "node:assert/strict";
import { test } from "node:test";
import { readSavedCase } from "../../worker/saved_case.ts";

const columns = [
  { name: "alt", numeric: false },
  { name: "score", numeric: true },
] as const;
const read = (json: string) => readSavedCase(json, "a.vfcase", [...columns]);

const term = { id: "HP:0001250", name: "Seizure" };
const genotype = { sample: "a", zygosity: "absent", depth: 9, quality: 9, balance: 0, doubt: "x" };
const finding = {
  gene: "ONE",
  disease: term,
  inheritance: "de_novo",
  allele: {
    key: "1-5-A-C",
    file: 0,
    row: 3,
    result: { alt: "C", score: 0.5 },
    genotypes: [genotype],
    criteria: [{ code: "PM2", strength: "supporting", supported: true, reason: "rare" }],
  },
  accepted: [{ code: "PM2", strength: "supporting" }],
  comment: "",
  stale: false,
};
const whole = {
  reference: "Made up",
  conclusion: "",
  files: [{ name: "a.vcf", size: 9 }],
  family: [{ sample: "a", role: "proband", sex: "male", status: "affected", file: 0 }],
  observed: [term],
  excluded: [term],
  panel: { name: "ours", genes: ["ONE"] },
  keepDoubtful: false,
  shortlist: [finding],
  snapshot: {},
};
const json = JSON.stringify(whole);

type Tree = Record<string, unknown>;
const paths = (value: unknown): string[][] =>
  Object.entries(typeof value === "object" ? (value as Tree) : {}).flatMap(([key, inner]) => [
    [key],
    ...paths(inner).map((path) => [key, ...path]),
  ]);

/** The content with one value replaced, and the value that was there. */
function replaced(path: string[], value: unknown): [string, unknown] {
  const copy = JSON.parse(json) as Tree;
  const owner = path.slice(0, -1).reduce((tree, key) => tree[key] as Tree, copy);
  const [key = ""] = path.slice(-1);
  const was = owner[key];
  owner[key] = value;
  return [JSON.stringify(copy), was];
}

await test("a value of the wrong kind anywhere in a case is refused by the part that holds it", () => {
  deepEqual(read(json), whole);
  const kindOf = (value: unknown) => (Array.isArray(value) ? "list" : typeof value);
  for (const path of paths(whole)) {
    for (const value of ["text", 7, true, [], {}]) {
      const [changed, was] = replaced(path, value);
      if (kindOf(was) === kindOf(value)) continue;
      throws(() => read(changed), new RegExp(`damaged: its ${path[0]} `), path.join("."));
    }
  }
  throws(() => read(replaced(["family", "0", "file"], 1)[0]), /its family/);
  throws(() => read(replaced(["family"], [])[0]), /its family/);
});

await test("a column that a case lacks has no value", () => {
  const [older] = replaced(["shortlist", "0", "allele", "result"], { alt: "C" });
  equal((read(older) as typeof whole).shortlist[0]?.allele.result.score, null);
});

await test("damaged text is refused in words, or is a case in which each person has a file", (context) => {
  let state = 1;
  const below = (end: number) => (state = (state * 48271) % 2147483647) % end;
  const pieces = ["", "null", "[", "]", "{}", '"', ",", ":", "-1", "1e999", '"__proto__":', "\\"];
  const cpuSeconds = () => process.cpuUsage().user / 1e6;
  const seconds = Number(process.env.VARFED_FUZZ_SECONDS ?? 0);
  const everyPath = paths(whole);
  let [runs, accepted] = [0, 0];
  for (; runs < 3000 || cpuSeconds() < seconds; runs++) {
    const value = [undefined, null, 0.5, -1, "", [null], [[]]][below(7)];
    let [text] = replaced(everyPath[below(everyPath.length)] ?? [], value);
    for (let left = below(3); left > 0; left--) {
      const [at, from] = [below(text.length), below(text.length)];
      const piece = below(2) ? pieces[below(pieces.length)] : text.slice(from, from + below(40));
      text = text.slice(0, at) + piece + text.slice(at + below(8));
    }
    let content: object;
    try {
      content = read(text);
    } catch (error) {
      match(String(error), /^Error: a\.vfcase is damaged: its \w+ cannot be read\.$/, text);
      continue;
    }
    accepted++;
    const { files, family } = content as typeof whole;
    for (const { file } of family) equal(typeof files[file]?.name, "string", text);
  }
  context.diagnostic(`${runs} inputs, of which ${accepted} were accepted`);
});
