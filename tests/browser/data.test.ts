// The Data screen, on a small generated pack.
import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import * as ui from "../support/browser.ts";
import { root, scratch, varfed } from "../support/command.ts";
import { generatedPack } from "../support/generated_pack.ts";
import { stored } from "../support/leaks.ts";
import { clearPatient, exportedTsv, openFiles, scored, scoreFiles } from "../support/scoring.ts";
import { writeStretchedPack } from "../support/stretched_pack.ts";

const file = scratch();
const { pack, variants, native } = generatedPack(file);
const bundledModels = globSync(join(root, "models/*.vfmodel")).sort();
const packBytes = readFileSync(pack);
const browser = await ui.sharedVisit();
const { page } = browser;

const kept = async () => (await stored(page)).filter((line) => /^(packs|models)\//.test(line));
const alert = (text: RegExp) => page.getByRole("alert").filter({ hasText: text }).waitFor();
const inUse = (name: string) => page.locator(".in-use", { hasText: name }).waitFor();

async function remove(name: string) {
  await clearPatient(page);
  await ui.show(page, "Data");
  const entry = page.locator(".choice", { hasText: name });
  await entry.getByRole("button", { name: "Remove" }).click();
  await entry.waitFor({ state: "detached" });
  deepEqual(
    (await kept()).filter((line) => line.includes(name)),
    [],
  );
}

test("a patient's file given as a pack is refused, and never stored", async () => {
  await ui.show(page, "Data");
  await page.getByRole("button", { name: /^Download .* and build/ }).waitFor();
  await ui.choose(page, "Add a pack", variants);
  await alert(/generated\.txt is not a pack/);
  deepEqual(await kept(), []);
});

test("a pack is kept across visits, verified, and offered to a file that lacked it", async () => {
  await scoreFiles(page, variants);
  await ui.addPack(page, pack);
  await ui.show(page, "Score");
  await ui.press(page, "Score again");
  await page.getByText("3 of 3 alleles scored").waitFor();
  await page.reload();
  await scoreFiles(page, variants);
  equal(await exportedTsv(page), native);
  await ui.show(page, "Data");
  await ui.checkAccessibility(page);
});

test("verifying ends, even if a report of its progress comes after its result", async () => {
  // Reports come by a port of their own, and no order holds between two ports.
  await using late = await ui.visit();
  await ui.addPack(late.page, await writeStretchedPack(packBytes, 2048, file("long.vfpack")));
  const held = await late.page.evaluateHandle(() => {
    const deliveries: (() => void)[] = [];
    MessagePort.prototype.addEventListener = function (type: string, listener: EventListener) {
      const hold = (event: Event) => deliveries.push(() => listener(event));
      EventTarget.prototype.addEventListener.call(this, type, hold);
    };
    return deliveries;
  });
  await ui.press(late.page, "Verify");
  await late.page.getByText("Intact").waitFor();
  await late.page.waitForFunction((deliveries) => deliveries.length > 0, held);
  await held.evaluate(async (deliveries) => {
    for (const deliver of deliveries) deliver();
    await new Promise(requestAnimationFrame);
  });
  equal(await late.page.getByRole("progressbar").count(), 0);
});

test("a model that is added scores in place of the bundled one", async () => {
  const model = bundledModels.at(-1) ?? "";
  const name = basename(model);
  await ui.choose(page, "Add a model", model);
  await page.locator(".chosen", { hasText: name }).getByText("Kept in this browser").waitFor();
  await scoreFiles(page, variants);
  const tsv = await exportedTsv(page);
  equal(tsv, varfed(["score", variants, "--pack", pack, "--model", model]));
  ok(tsv !== native);
  await clearPatient(page);
  await ui.press(page, "Try an example");
  match(await scored(page), /^13 of 13/);
  await ui.show(page, "Data");
  match(await page.locator(".chosen", { hasText: name }).innerText(), /Added\s+\d{4}-\d\d-\d\d/);
  await remove(name);
  await remove("generated.vfpack");
});

test("a damaged pack is not kept, and one that is lent is never scored", async () => {
  const damaged = file("damaged.vfpack", Buffer.from(packBytes).fill(0, 2048, 3072));
  await ui.choose(page, "Add a pack", damaged);
  await alert(/damaged\.vfpack is damaged/);
  equal(await page.getByRole("radio", { name: "damaged.vfpack" }).count(), 0);
  await rejects(scoreFiles(page, [damaged, variants]), /damaged\.vfpack is damaged/);
  await ui.show(page, "Data");
  await ui.press(page, "Keep");
  await page.locator("button:enabled", { hasText: "Keep" }).waitFor();
  await alert(/damaged\.vfpack is damaged/);
  deepEqual(await kept(), []);
  await remove("damaged.vfpack");
});

test("a choice for one visit leaves the kept one, and any name can be kept", async () => {
  const [first, second] = [0, -1].map((at) => readFileSync(bundledModels.at(at) ?? ""));
  await page.evaluate(
    (bytes) => {
      const input = document.querySelector<HTMLInputElement>('input[aria-label="Add a model"]');
      const chosen = new DataTransfer();
      chosen.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], "BRCA1/2"));
      if (input) input.files = chosen.files;
      input?.dispatchEvent(new Event("change"));
    },
    first?.toString("base64") ?? "",
  );
  await page.locator(".chosen", { hasText: "BRCA1/2" }).getByText("Kept in this").waitFor();
  await ui.addPack(page, pack);
  await openFiles(page, [file("visit.vfpack", packBytes), file("visit.vfmodel", second)]);
  await Promise.all(["visit.vfpack", "visit.vfmodel"].map(inUse));
  await page.reload();
  await Promise.all(["generated.vfpack", "BRCA1/2"].map(inUse));
  await remove("generated.vfpack");
  await remove("BRCA1/2");
  deepEqual(await kept(), []);
});

