// What the panel says of a missense variant: its call, its residue's profile, and its gene's map.
import { deepEqual, equal, match } from "node:assert/strict";
import { test } from "node:test";
import * as ui from "../support/browser.ts";
import { realData, realPack, rows, scratch, varfed } from "../support/command.ts";
import { scoreFiles } from "../support/scoring.ts";

const file = scratch();
const { page } = await ui.sharedVisit();

const vcf = (...records: string[]) =>
  ["#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT child", ...records.map((one) => `${one} GT 0/1`)]
    .join("\n")
    .replaceAll(" ", "\t");

test("TP53 R175H has its thresholds, its column and its gene's map", realData, async () => {
  await ui.addPack(page, realPack());
  await scoreFiles(page, file("one.vcf", vcf("17 7578406 . C T . . .")));
  await page.getByRole("gridcell", { name: "TP53" }).click();
  match(
    await page.locator(".panel .reason").innerText(),
    /missense variants damaging from a score of 0\.\d+, .* tolerated below 0\.\d+\. .* so it is damaging/,
  );
  // R175 lies in the sequence EVVRRCPHH.
  const letters = await page.locator(".profile-figure g > text").allTextContents();
  equal(letters.slice(3, 12).join(""), "EVVRRCPHH");
  equal(await page.locator(".profile-figure .here text").textContent(), "R");

  await ui.press(page, "Map of TP53's missense changes");
  const map = page.getByRole("dialog", { name: "Every missense change in TP53" });
  await map.getByRole("img", { name: "Calls for residues 251 to 393" }).waitFor();
  const cells = await map
    .locator("path")
    .evaluateAll((paths) => paths.map((path) => path.getAttribute("d")).join(""));
  equal(cells.split("M").length - 1, 393 * 19);

  await map.getByLabel("Residue", { exact: true }).fill("72");
  await map.getByRole("rowheader", { name: "P72R" }).waitFor();
  const shown = (await map.locator("tr").allInnerTexts()).map((row) => row.trim().split(/\s+/));
  const names = shown.map(([change]) => `TP53 ${change ?? ""}`).join("\n");
  const native = rows(varfed(["score", "-", "--pack", realPack()], names));
  deepEqual(
    shown.map(([, score, call]) => [score, call]),
    native.map(({ score, call }) => [score, call]),
  );
  await ui.checkAccessibility(page);
  await page.keyboard.press("Escape");
  await map.waitFor({ state: "detached" });
  await page.locator(".panel").waitFor();
});

test(
  "a deletion is placed by its own residue, or by the exons that it takes",
  realData,
  async () => {
    const deletions = vcf("7 117199644 . ATCT A . . .", "17 41215000 . N <DEL> . . END=41235000");
    await scoreFiles(page, file("deletions.vcf", deletions));
    for (const [gene, place] of Object.entries({
      CFTR: "amino acid 508 of 1,480",
      BRCA1: "exons 12 to 18 of 23",
    })) {
      await page.getByRole("gridcell", { name: gene }).click();
      await page.locator(".place", { hasText: place }).waitFor();
    }
  },
);
