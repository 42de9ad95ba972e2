// The Train screen, against the native command.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import writeWorkbook from "write-excel-file/node";
import type { Report } from "../../worker/training.ts";
import * as ui from "../support/browser.ts";
import { data, realData, realPack, rows, scratch, varfed } from "../support/command.ts";
import { filesHolding, watchLeaks } from "../support/leaks.ts";
import { exportedTsv, scoreFiles } from "../support/scoring.ts";

const file = scratch();
const browser = await ui.sharedVisit("#train");
const { page } = browser;

const asText = (table: unknown[][]) => table.map((row) => `${row.join("\t")}\n`).join("");
const cells = async (selector: string) =>
  (await page.locator(`${selector} tbody tr`).allInnerTexts()).map((row) =>
    row.trim().split(/\s*\t\s*/),
  );
const settled = () => page.locator(".classifications[aria-busy=false] .rows-used").innerText();
const patient = "patient-q7x41";
let checkLeaks: () => Promise<void>;

async function load(path: string) {
  await ui.show(page, "Train");
  const another = page.getByRole("button", { name: "Use another file" });
  if (await another.isVisible()) await another.click();
  await ui.choose(page, "Choose classifications", path);
}

/** Generated: `signal` tells the labels apart in part, `noise` not at all, and `tier` wholly. */
function generatedTable() {
  const draw = (key: string) => createHash("sha256").update(key).digest().readUInt16LE() / 65536;
  const lines = Array.from({ length: 400 }, (_, row) => {
    const label = row % 2;
    const values = [draw(`s${row}`) + label / 2, draw(`n${row}`), label];
    return [1 + (row % 11), 1000 + row, "A", "G", label ? "LP" : "LB", ...values];
  });
  const header = ["chrom", "pos", "ref", "alt", "verdict", "signal", "noise", "tier"];
  return file("generated.tsv", asText([header, ...lines]));
}

test("the label's column is asked for, and a column that gives the label away is named", async () => {
  await page.getByText("Drop a table, a workbook or a VCF").waitFor();
  await ui.checkAccessibility(page);
  await load(generatedTable());
  match(await page.getByRole("alert").innerText(), /generated\.tsv.*label/);
  ok(await page.getByRole("button", { name: "Train", exact: true }).isDisabled());
  await page.getByLabel("Classification column").selectOption("verdict");
  match(await settled(), /^400 of 400 rows/);
  const warning = page.getByText(/column .tier. gives the label away/);
  await warning.waitFor();
  await page.getByRole("checkbox", { name: "tier" }).uncheck();
  await warning.waitFor({ state: "detached" });
});

test("the keyboard trains, and the group that holds the signal is the one that adds", async () => {
  await page.getByLabel("Model's name").press("Enter");
  await page.locator(".trained:focus").waitFor();
  await page.locator(".gains").waitFor();
  const [signal = [], noise = []] = await cells(".gains");
  deepEqual([signal[0], noise[0]], ["signal", "noise"]);
  // Two uniform variables half their range apart have an AUC of 7/8.
  ok(Math.abs(Number(signal[1]) - 0.875) < 0.06 && Number(signal.at(-1)) > 0.25, signal.join());
  ok(Math.abs(Number(noise[1]) - 0.5) < 0.1, noise.join());
  ok(await page.getByRole("button", { name: "Use this model" }).isDisabled());
  await page.getByRole("checkbox", { name: "noise" }).uncheck();
  await page.getByText("have changed since this was trained").waitFor();
});

test("a lab's own words, and numbers that could mean two things, are the user's to read", async () => {
  for (const [bad, good] of [
    ["krankhaft", "harmlos"],
    ["2", "1"],
  ]) {
    const table = [["label", "signal"], ...[bad, good, bad].map((label, row) => [label, row])];
    await load(file("own.tsv", asText(table)));
    await page.getByLabel(`Read "${bad}" as`).selectOption("pathogenic");
    await page.getByText(/^[23] of 3 rows/).waitFor();
    await page.getByLabel(`Read "${good}" as`).selectOption("benign");
    await page.getByText("3 of 3 rows").waitFor();
    deepEqual(await cells(".used"), [["All variants", "2", "1", "1"]]);
  }
});

