// The Data screen, on a small generated pack.
import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { crc32 } from "node:zlib";
import * as ui from "../support/browser.ts";
import { root, scratch, varfed } from "../support/command.ts";
import { generatedPack } from "../support/generated_pack.ts";
import { stored } from "../support/leaks.ts";
import { scored, scoreFiles, withoutProvenance } from "../support/scoring.ts";

const file = scratch();
const { pack, variants, native } = generatedPack(file);
const bundledModels = globSync(join(root, "models/*.vfmodel")).sort();
const packBytes = readFileSync(pack);
const server = await ui.serve();
const browser = await ui.openBrowser(server.address);
const { page } = browser;
after(async () => {
  server.stop();
  await browser[Symbol.asyncDispose]();
});

const kept = async () => (await stored(page)).filter((line) => /^(packs|models)\//.test(line));
const alert = (text: RegExp) => page.getByRole("alert").filter({ hasText: text }).waitFor();
const inUse = (name: string) => page.locator(".in-use", { hasText: name }).waitFor();
const exported = async () => withoutProvenance((await ui.downloaded(page, "TSV")).bytes);

async function remove(name: string) {
  await ui.show(page, "Score");
  const clear = page.getByRole("button", { name: "Clear patient" });
  if (await clear.isVisible()) await clear.click();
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
  equal(await exported(), native);
  await ui.show(page, "Data");
  await ui.press(page, "Verify");
  await page.getByText("Intact").waitFor();
  await page.getByRole("progressbar").waitFor({ state: "detached" });
  await ui.checkAccessibility(page);
});

test("a model that is added scores in place of the bundled one", async () => {
  const model = bundledModels.at(-1) ?? "";
  const name = basename(model);
  await ui.choose(page, "Add a model", model);
  await page.locator(".chosen", { hasText: name }).getByText("Kept in this browser").waitFor();
  await scoreFiles(page, variants);
  const tsv = await exported();
  equal(tsv, varfed(["score", variants, "--pack", pack, "--model", model]));
  ok(tsv !== native);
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
  await ui.show(page, "Score");
  await ui.choose(page, "Choose files", file("visit.vfmodel", second));
  await inUse("visit.vfmodel");
  await page.reload();
  await inUse("BRCA1/2");
  await remove("BRCA1/2");
  deepEqual(await kept(), []);
});

test("two tabs that add packs of one name keep both", async () => {
  const other = await browser.context.newPage();
  await other.goto(server.address);
  await ui.show(other, "Data");
  await Promise.all([ui.addPack(page, pack), ui.addPack(other, pack)]);
  await other.close();
  await page.reload();
  equal((await kept()).length, 2);
  await remove("generated 2.vfpack");
  await remove("generated.vfpack");
});

test("the lab's transcripts are kept, and nothing else of their file is", async () => {
  await ui.show(page, "Score");
  const sheet = file("sheet.csv", "Patient,Gene,Transcript\nAnn Example,BRCA1,NM_007294.4\n");
  await ui.choose(page, "Use the lab's list", sheet);
  await page.getByText("the transcripts of sheet.csv").waitFor();
  await page.reload();
  await page.getByText("the transcripts of sheet.csv").waitFor();
  const all = (await stored(page)).join();
  ok(all.includes("NM_007294.4") && !all.includes("Ann"));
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
  const origin = new URL(server.address).origin;
  const { usage } = await devtools.send("Storage.getUsageAndQuota", { origin });
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: usage + 5000 });
  await ui.addPack(page, pack);
  await alert(/generated\.vfpack was not kept in this browser: the disk.* is full/);
  deepEqual(await kept(), []);
  await scoreFiles(page, variants);
  equal(await exported(), native);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin });
});

test("a pack of over 4 GiB opens (a sparse one: a small pack with its directory moved there)", async () => {
  // Pages are 1,020 bytes and a CRC-32 that starts from their number. The last ends with the
  // directory's offset and size, and a signature.
  const skipped = 2 ** 22 + 1000;
  const moved = Buffer.from(packBytes);
  const offsetAt = moved.length - 4 - 8 - 16;
  moved.writeBigUInt64LE(moved.readBigUInt64LE(offsetAt) + BigInt(skipped * 1020), offsetAt);
  for (let at = 0; at < moved.length; at += 1024) {
    moved.writeUInt32LE(crc32(moved.subarray(at, at + 1020), skipped + at / 1024), at + 1020);
  }
  await page.evaluate(
    async ({ parts }) => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle("packs");
      const out = await (
        await folder.getFileHandle("huge.vfpack", { create: true })
      ).createWritable();
      for (const [position, bytes] of parts) {
        await out.truncate(position);
        await out.write({ type: "write", position, data: Uint8Array.from(bytes) });
      }
      await out.close();
    },
    {
      parts: [
        [0, [...packBytes]],
        [skipped * 1024, [...moved]],
      ] as [number, number[]][],
    },
  );
  await page.reload();
  await ui.show(page, "Data");
  await page.getByRole("radio", { name: "huge.vfpack" }).check();
  await page.getByText("4.3 GB").waitFor();
  await scoreFiles(page, variants);
  match(await scored(page), /^3 of 3/);
  equal(await exported(), native);
});
