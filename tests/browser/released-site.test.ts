// What 0.1.0's page stored for a site that finished a study on generated rows, and that study's log.
import { equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as ui from "../support/browser.ts";
import { attempt, root, scratch } from "../support/command.ts";
import * as federate from "../support/federate.ts";

const released = (name: string) => join(root, "tests/browser/version1", name);

/** Runs in the page. Each line is a table's name, a key and a value. */
async function fillStorage(lines: string[]) {
  const opening = indexedDB.open("varfed site", 1);
  const tables = ["key", "studies", "ledgers", "records", "sent"];
  opening.onupgradeneeded = () => tables.map((name) => opening.result.createObjectStore(name));
  await new Promise((opened) => (opening.onsuccess = opened));
  const transaction = opening.result.transaction(tables, "readwrite");
  for (const line of lines) {
    const [table, key, value] = JSON.parse(line, (_, part) =>
      part?.base64 ? Uint8Array.from(atob(part.base64), (letter) => letter.charCodeAt(0)) : part,
    );
    transaction.objectStore(table).put(value, key);
  }
  await new Promise((done) => (transaction.oncomplete = done));
}

test("the key, ledger, study, model and log of 0.1.0 all open, and its study cannot be joined", async () => {
  const file = scratch();
  const storage = readFileSync(released("site-storage.jsonl"), "utf8");
  using server = await ui.serve();
  await using browser = await ui.openBrowser(server.address);
  const { page } = browser;
  await page.evaluate(fillStorage, storage.trim().split("\n"));
  await page.reload();
  await ui.show(page, "Federate");
  await federate.sees(page, "ε 3 of 10 reserved");
  await federate.sees(page, /^3169-e8d6-17f4-af5d-a708-1ff7-f85d-9097(-\w{4}){4}$/);
  const key = file("b.key", (await ui.downloaded(page, "Save a backup")).bytes);

  await ui.press(page, "Released");
  ok(storage.includes((await federate.finishedModel(page)).toString("base64")));
  match(await page.locator(".comparison").innerText(), /0\.\d{3}/);
  ok((await federate.sentList(page)).length > 10);
  const study = file("study.json", (await ui.downloaded(page, "Save the invitation")).bytes);

  process.env.VARFED_PASSPHRASE = federate.passphrase;
  const audit = attempt(["study", "check", study, "--key", key, "--log", released("study.vflog")]);
  match(audit.stderr, /The log is sound: 3 rounds/);
  const joining = attempt(["join", study, "--key", key, "--data", file("rows.tsv", "")]);
  match(joining.stderr, /made with varfed 0\.1\.0/);
  equal(joining.status, 1);
});
