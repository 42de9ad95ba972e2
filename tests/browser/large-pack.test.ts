// Packs whose offsets pass 2³¹ and 2³², made by stretching a small generated one.
import { equal, ok } from "node:assert/strict";
import { readFileSync, rmSync, statSync } from "node:fs";
import { test } from "node:test";
import * as ui from "../support/browser.ts";
import { scratch } from "../support/command.ts";
import { generatedPack } from "../support/generated_pack.ts";
import { stored } from "../support/leaks.ts";
import { exportedTsv, scoreFiles } from "../support/scoring.ts";
import { movedPack, writeStretchedPack } from "../support/stretched_pack.ts";

const file = scratch();
const { pack, variants, native } = generatedPack(file);
const small = readFileSync(pack);
// With 64 MB for each worker's core, none can hold the pack.
const args = ["--js-flags=--wasm-max-mem-pages=1024"];

test("a pack of over 2 GiB is checked, kept, and scores after its file has gone", async () => {
  const large = await writeStretchedPack(small, 2 ** 21 + 1000, file("large.vfpack"));
  await using browser = await ui.visit("", { args });
  const { page } = browser;
  page.setDefaultTimeout(400_000);
  await ui.addPack(page, large);
  ok((await stored(page)).includes(`packs/large.vfpack ${statSync(large).size}`));
  rmSync(large);
  await page.reload();
  await page.getByText("2.15 GB").waitFor();
  await scoreFiles(page, variants);
  equal(await exportedTsv(page), native);
});

test("a kept pack is read beyond 4 GiB (a sparse one)", async () => {
  await using browser = await ui.visit("#data", { args });
  const { page } = browser;
  const start = 2 ** 22 + 1000;
  const parts = [
    { position: 0, bytes: [...small] },
    { position: start * 1024, bytes: [...movedPack(small, start)] },
  ];
  await page.evaluate(async (parts) => {
    const root = await navigator.storage.getDirectory();
    const folder = await root.getDirectoryHandle("packs", { create: true });
    const out = await (
      await folder.getFileHandle("huge.vfpack", { create: true })
    ).createWritable();
    for (const { position, bytes } of parts) {
      await out.truncate(position);
      await out.write({ type: "write", position, data: Uint8Array.from(bytes) });
    }
    await out.close();
  }, parts);
  await page.reload();
  await page.getByText("4.3 GB").waitFor();
  await scoreFiles(page, variants);
  equal(await exportedTsv(page), native);
});
