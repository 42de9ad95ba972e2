// A host publishes a new version over the one that a browser has cached.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { cpSync, globSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as ui from "../support/browser.ts";
import { root, scratch, varfed } from "../support/command.ts";
import { createKey } from "../support/federate.ts";
import { generatedPack } from "../support/generated_pack.ts";
import { stored } from "../support/leaks.ts";
import { exportedTsv, openFiles, scoreFiles } from "../support/scoring.ts";

const file = scratch();
const { pack, variants } = generatedPack(file);
const model = globSync(join(root, "models/*.vfmodel")).sort().at(-1) ?? "";

/** The built page, as a version whose every asset has another name, even the protein profiles. */
function publish(version: string) {
  rmSync(file("site"), { recursive: true, force: true });
  cpSync(join(root, "dist/web"), file("site"), { recursive: true });
  const assets = readdirSync(file("site/assets"));
  const scripts = assets.filter((name) => name.endsWith(".js")).map((name) => `assets/${name}`);
  for (const name of ["index.html", "offline.js", ...scripts]) {
    let text = readFileSync(file(`site/${name}`), "utf8");
    for (const asset of assets) text = text.replaceAll(asset, `${version}-${asset}`);
    // The one hash in the service worker names its cache.
    file(`site/${name}`, name === "offline.js" ? text.replace(/[\da-f]{64}/, version) : text);
  }
  for (const name of assets)
    renameSync(file(`site/assets/${name}`), file(`site/assets/${version}-${name}`));
}

test("an update keeps all that was stored, and works offline from its first visit", async () => {
  publish("first");
  using server = await ui.serve(file("site"));
  await using browser = await ui.openBrowser(server.address);
  const { page, context } = browser;
  const running = () => page.locator("script[src]").getAttribute("src");
  await ui.addPack(page, pack);
  await ui.choose(page, "Add a model", model);
  await page.locator(".chosen", { hasText: ".vfmodel" }).getByText("Kept in this").waitFor();
  const key = await createKey(page, "Site a");
  await ui.show(page, "Score");
  await ui.choose(page, "Use the lab's list", file("list.txt", "T1\n"));
  await page.getByText("the transcripts of list.txt").waitFor();
  await scoreFiles(page, variants);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
  await page.reload();

  for (const version of ["second", "third"]) {
    publish(version);
    await page.evaluate(async () => {
      const { serviceWorker } = navigator;
      const changed = new Promise((resolve) => (serviceWorker.oncontrollerchange = resolve));
      await (await serviceWorker.ready).update();
      await changed;
    });
    if (version !== "second") continue;
    // A page that the update overtakes as it starts still finds its own files.
    match((await running()) ?? "", /first-/);
    const asked = `${server.address}${await running()}`;
    equal(await page.evaluate(async (address) => (await fetch(address)).status, asked), 200);
  }

  server.stop();
  await (await context.newCDPSession(page)).send("Network.clearBrowserCache");
  await page.reload();
  match((await running()) ?? "", /third-/);
  await scoreFiles(page, variants);
  equal(await exportedTsv(page), varfed(["score", variants, "--pack", pack, "--model", model]));
  await openFiles(page, join(import.meta.dirname, "version1.vfcase"));
  await page.getByLabel("Passphrase", { exact: true }).fill("a passphrase for the tests");
  await ui.press(page, "Open");
  await page.locator(".class", { hasText: "Likely pathogenic" }).waitFor();
  await ui.show(page, "Federate");
  equal(await page.getByLabel("Public key").inputValue(), key);
  const kept = await stored(page);
  ok(kept.join().includes("list.txt"));
  deepEqual(
    kept.filter((line) => line.includes("/first-")),
    [],
  );
});
