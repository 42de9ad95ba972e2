// The Federate screen on generated data: consent, faults, Firefox and the demonstration.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import * as ui from "../support/browser.ts";
import { attempt, command, root, scratch, varfed } from "../support/command.ts";
import * as federate from "../support/federate.ts";
import { openFirefox } from "../support/firefox.ts";
import { heartbeats, proxy } from "../support/proxy.ts";
import { freePort, generatedTable, killAll, roster, until } from "../support/study.ts";

afterEach(killAll);

const { refusal, sees } = federate;
const loopback = async () => `ws://127.0.0.1:${await freePort()}`;

test("nothing is sent or reserved without consent, and the ledger stops at the limit", async () => {
  const { file, study } = roster(["a", "b", "c"]);
  const port = await freePort();
  const front = await proxy(port);
  const address = `ws://127.0.0.1:${front.port}`;
  const [first, second] = [study("first", address), study("second", address)];
  const strangers = roster(["x", "y", "z"]).study("other", address);
  await first.aggregate(["--listen", `127.0.0.1:${port}`]);
  using server = await ui.serve();
  await using browser = await ui.openBrowser(`${server.address}#federate`);
  const { page } = browser;

  await ui.choose(page, "Restore from a backup", file("b.pub"));
  await refusal(page, "b.pub is a public key");
  await page.getByLabel("Your institution").fill("Site b");
  for (const [again, cause] of [
    ["other", "passphrases differ"],
    ["short", "at least 8"],
  ]) {
    await page.getByLabel("New passphrase").fill("short");
    await page.getByLabel("The same again").fill(again ?? "");
    await page.keyboard.press("Enter");
    await refusal(page, cause ?? "");
  }
  await ui.checkAccessibility(page);
  await federate.restoreKey(page, file("b.key"));
  const backup = (await ui.downloaded(page, "Save a backup")).bytes;
  equal(varfed(["key", "show", file("backup.key", backup)]), readFileSync(file("b.pub"), "utf8"));
  ok(!backup.includes(JSON.parse(readFileSync(file("b.key"), "utf8")).secret));

  await ui.choose(page, "Open an invitation", strangers.path);
  await refusal(page, "not on the roster");
  const altered = readFileSync(first.path, "utf8").replace('"epsilon": 3', '"epsilon": 7');
  await ui.choose(page, "Open an invitation", file("altered.json", altered));
  await refusal(page, "altered.json has been changed since its creator signed it");

  await ui.choose(page, "Open an invitation", study("old", address, ["--days", "0.000001"]).path);
  await refusal(page, /deadline, .* has passed/);
  await page.goBack();
  await sees(page, "Privacy ledger");

  await ui.choose(page, "Open an invitation", first.path);
  await ui.choose(page, "Choose classifications", file("narrow.tsv", "label\tx\n1\t2\n0\t3\n"));
  await refusal(page, /\by\b/);
  await ui.press(page, "Use another file");
  await federate.chooseRows(page, file("b.tsv"));
  await sees(page, "300 rows name no patient");
  await page.getByLabel("Your key's passphrase").fill(federate.passphrase);
  await page.getByLabel("I have compared").check();
  await ui.press(page, "Agree and join");
  equal(await page.locator(".tick input:invalid:focus").count(), 1);
  await federate.submit(page, "Agree and join", "not the passphrase");
  await refusal(page, "not the passphrase");
  await ui.checkAccessibility(page);
  await ui.press(page, "All studies");
  await sees(page, "ε 0 of 10 reserved");
  deepEqual(front.up, []);

  await page.getByText("Limits:").click();
  await page.getByLabel("ε in all").fill("4");
  await ui.press(page, "Set the limits");
  await sees(page, "ε 0 of 4 reserved");
  const named = generatedTable(1).replace(/^(?=.)/gm, (_, at) => (at ? `P${at}\t` : "patient\t"));
  await federate.join(page, first.path, file("named.tsv", named));
  await sees(page, "Waiting for Site a and Site c");
  await sees(page, /Spare rounds left: [1-9]/);

  // A request that is never answered holds the site's worker as long training would.
  using silent = await ui.listen(() => undefined);
  const wait = `const r = new XMLHttpRequest(); r.open("GET", "${silent.address}", false); r.send()`;
  page
    .workers()[0]
    ?.evaluate(wait)
    .catch(() => undefined);
  await until("the worker to be held", () => silent.requests.length > 0);
  const before = heartbeats(front);
  await until("a heartbeat", () => heartbeats(front) > before);
  await ui.press(page, "Leave");
  await federate.chooseRows(page, file("fewer.tsv", generatedTable(1, 100)));
  await sees(page, "It had 150 pathogenic and 150 benign rows");
  await federate.submit(page, "Resume");
  await refusal(page, /began the study with the patient column .patient./);

  // Neither the study nor the key takes what was spent with it.
  await ui.press(page, "Remove");
  await page.getByRole("button", { name: "Remove", exact: true }).waitFor({ state: "detached" });
  await until("the study to be let go", () =>
    page.evaluate(async () => (await navigator.locks.query()).held?.length === 0),
  );
  await ui.press(page, "Remove the key");
  await page.getByLabel("Your institution").waitFor();
  await page.reload();
  await federate.restoreKey(page, file("b.key"));
  await sees(page, "ε 3 of 4 reserved");
  await ui.choose(page, "Open an invitation", second.path);
  await refusal(page, "past its total limit of 4");
  equal(await page.getByRole("button", { name: "Agree and join" }).count(), 0);
  await ui.press(page, "All studies");
  await ui.checkAccessibility(page);

  // The saved ledger is the command's, and no other key's.
  const ledger = file("ledger.json", (await ui.downloaded(page, "Save the ledger")).bytes);
  const natively = [...second.joinArgs("b"), "--data", file("b.tsv"), "--state", file()];
  match(attempt(natively, "yes\n").stderr, /past its total limit of 4/);
  await ui.choose(page, "Open an invitation", first.path);
  await ui.press(page, "Withdraw and release the budget");
  await sees(page, "will send no more updates");
  await ui.press(page, "All studies");
  await sees(page, "ε 0 of 4 reserved");
  await ui.press(page, "Remove the key");
  await federate.restoreKey(page, file("a.key"));
  await ui.choose(page, "Restore its ledger", ledger);
  await refusal(page, "not that of Site a");

  // Its own is awaited until it comes, and then shows that joining here would cost a second budget.
  const elsewhere = first.join("a");
  await elsewhere.says(/Waiting for/);
  const [, own = ""] = /The ledger (\S+) now holds/.exec(elsewhere.said()) ?? [];
  await ui.choose(page, "Open an invitation", first.path);
  await sees(page, "This key's ledger has not been restored");
  await ui.choose(page, "Restore its ledger", own);
  await sees(page, "reserves the budget a second time");
  await sees(page, "will then hold 4.41 of its 10");
  equal(await page.getByText("has not been restored").count(), 0);
});

