// The page by keyboard alone. Nothing here clicks, fills or focuses: every step is a key.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import * as ui from "../support/browser.ts";
import { root, scratch } from "../support/command.ts";
import { passphrase } from "../support/federate.ts";
import { generatedPack } from "../support/generated_pack.ts";
import { scored, untilRows } from "../support/scoring.ts";

const file = scratch();
const { page } = await ui.sharedVisit();
const { keyboard } = page;
// Playwright catches choosers only from a moment after it is first asked to.
page.on("filechooser", () => undefined);

const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true }).first();
const field = (label: string) => page.locator(".screen:not([hidden])").getByLabel(label).first();
const sees = (text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();

/** Runs in the page. What is wrong with the focus, if anything. */
function faultOfFocus() {
  const focused = document.activeElement;
  if (!focused || focused === document.body) return "the focus is lost";
  const { top, bottom } = focused.getBoundingClientRect();
  const isDrawn = getComputedStyle(focused).outlineStyle !== "none";
  const isInView = focused.checkVisibility() && bottom > 0 && top < innerHeight;
  return isDrawn && isInView ? "" : `the focus is not seen on ${focused.outerHTML.slice(0, 99)}`;
}

const seesFocus = async () => equal(await page.evaluate(faultOfFocus), "");

/** Tabs forward or back to `target`, and sees the focus at every stop. */
async function reach(target: Locator) {
  await target.and(page.locator(":not(:disabled)")).waitFor();
  for (let stops = 0; stops < 80; stops++) {
    const key = await target.evaluate((wanted) => {
      const focused = document.activeElement ?? document.body;
      if (focused === wanted) return "";
      const isBefore = focused.compareDocumentPosition(wanted) & Node.DOCUMENT_POSITION_PRECEDING;
      return isBefore ? "Shift+Tab" : "Tab";
    });
    if (!key) return;
    await keyboard.press(key);
    await seesFocus();
  }
  throw new Error(`Tab never reaches ${String(target)}`);
}

async function use(target: Locator, ...keys: string[]) {
  await reach(target);
  for (const key of keys.length > 0 ? keys : ["Enter"]) await keyboard.press(key);
}

async function type(target: Locator, text: string) {
  await reach(target);
  await keyboard.type(text);
}

async function chooseFiles(label: string, files: string) {
  await reach(button(label));
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), keyboard.press("Enter")]);
  await chooser.setFiles(files);
}

async function save(label: string) {
  await reach(button(label));
  const [saved] = await Promise.all([page.waitForEvent("download"), keyboard.press("Enter")]);
  await page.getByRole("progressbar").waitFor({ state: "detached" });
  await seesFocus();
  return readFileSync(await saved.path());
}

const show = (screen: string) => use(page.getByRole("link", { name: screen, exact: true }));

/** Tab leads from the first control to the last, so nothing between them is a trap. */
async function crossScreen() {
  await reach(page.getByRole("link").first());
  const controls = page.locator("main :is(a, button, input, select, textarea, summary)");
  await reach(controls.and(page.locator(":not(:disabled)")).filter({ visible: true }).last());
}

test("a VCF is chosen, and its family and signs rank the cause first", async () => {
  await chooseFiles("Choose files", join(root, "web/score/example-family.vcf"));
  await scored(page);
  await seesFocus();
  await use(button("Rank by phenotype or family"));
  for (const sign of ["rhizomelia", "trident hand", "seizure"]) {
    await type(field("Find a term"), sign);
    await keyboard.press(sign === "seizure" ? "Shift+Enter" : "Enter");
    await page.locator(".terms li", { hasText: sign }).waitFor();
  }
  await use(button("Mark present: Seizure"));
  await seesFocus();
  await use(button("Remove Seizure"));
  await seesFocus();
  // Each arrow gives a role at once, and must take none from anyone else.
  await use(field("Role of S2"), "ArrowDown");
  await use(field("Role of S3"), "ArrowDown");
  await page.locator(".candidate:first-child", { hasText: /FGFR3[^]*De novo/ }).waitFor();
  const roles = ["S1", "S2", "S3"].map((sample) => field(`Role of ${sample}`).inputValue());
  deepEqual(await Promise.all(roles), ["proband", "mother", "father"]);
  await crossScreen();
});

