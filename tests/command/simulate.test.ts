import { deepEqual, doesNotMatch, equal, match, notDeepEqual, ok } from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import {
  attempt,
  command,
  data,
  realData,
  realPack,
  root,
  run,
  scratch,
  varfed,
} from "../support/command.ts";

const file = scratch();

/** A generated feature table, in which site "<b>big</b>" has half the rows. */
function generatedTable() {
  let state = 1;
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const lines = ["chrom\tpos\tsite\ta\tb\tlabel"];
  for (let row = 1; row <= 1600; row++) {
    const [a, b] = [uniform(), uniform()];
    const site = row % 2 ? "<b>big</b>" : `lab${String((row / 2) % 4)}`;
    lines.push([1 + (row % 7), row, site, a, b, Number(a + b + uniform() > 1.5)].join("\t"));
  }
  return lines.join("\n") + "\n";
}
const table = file("generated.tsv", generatedTable());

function experiment(name: string, parts: object[]) {
  const learning = { learner: "mlp", settings: { rounds: 20, learning_rate: 0.05 } };
  file(
    "base.json",
    JSON.stringify({ data: { rows: { files: "generated.tsv", site_column: "site" } } }),
  );
  const content = {
    title: "Generated <script>",
    base: "base.json",
    shared: { usual: { data: "rows", seeds: 2, learning } },
    parts: parts.map((part) => ({ use: "usual", ...part })),
  };
  return ["simulate", "--experiment", file(name, JSON.stringify(content))];
}

const everyKind = experiment("every-kind.json", [
  { kind: "sites", seeds: 5, balanced: true, folds: "chromosomes" },
  { kind: "sites-left-out", largest_apart: true, later: 0.2 },
  {
    kind: "federated-grid",
    random_folds: 2,
    grids: { learning_rate: [0.05, 1000], weight_decay: 0.01 },
  },
  { kind: "similarity" },
  { kind: "random-splits", splits: 5 },
  { kind: "noise", epsilons: [0.05, 30], noised: { settings: { rounds: 20 } } },
]);
varfed([...everyKind, "--threads", "1", "-o", file("single")]);

const report = (name: string) =>
  [".json", ".html"].map((end) => readFileSync(file(name + end), "utf8"));

interface Findings {
  sections: { tables: { rows: [string, ...number[]][] }[] }[];
}
const firstTables = (name: string) =>
  (JSON.parse(report(name)[0] ?? "") as Findings).sections.map(
    (each) => each.tables[0]?.rows ?? [],
  );
const figure = (rows: [string, ...number[]][] | undefined, name: string, column = 1) =>
  Number(rows?.find((row) => row[0] === name)?.[column]);

function simulated(...options: string[]) {
  varfed(["simulate", table, "--site-column", "site", ...options, "-o", file("m.vfmodel")]);
  return readFileSync(file("m.vfmodel"));
}

function scores(model: string) {
  const lines = varfed(["evaluate", table, "--model", model, "--predictions", "-"]).split("\n");
  return lines.map((line) => line.split("\t")[1]);
}

test("simulated trees without noise score as trees trained on the pooled rows do", () => {
  simulated("--no-noise", "--set", "trees=20");
  varfed(["train", table, "--ignore", "site", "--set", "trees=20", "-o", file("pooled.vfmodel")]);
  deepEqual(scores(file("m.vfmodel")), scores(file("pooled.vfmodel")));
});

test("by default those trees grow ten at a time, in a tenth of the sums", () => {
  const args = ["simulate", table, "--site-column", "site", "--no-noise", "-o", file("m.vfmodel")];
  match(attempt(args).stderr, /made 15\d sums/);
  const together = ["--set", "trees_per_sum=10"];
  varfed(["train", table, "--ignore", "site", ...together, "-o", file("pooled.vfmodel")]);
  deepEqual(scores(file("m.vfmodel")), scores(file("pooled.vfmodel")));
});

test("noise is on unless refused, and follows the seed on any number of threads", () => {
  const usual = simulated("--learner", "mlp", "--threads", "1");
  deepEqual(simulated("--learner", "mlp", "--epsilon", "3", "--threads", "3"), usual);
  notDeepEqual(simulated("--learner", "mlp", "--epsilon", "2"), usual);
});