/** Makes the write that comes before one message of the site's fail, or never be confirmed. */
function breakStorage(page: Page, fault: { what: string; round: number; full: boolean }) {
  return page.evaluate(({ what, round, full }) => {
    const { put } = IDBObjectStore.prototype;
    const { addEventListener } = IDBTransaction.prototype;
    const silenced = new Set<IDBTransaction>();
    IDBTransaction.prototype.addEventListener = function (type: string, listener: EventListener) {
      addEventListener.call(this, type, (event) => silenced.has(this) || listener(event));
    };
    IDBObjectStore.prototype.put = function (value, key) {
      if (value.what?.startsWith(what) && value.round === round) {
        IDBObjectStore.prototype.put = put;
        document.body.dataset.broken = what;
        if (full) throw new DOMException("", "QuotaExceededError");
        silenced.add(this.transaction);
      }
      return put.call(this, value, key);
    };
  }, fault);
}

test("a site outlives a reload, a second tab, a full disk and a killed aggregator", async () => {
  const { file, study } = roster(["a", "b", "c"]);
  const faults = study("faults", await loopback());
  const flags = ["--wait-lost", "0.5"];
  let aggregator = await faults.aggregate(flags);
  const others = [faults.join("a"), faults.join("c")];
  using server = await ui.serve();
  await using browser = await ui.openBrowser(server.address);
  const { page } = browser;
  const spent = async () => Number(/[\d.]+/.exec(await page.getByText(/^ε .* spent/).innerText()));
  const resume = async (tab: Page) => {
    await ui.press(tab, "faults");
    await federate.chooseRows(tab, file("b.tsv"));
    await federate.submit(tab, "Resume");
  };

  // The tab hangs just after its third update has left.
  await federate.restoreKey(page, file("b.key"));
  await breakStorage(page, { what: "Signature on the list", round: 3, full: false });
  await federate.join(page, faults.path, file("b.tsv"));
  await page.locator("body[data-broken]").waitFor();

  const tab = await browser.context.newPage();
  await tab.goto(`${server.address}#federate`);
  await resume(tab);
  await refusal(tab, "already in this study, in another tab");
  await tab.reload();
  tab.on("dialog", (dialog) => void dialog.accept());
  await ui.press(tab, "faults");
  await ui.press(tab, "Remove");
  await refusal(tab, "already in this study, in another tab");
  await tab.close();

  await page.reload();
  const sockets = federate.watchSockets(page);
  await sees(page, "Not connected");
  await breakStorage(page, { what: "An encrypted update", round: 5, full: true });
  await resume(page);
  await refusal(page, "the disk is full");
  const spentBefore = await spent();
  ok(spentBefore > 0);
  const listed = await federate.sentList(page);
  const lastRun = listed.slice(listed.findLastIndex(({ what }) => what?.startsWith("Proof")));
  equal(federate.sum(sockets.sizes), federate.sum(lastRun.map(({ bytes }) => Number(bytes))));
  await ui.checkAccessibility(page);

  // With no aggregator to ask, only the site's own record can say what it has spent.
  await aggregator.kill();
  await page.reload();
  await resume(page);
  await sees(page, /Cannot reach .*; trying again/);
  ok((await spent()) >= spentBefore);
  aggregator = await faults.aggregate(flags);
  const model = await federate.finishedModel(page);
  for (const party of [...others, aggregator]) await party.succeeds();
  ok(model.equals(readFileSync(faults.model("a"))));
  ok((await spent()) <= 3);

  // Pads belong to one attempt at one round, and the third round took two.
  await page.locator(".comparison").waitFor();
  await page.reload();
  await ui.press(page, "faults");
  const updates = (await federate.sentList(page)).filter(
    ({ what }) => what === "An encrypted update",
  );
  equal(new Set(updates.map(({ round, attempt }) => `${round} ${attempt}`)).size, updates.length);
  equal(updates.filter(({ round }) => round === "3").length, 2);
  ok((await federate.finishedModel(page)).equals(model));
  const copy = file("copy.vflog", (await ui.downloaded(page, "Save the log")).bytes);
  varfed(["study", "check", faults.path, "--key", file("a.key"), "--log", copy]);

  // As after a reload during the comparison. The aggregator has gone by now.
  await page.evaluate(async () => {
    const opening = indexedDB.open("varfed site");
    await new Promise((opened) => (opening.onsuccess = opened));
    const transaction = opening.result.transaction("studies", "readwrite");
    const finding = transaction.objectStore("studies").openCursor();
    finding.onsuccess = () => {
      const study = finding.result?.value;
      delete study.outcome.comparison;
      finding.result?.update(study);
    };
    await new Promise((done) => (transaction.oncomplete = done));
  });
  await page.reload();
  await ui.press(page, "faults");
  await federate.chooseRows(page, file("b.tsv"));
  await federate.submit(page, "Compare");
  await page.locator(".comparison").waitFor();
  const charged = await spent();
  await ui.press(page, "All studies");
  await sees(page, `ε ${charged} of 10 reserved`);
  const unexpected = browser.logged.splice(0).filter((line) => !line.startsWith("WebSocket"));
  deepEqual(unexpected, []);
});

