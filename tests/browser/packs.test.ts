// The three ways to get a pack: from beside the page, by downloading its sources, and by saving them.
import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { createPublicKey, hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import * as ui from "../support/browser.ts";
import { attempt, root, scratch, varfed } from "../support/command.ts";
import { openFirefox } from "../support/firefox.ts";
import { stored } from "../support/leaks.ts";
import { clinvar, mirror, patientVcf, sourcesOf } from "../support/mirror.ts";
import { certificate } from "../support/proxy.ts";
import { exportedTsv, scored, scoreFiles } from "../support/scoring.ts";
import { background, until } from "../support/study.ts";

const file = scratch();
const sources = { ...sourcesOf("GRCh38"), ...sourcesOf("GRCh37") };
const on38 = file("on38.vcf", patientVcf("GRCh38"));
const on37 = file("on37.vcf", patientVcf("GRCh37"));
const publishers = await mirror({ ...sources });
after(publishers.stop);

const publish = ["publish", file("site"), "--page", join(root, "dist/web")];
await background([...publish, "--mirror", publishers.address]).succeeds();
const published = (build: string) => file(`site/packs/${build}-exome.vfpack`);
const pack38 = file("first38.vfpack", readFileSync(published("GRCh38")));
const info = (pack: string) =>
  JSON.parse(varfed(["pack", "info", pack, "--json"])) as Record<string, string>;

const inUse = (page: Page) => page.locator(".in-use").innerText();
const filesKept = async (page: Page) =>
  (await stored(page)).flatMap((line) => /^(packs|sources)\/\S+/.exec(line)?.[0] ?? []);
const build = (page: Page, name = /^Download .* and build/) =>
  page.getByRole("button", { name }).click();

async function useMirror(page: Page, address: string) {
  const builder = page.locator(".screen:not([hidden]) .builder").first();
  await builder.getByText("take from a mirror").click();
  await builder.getByLabel("A mirror").fill(address);
}

async function scoresAsTheCommand(page: Page, vcf: string, pack: string) {
  await page.getByText("6 of 6 alleles scored").waitFor();
  await scored(page);
  equal(await exportedTsv(page), varfed(["score", vcf, "--pack", pack]));
}

test("publish leaves no downloads, and writes into no folder that holds other things", () => {
  deepEqual(readdirSync(file("site/packs")).sort(), ["GRCh37-exome.vfpack", "GRCh38-exome.vfpack"]);
  const { stderr } = attempt(["publish", file(), ...publish.slice(2), "--pack", pack38]);
  match(stderr, /holds other files/);
});

test("a file fetches the pack of its build from beside the page, and a kiosk fetches all", async () => {
  using server = await ui.serve(file("site"));
  const fetched = () => server.requests.flatMap((line) => /packs\/(\w+)/.exec(line)?.[1] ?? []);
  await using browser = await ui.openBrowser(server.address);
  const { page } = browser;
  await page.getByText("the page fetches the reference pack").waitFor();
  await scoreFiles(page, on37);
  await scoresAsTheCommand(page, on37, published("GRCh37"));
  deepEqual(fetched(), ["GRCh37"]);

  await scoreFiles(page, file("bare.vcf", patientVcf("GRCh38", false)));
  await scoresAsTheCommand(page, on38, pack38);
  match(await inUse(page), /^GRCh38/);
  await page.reload();
  await scoreFiles(page, on38);
  await scoreFiles(page, on37);
  deepEqual(fetched(), ["GRCh37", "GRCh38"]);

  // The host runs the command again, a week later.
  publishers.files["clinvar.GRCh38.vcf.gz"] = clinvar("GRCh38", "2025-02-07");
  await background([...publish, "--mirror", publishers.address, "--build", "GRCh38"]).succeeds();
  equal(info(published("GRCh38")).referenceFingerprint, info(pack38).referenceFingerprint);
  await page.reload();
  await page.getByText("A newer ClinVar is ready").waitFor();
  await ui.show(page, "Data");
  await page.locator(".choice", { hasText: "GRCh37" }).getByText("Remove").click();
  await page.getByRole("button", { name: /^Get the partial GRCh37 pack/ }).waitFor();
  await ui.checkAccessibility(page);

  await ui.press(page, "Reload as a kiosk");
  await page.getByRole("button", { name: "Clear kiosk" }).waitFor();
  server.stop();
  const kept = ["packs/GRCh37-exome-2025-01-31.vfpack", "packs/GRCh38-exome-2025-02-07.vfpack"];
  deepEqual(await filesKept(page), kept);
  await scoreFiles(page, on37);
  await scoresAsTheCommand(page, on37, published("GRCh37"));
});

test("over plain HTTP, where a browser keeps nothing, the pack is fetched for the visit", async () => {
  using server = await ui.serve(file("site"));
  await using browser = await ui.openBrowser(server.address.replace("127.0.0.1", "ward.test"), {
    args: ["--host-resolver-rules=MAP ward.test 127.0.0.1", "--no-proxy-server"],
  });
  match(await scoreFiles(browser.page, on37), /^6 of 6/);
  await ui.show(browser.page, "Data");
  await browser.page.getByText("For this visit").waitFor();
});

test("over HTTPS a pack is fetched, built and kept, and an unknown certificate is refused", async () => {
  const [own, unknown] = [certificate(file, "localhost"), certificate(scratch(), "localhost")];
  using server = await ui.serve(file("site"), own);
  using source = await mirror({ ...sources }, own);
  using stranger = await ui.serve(file("site"), unknown);
  // Chromium trusts this one key, and checks every other as usual.
  const key = createPublicKey(readFileSync(own.path)).export({ type: "spki", format: "der" });
  const args = [`--ignore-certificate-errors-spki-list=${hash("sha256", key, "base64")}`];
  await using browser = await ui.openBrowser(server.address, { args });
  const { page } = browser;
  await scoreFiles(page, on37);
  await scoresAsTheCommand(page, on37, published("GRCh37"));

  await ui.show(page, "Data");
  const typed = page.getByLabel("download a whole pack");
  await typed.fill(`${stranger.address}packs/GRCh38-exome.vfpack`);
  await typed.press("Enter");
  await page.getByRole("alert").getByText("its certificate must be one").waitFor();
  deepEqual(stranger.requests, []);
  match(browser.logged.splice(0).join(), /^[^,]*ERR_CERT_AUTHORITY_INVALID$/);

  await useMirror(page, source.address);
  await build(page);
  await page.locator(".choice", { hasText: "GRCh38-exome" }).getByText("Kept in this").waitFor();
  await page.reload();
  await scoreFiles(page, on38);
  await scoresAsTheCommand(page, on38, pack38);
  ok(!server.requests.join().includes("GRCh38"));
});

test("one button builds a pack, going on after a reload, and its ClinVar can be refreshed", async () => {
  using server = await ui.serve();
  using source = await mirror({ ...sources });
  await using browser = await ui.openBrowser(server.address);
  const { page } = browser;
  const begin = async (button?: RegExp) => {
    await scoreFiles(page, on38);
    await page.getByText("This needs a GRCh38 reference pack").waitFor();
    await useMirror(page, source.address);
    await build(page, button);
  };
  source.stallAt = 1_000_000;
  await begin(/^Download 2\.\d+ GB and build the GRCh38 pack/);
  await page.getByText(/Downloading hg38\.2bit: [1-9]/).waitFor();
  await ui.press(page, "Cancel");
  // What has come of a file that has changed since is of no use.
  source.modified = "Sat, 01 Feb 2025 00:00:00 GMT";
  source.stallAt = 2_000_000;
  await build(page, /^Download the other/);
  await until("a fresh start", () => source.starts.length === 3);
  await until("its first bytes", async () =>
    (await stored(page)).includes("sources/hg38.2bit 2000000"),
  );
  await page.reload();
  source.stallAt = Infinity;
  await begin(/^Download the other/);
  await scoresAsTheCommand(page, on38, pack38);
  deepEqual(source.starts.slice(2), [0, 2_000_000]);
  await ui.show(page, "Data");
  await page.getByText(info(pack38).fingerprint ?? "").waitFor();
  await ui.show(page, "Score");
  await rejects(scoreFiles(page, on37), /is on GRCh37/);
  await page.getByText("This needs a GRCh37 reference pack").waitFor();

  await ui.press(page, "Clear patient");
  await ui.show(page, "Data");
  await ui.press(page, "Refresh ClinVar");
  source.files["clinvar.GRCh38.vcf.gz"] = Buffer.from("<html>Sign in</html>");
  await build(page, /refresh ClinVar/);
  await page
    .locator(".choice")
    .getByText(/is a web page/)
    .waitFor();
  source.files["clinvar.GRCh38.vcf.gz"] = clinvar("GRCh38", "2025-03-01");
  await build(page, /refresh ClinVar/);
  await page.getByRole("radio", { name: "2025-01-31" }).waitFor({ state: "detached" });
  await page
    .locator(".chosen")
    .getByText(info(pack38).referenceFingerprint ?? "")
    .waitFor();
  await page.getByRole("progressbar").waitFor({ state: "detached" });
  deepEqual(await filesKept(page), ["packs/GRCh38-exome-2025-03-01.vfpack"]);
});

test("varfed.html builds a pack from saved files, and refuses one of the other build", async () => {
  await using browser = await ui.openBrowser(ui.singleFile, { offline: true });
  const { page } = browser;
  await scoreFiles(page, on38);
  const link = page.getByRole("link", { name: "clinvar.GRCh38.vcf.gz" });
  match((await link.getAttribute("href")) ?? "", /^https:.*vcf_GRCh38\/clinvar\.vcf\.gz$/);
  const saved = Object.entries(sourcesOf("GRCh38"))
    .filter(([name]) => !name.startsWith("clinvar"))
    .map(([name, content]) => file(name.replace(".GRCh38.vcf", ".vcf"), content));
  const wrong = file("clinvar.vcf.gz", clinvar("GRCh37", "2025-01-31"));
  await ui.choose(page, "Choose saved files", [...saved, wrong]);
  await page
    .getByRole("alert")
    .getByText(/is for GRCh37/)
    .waitFor();
  const right = file("clinvar.vcf (1).gz", clinvar("GRCh38", "2025-01-31"));
  await ui.choose(page, "Choose saved files", right);
  await scoresAsTheCommand(page, on38, pack38);
});

test("Firefox builds a pack from a mirror, and from a saved file that a server refuses it", async () => {
  using server = await ui.serve();
  using source = await mirror({ ...sources });
  const refused = "gnomad.v2.1.1.lof_metrics.by_gene.txt.bgz";
  source.closed.push(refused);
  await using firefox = await openFirefox(server.address, file());
  const { page } = firefox;
  await firefox.choose("Choose files", on38);
  await page.locator(".builder summary").click();
  await page.locator(".builder input[type=url]").fill(source.address);
  await firefox.press("and build the GRCh38 pack");
  await page.waitForSelector("::-p-text(Some files could not be downloaded)");
  await firefox.choose("Choose saved files", file(refused, sources[refused]));
  await page.waitForSelector("::-p-text(6 of 6 alleles scored)");
  await firefox.show("Data");
  await page.waitForSelector(`::-p-text("${info(pack38).fingerprint}")`);
});
