// Steps on the Score screen.
import type { Page } from "playwright-core";
import { choose, downloaded, show } from "./browser.ts";

/** Waits for the run to end, and returns its summary. Throws the page's message if it fails. */
export async function scored(page: Page) {
  const end = page.locator(".totals[aria-busy=false], .score-screen [role=alert]");
  const text = await end.innerText();
  if ((await end.getAttribute("role")) === "alert") throw new Error(text);
  return text;
}

/** Goes to the first screen, whatever is showing. */
export async function clearPatient(page: Page) {
  await show(page, "Score");
  const clear = page.getByRole("button", { name: "Clear patient" });
  if (await clear.isVisible()) await clear.click();
}

export async function openFiles(page: Page, files: string | string[]) {
  await clearPatient(page);
  await choose(page, "Choose files", files);
}

export async function scoreFiles(page: Page, files: string | string[]) {
  await openFiles(page, files);
  return scored(page);
}

export async function dropFile(page: Page, selector: string, name: string, text: string) {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const dropped = new DataTransfer();
      dropped.items.add(new File([file.text], file.name));
      return dropped;
    },
    { name, text },
  );
  await page.locator(selector).dispatchEvent("drop", { dataTransfer });
}

/** The text of one column, by its class, in the rows that are drawn. */
export const column = (page: Page, id: string) =>
  page.locator(`[role=gridcell].${id}`).allInnerTexts();

export const untilRows = (page: Page, rows: number) =>
  page.locator(`[role=grid][aria-rowcount="${rows + 1}"]`).waitFor();

/** An exported TSV without the lines that say where it came from. */
export const withoutProvenance = (tsv: Buffer) => tsv.toString().replace(/^(##.*\n)+/, "");

/** The table's rows, as the command would write them. */
export const exportedTsv = async (page: Page) =>
  withoutProvenance((await downloaded(page, "TSV")).bytes);
