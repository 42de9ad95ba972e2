// Three sites with nothing installed, from an invitation to a ranked exome.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { createHash, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import writeWorkbook from "write-excel-file/node";
import * as ui from "../support/browser.ts";
import { data, exomePack, realData, root, rows, scratch, varfed } from "../support/command.ts";
import * as federate from "../support/federate.ts";
import { certificate } from "../support/proxy.ts";
import { scoreFiles, withoutProvenance } from "../support/scoring.ts";
import { background, freePort, killAll } from "../support/study.ts";

after(killAll);

const file = scratch();
const labs = ["North", "South", "East"];

/** ClinVar's missense variants in its 30 largest genes, dealt out as labs write them: by name alone. */
async function writeSheets(pack: string) {
  const table = gunzipSync(readFileSync(data("protein/clinvar_2025_missense.grch38.tsv.gz")));
  const genes = [...Map.groupBy(rows(table.toString()), ({ gene }) => gene).values()];
  const chosen = genes
    .sort((a, b) => b.length - a.length)
    .slice(0, 30)
    .flat();
  const places = chosen.map(({ chrom, pos, ref, alt }) => `${chrom}-${pos}-${ref}-${alt}\n`);
  const named = rows(varfed(["score", "-", "--pack", pack], places.join(""))).flatMap(
    ({ gene, transcript, hgvs_c: name = "" }, at) =>
      name.includes("c.")
        ? [[`P${at}`, gene, transcript, name.replace(/.*:/, ""), chosen[at]?.classification]]
        : [],
  );
  for (const [place, lab] of labs.entries()) {
    const sheet = [
      ["Patient", "Gene", "Transcript", "cDNA", "Classification"],
      ...named.filter((_, at) => at % labs.length === place),
    ];
    await writeWorkbook(sheet.map((cells) => cells.map((value) => ({ value })))).toFile(
      file(`${lab}.xlsx`),
    );
  }
}

test(
  "three Chromium sites finish a default study over wss, and its model ranks an exome",
  realData,
  async (context) => {
    const pack = exomePack();
    await writeSheets(pack);
    varfed(["publish", file("site"), "--page", `${root}/dist/web`, "--pack", pack]);
    using server = await ui.serve(file("site"));
    const tls = certificate(file, "localhost");
    const key = new X509Certificate(readFileSync(tls.path)).publicKey.export({
      type: "spki",
      format: "der",
    });
    const args = [
      `--ignore-certificate-errors-spki-list=${createHash("sha256").update(key).digest("base64")}`,
    ];
    await using browsers = new AsyncDisposableStack();
    const pages: Page[] = [];
    for (const lab of labs) {
      const { page } = browsers.use(await ui.openBrowser(server.address, { args }));
      file(`${lab}.pub`, await federate.createKey(page, `${lab} Hospital`));
      pages.push(page);
    }

    // A trials office writes the invitation and runs the aggregator.
    const address = `wss://localhost:${await freePort()}`;
    const invitation = file("study.json");
    varfed(["key", "new", "--name", "Office", "-o", file("office.key")]);
    varfed([
      ...[
        "study",
        "new",
        ...labs.map((lab) => file(`${lab}.pub`)),
        "--pack",
        pack,
        "-o",
        invitation,
      ],
      ...[
        "--key",
        file("office.key"),
        "--coordinator",
        file("office.pub"),
        "--aggregator",
        address,
      ],
    ]);
    const aggregator = background(["aggregate", invitation, ...tls.flags]);
    await aggregator.says(/"listening"/);

    const [page] = pages as [Page];
    const sockets = federate.watchSockets(page);
    await Promise.all(
      pages.map((each, at) => federate.join(each, invitation, file(`${labs[at]}.xlsx`))),
    );
    const [model, ...others] = await Promise.all(pages.map(federate.finishedModel));
    for (const other of others) deepEqual(other, model);
    deepEqual(new Set(sockets.addresses), new Set([`${address}/`]));
    ok(aggregator.said().split('"event":"sum"').length - 1 <= 15);
    const advice = await page.locator(".comparison").innerText();
    context.diagnostic(advice);
    match(advice, /^Use the study's model/);

    await ui.press(page, "Use for scoring");
    await federate.sees(page, "In use for scoring");
    await scoreFiles(page, data("exome/NA12878.exome.vcf.gz"));
    const results = rows(withoutProvenance((await ui.downloaded(page, "TSV")).bytes));
    const missense = results.filter(
      (row) => row.consequence === "missense_variant" && row.model?.includes("study"),
    );
    const called = (call: string) => missense.filter((row) => row.call === call).length;
    context.diagnostic(
      `${missense.length} missense: ${called("damaging")} damaging, ${called("tolerated")} tolerated`,
    );
    ok(called("damaging") > 0 && called("tolerated") > missense.length / 2);

    await ui.press(page, "Rank by phenotype or family");
    const ranked = rows(
      varfed([
        "rank",
        data("exome/NA12878.exome.vcf.gz"),
        "--pack",
        pack,
        "--model",
        file("study.vfmodel", model),
      ]),
    );
    equal(ranked[0]?.rank, "1");
    await page.locator(".candidate:first-child", { hasText: ranked[0].gene }).waitFor();
  },
);