test("wrong usage exits with 2, names the cause and writes nothing", () => {
  const sites = ["simulate", table, "--site-column", "site"];
  for (const [args, cause] of [
    [["simulate", table], /--site-column/],
    [[...sites, "--no-noise", "--epsilon", "1"], /--no-noise/],
    [[...sites, "--preset", "paper"], /without noise/],
    [[...sites, "--shard", "1/2"], /need --experiment/],
    [[...everyKind, "--shard", "0/2"], /from 1 to N/],
    [[...everyKind, "--seed", "4"], /--seed does not go with --experiment/],
  ] as const) {
    const { status, stderr } = attempt([...args, "-o", file("none")]);
    equal(status, 2, stderr);
    match(stderr, cause);
    ok(!existsSync(file("none")));
  }
});

test("a mistake in an experiment file is named, with its place, before any work", () => {
  for (const [args, cause] of [
    [experiment("a.json", [{ kind: "sites", seed: 3 }]), /parts. 1: there is no key .seed/],
    [
      experiment("b.json", [{ kind: "sites" }, { kind: "site" }]),
      /parts. 2: .kind. must be one of/,
    ],
    [experiment("c.json", [{ kind: "noise", balanced: true }]), /false under noise/],
    [
      experiment("d.json", [{ kind: "sites", learning: { learner: "net" } }]),
      /parts. 1: .*no learner/,
    ],
    [["simulate", "--experiment", file("e.json", '{\n"seed": 1,,}')], /e.json.*line 2/],
    [["simulate", "--experiment", file("f.json", "[".repeat(1e5))], /nested/],
  ] as const) {
    const { status, stderr } = attempt([...args, "-o", file("none")]);
    equal(status, 1, stderr);
    match(stderr, cause);
  }
});

