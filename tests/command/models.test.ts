// The bundled models, on real genes and a healthy person.
import { deepEqual, equal, match, notEqual, ok } from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { recipes } from "../../scripts/models/recipes.ts";
import {
  data,
  realData,
  realPack,
  root,
  rows,
  run,
  scratch,
  sharedPack,
  varfed,
} from "../support/command.ts";

type Row = Record<string, string>;

const file = scratch();
const healthy = data("vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz");
const unzipped = (name: string) => gunzipSync(readFileSync(data(name))).toString();
const score = (input: string, ...options: string[]) => rows(varfed(["score", input, ...options]));
const scoreList = (variants: string[], ...options: string[]) =>
  score(file("list.txt", variants.join("\n")), "--pack", realPack(), ...options);
const isMissense = (row: Row) => row.consequence?.includes("missense");
const isOfClass = (row: Row, name: string) => row.model?.startsWith(`${name}/`) ?? false;
const share = <T>(items: T[], passes: (item: T) => boolean) =>
  items.filter(passes).length / items.length;

const variants = {
  fbn1Cysteine: "15-48704936-A-G",
  cftrPhe508del: "7-117199644-ATCT-A",
  cftrDeepIntronic: "7-117280015-C-T",
  brca1Frameshift: "17-41276044-ACT-A",
};

await test("together they are under 3 MB compressed", () => {
  const names = readdirSync(`${root}/models`).filter((name) => name.endsWith(".vfmodel"));
  equal(names.length, recipes.length);
  const sizes = names.map((name) => gzipSync(readFileSync(`${root}/models/${name}`)).length);
  ok(sizes.reduce((total, size) => total + size) < 3e6);
});

// The scorer passes over a member whose feature groups have changed since it was trained.
await test("every member scores with this release's features", realData, () => {
  const small = file(
    "small.txt",
    [variants.fbn1Cysteine, "15-48700513-A-T", variants.cftrPhe508del].join("\n"),
  );
  const large = file("large.bed", "17\t41230000\t41250000\n");
  for (const { level, classes } of recipes) {
    const input = classes.includes("deletion") ? large : small;
    const used = score(input, "--pack", realPack(), "--model", `bundled:${level}`)
      .map((row) => row.model?.replace("non-coding", "noncoding"))
      .filter((member) => member !== "." && !member?.startsWith("bundled:"));
    deepEqual(
      used,
      classes.map((variantClass) => `${variantClass}/${level}`),
      "run ./dev models",
    );
  }
});

await test(
  "at most 5% of NA12878's missense variants are damaging, at any level",
  realData,
  (context) => {
    const coding = score(healthy, "--pack", realPack()).filter(isMissense);
    const list = coding.map((row) => [row.chrom, row.pos, row.ref, row.alt].join("-"));
    ok(list.length > 180);
    for (const model of ["bundled", "bundled:sequence", "bundled:annotations"]) {
      const damaging = share(scoreList(list, "--model", model), (row) => row.call === "damaging");
      context.diagnostic(`${model}: ${damaging.toFixed(3)}`);
      ok(damaging <= 0.05, model);
    }
  },
);

await test("NA12878's variants far from exons score low, and rank low", realData, () => {
  const far = score(healthy, "--pack", realPack()).filter(
    (row) => row.impact === "MODIFIER" && row.score !== ".",
  );
  const kinds = Map.groupBy(far, (row) => `${row.model ?? ""} ${row.consequence ?? ""}`);
  ok(kinds.size > 10);
  for (const [kind, members] of kinds) {
    if (members.length < 100) continue;
    ok(share(members, (row) => Number(row.score) > 0.5) < 0.1, kind);
    ok(share(members, (row) => Number(row.likelihood_ratio) > 2.406) < 0.05, kind);
  }
});

await test("well-known pathogenic variants are never tolerated", realData, () => {
  const [cysteine, inFrame, deep, frameshift] = scoreList(Object.values(variants));
  deepEqual([cysteine?.model, cysteine?.call], ["coding/profile", "damaging"]);
  match(cysteine?.evidence ?? "", /PP3/);
  equal(inFrame?.hgvs_p, "p.Phe508del");
  notEqual(inFrame.call, "tolerated");
  equal(deep?.hgvs_c, "c.3718-2477C>T");
  notEqual(deep.call, "tolerated");
  ok(!deep.evidence?.includes("BP4"));
  deepEqual([frameshift?.call, frameshift?.evidence], ["damaging", "predicted_LoF"]);
  ok(Number(frameshift?.likelihood_ratio) > Number(cysteine?.likelihood_ratio));

  const diGeorge = file("22q11.bed", "22\t18912231\t21465672\n");
  for (const { level } of recipes.filter(({ level }) => level.endsWith("no-exons"))) {
    const [row] = score(diGeorge, "--pack", realPack(), "--model", `bundled:${level}`);
    equal(row?.call, "damaging", level);
  }
  equal(score(diGeorge, "--pack", realPack())[0]?.call, "damaging");
});

/** The share of pairs with the same score and call. */
function agreement(first: Row[], second: Row[], compared: (row: Row) => boolean) {
  equal(first.length, second.length);
  const pairs = first.flatMap((row, at) => (compared(row) ? [[row, second[at]]] : []));
  ok(pairs.length > 1000);
  // Only some annotations give the protein's length, by which a loss of function is called.
  return share(
    pairs,
    ([a, b]) => a?.score === b?.score && (a?.call === b?.call || a?.evidence === "predicted_LoF"),
  );
}

