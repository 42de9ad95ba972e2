// A case in the page, from its files to its report and its saved file.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import * as ui from "../support/browser.ts";
import { data, exomePack, realData, root, scratch, varfed } from "../support/command.ts";
import { stored, watchLeaks } from "../support/leaks.ts";
import {
  dropFile,
  exportedTsv,
  openFiles,
  scored,
  scoreFiles,
  untilRows,
  withoutProvenance,
} from "../support/scoring.ts";

const file = scratch();
const browser = await ui.sharedVisit();
const { page } = browser;

// A made-up family. The child has a new FGFR3 variant and a CFTR variant from each parent.
const lines = readFileSync(join(root, "web/score/example.vcf"), "utf8").trim().split("\n");
const genotypes = (line: string) => {
  if (line.startsWith("#CHROM")) return ["child", "mum", "dad"];
  if (line.includes("FGFR3")) return ["0/1", "0/0", "0/0"];
  return line.includes("Gly542Ter") ? ["0/1", "0/0", "0/1"] : ["0/1", "0/1", "0/0"];
};
const withSamples = (pick: (three: string[]) => string[]) =>
  lines
    .map((line) =>
      line.startsWith("##") ? line : line.replace(/[^\t]*$/, pick(genotypes(line)).join("\t")),
    )
    .join("\n");
const trio = file(
  "trio.vcf",
  withSamples((three) => three),
);
const ped = file("trio.ped", "F child dad mum 2 2\nF dad 0 0 1 1\nF mum 0 0 2 1\n");
const phenopacket = file(
  "child.json",
  JSON.stringify({
    subject: { sex: "FEMALE" },
    phenotypicFeatures: [
      { type: { id: "HP:0008905" } },
      { type: { id: "HP:0000256" } },
      { type: { id: "HP:0001250" }, excluded: true },
    ],
  }),
);
const passphrase = "a passphrase for the tests";

const first = (text: string | RegExp) =>
  page.locator(".candidate:first-child", { hasText: text }).waitFor();

async function saveCase(page: Page) {
  await ui.press(page, "Save the case");
  await page.getByLabel("Passphrase", { exact: true }).fill(passphrase);
  await page.getByLabel("Passphrase again").fill(passphrase);
  return ui.downloaded(page, "Save");
}

async function openCase(page: Page, path: string, typed: string) {
  await openFiles(page, path);
  await page.getByLabel("Passphrase").fill(typed);
  await ui.press(page, "Open");
}

let checkLeaks: () => Promise<void>;
let saved: string;

test("the example of a family opens on its cause", async () => {
  await ui.press(page, "Try a family");
  await first(/FGFR3[^]*Achondroplasia[^]*De novo/);
  await page.getByText("Made-up genotypes").waitFor();
  await page.setViewportSize({ width: 390, height: 800 });
  equal(await page.locator("main").evaluate((main) => main.scrollWidth), 390);
  await page.setViewportSize({ width: 1366, height: 768 });
});

test("roles and typed signs rank the gene that explains them first", async () => {
  await scoreFiles(page, trio);
  await ui.press(page, "Rank by phenotype or family");
  await page.locator(".candidate").first().waitFor();
  checkLeaks = await watchLeaks(browser);
  await page.getByLabel("Role of mum").selectOption("mother");
  await page.getByLabel("Role of dad").selectOption("father");
  const search = page.getByLabel("Find a term");
  for (const sign of ["meconium ileus", "exocrine pancreatic insuff"]) {
    await search.fill(sign);
    await search.press("Enter");
    await page.locator(".terms li", { hasText: new RegExp(sign, "i") }).waitFor();
  }
  await first(/CFTR[^]*Cystic fibrosis[^]*Compound heterozygous[^]*Matches[^]*Meconium ileus/i);
  await search.fill("big head");
  await page.getByRole("option", { name: "Macrocephaly Big head" }).waitFor();
  await ui.checkAccessibility(page);
  await page.getByLabel("Inheritance").selectOption("de_novo");
  await first("FGFR3");
  equal(await page.locator(".candidate").count(), 1);
});