test("headings and labels with accents, as Excel's default CSV has them, can be chosen", async () => {
  const lines = ["Résultat;signal", "Pathogène;1", "Bénin;2", "Bènin;3", "Pathogène;4"];
  await load(file("excel.csv", Buffer.from(lines.join("\r\n"), "latin1")));
  await page.getByLabel("Classification column").selectOption({ label: "R\ufffdsultat" });
  await page.getByLabel('Read "Pathog\ufffdne" as').selectOption("pathogenic");
  await page.getByText(/^2 of 4 rows/).waitFor();
  // The two that look alike on the screen are still two.
  await page.getByLabel('Read "B\ufffdnin" as').first().selectOption("benign");
  await page.getByText(/^3 of 4 rows/).waitFor();
});

test("a column that cannot be read is named with its line, and can be left out", async () => {
  const residues = "ACDEFGHIKLMNPQRSTVWY";
  const lines = Array.from({ length: 50 }, (_, row) => [
    row % 2,
    row === 7 ? "#DIV/0!" : row,
    residues[row % 19],
    residues[row % 17],
  ]);
  await load(file("stray.tsv", asText([["label", "ratio", "aa_ref", "aa_alt"], ...lines])));
  match(await page.getByRole("alert").innerText(), /stray\.tsv, line 9: column .ratio./);
  await page.getByRole("checkbox", { name: "ratio" }).uncheck();
  match(await settled(), /^50 of 50 rows/);
  // A group that is made from two columns.
  const features = Number((await cells(".used"))[0]?.[3]);
  await page.getByRole("checkbox", { name: "residue change" }).uncheck();
  await page.locator(".used td:last-child", { hasNotText: String(features) }).waitFor();
});

test("a sheet of variants asks for reference data, and never trains on its comments", async () => {
  const header = ["Chromosome", "Position (GRCh37)", "Ref", "Alt", "Classification", "Comment"];
  const lines = Array.from({ length: 200 }, (_, row) =>
    [1 + (row % 20), 1000 + row, "A", "G"].concat(row % 2 ? ["P", "seen"] : ["B", "common"]),
  );
  await load(file("sheet.tsv", asText([header, ...lines])));
  match(await settled(), /^0 of 200 rows/);
  await page.getByText("These variants need reference data").waitFor();
  await page.getByRole("button", { name: /build the GRCh37 pack/ }).waitFor();
  ok(await page.getByRole("button", { name: "Train", exact: true }).isDisabled());
});

test("too few rows are refused before training, with the numbers needed", async () => {
  const table = [["label", "signal"], ...[1, 0, 1].map((label, row) => [label, row])];
  await load(file("few.tsv", asText(table)));
  await page.getByText(/2 pathogenic and 1 benign rows are too few/).waitFor();
  ok(await page.getByRole("button", { name: "Train", exact: true }).isDisabled());
});

test("a VCF's classifications are counted, and training can be cancelled", realData, async () => {
  await ui.addPack(page, realPack());
  checkLeaks = await watchLeaks(browser);
  const vcf = data("vcf/clinvar_20180701.BRCA1.vcf.gz");
  await load(vcf);
  await settled();
  equal(await page.getByLabel("Classification INFO key").inputValue(), "CLNSIG");
  const text = gunzipSync(readFileSync(vcf)).toString();
  const benign = text.match(/CLNSIG=Likely_benign[;\n]/g)?.length.toLocaleString("en");
  equal((await cells(".labels")).find(([written]) => written === "Likely_benign")?.[1], benign);
  equal(await page.getByLabel('Read "Likely_benign" as').inputValue(), "benign");

  await page.getByText("Other learners").click();
  await page.getByLabel("Learner").selectOption("trees");
  await page.getByLabel("Cross-validation").selectOption("10");
  const idle = page.workers();
  await ui.press(page, "Train");
  await page.locator("progress[value][aria-label=Training]").waitFor();
  const busy = page.workers().filter((worker) => !idle.includes(worker));
  const ended = busy.map((worker) => new Promise((resolve) => worker.once("close", resolve)));
  await ui.press(page, "Cancel");
  await Promise.all(ended);
  ok(busy.length > 0);
  equal(await page.locator(".trained").count(), 0);
  await page.getByLabel("Cross-validation").selectOption("5");
  await page.getByLabel("Learner").selectOption("");
});