test("a coordinator makes a study of a network in the single file, and Firefox joins it", async () => {
  const { file, studyOf } = roster(["a", "b", "c"]);
  const single = pathToFileURL(join(root, "dist/varfed.html")).href;
  await using browser = await ui.openBrowser(single);
  const { page } = browser;
  await federate.createKey(page, "Trials Office");
  await ui.press(page, "Create a study");
  await page.getByLabel("Trials Office brings data").uncheck();
  await ui.choose(page, "Add public keys", [file("a.pub"), file("b.pub"), file("c.pub")]);
  await federate.chooseRows(page, file("example.tsv", generatedTable(9)));
  await page.getByLabel("The study's name").fill("Exact");
  await page.getByLabel("The aggregator's address").fill(await loopback());
  await page.getByText("Other learners and settings").click();
  await page.getByLabel("Learner").selectOption("mlp");
  await page.getByLabel("Its settings").fill("rounds=5, strategy=fedadam");
  await page.getByLabel("Add no noise").check();
  await page.getByLabel("Your key's passphrase").fill(federate.passphrase);
  await ui.press(page, "Sign the study");
  const path = file("exact.json", (await ui.downloaded(page, "Save the invitation")).bytes);
  const exact = studyOf("exact");
  const aggregator = await exact.aggregate();
  await federate.submit(page, "Agree and join");
  const natives = [exact.join("a"), exact.join("c")];

  using server = await ui.serve();
  await using firefox = await openFirefox(`${server.address}#federate`, file());
  const type = (name: string) => firefox.page.locator(`[name=${name}]`).fill(federate.passphrase);
  await firefox.choose("Restore from a backup", file("b.key"));
  await firefox.page.waitForSelector("::-p-text(Use a key in one place only)");
  for (const name of ["passphrase", "again"]) await type(name);
  await firefox.press("Restore the key");
  await firefox.choose("Open an invitation", path);
  await firefox.choose("Choose classifications", file("b.tsv"));
  await firefox.page.waitForSelector(".rows-in-use");
  const boxes = await firefox.page.$$(".tick input");
  equal(boxes.length, 2);
  for (const box of boxes) await box.click();
  await type("passphrase");
  await firefox.press("Agree and join");

  const model = await federate.finishedModel(page);
  for (const party of [...natives, aggregator]) await party.succeeds();
  ok(model.equals(readFileSync(exact.model("a"))));
  await firefox.page.waitForSelector(".comparison");
  const hash = await firefox.page.$eval(".model-hash", ({ textContent }) => textContent);
  equal(hash, await page.locator(".model-hash").innerText());
});

