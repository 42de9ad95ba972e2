// Firefox, through puppeteer: Playwright drives only its own build of it.
import puppeteer from "puppeteer-core";
import { findBrowser } from "./browser.ts";

/** Take it with `await using`. Downloads go into the folder `downloads`. */
export async function openFirefox(address: string, downloads: string) {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
    timeout: 120_000,
    defaultViewport: { width: 1366, height: 768 },
    extraPrefsFirefox: { "browser.download.folderList": 2, "browser.download.dir": downloads },
  });
  const page = (await browser.pages())[0] ?? (await browser.newPage());
  page.setDefaultTimeout(120_000);
  await page.goto(address);
  return {
    page,
    press: (text: string) => page.locator(`.screen:not([hidden]) button::-p-text(${text})`).click(),
    show: (screen: string) => page.locator(`nav a::-p-text(${screen})`).click(),
    async choose(label: string, path: string) {
      await (await page.waitForSelector(`input[aria-label="${label}"]`))?.uploadFile(path);
    },
    [Symbol.asyncDispose]: () => browser.close(),
  };
}
