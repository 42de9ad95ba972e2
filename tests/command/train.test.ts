import { deepEqual, equal, match, notEqual, ok } from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { benchmarks } from "../../scripts/models/benchmarks.ts";
import { attempt, data, realData, realPack, rows, scratch, varfed } from "../support/command.ts";

const file = scratch();

interface Subset {
  name: string;
  auc: number;
  cautious: { coverage: number; balanced_accuracy: number };
  compared: { name: string; auc: number }[];
  repeats?: { auc: { deviation: number } };
}

/** Runs `varfed evaluate`, and returns a function that finds a subset of its report. */
function evaluate(args: string[]) {
  const report = JSON.parse(varfed(["evaluate", ...args, "--json"])) as { subsets: Subset[] };
  return (name: string) => {
    const subset = report.subsets.find((candidate) => candidate.name === name);
    ok(subset, `the report has no ${name}`);
    return subset;
  };
}

function atLeast(found: number, wanted: number, what: string) {
  ok(found >= wanted, `${what} is ${String(found)}, under ${String(wanted)}`);
}

/** A generated feature table on six chromosomes, whose label mostly follows `signal`. */
function generated(count: number) {
  const lines = [["chrom", "pos", "label", "signal", "noise", "tissue", "peer_tool"]];
  for (let row = 0; row < count; row++) {
    const signal = ((row * 37) % 101) / 100;
    const label = signal + (((row * 53) % 47) / 47 - 0.5) * 0.8 > 0.5;
    const cells = [1 + (row % 6), 1000 + row, label ? "Pathogenic" : "Benign", signal];
    const tissue = row % 5 < 2 ? "liver" : "brain";
    lines.push([...cells, (row * 29) % 13, tissue, 1 - signal].map(String));
  }
  return lines;
}

const tsv = (lines: string[][]) => lines.map((cells) => cells.join("\t") + "\n").join("");
const table = file("rows.tsv", tsv(generated(600)));
const quick = ["--set", "trees=20,learning_rate=0.3"];

function trained(args: string[]) {
  varfed(["train", ...args, ...quick, "-o", file("model.vfmodel")]);
  return readFileSync(file("model.vfmodel"));
}

test("training gives the same bytes on any number of threads, and from pooled files", () => {
  const model = trained([table, "--threads", "1"]);
  deepEqual(trained([table, "--threads", "3"]), model);
  const [header = [], ...lines] = generated(600);
  const first = file("first.tsv", tsv([header, ...lines.slice(0, 250)]));
  const reordered = [header, ...lines.slice(250)].map((cells) => cells.toReversed());
  deepEqual(trained([first, file("second.tsv.gz", gzipSync(tsv(reordered)))]), model);
});

test("a spreadsheet's export trains the same model as the clean table", () => {
  const lines = generated(600).map((cells) => cells.join(";").replaceAll(".", ","));
  const saved = "\ufeffOur variants;;;\r\n;;;\r\n" + lines.join("\r\n");
  deepEqual(trained([file("saved.csv", saved)]), trained([table]));
});

test("predictions have a line for each input row, in order", () => {
  trained([table]);
  const lines = generated(60);
  lines.splice(3, 0, ["1", "5", "VUS", "0.5", "1", "liver", "NA"]);
  const args = ["--model", file("model.vfmodel"), "--predictions", "-"];
  const predictions = rows(varfed(["evaluate", "-", ...args], tsv(lines)));
  const written: Record<string, string> = { Pathogenic: "1", Benign: "0", VUS: "." };
  deepEqual(
    predictions.map((row) => row.label),
    lines.slice(1).map((cells) => written[cells[2] ?? ""]),
  );
  deepEqual([predictions[2]?.score, predictions[2]?.note], [".", "uncertain significance"]);
  const agreeing = predictions.filter((row) => Number(row.score) > 0.5 === (row.label === "1"));
  atLeast(agreeing.length, 45, "the count of right predictions");
});