test("a lab's workbook gives the command's model, which scores at once", realData, async () => {
  const panel = rows(gunzipSync(readFileSync(data("snv/clinvar_panel.grch37.tsv.gz"))).toString());
  const lab = panel
    .filter(({ split }) => split === "train")
    .filter((_, row) => row % 20 === 0)
    .map(({ chrom, pos, ref, alt, label }) => {
      const words = label === "1" ? "Likely pathogenic" : "Benign";
      return [chrom, Number(pos), ref, alt, words, patient];
    });
  const header = ["Chromosome", "Position", "Ref", "Alt", "Classification", "Patient"];
  const leftOut = [
    [17, 41258504, "A", "C", "VUS", patient],
    [17, 41258504, "G", "T", "Benign", patient],
  ];
  const table = [header, ...leftOut, ...lab] as (string | number)[][];
  await writeWorkbook(table).toFile(file("lab.xlsx"));
  await load(file("lab.xlsx"));
  match(await settled(), new RegExp(`^${lab.length} of ${lab.length + 2} rows.*17:41258504 A>C`));
  await page.getByText("REF disagrees with the genome").click();
  await page.getByText("Line 3", { exact: true }).waitFor();

  await ui.press(page, "Train");
  await page.locator(".trained").waitFor();
  const [model, figures] = [file("lab.vfmodel"), file("report.json")];
  const pack = ["--pack", realPack()];
  const tsv = file("lab.tsv", asText(table));
  varfed(["train", tsv, ...pack, "--name", "lab", "-o", model, "--report", figures]);
  const saved = await ui.downloaded(page, "Save the model");
  ok(saved.name === "lab.vfmodel" && saved.bytes.equals(readFileSync(model)));
  const headline = (JSON.parse(readFileSync(figures, "utf8")) as Report).subsets.filter(
    ({ curves }) => curves,
  );
  deepEqual(
    await page.locator(".figures .auc").allInnerTexts(),
    headline.map(({ auc }) => auc?.toFixed(3)),
  );
  const bundled = JSON.parse(
    varfed(["evaluate", tsv, ...pack, "--model", "bundled", "--json"]),
  ) as Report;
  equal(await page.locator(".bundled").first().innerText(), bundled.subsets[0]?.auc?.toFixed(3));

  await page.getByLabel("Of these variants").selectOption("missense");
  const missense = headline.find(({ name }) => name === "missense")?.auc?.toFixed(3);
  await page.getByRole("img", { name: `ROC. The area under it is ${missense}` }).waitFor();
  equal(await page.locator(".curves canvas").count(), 4);
  await page.getByText(/^On \d{4}-\d\d-\d\d from lab\.xlsx/).waitFor();
  await page.getByText(/with missense scores shifted in \d+ genes/).waitFor();
  await ui.checkAccessibility(page);

  await ui.press(page, "Use this model");
  await page.getByText("In use on the Score screen").waitFor();
  await scoreFiles(page, tsv);
  const scores = await exportedTsv(page);
  ok(scores === varfed(["score", tsv, ...pack, "--model", model]));
  ok(scores.includes("+lab"));
});

test("training and scoring sent nothing, and stored no variant or patient", realData, async () => {
  await checkLeaks();
  // Nor does the model hold one, once the user keeps it.
  await ui.show(page, "Train");
  await ui.press(page, "Keep in this browser");
  await page.getByRole("button", { name: "Kept in this browser" }).waitFor();
  await browser.context.close();
  for (const text of ["41258504", patient, "CLNSIG=Likely_benign"]) {
    deepEqual(filesHolding(browser.profile, text), [], text);
  }
  // The search can see into the profile: the pack's name is there.
  ok(filesHolding(browser.profile, "grch37.vfpack").length > 0);
});