test("the report's figures make sense, and users' text stays text in its page", () => {
  const [sites, , grid, similarity, , noise] = firstTables("single");
  ok(figure(sites, "federated") > 0.8);
  ok(figure(sites, "pooled") >= figure(sites, "lab0 alone"));
  equal(figure(grid, "learning_rate 1000", 2), 0.5, "a point that diverges stops nothing");
  ok(figure(grid, "learning_rate 0.05", 2) > 0.8);
  ok(figure(similarity, "held-out rows", 2) > 0.9);
  ok(figure(noise, "ε = 30") > figure(noise, "ε = 0.05"));
  const page = report("single")[1] ?? "";
  match(page, /&#60;b&#62;big/);
  doesNotMatch(page, /<script|<b>|nan|https?:/i);
});

test("the report is the same on more threads, and after a kill that cuts a record", async () => {
  const progress = file("resumed.progress");
  const child = spawn(command, [...everyKind, "--threads", "1", "-o", file("resumed")]);
  const ended = once(child, "exit");
  while (
    child.exitCode === null &&
    (statSync(progress, { throwIfNoEntry: false })?.size ?? 0) < 200
  ) {
    await setTimeout(2);
  }
  child.kill("SIGKILL");
  await ended;
  ok(!existsSync(file("resumed.html")));
  appendFileSync(progress, "cut short");

  const other = attempt([...experiment("other.json", [{ kind: "sites" }]), "-o", file("resumed")]);
  match(other.stderr, /unfinished work on another experiment/);
  match(attempt([...everyKind, "--threads", "3", "-o", file("resumed")]).stderr, /resuming: [1-9]/);
  deepEqual(report("resumed"), report("single"));
  ok(!existsSync(progress));
});

test("Snakemake's merged shards equal a single run, and it scores a cohort", () => {
  mkdirSync(file("a cohort"));
  const vcf =
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t5\t.\tA\tG\t.\t.\tANN=G|stop_gained|HIGH|X\n";
  const patient = file("a cohort/patient 1.vcf", vcf);
  const { status, stderr } = run("snakemake", [
    ...["--snakefile", join(root, "research/Snakefile"), "--directory", file(), "--cores", "2"],
    ...[
      "--config",
      `varfed=${command}`,
      "experiment=every-kind.json",
      "shards=3",
      "cohort=a cohort",
    ],
  ]);
  equal(status, 0, stderr);
  deepEqual(report("results/report"), report("single"));
  equal(readFileSync(file("results/scores/patient 1.vcf.tsv"), "utf8"), varfed(["score", patient]));

  const shard = file("results/shards/1-of-3.tasks");
  match(attempt([...everyKind, "--merge", shard, "-o", file("none")]).stderr, /a shard is missing/);
  const other = experiment("other.json", [{ kind: "sites" }]);
  match(attempt([...other, "--merge", shard, "-o", file("none")]).stderr, /another experiment/);
});

/** The missense AUC on other sites' rows, by model, of each part run on the panel's eight sites. */
function onThePanel(parts: object[]) {
  const panel = {
    files: data("snv/clinvar_panel.grch37.tsv.gz"),
    pack: realPack(),
    classes: "coding",
  };
  const content = {
    data: {
      train: { ...panel, where: "split=train", site_column: "site" },
      test: { ...panel, where: "split=test_other_sites" },
    },
    parts: parts.map((part) => ({ data: "train", tests: "test", seeds: 1, ...part })),
  };
  varfed([
    "simulate",
    "--experiment",
    file("p.json", JSON.stringify(content)),
    "-o",
    file("panel"),
  ]);
  return firstTables("panel").map((table) => table.map((row) => Number(row[3])));
}

test("federated networks match pooled ones on the panel's eight real sites", realData, () => {
  // Pooled and alone, the settings are those of `varfed train`.
  const parts = Object.entries({ mlp: 0.01, "neural-forest": 0.3 }).map(
    ([learner, learning_rate]) => ({
      kind: "sites",
      learning: { learner },
      alone: { batch_size: 32, rounds: 40, learning_rate },
    }),
  );
  for (const aucs of onThePanel(parts)) {
    const [federated = 0, pooled = 1, ...alone] = aucs;
    equal(alone.length, 8);
    ok(federated > pooled - 0.01 && federated > Math.max(...alone), String(aucs));
  }
});

test("federated trees beat every real site, and under noise all but one", realData, () => {
  const [noise = [], newGenes = []] = onThePanel([
    { kind: "noise", epsilons: 3, seeds: 5 },
    { kind: "sites", folds: 3 },
  ]);
  const [exact = 0, noised = 0, ...alone] = noise;
  ok(exact > Math.max(0.88, ...alone), String(noise));
  ok(noised > 0.84 && alone.filter((auc) => auc < noised).length >= 7, String(noise));
  const [federated = 0, pooled, ...others] = newGenes;
  equal(federated, pooled);
  ok(federated > Math.max(...others), String(newGenes));
});

test("a model is judged on the rows of another set that it was not trained on", () => {
  const odd = { files: "generated.tsv", where: "site=<b>big</b>" };
  const content = {
    data: { odd, all: { files: "generated.tsv", compare: "a" } },
    parts: { kind: "tools", data: "odd", test: "all", groups: "b", settings: { trees: 20 } },
  };
  varfed([
    "simulate",
    "--experiment",
    file("t.json", JSON.stringify(content)),
    "-o",
    file("unseen"),
  ]);
  const [table] = firstTables("unseen");
  equal(figure(table, "varfed"), 800);
  equal(figure(table, "a"), 800);
  ok(figure(table, "varfed", 2) > 0.65);
});

test("every experiment that comes with varfed can be planned", realData, () => {
  for (const name of ["snvs", "deletions"]) symlinkSync(realPack(), file(`${name}.vfpack`));
  symlinkSync(join(root, "models/1-profile.vfmodel"), file("start.vfmodel"));
  Object.assign(process.env, { VARFED_DATA: data(""), VARFED_PACKS: file() });
  const folder = join(root, "research/experiments");
  const names = readdirSync(folder).filter((name) => /(?<!sites)\.json$/.test(name));
  ok(names.includes("headline.json"));
  for (const name of names) {
    const emptyShard = ["--shard", "1000000/1000000", "-o", file(`${name}.tasks`)];
    varfed(["simulate", "--experiment", join(folder, name), ...emptyShard]);
  }
});
