// Scoring real files in Chromium, against the native command.
import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test, before, after } from "node:test";
import { gunzipSync } from "node:zlib";
import readWorkbook from "read-excel-file/node";
import * as ui from "../support/browser.ts";
import { data, realData, realPack, rows, run, scratch, varfed } from "../support/command.ts";
import { filesHolding, watchLeaks } from "../support/leaks.ts";
import { column, scored, scoreFiles, untilRows, withoutProvenance } from "../support/scoring.ts";

const file = scratch();
const genome = data("vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz");

describe("NA12878's chromosome 20 with a pack", realData, () => {
  let browser: ui.Visit;
  let page: typeof browser.page;
  let checkLeaks: () => Promise<void>;
  let native: string;
  let rare: Record<string, string>[];

  before(async () => {
    browser = await ui.visit();
    page = browser.page;
    native = varfed(["score", genome, "--pack", realPack()]);
    await ui.addPack(page, realPack());
    checkLeaks = await watchLeaks(browser);
  });
  after(() => browser[Symbol.asyncDispose]());

  test("every allele has a row, equal to the command's, and no request is made", async () => {
    const alleles = run("bcftools", ["query", "-f", "%ALT,", genome]).stdout.split(",").length - 1;
    match(await scoreFiles(page, genome), new RegExp(`of ${alleles.toLocaleString("en")} alleles`));
    await untilRows(page, alleles);
    const { name, bytes } = await ui.downloaded(page, "TSV");
    equal(name, "NA12878_GIAB_v3.3.2.chr20.varfed.tsv");
    ok(withoutProvenance(bytes) === native, "the page's TSV differs from the command's");
    match(
      bytes.subarray(0, 1000).toString(),
      /build=GRCh37\n##varfed_clinvar=none\n##varfed_model=\w{16,}\n##varfed_notice=For research use.*\n##varfed_pack=\w{16,}/,
    );
    await checkLeaks();
  });

  test("the table opens with the highest likelihood ratio, and its end is the lowest", async () => {
    const ratios = rows(native)
      .map((row) => Number(row.likelihood_ratio))
      .filter(Number.isFinite)
      .sort((a, b) => b - a);
    deepEqual((await column(page, "ratio")).slice(0, 10).map(Number), ratios.slice(0, 10));
    await ui.press(page, "Variant");
    await page.locator("#row-0", { hasText: `${rows(native)[0]?.pos} ` }).waitFor();
    await page.getByRole("grid").press("End");
    await page.locator(".cursor", { hasText: `${rows(native).at(-1)?.pos} ` }).waitFor();
  });

  test("filters find the rows that the command's output holds", async () => {
    const missense = rows(native).filter((row) => row.consequence?.includes("missense_variant"));
    await page.getByLabel("Consequence").selectOption("missense_variant");
    await untilRows(page, missense.length);
    const homozygous = missense.filter((row) => /^1[|/]1$/.test(row.genotype ?? ""));
    ok(await page.getByLabel("Frequency at most").isDisabled(), "this file has no frequencies");
    await page.getByLabel("Genotype").selectOption("homozygous");
    await untilRows(page, homozygous.length);
    const genes = [...new Set(homozygous.map((row) => row.gene))].slice(0, 12);
    await page.getByLabel("Gene or gene list").fill(`${genes.join(" ").toLowerCase()}, BRCA1`);
    await page.getByText("The file has no variant in BRCA1.").waitFor();
    rare = homozygous.filter((row) => genes.includes(row.gene));
    await untilRows(page, rare.length);
  });

  test("filtered rows are exported as TSV, VCF and xlsx, each saying where it came from", async () => {
    const tsv = (await ui.downloaded(page, "TSV")).bytes;
    deepEqual(rows(withoutProvenance(tsv)), rare);
    match(
      tsv.toString(),
      /^##varfed_rows=genes .*; consequence missense; zygosity homozygous or hemizygous$/m,
    );
    const hash = /varfed_model=(\w+)/.exec(tsv.toString())?.[1] ?? "no hash";

    const vcf = file("filtered.vcf.gz", (await ui.downloaded(page, "VCF.gz")).bytes);
    const read = run("bcftools", ["query", "-f", "%POS\n", vcf]);
    deepEqual([read.stderr, read.stdout], ["", rare.map((row) => `${row.pos}\n`).join("")]);
    ok(gunzipSync(readFileSync(vcf)).includes(hash));

    await ui.press(page, "Score");
    await page.locator("[aria-sort=descending].score").waitFor();
    const [variants, about] = await readWorkbook((await ui.downloaded(page, "xlsx")).bytes);
    const scores = rare.map((row) => Number(row.score)).sort((a, b) => b - a);
    deepEqual(
      variants?.data.map((row) => row[6]),
      ["score", ...scores],
    );
    const facts = Object.fromEntries(about?.data ?? []);
    deepEqual([facts.build, facts.model], ["GRCh37", hash]);
    match(facts.notice, /research use/);
  });

  test("the report lists the same rows, and prints without the page around it", async () => {
    await ui.press(page, "Report");
    await page.locator(".report tbody tr").first().waitFor();
    equal(await page.locator(".report tbody tr").count(), rare.length);
    match(await page.locator(".report").innerText(), /research use[^]*GRCh37[^]*NM_\d+\S*:c\./);
    await ui.checkAccessibility(page);
    await page.emulateMedia({ media: "print" });
    equal(await page.getByRole("button").count(), 0);
    await page.emulateMedia({ media: "screen" });
    await ui.press(page, "Back");
  });

  test("the keyboard opens a variant's panel, which explains its score", async () => {
    await page.getByRole("grid").press("ArrowDown");
    await page.getByRole("grid").press("Enter");
    const panel = page.locator(".panel[aria-busy=false]");
    const text = await panel.innerText();
    const shown = rare.find((row) => text.includes(`:${row.pos} `));
    ok(
      text.includes(`${shown?.transcript}:${shown?.hgvs_c}`) && text.includes(`${shown?.model}`),
      text,
    );
    await panel.getByRole("img", { name: /exon \d+ of \d+/ }).waitFor();
    const terms = (await panel.locator(".contributions td:last-child").allInnerTexts()).concat(
      /baseline of (\S+\d)/.exec(text)?.[1] ?? [],
    );
    const logOdds = terms.reduce((sum, term) => sum + Number(term.replace("−", "-")), 0);
    ok(Math.abs(1 / (1 + Math.exp(-logOdds)) - Number(shown?.score)) < 0.02, text);
    await ui.checkAccessibility(page);
    await page.getByRole("grid").press("Escape");
    await page.locator(".panel").waitFor({ state: "detached" });
  });

  test("a run can be cancelled and begun again", async () => {
    await ui.press(page, "Clear patient");
    await page.evaluate(() => {
      const observer = new MutationObserver(() => {
        const cancel = document.querySelector<HTMLElement>(
          ".score-screen .progress:has([aria-label=Scoring]) button",
        );
        if (cancel) observer.disconnect();
        cancel?.click();
      });
      observer.observe(document.body, { subtree: true, childList: true });
    });
    await ui.choose(page, "Choose files", genome);
    await page.getByText("Scoring was cancelled").waitFor();
    equal(await page.getByRole("grid").count(), 0);
    await ui.press(page, "Score again");
    await scored(page);
    await untilRows(page, rows(native).length);
  });

  test("a file of another build, or cut short, gives one message and no rows", async () => {
    const shifted = rows(native)
      .slice(0, 500)
      .map((row) => `20-${Number(row.pos) + 7}-${row.ref}-${row.alt}\n`);
    await rejects(
      scoreFiles(page, file("other.txt", shifted.join(""))),
      /other\.txt is probably on GRCh38/,
    );
    const cut = file("cut.vcf.gz", readFileSync(genome).subarray(0, 500_000));
    await rejects(scoreFiles(page, cut), /cut\.vcf\.gz is truncated/);
    equal(await page.getByRole("grid").count(), 0);
  });

  test("pasted variants are scored, with the conservation around them", async () => {
    await ui.press(page, "Clear patient");
    const [first] = rows(
      gunzipSync(readFileSync(data("snv/phylop100_windows.grch37.tsv.gz"))).toString(),
    );
    await page
      .getByLabel("One a line")
      .fill(`${first?.chrom}-${first?.pos}-${first?.ref}-${first?.alt}`);
    await ui.press(page, "Score these");
    match(await scored(page), /^1 of 1 allele scored/);
    await page.locator("#row-0").click();
    await page.getByRole("img", { name: /phyloP100 around the variant: -?\d/ }).waitFor();
  });

  test("after all that nothing has been sent, and no variant is in the browser's profile", async () => {
    await checkLeaks();
    const gene = rare[0]?.gene ?? "";
    await browser.context.close();
    for (const text of [
      `${rare[0]?.pos}\t`,
      `:${rare[0]?.pos} `,
      `${gene.toLowerCase()} `,
      "HG001",
    ]) {
      deepEqual(
        filesHolding(browser.profile, text).filter((path) => !path.includes("File System")),
        [],
        text,
      );
    }
    // The search can see into the profile: the pack's name is there.
    ok(filesHolding(browser.profile, "grch37.vfpack").length > 0);
  });
});