test("a candidate's panel and its map take the focus, and give it back", async () => {
  await use(button(/p\.Gly380Arg/));
  await page.locator(".panel[aria-busy=false]:focus").waitFor();
  await use(button("Map of FGFR3's missense changes"));
  await use(page.getByRole("dialog").getByLabel("Residue", { exact: true }), "ArrowUp");
  await page.getByRole("rowheader", { name: "V381A" }).waitFor();
  await keyboard.press("Escape");
  await page.locator("button:focus", { hasText: "Map of" }).waitFor();
  await keyboard.press("Escape");
  await page.locator(".panel").waitFor({ state: "detached" });
  await page.locator("button:focus", { hasText: "p.Gly380Arg" }).waitFor();
});

test("a variant is classified, reported and saved", async () => {
  await use(page.locator(".candidate").getByRole("button", { name: "Shortlist" }).first());
  await use(button("Shortlist (1)"));
  await use(page.getByRole("checkbox", { name: "PP3" }), "Space");
  // The arrows pass PVS1 and PS1, and must accept neither.
  await use(field("Add a criterion"), ...Array<string>(4).fill("ArrowDown"));
  await use(button("Add"));
  await page.getByRole("checkbox", { name: "PS3", checked: true }).waitFor();
  equal(await page.getByRole("checkbox", { checked: true }).count(), 2);
  await type(field("Conclusion"), "Achondroplasia");
  await use(button("Report"));
  await page.locator(".report .class", { hasText: "Likely pathogenic" }).waitFor();
  await reach(button("Print"));
  await use(button("Back"));
  await sees("Only those that you tick count");
  await seesFocus();
  await use(button("Save the case"));
  await page.locator("[type=password]:focus").waitFor();
  for (const label of ["Passphrase", "Passphrase again"]) await type(field(label), passphrase);
  ok((await save("Save")).length > 1000);
});

test("the table is filtered, read and exported, and the patient cleared", async () => {
  await use(button("All variants"));
  await type(field("Gene or gene list"), "BRCA1");
  await untilRows(page, 2);
  await use(page.getByRole("grid"), "ArrowDown", "Enter");
  await page.locator(".panel[aria-busy=false]", { hasText: "p.Ser1436=" }).waitFor();
  await crossScreen();
  await use(button("Close"));
  await page.locator("[role=grid]:focus").waitFor();
  equal((await save("TSV")).toString().match(/\tBRCA1\t/g)?.length, 2);
  await use(button("Clear patient"));
  await sees("Drop a VCF");
  await seesFocus();
  await crossScreen();
});

test("a model is trained, a pack kept, a key made and the manual read", async () => {
  await show("Train");
  const lines = Array.from({ length: 200 }, (_, row) => `${row % 2}\t${(row % 7) + 3 * (row % 2)}`);
  await chooseFiles("Choose classifications", file("t.tsv", `label\tsignal\n${lines.join("\n")}`));
  await use(button("Train"));
  await page.locator(".trained:focus").waitFor();
  ok((await save("Save the model")).length > 100);
  await crossScreen();

  await show("Data");
  await chooseFiles("Add a pack", generatedPack(file).pack);
  await sees("Kept in this browser");
  await use(button("Verify"));
  await sees("Intact");
  await crossScreen();

  await show("Federate");
  await type(field("Your institution"), "Site a");
  for (const label of ["New passphrase", "The same again"]) await type(field(label), passphrase);
  await keyboard.press("Enter");
  await sees("Privacy ledger");
  await seesFocus();
  await crossScreen();
  await use(button("Create a study"));
  await sees("A new study");
  await crossScreen();
  await use(button("All studies"));
  await sees("Privacy ledger");
  await seesFocus();

  await show("Help");
  await use(page.locator("article").getByRole("link", { name: "ACMG criteria" }));
  match(await page.locator("article h3:focus").innerText(), /ACMG criteria/);
});