test("a saved bundle scores as leave-one-chromosome-out does", () => {
  trained([table, "--loco"]);
  const predict = (how: string[]) => varfed(["evaluate", table, ...how, "--predictions", "-"]);
  equal(predict(["--model", file("model.vfmodel")]), predict(["--loco", ...quick]));
});

test("repeats vary the subsample, and a tool whose low scores are harmful is turned round", () => {
  const more = ["--balanced", "40", "--repeats", "3", "--compare", "peer_*"];
  const all = evaluate([table, "--loco", ...quick, ...more])("all");
  ok((all.repeats?.auc.deviation ?? 0) > 0);
  atLeast(all.compared[0]?.auc ?? 0, 0.85, "the tool's AUC");
});

test("a class's own settings override those for all, and a wrong class is wrong usage", () => {
  const lines = generated(600).map((cells, row) => [...cells, row === 0 ? "coding" : "1"]);
  const coding = file("coding.tsv", tsv(lines));
  const auc = (settings: string) =>
    evaluate([coding, "--folds", "2", "--set", settings])("coding").auc;
  equal(auc("coding:trees=9,trees=2"), auc("trees=9,indel:trees=2"));
  notEqual(auc("coding:trees=9,trees=2"), auc("trees=2"));
  equal(attempt(["evaluate", coding, "--loco", "--set", "exonic:trees=9"]).status, 2);
});

test("a data frame's 1.0 for chromosome 1 trains the same model", () => {
  const lines = generated(600).map(([chrom = "", ...rest], row) => [
    row > 0 ? `${chrom}.0` : chrom,
    ...rest,
  ]);
  deepEqual(trained([file("frame.tsv", tsv(lines))]), trained([table]));
});

