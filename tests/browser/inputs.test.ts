// The Score screen with no pack, and with the forms that input comes in.
import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import readWorkbook from "read-excel-file/node";
import writeWorkbook from "write-excel-file/node";
import * as ui from "../support/browser.ts";
import { data, realData, realPack, root, rows, scratch, varfed } from "../support/command.ts";
import {
  column,
  dropFile,
  exportedTsv,
  scored,
  scoreFiles,
  untilRows,
} from "../support/scoring.ts";

const file = scratch();
const { page } = await ui.sharedVisit();

const examplePath = join(root, "web/score/example.vcf");
const example = readFileSync(examplePath, "utf8");

test("a first visit says what works without a pack, and the example works at once", async () => {
  await page.getByText("You have no reference pack yet").waitFor();
  await ui.checkAccessibility(page);
  await ui.press(page, "Try an example");
  match(await scored(page), /^13 of 13 alleles scored/);
  equal(await exportedTsv(page), varfed(["score", examplePath]));
  equal((await ui.downloaded(page, "VCF")).bytes.toString(), varfedVcf(examplePath));
  await page.getByRole("gridcell", { name: "p.Cys61Gly" }).click();
  match(await page.locator(".panel[aria-busy=false]").innerText(), /NM_007294\.4:c\.181T>G/);
  await ui.checkAccessibility(page);
});

test("the table, the filter and the report round a score alike", async () => {
  const scores = await column(page, "score");
  for (const least of scores) {
    await page.getByLabel("Score at least").fill(least);
    await untilRows(page, scores.filter((score) => Number(score) >= Number(least)).length);
  }
  await ui.press(page, "Reset");
  await untilRows(page, 13);
  await ui.press(page, "Report");
  const reported = page.locator(".report td:nth-child(7)");
  await reported.first().waitFor();
  deepEqual(await reported.allInnerTexts(), scores);
  await page.goBack();
});

test("with the panel open, no change is cut short and nothing scrolls sideways", async () => {
  await page.locator(".panel").waitFor();
  for (const width of [390, 1024, 1366]) {
    await page.setViewportSize({ width, height: 768 });
    const overflowing = await page
      .locator("html, main, .masthead, [role=grid], .change, .panel, .panel :is(dd, .part)")
      .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).length);
    equal(overflowing, 0, `at ${width} pixels`);
  }
});

test("a pasted letter is scored without a pack, and a wrong residue is not", async () => {
  await ui.press(page, "Clear patient");
  await ui.press(page, "Try a letter");
  const letter = await page.getByLabel("One a line").inputValue();
  await ui.press(page, "Score these");
  match(await scored(page), /^4 of 5 alleles scored/);
  equal(await exportedTsv(page), varfed(["score", "-"], letter));
  await page.getByRole("gridcell", { name: "p.Arg175His", exact: true }).click();
  match(await page.locator(".panel[aria-busy=false]").innerText(), /protein change alone/);
});

function varfedVcf(input: string) {
  varfed(["score", input, "-o", file("native.vcf")]);
  return readFileSync(file("native.vcf"), "utf8");
}

test("the example's annotations are those that the GRCh38 genome gives", realData, () => {
  const sources = [
    "--genome",
    data("grch38/genome.fa.gz"),
    "--genes",
    data("grch38/genes.gff3.gz"),
  ];
  varfed(["pack", "build", ...sources, "-o", file("grch38.vfpack")]);
  const written = rows(varfed(["score", examplePath]));
  // The data names no MANE transcripts, and FGFR3's longest is not the example's.
  const chosen = ["--transcripts", file("transcripts.txt", "LRG_1021t1\n")];
  const derived = rows(varfed(["score", examplePath, "--pack", file("grch38.vfpack"), ...chosen]));
  const facts = (row?: Record<string, string>) => [
    row?.gene,
    row?.hgvs_c,
    row?.hgvs_p,
    row?.consequence,
  ];
  const covered = derived.filter((row) => !row.note?.includes("no sequence"));
  ok(covered.length >= 10);
  for (const row of covered)
    deepEqual(facts(row), facts(written.find(({ pos }) => pos === row.pos)));
});

test("a file without annotations is told that it needs a pack", async () => {
  await scoreFiles(page, file("plain.txt", "17-41258504-A-C\n"));
  await page.getByText("This needs a reference pack").waitFor();
});

test("a malformed file is refused with its name and line", async () => {
  const broken = file("broken.vcf", example.replace("1804392", "18o4392"));
  await rejects(scoreFiles(page, broken), /broken\.vcf, line 8: .*18o4392/);
});

