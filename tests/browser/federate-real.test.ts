// Two Chromium sites and a native one, each with a real submitter's variants.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import * as ui from "../support/browser.ts";
import { data, realData, realPack, root, rows, varfed } from "../support/command.ts";
import * as federate from "../support/federate.ts";
import { filesHolding } from "../support/leaks.ts";
import { scoreFiles, withoutProvenance } from "../support/scoring.ts";
import { freePort, killAll, roster } from "../support/study.ts";

after(killAll);

const patient = "PRIVATE-PATIENT-";

/** Gives a submitter's training rows, each with a made-up patient. */
function submissions() {
  const panel = rows(gunzipSync(readFileSync(data("snv/clinvar_panel.grch37.tsv.gz"))).toString());
  return (name: string) => {
    const lines = panel
      .filter(({ site, split }) => site === name && split === "train")
      .map(({ chrom, pos, ref, alt, label }, at) => [chrom, pos, ref, alt, label, patient + at]);
    return `chrom\tpos\tref\talt\tlabel\tpatient\n${lines.map((line) => line.join("\t")).join("\n")}\n`;
  };
}

test("two Chromium sites and a native one train together", realData, async (context) => {
  const pack = realPack();
  const { file, study, studyOf } = roster(["invitae", "partners-lmm", "genedx"]);
  const tableOf = submissions();
  const [north, south, east] = ["genedx", "partners-lmm", "invitae"].map((name) =>
    file(`${name}.tsv`, tableOf(name)),
  ) as [string, string, string];
  const address = `ws://127.0.0.1:${await freePort()}`;
  using server = await ui.serve();
  await using first = await ui.openBrowser(server.address);
  // The second site has no pack until the invitation names one that lies beside its page.
  varfed(["publish", file("site"), "--page", `${root}/dist/web`, "--pack", pack]);
  using withPack = await ui.serve(file("site"));
  await using second = await ui.openBrowser(withPack.address);
  const pages = [first.page, second.page];
  const { page } = first;
  const sockets = federate.watchSockets(page);
  await ui.addPack(page, pack);
  file("genedx.pub", await federate.createKey(page, "North Hospital"));
  const southKey = await federate.createKey(second.page, "South <b>Clinic</b>");

  await context.test("with noise, to one model that scores a VCF in the page", async () => {
    await ui.press(page, "Create a study");
    await ui.choose(page, "Add public keys", file("invitae.pub"));
    await federate.sees(page, "Site invitae");
    await page.getByLabel("Or paste a public key").fill(southKey);
    await ui.press(page, "Add");
    await federate.sees(page, "South <b>Clinic</b>");
    await page.getByLabel("The study's name").fill("Panel genes");
    await page.getByLabel("The aggregator's address").fill(address);
    await page.getByLabel("Your key's passphrase").fill(federate.passphrase);
    await ui.checkAccessibility(page);
    await ui.press(page, "Sign the study");
    const invitation = file(
      "noised.json",
      (await ui.downloaded(page, "Save the invitation")).bytes,
    );

    // The consent screen says all that the command would.
    const shown = await page.locator(".terms").innerText();
    const said = varfed(["study", "check", invitation]).split("\n");
    deepEqual(
      said.filter((line) => !shown.includes(line.trim())),
      [],
    );
    match(shown, /ε = 3 /);
    const noised = studyOf("noised");
    equal(await page.locator(".fingerprint").innerText(), noised.fingerprint);

    const aggregator = await noised.aggregate();
    await federate.chooseRows(page, north);
    deepEqual(sockets.addresses, []);
    await federate.submit(page, "Agree and join");
    await federate.sees(page, /Waiting for Site invitae and South/);
    await ui.checkAccessibility(page);
    await federate.join(second.page, invitation, south);
    const native = noised.join("invitae", ["--data", east, "--pack", pack]);
    const models = await Promise.all(pages.map(federate.finishedModel));
    for (const party of [native, aggregator]) await party.succeeds();
    for (const model of models) ok(model.equals(readFileSync(noised.model("invitae"))));

    // Every byte that left is in the list, and went to the aggregator.
    await page.locator(".comparison").waitFor();
    const listed = (await federate.sentList(page)).map(({ bytes }) => Number(bytes));
    equal(federate.sum(listed), federate.sum(sockets.sizes));
    deepEqual(new Set(sockets.addresses), new Set([`${address}/`]));

    const [before, after] = (await page.locator(".comparison b").allInnerTexts()).map(Number);
    ok(Number(before) > 0.7 && Number(after) >= Number(before), `AUCs of ${before} and ${after}`);
    match(native.said(), /uses your \d+ missense rows[^]*Use the study's model/);
    await ui.checkAccessibility(page);

    await ui.press(page, "Use for scoring");
    await federate.sees(page, "In use for scoring");
    const exome = data("vcf/Corpas_exome.Pfeiffer_spiked.vcf.gz");
    await scoreFiles(page, exome);
    const scored = withoutProvenance((await ui.downloaded(page, "TSV")).bytes);
    ok(scored === varfed(["score", exome, "--pack", pack, "--model", noised.model("invitae")]));
    ok(rows(scored).filter(({ score }) => score !== ".").length > 100);
  });

  await context.test("from that model, whose file the other sites must give", async () => {
    const start = studyOf("noised").model("invitae");
    await ui.show(page, "Federate");
    await ui.press(page, "All studies");
    await ui.press(page, "Create a study");
    await ui.choose(page, "Add public keys", [file("invitae.pub"), file("south.pub", southKey)]);
    await federate.sees(page, "South <b>Clinic</b>");
    await page.getByLabel("The study's name").fill("Onward");
    await page.getByLabel("The aggregator's address").fill(address);
    await page.getByLabel("What the study learns").selectOption({ index: 1 });
    await page.getByLabel("Your key's passphrase").fill(federate.passphrase);
    await ui.press(page, "Sign the study");
    const path = file("onward.json", (await ui.downloaded(page, "Save the invitation")).bytes);
    const onward = studyOf("onward");
    const aggregator = await onward.aggregate();
    await federate.chooseRows(page, north);
    await federate.submit(page, "Agree and join");

    await ui.press(second.page, "All studies");
    await ui.choose(second.page, "Open an invitation", path);
    await federate.chooseRows(second.page, south);
    await federate.refusal(second.page, "get its file from the study's creator");
    varfed(["train", south, "--pack", pack, "-o", file("other.vfmodel")]);
    await ui.choose(second.page, "Choose the model", file("other.vfmodel"));
    await federate.refusal(second.page, "and the one given is");
    await ui.choose(second.page, "Choose the model", start);
    await federate.submit(second.page, "Agree and join");
    const native = onward.join("invitae", ["--data", east, "--pack", pack, "--start", start]);
    const models = await Promise.all(pages.map(federate.finishedModel));
    for (const party of [native, aggregator]) await party.succeeds();
    for (const model of models) ok(model.equals(readFileSync(onward.model("invitae"))));
    ok(!models[0]?.equals(readFileSync(start)));
  });

  await context.test("without noise, to the trees that three native sites make", async () => {
    file("partners-lmm.pub", southKey);
    const exact = study("exact", address, ["--pack", pack, "--no-noise", "--set", "trees=8"]);
    let aggregator = await exact.aggregate();
    const natively = (key: string, table: string, state: string) =>
      exact.join(key, ["--data", table, "--pack", pack, "--state", file(state)]);
    const native = natively("invitae", east, "mixed");
    for (const [each, table, key] of [
      [page, north, "genedx.key"],
      [second.page, south, "partners-lmm.key"],
    ] as const) {
      await ui.show(each, "Federate");
      await ui.press(each, "All studies");
      file(key, (await ui.downloaded(each, "Save a backup")).bytes);
      await federate.join(each, exact.path, table);
    }
    const models = await Promise.all(pages.map(federate.finishedModel));
    for (const party of [native, aggregator]) await party.succeeds();

    // The same study again, from an empty log, with the pages' backups as the commands' keys.
    file("exact.vflog", "");
    aggregator = await exact.aggregate();
    process.env.VARFED_PASSPHRASE = federate.passphrase;
    const sites = [
      natively("genedx", north, "north"),
      natively("partners-lmm", south, "south"),
      natively("invitae", east, "east"),
    ];
    for (const party of [...sites, aggregator]) await party.succeeds();
    for (const model of models) ok(model.equals(readFileSync(exact.model("genedx"))));
  });

  await first.context.close();
  ok(filesHolding(first.profile, "North Hospital").length > 0);
  deepEqual(filesHolding(first.profile, patient), []);
});
