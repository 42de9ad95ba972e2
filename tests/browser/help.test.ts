// The manual inside the page, where it is hardest to have: one file, no network, and a kiosk.
import { deepEqual, equal, ok } from "node:assert/strict";
import { test } from "node:test";
import * as ui from "../support/browser.ts";
import { scored } from "../support/scoring.ts";

test("help shows its pictures offline, and every link leads to a place in it", async () => {
  await using browser = await ui.openBrowser(`${ui.singleFile}?kiosk`, { offline: true });
  const { page } = browser;
  await ui.press(page, "Try an example");
  await scored(page);
  await ui.show(page, "Help");

  const article = page.locator(".help-screen article");
  const contents = page.getByRole("navigation", { name: "Manual" }).getByRole("link");
  const all = (selector: string, name: string) =>
    article
      .locator(selector)
      .evaluateAll((found, name) => found.map((each) => each.getAttribute(name)), name);
  await article.waitFor();
  const places = new Set<string | null>();
  const links: (string | null)[] = [];
  let pictures = 0;
  for (const entry of await contents.all()) {
    await entry.click();
    await article.locator("h2", { hasText: await entry.innerText() }).waitFor();
    places.add(await entry.getAttribute("href"));
    for (const id of await all("[id]", "id")) places.add(`#${id}`);
    links.push(...(await all("a", "href")));
    for (const picture of await article.locator("img").all()) {
      await picture.evaluate((image: HTMLImageElement) => image.decode());
      pictures++;
    }
  }
  ok(links.length > 20 && pictures > 2);
  deepEqual(
    links.filter((link) => !places.has(link)),
    [],
  );

  await contents.first().click();
  await article.locator('a[href="#help/results/acmg-criteria"]').click();
  await article.getByRole("heading", { name: "ACMG criteria" }).waitFor();
  ok((await page.locator("main").evaluate((main) => main.scrollTop)) > 0);
  await ui.checkAccessibility(page);
  await page.setViewportSize({ width: 390, height: 800 });
  equal(await page.locator("main").evaluate((main) => main.scrollWidth), 390);

  await page.setViewportSize({ width: 1366, height: 768 });
  await ui.show(page, "Score");
  await page.getByRole("grid").waitFor();
});
