// Times the page's table in Chromium: node tests/bench/page_table.ts VCF PACK
// Each step lasts from the click or the choice until its rows are drawn. "Frozen" is the longest
// that the page's own thread was busy at a stretch, where that was over 50 ms.
import * as ui from "../support/browser.ts";
import { scored } from "../support/scoring.ts";

using server = await ui.serve();
await using browser = await ui.openBrowser(server.address);
const { page } = browser;
page.setDefaultTimeout(3_600_000);

/** `done` is a selector that matches once the step's result is showing. */
async function time(name: string, act: () => Promise<unknown>, done: string) {
  const watch = await page.evaluateHandle(
    (selector) => ({
      result: new Promise<string>((resolve) => {
        let [start, frozen] = [0, 0];
        const note = (tasks: PerformanceEntry[]) =>
          (frozen = Math.max(frozen, ...tasks.map(({ duration }) => duration)));
        const tasks = new PerformanceObserver((list) => note(list.getEntries()));
        tasks.observe({ type: "longtask" });
        for (const type of ["click", "input", "change", "keydown"]) {
          addEventListener(type, () => (start ||= performance.now()), {
            capture: true,
            once: true,
          });
        }
        const changes = new MutationObserver(() => {
          if (!start || !document.querySelector(selector)) return;
          changes.disconnect();
          const seconds = ((performance.now() - start) / 1000).toFixed(2);
          setTimeout(() => resolve(`${seconds} s, frozen ${note(tasks.takeRecords())} ms`), 100);
        });
        changes.observe(document.body, { subtree: true, childList: true, attributes: true });
      }),
    }),
    done,
  );
  await act();
  console.log(`${name}: ${await watch.evaluate(({ result }) => result)}`);
}

async function filter(name: string, act: () => Promise<unknown>) {
  const before = await page.getByRole("grid").getAttribute("aria-rowcount");
  await time(name, act, `[role=grid]:not([aria-rowcount="${before}"])`);
}

await page.getByText("Try an example").waitFor();
console.log(`loading: ${((await page.evaluate(() => performance.now())) / 1000).toFixed(2)} s`);
const files = process.argv.slice(2);
const begin = () =>
  time("first rows", () => ui.choose(page, "Choose files", files), "[role=gridcell]");
await time("every row", begin, ".totals[aria-busy=false]");
console.log(await scored(page));
for (const [id, heading] of Object.entries({
  gene: "Gene",
  score: "Score",
  variant: "Variant",
  ratio: "LR",
})) {
  await time(`sort by ${heading}`, () => ui.press(page, heading), `[aria-sort].${id}`);
}
await time("last row", () => page.getByRole("grid").press("End"), ".cursor:not(#row-0)");
await time("explanation", () => page.getByRole("grid").press("Enter"), ".panel[aria-busy=false]");
await page.getByRole("grid").press("Escape");
await filter("genotype", () => page.getByLabel("Genotype").selectOption("heterozygous"));
await filter("score", () => page.getByLabel("Score at least").fill("0.5"));
await filter("reset", () => ui.press(page, "Reset"));
await filter("consequence", () => page.getByLabel("Consequence").selectOption("LOW"));
const rows = await page.locator(".counts > :first-child").innerText();
await time(`xlsx of ${rows}`, () => ui.press(page, "xlsx"), ".score-screen:not(:has(progress))");
const adding = performance.now();
await ui.addPack(page, files[1] ?? "");
console.log(`keeping the pack: ${((performance.now() - adding) / 1000).toFixed(0)} s`);
