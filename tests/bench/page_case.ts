// Times ranking in Chromium: node tests/bench/page_case.ts VCF PACK
// Each step lasts from the click until the candidates have been drawn. The file is already scored.
import * as ui from "../support/browser.ts";
import { scoreFiles } from "../support/scoring.ts";

using server = await ui.serve();
await using browser = await ui.openBrowser(server.address);
const { page } = browser;

async function time(name: string, act: () => Promise<unknown>) {
  const watch = await page.evaluateHandle(() => ({
    seconds: new Promise<number>((resolve) => {
      const listed = () => document.querySelector(".candidates")?.textContent;
      const before = listed();
      let start = 0;
      addEventListener("click", () => (start = performance.now()), { capture: true, once: true });
      new MutationObserver(() => {
        if (start && listed() && listed() !== before) resolve((performance.now() - start) / 1000);
      }).observe(document.body, { subtree: true, childList: true, characterData: true });
    }),
  }));
  await act();
  console.log(`${name}: ${(await watch.evaluate(({ seconds }) => seconds)).toFixed(2)} s`);
}

console.log(await scoreFiles(page, process.argv.slice(2)));
await time("the first ranking", () => ui.press(page, "Rank by phenotype or family"));
for (const sign of ["seizure", "microcephaly", "ectopia lentis", "short stature", "ataxia"]) {
  await page.getByLabel("Find a term").fill(sign);
  const found = page.locator("[role=option]:first-child", { hasText: sign });
  await time(`adding ${sign}`, () => found.click());
}
