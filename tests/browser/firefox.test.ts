import { equal, ok } from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { serve } from "../support/browser.ts";
import { data, realData, realPack, scratch, varfed } from "../support/command.ts";
import { openFirefox } from "../support/firefox.ts";
import { withoutProvenance } from "../support/scoring.ts";
import { until } from "../support/study.ts";

const passphrase = "a passphrase for the tests";

test("Firefox keeps a pack, and scores a real exome as the command does", realData, async () => {
  const file = scratch();
  const exome = data("vcf/Corpas_exome.Pfeiffer_spiked.vcf.gz");
  using server = await serve();
  await using firefox = await openFirefox(`${server.address}#data`, file());
  const { page } = firefox;
  await firefox.choose("Add a pack", realPack());
  await page.waitForSelector("::-p-text(Kept in this browser)");
  await firefox.show("Score");
  await page.reload();

  await firefox.choose("Choose files", exome);
  const end = await page.waitForSelector(".totals[aria-busy=false], [role=alert]");
  equal(await end?.evaluate(({ role }) => role), "status");
  await page.locator("#row-0").click();
  await page.waitForSelector(".panel .contributions");

  await firefox.press("TSV");
  const saved = file("Corpas_exome.Pfeiffer_spiked.varfed.tsv");
  const native = varfed(["score", exome, "--pack", realPack()]);
  const isSaved = () => existsSync(saved) && statSync(saved).size > native.length;
  for (let waits = 0; waits < 600 && !isSaved(); waits++) await setTimeout(100);
  ok(withoutProvenance(readFileSync(saved)) === native);
});

test("Firefox opens a case, and saves one that it opens again", async () => {
  const file = scratch();
  using server = await serve();
  await using firefox = await openFirefox(server.address, file());
  const { page } = firefox;
  async function submitPassphrase() {
    await page.waitForSelector("input[type=password]");
    for (const field of await page.$$("input[type=password]")) await field.type(passphrase);
    await page.locator("form button.primary").click();
  }
  async function open(path: string) {
    await firefox.choose("Choose files", path);
    await submitPassphrase();
    await page.waitForSelector("::-p-text(Since this case was saved)");
    await page.waitForSelector("::-p-text(Likely pathogenic)");
  }
  await open(join(import.meta.dirname, "version1.vfcase"));
  await firefox.press("Save the case");
  await submitPassphrase();
  const saved = file("trio.vfcase");
  await until("the case's file", () => existsSync(saved) && statSync(saved).size > 0);
  page.on("dialog", (dialog) => void dialog.accept());
  await firefox.press("Clear patient");
  await open(saved);
  await page.waitForSelector("::-p-text(Nothing has changed)");
});