test("a model of a table's own columns says why it cannot score variants", () => {
  trained([table]);
  const vcf = [
    '##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|Consequence">',
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO",
    "1\t100\t.\tA\tG\t.\t.\tCSQ=G|missense_variant\n",
  ];
  const { status, stderr } = attempt(
    ["score", "-", "--model", file("model.vfmodel")],
    vcf.join("\n"),
  );
  equal(status, 1);
  match(stderr, /trained on a table's own columns/);
});

test("train refuses one label or too few rows, and writes nothing", () => {
  const refusal = (args: string[]) => {
    const { status, stderr } = attempt(["train", ...args, "-o", file("refused.vfmodel")]);
    equal(status, 1);
    ok(!existsSync(file("refused.vfmodel")));
    return stderr;
  };
  match(refusal([table, "--where", "label=benign"]), /rows are benign: there is only one class/);
  match(refusal([file("few.tsv", tsv(generated(12)))]), /rows are too few/);
  match(refusal([table, "--ignore", "signal,noise,tissue"]), /no feature columns/);
});

test("train points out each column that gives the label away, and no other", () => {
  const lines = generated(300).map((cells, row) => {
    const ill = cells[2] === "Pathogenic";
    const leaks = [ill ? "told" : "filed", ill ? String(row % 9) : "NA"];
    return [...cells, ...(row === 0 ? ["action", "visits"] : leaks)];
  });
  const args = ["train", file("leaky.tsv", tsv(lines)), ...quick, "-o", file("leaky.vfmodel")];
  const named = attempt([...args, "--categories", "action=told|filed"]).stderr.matchAll(
    /'(\w+)' gives the label away/g,
  );
  deepEqual(
    [...named].map((found) => found[1]),
    ["action", "visits"],
  );
});

test("wrong usage exits with 2, and never overwrites the data", () => {
  for (const args of [
    ["evaluate", table],
    ["evaluate", table, "--loco", "--model", "bundled"],
    ["evaluate", table, "--loco", "--predictions", table],
    ["train", table, "-o", table],
    ["train", table, "--set", "depht=3", "-o", file("unwritten")],
    ["train", table, "--learner", "magic", "-o", file("unwritten")],
  ]) {
    equal(attempt(args).status, 2, args.join(" "));
  }
  equal(readFileSync(table, "utf8"), tsv(generated(600)));
});

const panel = data("snv/clinvar_panel.grch37.tsv.gz");

test("trees from the panel's eight sites carry over to other sites", realData, (context) => {
  const rowsOf = (split: string) => [panel, "--pack", realPack(), "--where", `split=${split}`];
  varfed(["train", ...rowsOf("train"), "-o", file("panel.vfmodel")]);
  const subset = evaluate([...rowsOf("test_other_sites"), "--model", file("panel.vfmodel")]);
  context.diagnostic(["coding", "non-coding"].map((name) => subset(name).auc).join(" and "));
  atLeast(subset("coding").auc, 0.95, "coding AUC");
  atLeast(subset("non-coding").auc, 0.96, "non-coding AUC");
});

// Three folds, where research/learners.md has one for each chromosome: quicker, and a little harder.
test("held-out chromosomes beat CADD, and keep near the measured accuracy", realData, () => {
  const many = evaluate([...benchmarks.many_features(), "--folds", "3"]);
  const targets = { coding: 0.955, missense: 0.905, "non-coding": 0.945, "hard non-coding": 0.83 };
  for (const [name, target] of Object.entries(targets)) {
    atLeast(many(name).auc, target, name);
    atLeast(many(name).auc - 0.015, many(name).compared[0]?.auc ?? 1, `${name}, beside CADD`);
  }
  atLeast(many("coding, missense on X").auc, 0.85, "missense on X");
  atLeast(many("coding").cautious.coverage, 0.4, "the share of cautious calls");

  const fewTrees = ["--set", "trees=40,learning_rate=0.3"];
  const ofPanel = evaluate([panel, "--pack", realPack(), "--folds", "3", ...fewTrees]);
  atLeast(ofPanel("missense").auc, 0.8, "the panel's missense");
  atLeast(ofPanel("hard non-coding").auc, 0.92, "the panel's hard non-coding");

  const phylop = evaluate([...benchmarks.clinvar_phylop100(), "--folds", "3"]);
  atLeast(phylop("missense").auc, 0.85, "missense with phyloP");
  atLeast(phylop("hard non-coding").auc, 0.86, "hard non-coding with phyloP");
});

test("labelled variants of another build are refused", realData, () => {
  const [header = "", ...lines] = gunzipSync(readFileSync(panel)).toString().split("\n", 9000);
  const moved = [header.replace("pos\t", "old\t").replace("pos_grch38", "pos"), ...lines];
  const input = file("grch38.tsv", moved.filter((line) => line.split("\t")[8] !== "NA").join("\n"));
  const { status, stderr } = attempt(["train", input, "--pack", realPack(), "-o", file("wrong")]);
  equal(status, 1);
  match(stderr, /GRCh38/);
});

test("ClinVar's own VCF of one gene trains a model, with a warning", realData, () => {
  const input = [data("vcf/clinvar_20180701.BRCA1.vcf.gz"), "--pack", realPack()];
  const { status, stderr } = attempt(["train", ...input, ...quick, "-o", file("brca1.vfmodel")]);
  equal(status, 0, stderr);
  match(stderr, /left out 268: uncertain significance\nleft out 135: conflicting/);
  match(stderr, /folds are random/);
});

test("an experiment compares groups, learners and tools, and selects what matters", () => {
  const part = (kind: string, more = {}) => ({ kind, use: "common", ...more });
  const experiment = {
    data: { rows: { files: table, compare: "peer_tool", categories: "tissue=liver|brain" } },
    shared: { common: { data: "rows", folds: 3, settings: { trees: 10, learning_rate: 0.3 } } },
    parts: [
      part("groups-alone", { groups: ["noise", "tissue", "signal"] }),
      part("forward-selection", { steps: 2 }),
      part("search", { groups: "tissue", one_of: ["noise", "signal"], grid: { depth: [1, 2] } }),
      part("learners", { learners: [{ learner: "naive-bayes" }, { learner: "adaboost" }] }),
      part("tools"),
    ],
  };
  const path = file("experiment.json", JSON.stringify(experiment));
  varfed(["evaluate", "--experiment", path, "-o", file("found")]);
  const { sections } = JSON.parse(readFileSync(file("found.json"), "utf8")) as {
    sections: { tables: { rows: (string | number)[][] }[] }[];
  };
  const [alone, forward, search, learners, tools] = sections.map((found) => found.tables[0]?.rows);
  deepEqual(
    alone?.map((row) => Number(row[1]) > 0.7),
    [true, true, false, false],
  );
  equal(forward?.[0]?.[1], "signal (2 of 2)");
  match(String(search?.[0]?.[0]), /^signal, depth/);
  deepEqual(
    learners?.map((row) => Number(row[1]) > 0.7),
    [true, true],
  );
  equal(tools?.at(-1)?.[0], "peer_tool (reversed)");
});

/** Every fifth row of the real sites, with `relabel` applied to its label. */
function labSheet(name: string, relabel = (label: string) => label) {
  const panel = rows(gunzipSync(readFileSync(data("snv/clinvar_panel.grch37.tsv.gz"))).toString());
  const lines = panel
    .filter(({ split }, row) => split === "train" && row % 5 === 0)
    .map(({ chrom = "", pos = "", ref = "", alt = "", label = "" }) => [
      chrom,
      pos,
      ref,
      alt,
      relabel(label),
    ]);
  return file(name, tsv([["chrom", "pos", "ref", "alt", "label"], ...lines]));
}

test("by default a lab corrects missense scores, and changes nothing else", realData, () => {
  const sheet = [labSheet("lab.tsv"), "--pack", realPack()];
  const { stderr } = attempt(["train", ...sheet, "-o", file("lab.vfmodel")]);
  match(stderr, /may have been trained on some of these rows/);
  const before = rows(varfed(["score", ...sheet]));
  const after = rows(varfed(["score", ...sheet, "--model", file("lab.vfmodel")]));
  const changed = after.filter((row, at) => row.score !== before[at]?.score);
  atLeast(changed.length, 100, "the count of changed scores");
  ok(changed.every((row) => row.consequence?.includes("missense") && row.model?.endsWith("+lab")));

  varfed([
    "train",
    ...sheet,
    "--start",
    file("lab.vfmodel"),
    "--name",
    "more",
    "-o",
    file("more.vfmodel"),
  ]);
  match(varfed(["score", ...sheet, "--model", file("more.vfmodel")]), /\+lab\+more/);
  const scratched = attempt([
    "train",
    ...sheet,
    "--where",
    "chrom=Y|21",
    "--classes",
    "coding",
    "-o",
    file("few.vfmodel"),
  ]);
  match(scratched.stderr, /a correction needs 40 missense rows/);
  const reversed = labSheet("reversed.tsv", (label) => String(1 - Number(label)));
  const refused = attempt(["train", reversed, "--pack", realPack(), "-o", file("no.vfmodel")]);
  match(refused.stderr, /wrong way round/);
  ok(!existsSync(file("no.vfmodel")));
});

test("gene offsets change no held-out figure, and their gain is stated apart", realData, () => {
  const sheet = ["train", labSheet("lab.tsv"), "--pack", realPack(), ...quick, "--folds", "2"];
  const said = (more: string[]) => attempt([...sheet, ...more, "-o", file("genes.vfmodel")]).stderr;
  const [plain, withOffsets] = [said([]), said(["--gene-offsets"])];
  deepEqual(withOffsets.match(/held-out.*/g), plain.match(/held-out.*/g));
  const [, without, gained] = /is ([\d.]+) without them and ([\d.]+) with/.exec(withOffsets) ?? [];
  ok(Number(gained) > Number(without), withOffsets);
});
