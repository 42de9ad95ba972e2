import { deepEqual, equal, match, ok } from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { test, type TestContext } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import {
  attempt,
  command,
  data,
  realData,
  realPack,
  root,
  rows,
  scratch,
  varfed,
} from "../support/command.ts";

const file = scratch();
const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");

interface Info {
  build: string;
  fingerprint: string;
  transcripts: number;
  tracks: string[];
  clinvarDate: string;
  frequencies: boolean;
  geneColumns: string[];
  sources: { role: string; name: string; sha256: string }[];
}
const info = (pack: string) => JSON.parse(varfed(["pack", "info", pack, "--json"])) as Info;

const genome = `>chr1\n${"ACGT".repeat(50_000)}\n`;
const genes = "ABC\tENST1\tchr1\t+\t0\t9\t0\t9\t1\t0,\t9,\n";

type Handler = (request: IncomingMessage, response: ServerResponse) => void;

async function serve(context: TestContext, handler: Handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  context.after(() => {
    server.close();
  });
  await once(server, "listening");
  return `http://127.0.0.1:${String((server.address() as AddressInfo).port)}`;
}

/** Runs `pack fetch` without blocking the server. */
const fetchPack = (...args: string[]) =>
  new Promise<{ failed: boolean; stderr: string }>((done) =>
    execFile(command, ["pack", "fetch", ...args], (error, _, stderr) => {
      done({ failed: error !== null, stderr });
    }),
  );

function recipe(address: string, pinned = {}) {
  const sources = [
    { role: "genes", url: `${address}/genes.txt` },
    { role: "genome", url: `${address}/genome.fa`, ...pinned },
  ];
  return file("recipe.json", JSON.stringify({ version: 1, sources }));
}

/** Answers with a range if asked, and hangs up after `most` bytes. */
function send(
  request: IncomingMessage,
  response: ServerResponse,
  content: string,
  most = Infinity,
) {
  const etag = `"${sha256(content)}"`;
  const asked = request.headers["if-range"] === etag && /\d+/.exec(request.headers.range ?? "");
  const from = asked ? Number(asked[0]) : 0;
  const range = `bytes ${String(from)}-${String(content.length - 1)}/${String(content.length)}`;
  response.writeHead(asked ? 206 : 200, {
    etag,
    "content-length": content.length - from,
    ...(asked && { "content-range": range }),
  });
  if (from + most >= content.length) response.end(content.slice(from));
  else response.write(content.slice(from, from + most), () => response.destroy());
  return from;
}

for (const build of ["GRCh38", "GRCh37", "GRCh38-exome", "GRCh37-exome"]) {
  const sites = (date: string, info: string) =>
    `##fileformat=VCFv4.1\n##fileDate=${date}\n##INFO=<ID=CAF,Number=.,Type=String,Description="">\n` +
    `#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t2\t7\tC\tT\t.\t.\t${info}\n`;
  await test(`the ${build} recipe supplies what the bundled models ask for by name`, async (context) => {
    const standIns: [RegExp, string | Buffer][] = [
      [/2bit$/, genome],
      [/gtf.gz$/, genes],
      [
        /MANE/,
        "#symbol\tRefSeq_nuc\tEnsembl_nuc\tMANE_status\nABC\tNM_1.1\tENST1.2\tMANE Select\n",
      ],
      [/gnomad/, "gene\ttranscript\tpLI\tpNull\toe_lof_upper\nABC\tENST1\t0.9\t0.1\t0.3\n"],
      [/clinvar/, sites("2025-01-31", "CLNSIG=Pathogenic")],
      [/common_all/, sites("20180418", "CAF=0.9,0.1")],
      [/bw$/, "fixedStep chrom=chr1 start=1\n2.5\n"],
    ];
    const served: string[] = [];
    const address = await serve(context, (request, response) => {
      const plain = standIns.find(([pattern]) => pattern.test(request.url ?? ""))?.[1] ?? "";
      const content = request.url?.endsWith("gz") ? gzipSync(plain) : plain;
      served.push(`${request.url?.slice(1) ?? ""} ${sha256(content)}`);
      response.end(content);
    });
    const pack = file(`${build}.vfpack`);
    const { failed, stderr } = await fetchPack(build, "--mirror", address, "-o", pack);
    ok(!failed, stderr);
    const { tracks, geneColumns, sources, clinvarDate, frequencies } = info(pack);
    deepEqual(tracks, build.endsWith("exome") ? [] : ["phyloP100"]);
    deepEqual(geneColumns, ["pli", "pnull", "loeuf"]);
    deepEqual([clinvarDate, frequencies], ["2025-01-31", true]);
    deepEqual(sources.map((source) => `${source.name} ${source.sha256}`).sort(), served.sort());
    const written = readFileSync(`${root}/models/packs/${build}.json`, "utf8");
    ok(sources.every(({ name }) => written.includes(`${name}"`)));
    ok(!existsSync(`${pack}.sources`));
  });
}

