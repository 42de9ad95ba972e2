// What the panel says of a missense variant: its call, its residue's profile, and its gene's map.
import { deepEqual, equal, match } from "node:assert/strict";
import { after, test } from "node:test";
import * as ui from "../support/browser.ts";
import { realData, realPack, rows, scratch, varfed } from "../support/command.ts";
import { scoreFiles } from "../support/scoring.ts";

const file = scratch();
const server = await ui.serve();
const browser = await ui.openBrowser(server.address);
const { page } = browser;
after(async () => {
  server.stop();
  await browser[Symbol.asyncDispose]();
});

test("TP53 R175H has its thresholds, its column and its gene's map", realData, async () => {
  await ui.addPack(page, realPack());
  await scoreFiles(page, file("one.txt", "17-7578406-C-T\n"));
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