test("the demonstration runs in one click, says that it is made up, and leaves nothing", async () => {
  const folder = scratch()("temporary");
  mkdirSync(folder);
  const env = { ...process.env, VARFED_COMMAND: command, VARFED_DATA: folder, TMPDIR: folder };
  using server = spawn(process.execPath, ["scripts/serve.ts", "--port", "0"], { cwd: root, env });
  const [address = ""] = /http\S+/.exec(String(await once(server.stdout, "data"))) ?? [];
  const left = () => readdirSync(folder).filter((name) => name.startsWith("varfed-"));
  const foreign = { method: "POST", headers: { Origin: "https://elsewhere.example" } };
  equal((await fetch(`${address}demonstration`, foreign)).status, 403);
  deepEqual(left(), []);

  await using browser = await ui.openBrowser(`${address}#federate`);
  const { page } = browser;
  await ui.press(page, "Run the demonstration");
  const model = await federate.finishedModel(page);
  const advice = await page.locator(".comparison").innerText();
  match(advice, /^Use the study's model/);
  const [before, after] = (await page.locator(".comparison b").allInnerTexts()).map(Number);
  ok(Number(after) > Number(before) + 0.02, advice);
  const [own = "", , sent = ""] = await page
    .locator(".one-update tbody tr:first-child td")
    .allInnerTexts();
  ok(sent.length > own.length + 3, `${own} was sent as ${sent}`);
  match(await page.locator(".notice.warning").innerText(), /^Generated data/);
  equal(await page.getByRole("button", { name: "Use for scoring" }).count(), 0);
  await ui.checkAccessibility(page);
  const natives = join(folder, left()[0] ?? "");
  await until("the others' model", () => readdirSync(natives).includes("north.vfmodel"));
  ok(model.equals(readFileSync(join(natives, "north.vfmodel"))));
  await ui.press(page, "All studies");
  await sees(page, "Create the key");

  await ui.press(page, "Run the demonstration");
  await federate.finishedModel(page);
  await page.goBack();
  await sees(page, "Create the key");

  server.kill("SIGINT");
  await once(server, "exit");
  deepEqual(left(), []);
});