await test("a download goes on where it broke off, through a redirect and a 502", async (context) => {
  const starts: number[] = [];
  let refusals = 1;
  const address = await serve(context, (request, response) => {
    if (request.url === "/genes.txt") send(request, response, genes);
    else if (request.url === "/genome.fa")
      response.writeHead(302, { location: "/moved" }).end("go");
    else if (starts.length === 1 && refusals-- > 0) response.writeHead(502).end("try later");
    else starts.push(send(request, response, genome, 70_000));
  });
  const pack = file("resumed.vfpack");
  const { failed, stderr } = await fetchPack(
    recipe(address, { sha256: sha256(genome) }),
    "-o",
    pack,
  );
  ok(!failed, stderr);
  deepEqual(starts, [0, 70_000, 140_000]);
});

await test("a second run goes on from the first, unless the file has changed", async (context) => {
  for (const later of [genome, genome.replaceAll("ACGT", "TTGA")]) {
    const starts: number[] = [];
    let gone = true;
    const address = await serve(context, (request, response) => {
      if (request.url === "/genes.txt") send(request, response, genes);
      else if (starts.length === 0) starts.push(send(request, response, genome, 1000));
      else if (gone) response.writeHead(404).end();
      else starts.push(send(request, response, later));
    });
    const pack = file(`${sha256(later)}.vfpack`);
    match((await fetchPack(recipe(address), "-o", pack)).stderr, /genome.fa: .* 404/);
    ok(!existsSync(pack));
    gone = false;
    await fetchPack(recipe(address), "-o", pack);
    deepEqual(starts, [0, later === genome ? 1000 : 0]);
    equal(info(pack).sources.at(-1)?.sha256, sha256(later));
  }
});

await test("a source with the wrong hash makes no pack", async (context) => {
  const address = await serve(context, (request, response) => {
    send(request, response, request.url === "/genes.txt" ? genes : genome);
  });
  const pack = file("wrong.vfpack");
  const { failed, stderr } = await fetchPack(recipe(address, { sha256: sha256("") }), "-o", pack);
  ok(failed && !existsSync(pack));
  match(stderr, /genome.fa has SHA-256/);
});

await test("clinvar gives each variant the site and date of its first submission", () => {
  const record = (id: number, label: string) =>
    `1\t${String(id)}00\t${String(id)}\tA\tG\t.\t.\tCLNREVSTAT=reviewed_by_expert_panel;CLNSIG=${label}\n`;
  const vcf =
    "##fileformat=VCFv4.1\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n" +
    ["Pathogenic/Likely_pathogenic", "Benign", "Uncertain_significance", "Pathogenic", "Benign"]
      .map((label, at) => record(at + 1, label))
      .join("");
  const submissions = [
    "##Overview of submissions",
    "#VariationID:  the identifier",
    "#Submitter:  who made it",
    "#VariationID|ClinicalSignificance|DateLastEvaluated|Description|Submitter|ReviewStatus",
    '1|Pathogenic|Jun 29, 2019|a stray " quote|Laboratory B',
    "1|Likely pathogenic|Dec 01, 2015|-|Laboratory A, Inc.",
    "1|Benign|Jan 02, 2010|-|Laboratory D|flagged submission",
    "2|Benign|-|-|=Laboratory C",
    "3|Pathogenic|Jan 02, 2020|-|Laboratory B",
    "4|Pathogenic|Jan 02, 2020|-|Laboratory B",
    "4|Benign|Jan 02, 2020|-|Laboratory C",
  ]
    .join("\n")
    .replaceAll("|", "\t");
  const paths = [file("clinvar.vcf.gz", gzipSync(vcf)), file("summary.gz", gzipSync(submissions))];
  const { stdout, stderr } = attempt(["clinvar", ...paths]);
  deepEqual(
    rows(stdout).map((row) => Object.values(row).join("|")),
    ["1|100|A|G|1|Laboratory A, Inc.|2015-12-01|2|3|1", "1|200|A|G|0|Laboratory C|NA|1|3|2"],
  );
  match(stderr, /1 that are neither, 1 that a submission contradicts, and 1 with no submission/);
  match(
    attempt(["clinvar", paths[0] ?? "", paths[0] ?? ""]).stderr,
    /not ClinVar's submission_summary/,
  );
});

const table = (path: string) => rows(gunzipSync(readFileSync(data(path))).toString());
const real = ["--genome", data("grch37/genome.fa.gz"), "--genes", data("grch37/genes.gff3.gz")];
const phyloP = "grch37/phyloP100way.three_genes.bw";