await test("TP53 scores alike with LRG's and GENCODE 45's gene models", realData, (context) => {
  const fasta = "grch38/GRCh38.chr17_first7.84Mb.fa.gz";
  const bases = unzipped(fasta)
    .replace(/^>.*|\n/g, "")
    .toUpperCase();
  const all: string[] = [];
  // From the stop codon to the start codon, introns included.
  for (let position = 7_669_609; position <= 7_676_594; position++) {
    const ref = bases.charAt(position - 1);
    const alts = ["A", "C", "G", "T"].filter((base) => base !== ref).concat(`${ref}A`);
    all.push(...alts.map((alt) => `17-${String(position)}-${ref}-${alt}`));
  }
  const input = file("tp53.txt", all.join("\n"));
  const scoreWith = (name: string, genome: string, genes: string) => {
    const sources = ["--genome", data(genome), "--genes", data(genes)];
    const table = ["--gene-table", data("cnv/annotation/genes.tsv.gz")];
    return score(input, "--pack", sharedPack(name, [...sources, ...table]));
  };
  const lrg = scoreWith("tp53-lrg", "grch38/genome.fa.gz", "grch38/genes.gff3.gz");
  const gencode = scoreWith("tp53-gencode", fasta, "grch38/gencode_v45.chr17.gtf.gz");
  for (const variantClass of ["coding", "non-coding", "indel"]) {
    const same = agreement(lrg, gencode, (row) => isOfClass(row, variantClass));
    context.diagnostic(`${variantClass}: ${same.toFixed(4)}`);
    ok(same >= 0.99, variantClass);
  }
});

const vep = "vcf/vep109_refseq.clinvar2023_BRCA1.vcf.gz";

/** The variants that VEP annotated, without its work. */
function bareBrca1() {
  const records = unzipped(vep)
    .split("\n")
    .filter((line) => /^[^#]/.test(line));
  const bare = records.map((line) => [...line.split("\t").slice(0, 5), ".", ".", "."].join("\t"));
  const header =
    "##fileformat=VCFv4.2\n##contig=<ID=17>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";
  return file("bare.vcf", `${header}${bare.join("\n")}\n`);
}

function scoresAsVeps(context: TestContext, annotated: string, least: number) {
  const [byVep, byOther] = [score(data(vep)), score(file("annotated.vcf", annotated))];
  for (const variantClass of ["coding", "non-coding", "indel"]) {
    const same = agreement(byVep, byOther, (row) => isOfClass(row, variantClass));
    context.diagnostic(`${variantClass}: ${same.toFixed(4)}`);
    ok(same >= least, variantClass);
  }
}

await test("BRCA1 scores alike from VEP's CSQ and bcftools's BCSQ", realData, (context) => {
  // bcftools writes an index beside the genome, and the data is read-only.
  const genome = file("genome.fa.gz");
  symlinkSync(data("grch37/genome.fa.gz"), genome);
  const { stdout, stderr, status } = run("bcftools", [
    ...["csq", "-l", "-f", genome, "-g", data("grch37/genes.gff3.gz")],
    bareBrca1(),
  ]);
  equal(status, 0, stderr);
  scoresAsVeps(context, stdout, 0.95);
});

await test("BRCA1 scores alike from VEP's CSQ and SnpEff's ANN", realData, (context) => {
  const folder = scratch();
  const genes = unzipped("grch37/dialects/refseq_chr20_FBN1_BRCA1.gtf.gz");
  mkdirSync(folder("brca1"));
  folder("brca1/genes.gtf", `${(genes.match(/^.*"BRCA1".*$/gm) ?? []).join("\n")}\n`);
  const chromosome = 'gzip -dc "$0" | sed -n "/^>17$/,/^>18$/p" | sed \\$d >"$1"';
  run("sh", ["-c", chromosome, data("grch37/genome.fa.gz"), folder("brca1/sequences.fa")]);
  const config = folder("snpEff.config", "data.dir = .\nbrca1.genome : brca1\n");
  function snpEff(verb: string, ...args: string[]) {
    const offline = ["-noLog", "-nodownload", "-c", config];
    const { stdout, stderr, status } = run("snpEff", [verb, ...offline, ...args]);
    equal(status, 0, stderr);
    // Debian's wrapper prints its arguments first.
    return stdout.slice(stdout.indexOf("##fileformat"));
  }
  snpEff("build", "-gtf22", "-noCheckCds", "-noCheckProtein", "brca1");
  scoresAsVeps(context, snpEff("ann", "-noStats", "brca1", bareBrca1()), 0.98);
});

// The file is as 0.2.0 wrote it. Never write it again. Users' models read the profiles just as this
// one does, so profiles that are fitted again must come as new feature groups, beside the old ones.
test("a corrected model of version 2 keeps its scores, whatever is bundled", () => {
  const expected = {
    "TP53 R175H": "0.6941",
    "TP53 P72R": "0.0547",
    "BRCA1 C61G": "0.8078",
    "MYH7 R403Q": "0.9187",
    "CFTR G551D": "0.9144",
  };
  const model = ["--model", join(root, "tests/core/model/version2.vfmodel")];
  const scored = rows(varfed(["score", "-", ...model], Object.keys(expected).join("\n")));
  deepEqual(
    scored.map(({ score }) => score),
    Object.values(expected),
  );
  ok(scored.every((row) => row.model === "coding/small+lab"));
});

await test("a gene's offset raises a score, but not the strength of PP3", () => {
  // With its offset, this score lies in the range of PP3_Strong.
  const [row] = rows(varfed(["score", "-"], "FGFR3 p.Gly380Arg\n"));
  deepEqual([row?.call, row?.evidence], ["damaging", "PP3_Moderate"]);
});