test("two tabs that add packs of one name keep both", async () => {
  const other = await browser.context.newPage();
  await other.goto(browser.server.address);
  await ui.show(other, "Data");
  await Promise.all([ui.addPack(page, pack), ui.addPack(other, pack)]);
  await other.close();
  await page.reload();
  equal((await kept()).length, 2);
  await remove("generated 2.vfpack");
  await remove("generated.vfpack");
});

test("the lab's transcripts are kept without the rest of their file, and one that a pack lacks is named", async () => {
  await ui.show(page, "Score");
  const sheet = file("sheet.csv", "Patient,Gene,Transcript\nAnn Example,BRCA1,NM_007294.4\n");
  await ui.choose(page, "Use the lab's list", sheet);
  await page.getByText("the transcripts of sheet.csv").waitFor();
  await page.reload();
  await page.getByText("the transcripts of sheet.csv").waitFor();
  const all = (await stored(page)).join();
  ok(all.includes("NM_007294.4") && !all.includes("Ann"));
  match(await scoreFiles(page, [pack, variants]), /^3 of 3/);
  await page.getByText(/sheet\.csv, line 2: .* has no transcript 'NM_007294.4'/).waitFor();
  await ui.press(page, "Report");
  await page.locator(".report").getByText("has no transcript 'NM_007294.4'").waitFor();
  await page.reload();
  await ui.press(page, "Use the usual ones");
  ok(!(await stored(page)).join().includes("NM_"));
  await ui.show(page, "Data");
});

test("a pack is downloaded whole, with progress, and a broken download leaves nothing", async () => {
  const ranges: unknown[] = [];
  let finish: (whole: boolean) => void = () => undefined;
  using host = await ui.listen((request, response) => {
    ranges.push(request.headers.range);
    const half = packBytes.length / 2;
    response.writeHead(200, {
      "Content-Length": packBytes.length,
      "Access-Control-Allow-Origin": "*",
    });
    response.write(packBytes.subarray(0, half));
    finish = (whole) => (whole ? response.end(packBytes.subarray(half)) : response.destroy());
  });
  await page.getByLabel("download a whole pack").fill(`${host.address}remote.vfpack`);
  for (const whole of [false, true]) {
    await ui.press(page, "Download");
    await page.locator('progress[value="0.5"]').waitFor();
    finish(whole);
    await (whole ? page.getByText("Kept in this browser").waitFor() : alert(/broke off/));
    deepEqual(await kept(), whole ? [`packs/remote.vfpack ${packBytes.length}`] : []);
  }
  deepEqual(ranges, [undefined, undefined]);
  match(browser.logged.splice(0).join(), /^(Failed to load resource[^,]*)?$/);
  await remove("remote.vfpack");
});

test("a full disk gets a clear message, and the pack still serves for this visit", async () => {
  const devtools = await browser.context.newCDPSession(page);
  const origin = new URL(browser.server.address).origin;
  const { usage } = await devtools.send("Storage.getUsageAndQuota", { origin });
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: usage + 5000 });
  await ui.addPack(page, pack);
  await alert(/generated\.vfpack was not kept in this browser: the disk.* is full/);
  deepEqual(await kept(), []);
  await scoreFiles(page, variants);
  equal(await exportedTsv(page), native);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin });
});