function worstPhyloPError(pack: string) {
  const path = "snv/phylop100_windows.grch37.tsv.gz";
  const found = rows(
    varfed(["features", data(path), "--pack", pack, "--groups", "track_phyloP100"]),
  );
  const errors = table(path).map(
    (row, at) => Number(row.phyloP100_0) - Number(found[at]?.phyloP100),
  );
  return Math.max(...errors.map(Math.abs));
}

await test("the real pack is GRCh37, and holds phyloP as published", realData, () => {
  const { build, transcripts } = info(realPack());
  deepEqual([build, transcripts], ["GRCh37", 2046]);
  ok(worstPhyloPError(realPack()) < 0.01);
});

await test("a genome-wide track takes a byte a base, and a panel pack is small", realData, () => {
  // The track's summary is made to claim a whole genome's bases.
  const track = readFileSync(data(phyloP));
  track.writeBigUInt64LE(2_900_000_000n, Number(track.readBigUInt64LE(44)));
  const pack = file("panel.vfpack");
  const regions = file("panel.bed", "chr15\t48690000\t48950000\nchr20\t42970000\t43070000\n");
  varfed([
    "pack",
    "build",
    ...real,
    "--track",
    `phyloP100=${file("wide.bw", track)}`,
    "--regions",
    regions,
    "-o",
    pack,
  ]);
  const error = worstPhyloPError(pack);
  ok(error > 0.01 && error < 0.11, String(error));
  ok(statSync(pack).size < 1e6);
  const [outside] = rows(varfed(["score", "-", "--pack", pack], "17-41244000-T-C\n"));
  equal(outside?.score, ".");
});

await test("sources of two builds, or a cut one, make no pack", realData, () => {
  const pack = file("mixed.vfpack");
  const sources = ["--genome", data("grch38/GRCh38.chr17_first7.84Mb.fa.gz"), "-o", pack];
  const build = (...more: string[]) => attempt(["pack", "build", ...sources, ...more]).stderr;
  match(build("--genes", data("grch37/genes.gff3.gz")), /seem to be of different builds/);
  const cut = file("cut.bw", readFileSync(data(phyloP)).subarray(0, -100));
  match(
    build("--genes", data("grch38/genes.gff3.gz"), "--track", `t=${cut}`),
    /cut.bw is truncated/,
  );
  ok(!existsSync(pack));
});

await test("a bigWig with an impossible count or offset makes no pack", realData, () => {
  const sources = [
    ...["--genome", file("one.fa", ">1\nACGT\n")],
    ...["--genes", file("one.gtf", `1\t.\texon\t1\t4\t.\t+\t.\ttranscript_id "T";\n`)],
  ];
  function refuses(name: string, part: string, damage: (bytes: Buffer) => unknown) {
    const bytes = readFileSync(data(`formats/bigwig/${name}.bw`));
    damage(bytes);
    const path = file("damaged.bw", bytes);
    const output = ["-o", file("none.vfpack")];
    const { stderr } = attempt(["pack", "build", ...sources, "--track", `t=${path}`, ...output]);
    ok(stderr.endsWith(`varfed: ${path} is damaged: its ${part} cannot be read\n`), stderr);
  }
  // The size of a name, the count of contigs in a node, and two contigs' numbers.
  for (const offset of [352, 379, 385, 395]) {
    refuses("libBigWig_test", "list of contigs", (bytes) => bytes.writeUInt8(255, offset));
  }
  refuses("libBigWig_test", "header", (bytes) => bytes.writeUInt16LE(65_535, 6));
  refuses("libBigWig_test", "index", (bytes) => {
    const node = bytes.readUInt32LE(24) + 48;
    bytes.writeUInt32LE(0x10000, node); // an inner node with one child, which is itself
    bytes.writeUInt32LE(node, node + 20);
  });
  refuses("uncompressed", "values", (bytes) => {
    const firstBlock = bytes.readUInt32LE(16) + 8;
    bytes.writeUInt16LE(65_535, firstBlock + 22);
  });
});

await test("a damaged pack is never scored", realData, () => {
  const bytes = readFileSync(realPack());
  for (let at = 2000; at < bytes.length - 1e5; at += 50_000) bytes[at] = (bytes[at] ?? 0) ^ 1;
  const pack = file("damaged.vfpack", bytes);
  const output = file("scores.tsv");
  const vcf = data("vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz");
  match(attempt(["score", vcf, "--pack", pack, "-o", output]).stderr, /damaged.vfpack is damaged/);
  ok(!existsSync(output));
  equal(attempt(["pack", "info", pack]).status, 1);
});
