// Large generated files: a table of several pages, and more than the memory holds.
import { equal, match, rejects } from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import * as ui from "../support/browser.ts";
import { scratch } from "../support/command.ts";
import { scored, scoreFiles, untilRows } from "../support/scoring.ts";

const file = scratch();
const lines = (count: number, line: (row: number) => string) =>
  Array.from({ length: count }, (_, row) => `${line(row)}\n`).join("");

test("the keyboard and the buttons reach every page of a long table", async () => {
  await using browser = await ui.visit();
  const { page } = browser;
  await scoreFiles(
    page,
    file(
      "long.txt",
      lines(250_000, (row) => `1-${row + 1}-A-C`),
    ),
  );
  await untilRows(page, 250_000);
  await page.getByRole("grid").press("End");
  await page.locator(".cursor", { hasText: "1:250000 A>C" }).waitFor();
  await ui.press(page, "Previous");
  await page.locator(".cursor", { hasText: "1:100001 A>C" }).waitFor();
  await page.getByRole("grid").press("ArrowUp");
  await page.locator(".cursor", { hasText: "1:100000 A>C" }).waitFor();
  await page.getByText("Rows 1 to 100,000").waitFor();
});

test("running out of memory gives a message, and the page goes on working", async () => {
  // 64 MB for each worker's core.
  const args = ["--js-flags=--wasm-max-mem-pages=1024"];
  await using browser = await ui.visit("", { args });
  const { page } = browser;
  const repeated = (part: string, times: number) =>
    Buffer.concat(new Array<Buffer>(times).fill(gzipSync(part)));

  const variants = file(
    "many.txt.gz",
    repeated(
      lines(100_000, (row) => `1-${row + 1}-A-C`),
      40,
    ),
  );
  await rejects(scoreFiles(page, variants), /not enough memory/);
  equal(await page.getByRole("grid").count(), 0);

  const oneLine = file("one-line.gz", repeated("A".repeat(2 ** 20), 200));
  await rejects(scoreFiles(page, oneLine), /not enough memory/);

  // Its directory says that its one sheet unpacks to 300 MB.
  const workbook = Buffer.from(zipSync({ "xl/worksheets/sheet1.xml": randomBytes(400_000) }));
  workbook.writeUInt32LE(3e8, workbook.lastIndexOf("PK\x01\x02") + 24);
  await rejects(scoreFiles(page, file("vast.xlsx", workbook)), /vast\.xlsx .* over 200 MB/);

  await ui.show(page, "Train");
  const header = gzipSync("label\ta\tb\tc\n");
  const rows = repeated(
    lines(100_000, (row) => `${row % 2}\t${row}\t1\t2`),
    40,
  );
  await ui.choose(
    page,
    "Choose classifications",
    file("many.tsv.gz", Buffer.concat([header, rows])),
  );
  match(await page.getByRole("alert").innerText(), /not enough memory/);

  await ui.show(page, "Score");
  await ui.press(page, "Try an example");
  match(await scored(page), /^13 of 13/);
});