test("the sample can be picked, and what it does not carry is hidden and counted", async () => {
  const two = example
    .replace("\texample\n", "\tchild\tmère\n")
    .replace(/\t0\/1\n/g, "\t0/1\t0/0\n")
    .replace(/\t1\/1\n/g, "\t1/1\t0/1\n");
  await scoreFiles(page, file("two.vcf", two));
  await untilRows(page, 13);
  await page.getByLabel("Sample").selectOption("mère");
  await untilRows(page, 2);
  match(await scored(page), /^2 of 2 alleles scored/);
  equal((await ui.downloaded(page, "TSV")).name, "two.mère.varfed.filtered.tsv");
  const vcf = (await ui.downloaded(page, "VCF")).bytes.toString();
  for (const line of [/^##varfed_rows=carried/m, /^##varfed_sample=mère$/m]) match(vcf, line);
  await page.getByLabel("Gene or gene list").fill("CFTR");
  await page.getByRole("button", { name: "Show 2 that the sample" }).waitFor();
  await ui.press(page, "Reset");
  await ui.press(page, "Show 11 that the sample does not carry");
  await untilRows(page, 13);
});

test("alleles are filtered by their frequency, and those without one stay", async () => {
  const frequencies = example
    .replace("##FORMAT", '##INFO=<ID=gnomAD_AF,Number=A,Type=Float,Description="">\n##FORMAT')
    .replace("CSQ=T|missense_variant|F5", "gnomAD_AF=0.02;$&")
    .replace("CSQ=A|missense_variant|HBB", "gnomAD_AF=0.004;$&");
  await scoreFiles(page, file("frequencies.vcf", frequencies));
  await page.getByLabel("Frequency at most").fill("1%");
  await untilRows(page, 12);
  deepEqual((await column(page, "frequency")).filter(Boolean), ["0.004"]);
  await ui.press(page, "Reset");
});

test("markup and formulas in a file stay text, in the page and in a workbook", async () => {
  const genes = ["<img/src/onerror>", "@SUM(A1)é", "+1+1"];
  const hostile = example
    .replace("|F5|", `|${genes[0]}|`)
    .replace("|HBB|", `|${genes[1]}|`)
    .replace("|PAH|", `|${genes[2]}|`);
  await scoreFiles(page, file("hostile.vcf", hostile));
  const shown = await column(page, "gene");
  const [sheet] = await readWorkbook((await ui.downloaded(page, "xlsx")).bytes);
  for (const gene of genes)
    ok(shown.includes(gene) && sheet?.data.some((row) => row[4] === gene), gene);
});

test("a dropped file is scored", async () => {
  await ui.press(page, "Clear patient");
  await dropFile(page, ".score-screen .drop-zone", "dropped.vcf", example);
  match(await scored(page), /^13 of 13/);
});

test("a reload warns that the patient will be lost", async () => {
  const [warning] = await Promise.all([page.waitForEvent("dialog"), page.reload()]);
  equal(warning.type(), "beforeunload");
});

test("a variant far into an annotated file opens with its own annotation", realData, async () => {
  await scoreFiles(page, data("vcf/vep109_refseq.clinvar2023_BRCA1.vcf.gz"));
  await ui.press(page, "Variant");
  await page.locator("[aria-sort].variant").waitFor();
  await page.getByRole("grid").press("End");
  await page.getByRole("grid").press("Enter");
  const text = await page.locator(".panel[aria-busy=false]").innerText();
  const change = await page.locator(".cursor .change").innerText();
  ok(change && (await page.locator(".transcripts").innerText()).includes(change), text);
});

test("each sheet of a workbook is scored as the same table in text is", realData, async () => {
  const table = [
    ["Chromosome", "Position", "Ref", "Alt"],
    [17, 41258504, "A", "C"],
    ["chr17", 41244936, "G", "A"],
  ];
  await writeWorkbook([
    { sheet: "Monday", data: [["Results; week 3"], [], ...table] },
    { sheet: "Tuesday", data: table.slice(0, 2) },
  ]).toFile(file("lab.xlsx"));
  await ui.addPack(page, realPack());
  await scoreFiles(page, file("lab.xlsx"));
  const text = table.map((row) => `${row.join("\t")}\n`).join("");
  const native = varfed(["score", "-", "--pack", realPack()], text);
  equal(await exportedTsv(page), native);
  await page.getByLabel(/^File/).selectOption("lab.xlsx (Tuesday)");
  await untilRows(page, 1);
  await rejects(
    scoreFiles(page, file("cut.xlsx", readFileSync(file("lab.xlsx")).subarray(0, 900))),
    /cut\.xlsx is not a readable xlsx/,
  );
});
