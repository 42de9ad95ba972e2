import { equal, ok } from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { serve } from "../support/browser.ts";
import { data, realData, realPack, scratch, varfed } from "../support/command.ts";
import { openFirefox } from "../support/firefox.ts";
import { withoutProvenance } from "../support/scoring.ts";

test(
  "Firefox keeps a pack, scores an exome as the command does, and opens a case",
  realData,
  async () => {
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

    await firefox.press("Clear patient");
    await firefox.choose("Choose files", join(import.meta.dirname, "version1.vfcase"));
    await page.locator("input[type=password]").fill("a passphrase for the tests");
    await firefox.press("Open");
    await page.waitForSelector(".worksheet ::-p-text(Likely pathogenic)");
  },
);
