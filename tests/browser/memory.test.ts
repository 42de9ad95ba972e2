// The page in a browser that allows a worker only 128 MiB of WebAssembly memory.
import { match, rejects } from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as ui from "../support/browser.ts";
import { root, scratch } from "../support/command.ts";
import { scoreFiles } from "../support/scoring.ts";

test("running out of memory is a message, and the next file is scored", async () => {
  using server = await ui.serve();
  await using browser = await ui.openBrowser(server.address, {
    args: ["--js-flags=--wasm-max-mem-pages=2048"],
  });
  const mebibyte = gzipSync("A".repeat(2 ** 20));
  const oneLine = scratch()("one-line.gz", Buffer.concat(Array<Buffer>(200).fill(mebibyte)));
  await rejects(scoreFiles(browser.page, oneLine), /not enough memory/);
  match(await scoreFiles(browser.page, join(root, "web/score/example.vcf")), /^(\d+) of \1/);
});