test("a PED file and a phenopacket open on the candidates, which equal the command's", async () => {
  await openFiles(page, [trio, ped, phenopacket]);
  await first(/FGFR3[^]*De novo[^]*Mother does not carry it/);
  await page.getByRole("list", { name: "Excluded" }).getByText("Seizure").waitFor();
  const { name, bytes } = await ui.downloaded(page, "Candidates as TSV");
  equal(name, "trio.child.ranked.tsv");
  match(
    bytes.toString(),
    /_family=child .*mum \(mother[^]*_excluded=HP:0001250\n[^]*_model=\w{16}/,
  );
  equal(withoutProvenance(bytes), varfed(["rank", trio, "--ped", ped, "--hpo", phenopacket]));
  await page
    .getByRole("button", { name: /p\.Gly380Arg/ })
    .first()
    .click();
  match(await page.locator(".panel[aria-busy=false]").innerText(), /exon 9 of 18/i);
  await ui.press(page, "Close");
});

test("only the criteria that are ticked count, and the report holds them", async () => {
  await page.locator(".candidate").first().getByRole("button", { name: "Shortlist" }).click();
  await ui.press(page, "All variants");
  await page.getByRole("gridcell", { name: "p.Asn591=" }).click();
  await page.locator(".panel").getByRole("button", { name: "Shortlist" }).click();
  await ui.press(page, "Shortlist (2)");
  const sheet = page.locator(".worksheet").first();
  await sheet.getByText("Not classified").waitFor();
  await sheet.getByLabel("Strength of PM6").selectOption("strong");
  await sheet.getByLabel("Add a criterion").selectOption("PM1");
  await sheet.getByRole("button", { name: "Add" }).click();
  await sheet.locator(".class", { hasText: "Likely pathogenic 6 points" }).waitFor();
  await sheet.getByLabel("Comment").fill("<b>Confirmed</b> by Sanger");
  await page.getByLabel("Case reference").fill("Made-up 17");
  await ui.checkAccessibility(page);

  await ui.press(page, "Report");
  await page.locator(".report .class", { hasText: "Likely pathogenic" }).waitFor();
  const report = await page.locator(".report").innerText();
  match(
    report,
    /Made-up 17[^]*Rhizomelia \(HP:0008905\)[^]*Seizure[^]*PM6, strong[^]*<b>Confirmed/,
  );
  match(report, /LDLR[^]*What was searched[^]*could not be analysed[^]*Ontology\s+\d{4}-\d\d/);
  await ui.checkAccessibility(page);
  await page.goBack();
  await sheet.waitFor();
});

test("a saved case is encrypted, and nothing else was stored or sent", async () => {
  const { name, bytes } = await saveCase(page);
  saved = file(name, bytes);
  ok(!/FGFR3|Sanger|child/.test(bytes.toString("latin1")));
  await checkLeaks();
});

test("a case opens with its passphrase alone, and so does one of version 1", async () => {
  await openCase(page, saved, "another passphrase");
  await page
    .getByRole("alert")
    .getByText(/passphrase/)
    .waitFor();
  await ui.press(page, "Close");
  for (const path of [saved, join(import.meta.dirname, "version1.vfcase")]) {
    await openCase(page, path, passphrase);
    const changes = await page.locator(".notice", { hasText: "Since this case" }).innerText();
    if (path === saved) match(changes, /Nothing has changed/);
    await page.locator(".class", { hasText: "Likely pathogenic 6 points" }).waitFor();
    equal(await page.getByLabel("Comment").first().inputValue(), "<b>Confirmed</b> by Sanger");
    equal(await page.getByText("no longer a candidate").count(), 0);
    await ui.press(page, "Candidates");
    await first(/FGFR3[^]*De novo[^]*Rhizomelia/);
  }
});

test("a kiosk that is one file, with no network, opens a case and saves it again", async () => {
  await using kiosk = await ui.openBrowser(`${ui.singleFile}?kiosk`, { offline: true });
  await openCase(kiosk.page, saved, passphrase);
  await kiosk.page.getByText("Nothing has changed").waitFor();
  const again = file("again.vfcase", (await saveCase(kiosk.page)).bytes);
  await ui.press(kiosk.page, "Clear kiosk");
  await openCase(kiosk.page, again, passphrase);
  await kiosk.page.locator(".class", { hasText: "Likely pathogenic 6 points" }).waitFor();
});

test("a file for each person makes a family, and showing a parent leaves the case the child's", async () => {
  const own = ["child", "mum", "dad"].map((name, at) =>
    file(`${name}.vcf`, withSamples((three) => three.slice(at, at + 1)).replace(/\n.*0\/0/g, "")),
  );
  await openFiles(page, [...own.toReversed(), ped, phenopacket]);
  await first(/FGFR3[^]*De novo/);
  await ui.press(page, "All variants");
  await page.getByLabel(/^File/).selectOption("dad.vcf");
  await untilRows(page, 1);
  await ui.press(page, "Candidates");
  await first(/FGFR3[^]*De novo/);
});

test("a panel narrows the search, and is kept by name for the next case", async () => {
  await page.getByText("Type a panel").click();
  await page.getByLabel("Panel's name").fill("Lung/pancreas");
  await page.getByLabel("Its genes").fill("cftr, PRSS1");
  await ui.press(page, "Keep the panel");
  await first("CFTR");
  await page.reload();
  ok(!(await stored(page)).join().includes("child"));
  await openFiles(page, [trio, ped]);
  await page.getByLabel("Genes to search").selectOption("Lung/pancreas");
  await page.getByText("1 gene", { exact: true }).waitFor();
});

test("files dropped on the results open", async () => {
  await dropFile(page, ".findings", "next.vcf", lines.join("\n"));
  match(await scored(page), /^13 of 13/);
  await page.getByRole("button", { name: "Rank by phenotype or family" }).waitFor();
});

test(
  "the lab's classes stand beside a candidate, and are kept only by choice",
  realData,
  async () => {
    const sheet = file(
      "classes.csv",
      "Variant;Class;Date\n4-1804392-G-A;4;14/03/2023\n17-43106487-A-C;2;20/06/2019\n",
    );
    await ui.press(page, "Clear patient");
    await ui.addPack(page, exomePack());
    await ui.show(page, "Score");
    await ui.choose(page, "Use the lab's classifications", sheet);
    await page.locator(".lines", { hasText: /c\.181T>G.*ClinVar/ }).waitFor();
    ok(!(await stored(page)).join().includes("classes.csv"));
    await ui.press(page, "Keep the sheet");
    await page.getByText("which is kept in this browser").waitFor();
    await page.reload();
    await openFiles(page, [trio, ped, phenopacket]);
    await first(/FGFR3[^]*classified 4 here in March 2023/);
    await ui.press(page, "Clear patient");
    await ui.press(page, "Remove the sheet");
    await page.getByText("Results can show how your lab").waitFor();
    ok(!(await stored(page)).join().includes("classes.csv"));
  },
);

test("three exomes give the command's rows, and a trio its ranking", realData, async () => {
  for (const person of ["NA12878", "NA19240", "HG01112"]) {
    const exome = data(`exome/${person}.exome.vcf.gz`);
    await scoreFiles(page, exome);
    await page.getByLabel("Export").selectOption("All rows");
    const exported = await exportedTsv(page);
    ok(exported === varfed(["score", exome, "--pack", exomePack()]), person);
  }
  const ceph = data("exome/CEPH_trio.vcf.gz");
  const family = file(
    "ceph.ped",
    "C NA12878x2_80 NA12891_14 NA12892_18 2 2\nC NA12891_14 0 0 1 1\nC NA12892_18 0 0 2 1\n",
  );
  await openFiles(page, [ceph, family, phenopacket]);
  await page.locator(".candidate").first().waitFor();
  deepEqual(
    withoutProvenance((await ui.downloaded(page, "Candidates as TSV")).bytes),
    varfed(["rank", ceph, "--ped", family, "--hpo", phenopacket, "--pack", exomePack()]),
  );
});
