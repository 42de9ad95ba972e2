// Times the built page in Chromium: node tests/bench/page.ts VCF PACK [--runs N] [--memory]
// Each run has new workers, started before the clock as they are while a user picks a file. It
// lasts from the file's being chosen until every allele is in the table and the top rows are drawn.
// Prints each run's seconds on standard error, and their median on standard output.
import { readdirSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Page } from "playwright-core";
import { addPack, choose, openBrowser, press, serve, show } from "../support/browser.ts";
import { scored } from "../support/scoring.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "5" }, memory: { type: "boolean" } },
});
const [vcf = "", pack = ""] = positionals;

/** The proportional set size of all of the browser's processes together, in MB. */
function megabytes(profile: string) {
  let total = 0;
  for (const process of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      if (!readFileSync(`/proc/${process}/cmdline`, "utf8").includes(profile)) continue;
      total += Number(
        /^Pss: +(\d+)/m.exec(readFileSync(`/proc/${process}/smaps_rollup`, "utf8"))?.[1],
      );
    } catch {
      // It ended meanwhile.
    }
  }
  return Math.round((total * 1024) / 1e6);
}

/** Resolves to the seconds from the next choice of a file to the first rows, and to the end. */
const stopwatch = (page: Page) =>
  page.evaluateHandle(() => ({
    times: new Promise<{ first: number; all: number }>((resolve) => {
      let [start, first] = [0, 0];
      addEventListener("change", () => (start = performance.now()), { capture: true, once: true });
      const observer = new MutationObserver(() => {
        const seconds = (performance.now() - start) / 1000;
        if (document.querySelector("[role=gridcell]")) first ||= seconds;
        if (!first || !document.querySelector(".totals[aria-busy=false]")) return;
        observer.disconnect();
        resolve({ first, all: seconds });
      });
      observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    }),
  }));

using server = await serve();
await using browser = await openBrowser(server.address);
const { page, profile } = browser;
page.setDefaultTimeout(3_600_000);
await addPack(page, pack);
await show(page, "Score");

const seconds: number[] = [];
for (let run = 0; run < Number(values.runs); run++) {
  await page.waitForTimeout(1500);
  const idle = values.memory ? megabytes(profile) : 0;
  let peak = idle;
  const sampler = setInterval(
    () => values.memory && (peak = Math.max(peak, megabytes(profile))),
    500,
  );
  const watch = await stopwatch(page);
  await choose(page, "Choose files", vcf);
  const { first, all } = await Promise.race([
    watch.evaluate(({ times }) => times),
    page
      .waitForTimeout(2000)
      .then(() => scored(page))
      .then(() => watch.evaluate(({ times }) => times)),
  ]);
  console.error(`${all.toFixed(3)} s, first rows at ${first.toFixed(3)} s. ${await scored(page)}`);
  if (values.memory) {
    // Going to the last row sorts them all.
    await page.getByRole("grid").press("End");
    await page.locator("[role=row].cursor:not(#row-0)").waitFor();
    console.error(`${idle} MB before, ${Math.max(peak, megabytes(profile))} MB at most`);
  }
  clearInterval(sampler);
  seconds.push(all);
  await page.waitForTimeout(2000);
  await press(page, "Clear patient");
}
console.log(seconds.toSorted((a, b) => a - b)[seconds.length >> 1]?.toFixed(3));
