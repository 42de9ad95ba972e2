// The page with no network, from one file, and as a kiosk.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { copyFileSync, globSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page, Route } from "playwright-core";
import * as ui from "../support/browser.ts";
import { root, scratch, varfed } from "../support/command.ts";
import { generatedPack } from "../support/generated_pack.ts";
import { stored } from "../support/leaks.ts";
import { exportedTsv, scoreFiles } from "../support/scoring.ts";

const file = scratch();
const { pack, variants, native } = generatedPack(file);

async function scoresAsTheCommandDoes(page: Page) {
  await scoreFiles(page, variants);
  equal(await exportedTsv(page), native);
}

test("after one visit the page can be installed, and works with its server gone", async () => {
  using server = await ui.serve();
  await using browser = await ui.openBrowser(server.address);
  const { page, context } = browser;
  await ui.addPack(page, pack);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
  await page.getByLabel("Loading the protein profiles").waitFor({ state: "hidden" });
  const devtools = await context.newCDPSession(page);
  deepEqual(await devtools.send("Page.getInstallabilityErrors"), { installabilityErrors: [] });

  await page.evaluate(() =>
    document.body.append(
      Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }),
    ),
  );
  ok((await page.title()) !== "ran");
  match(browser.logged.splice(0).join(), /Content Security Policy/);

  server.stop();
  await devtools.send("Network.clearBrowserCache");
  await page.goto(`${server.address}?kiosk`);
  await scoresAsTheCommandDoes(page);
});

test("the page starts without the protein profiles, and scores only once it has them", async () => {
  using server = await ui.serve();
  await using browser = await ui.openBrowser("about:blank");
  const { page } = browser;
  const signIn = (route: Route) => route.fulfill({ body: "<p>Sign in to the guest network" });
  await page.route("**/*.vfprofiles", signIn);
  await page.goto(server.address);
  await page.getByText("The protein profiles have not arrived").waitFor();

  const example = join(root, "web/score/example.vcf");
  const scoring = scoreFiles(page, example);
  await page.unroute("**/*.vfprofiles");
  await scoring;
  const exported = await exportedTsv(page);
  match(exported, /coding\/profile/);
  equal(exported, varfed(["score", example]));
  for (const message of browser.logged.splice(0)) match(message, /integrity|digest/);

  await page.reload();
  await scoreFiles(page, example);
  equal(server.requests.filter((line) => line.endsWith(".vfprofiles")).length, 1);
});

test("varfed.html works alone over file://", async () => {
  copyFileSync(join(root, "dist/varfed.html"), file("varfed.html"));
  await using browser = await ui.openBrowser(pathToFileURL(file("varfed.html")).href, {
    offline: true,
  });
  await ui.addPack(browser.page, pack);
  await scoresAsTheCommandDoes(browser.page);
  await browser.page.goto(`${pathToFileURL(file("varfed.html")).href}?kiosk`);
  await ui.addPack(browser.page, pack);
  await ui.press(browser.page, "Clear kiosk");
  await scoresAsTheCommandDoes(browser.page);
});

test("a kiosk can open no connection, and clears the patient on demand and when idle", async () => {
  using server = await ui.serve();
  using other = await ui.listen((_, response) =>
    response.writeHead(200, { "Access-Control-Allow-Origin": "*" }).end(),
  );
  const reach = async (address: string) => {
    await fetch(address).catch(() => undefined);
    await new Promise((resolve) => {
      new WebSocket(address.replace("http", "ws")).onerror = resolve;
    });
  };
  await using browser = await ui.openBrowser(server.address);
  const { page } = browser;
  await ui.addPack(page, pack);
  await page.evaluate(reach, other.address);
  equal(other.requests.splice(0).length, 2, "the ordinary page can connect");

  await page.clock.install();
  await ui.press(page, "Reload as a kiosk");
  await page.getByRole("button", { name: "Clear kiosk" }).waitFor();
  await page.goBack();
  await page.getByRole("button", { name: "Clear kiosk" }).waitFor();
  equal(await page.getByRole("link", { name: "Federate" }).count(), 0);
  await scoresAsTheCommandDoes(page);
  const workers = page.workers();
  ok(workers.length >= 3);
  for (const address of [other.address, `${server.address}probe`]) {
    await page.evaluate(reach, address);
    for (const worker of workers) await worker.evaluate(reach, address);
  }
  deepEqual([other.requests, server.requests.filter((line) => line.includes("probe"))], [[], []]);
  for (const message of browser.logged.splice(0))
    match(message, /Content Security Policy|WebSocket/);

  const ended = workers.map((worker) => new Promise((resolve) => worker.once("close", resolve)));
  await ui.press(page, "Clear kiosk");
  await Promise.all(ended);
  equal(await page.getByText("GEN1").count(), 0);

  const [own, before] = [await page.locator(".in-use").innerText(), await stored(page)];
  await ui.choose(page, "Use the lab's list", file("list.txt", "T1\n"));
  await page.getByText("the transcripts of list.txt").waitFor();
  await ui.show(page, "Data");
  await ui.choose(page, "Add a model", globSync(join(root, "models/*.vfmodel")).slice(0, 1));
  await page.getByText("For this visit").waitFor();
  await page.getByRole("radio", { name: "No pack" }).check();
  await ui.press(page, "Clear kiosk");
  await ui.show(page, "Score");
  await page.getByText("their MANE or canonical transcripts").waitFor();
  deepEqual([await page.locator(".in-use").innerText(), await stored(page)], [own, before]);

  await scoresAsTheCommandDoes(page);
  await page.getByLabel("Gene or gene list").fill("GEN1");
  await page.clock.fastForward("09:00");
  ok(await page.getByRole("grid").isVisible());
  await page.clock.fastForward("01:05");
  await page.getByText("Try an example").waitFor();
  await scoreFiles(page, variants);
  equal(await page.getByLabel("Gene or gene list").inputValue(), "");
});
