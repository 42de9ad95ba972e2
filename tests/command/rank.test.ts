// varfed rank, on a real trio and on a published case.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { test } from "node:test";

import {
  attempt,
  data,
  exomePack,
  realData,
  rows,
  run,
  scratch,
  varfed,
} from "../support/command.ts";

const file = scratch();
const trio = data("exome/CEPH_trio.vcf.gz");
const [child, father, mother] = ["NA12878x2_80", "NA12891_14", "NA12892_18"];
const ped = (name: string, dad: string, mum: string) =>
  file(name, `f ${child} ${dad} ${mum} 2 2\nf ${dad} 0 0 1 1\nf ${mum} 0 0 2 1\n`);

const rank = (...args: string[]) => rows(varfed(["rank", ...args, "--pack", exomePack()]));
const keyOf = (row: Record<string, string>) => [row.chrom, row.pos, row.alt].join(" ");

function bcftools(args: string[], input?: string) {
  const { status, stdout, stderr } = run("bcftools", args, input);
  equal(status, 0, stderr);
  return stdout;
}

/** Compares each mode with bcftools' count, and returns the counts. `source` is a VCF and options. */
function recount(...source: string[]) {
  const rankWith = (family: string) => rows(varfed(["rank", ...source, "--ped", family]));
  const ranked = rankWith(ped("trio.ped", father, mother));
  const counts: Record<string, number> = {};

  // Scoring supplies each allele's gene, consequence and frequency. The rest is bcftools'.
  const scored = varfed(["score", ...source, "--format", "vcf"]);
  const withBalance = bcftools(["+fill-tags", "--", "-t", "FORMAT/VAF"], scored);
  const harmful = ["HIGH", "MODERATE"].map((impact) => `VARFED_IMPACT="${impact}"`);
  harmful.push('VARFED_CONSEQUENCE~"splice_region"', 'VARFED_CONSEQUENCE~"5th_base"');
  const rare = bcftools(
    [
      "view",
      "-f",
      ".,PASS",
      "-i",
      `VARFED_CLINVAR~"athogenic$" || (VARFED_AF="." || VARFED_AF<=0.01) && (${harmful.join(" || ")} || VARFED_CALL="damaging")`,
    ],
    bcftools(["norm", "-m", "-any"], withBalance),
  );
  const deep = (at: number) => `FMT/DP[${at}]>=10 && FMT/GQ[${at}]>=20`;
  const balance = (at: number) => `FMT/VAF[${at}:0]`;
  const absent = (at: number) => `(GT[${at}]="RR" && ${deep(at)} && ${balance(at)}<0.02)`;
  const het = (at: number) =>
    `(GT[${at}]="RA" && ${deep(at)} && ${balance(at)}>=0.2 && ${balance(at)}<=0.8)`;
  const hom = (at: number) => `(GT[${at}]="AA" && ${deep(at)} && ${balance(at)}>=0.8)`;
  const where = (expression: string) => {
    const format = "%CHROM %POS %ALT\t%VARFED_GENE\n";
    const lines = bcftools(["query", "-i", expression, "-f", format], rare).split("\n");
    return new Map(lines.filter(Boolean).map((line) => line.split("\t") as [string, string]));
  };
  const anyParent = (state: (at: number) => string) =>
    new Set([1, 2].flatMap((at) => [...where(state(at)).keys()]));

  const hets = where(het(0));
  const inHomozygousParent = anyParent(hom);
  const deNovo = [...where(`${het(0)} && ${absent(1)} && ${absent(2)}`).keys()];
  const parents = [1, 2].map((at) => ({ has: where(het(at)), lacks: where(absent(at)) }));
  const mayBeNew = where('GT[1]="RR" && GT[2]="RR"');
  // Two in one gene, unless a parent has both, or has neither while neither may be new.
  const mayBeInTrans = (pair: string[]) =>
    !pair.some((key) => inHomozygousParent.has(key)) &&
    parents.every(
      ({ has, lacks }) =>
        !pair.every((key) => has.has(key)) &&
        (!pair.every((key) => lacks.has(key)) || pair.some((key) => mayBeNew.has(key))),
    );
  const byGene = Map.groupBy(hets.keys(), (key) => hets.get(key));
  const compound = [...byGene.values()].flatMap((keys) =>
    keys.filter((key) => keys.some((other) => other !== key && mayBeInTrans([key, other]))),
  );
  const homozygous = [...where(hom(0)).keys()].filter((key) => !inHomozygousParent.has(key));

  const found = (list: typeof ranked, ...modes: string[]) =>
    [...new Set(list.filter((row) => modes.includes(row.inheritance ?? "")).map(keyOf))].sort();
  const expected = { de_novo: deNovo, homozygous, compound_heterozygous: compound };
  for (const [mode, keys] of Object.entries(expected)) {
    ok(keys.length > 0, mode);
    deepEqual(found(ranked, mode), keys.sort(), mode);
    counts[mode] = keys.length;
  }

  // With the mother affected too, what she and the child have and the father lacks is dominant.
  const inherited = file(
    "dominant.ped",
    `f ${child} ${father} ${mother} 2 2\nf ${father} 0 0 1 1\nf ${mother} 0 0 2 2\n`,
  );
  const veryRare = '(VARFED_AF="." || VARFED_AF<=0.001)';
  const dominant = where(`${veryRare} && ${het(0)} && ${absent(1)} && (${het(2)} || ${hom(2)})`);
  const trusted = rankWith(inherited).filter(
    (row) =>
      /^father \S+ absent/.test(row.relatives ?? "") &&
      !/doubtful|unknown/.test(row.relatives ?? "") &&
      !(Number(row.population_af) > 0.001),
  );
  deepEqual(found(trusted, "dominant", "carrier"), [...dominant.keys()].sort());
  return JSON.stringify({ ...counts, dominant: dominant.size });
}

test("each mode of inheritance in the CEPH trio equals a recount with bcftools", realData, (t) => {
  t.diagnostic(recount(trio, "--pack", exomePack()));
});

test(
  "so it does for every SNV of the trio, each made a stop in a generated gene",
  realData,
  (t) => {
    const declared =
      '##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|Consequence|SYMBOL">';
    const annotated = bcftools(["view", "-M2", "-v", "snps", "-e", 'GT="./1"', trio])
      .replace("#CHROM", `${declared}\n#CHROM`)
      .replace(
        /^(chr\w+)\t(\d+)\t\S+\t\w\t(\w)\t\S+\t\S+\t/gm,
        (start, chrom: string, pos: string, alt: string) =>
          `${start}CSQ=${alt}|stop_gained|${chrom}_${pos.slice(0, -3)};`,
      );
    t.diagnostic(recount(file("annotated.vcf", annotated.replaceAll(";.\t", "\t"))));
  },
);

test(
  "a file for each person gives the joint file's de novo, and a stranger is noticed",
  realData,
  () => {
    const own = [child, father, mother].map((sample) =>
      file(`${sample}.vcf`, bcftools(["view", "-s", sample, "-c", "1", trio])),
    );
    const deNovo = (...files: string[]) =>
      rank(...files, "--ped", ped("trio.ped", father, mother)).filter(
        (row) => row.inheritance === "de_novo",
      );
    const separate = deNovo(...own);
    for (const row of deNovo(trio)) ok(separate.some((other) => keyOf(other) === keyOf(row)));
    match(separate[0]?.against ?? "", /does not show whether the locus was covered/);

    const warnings = (dad: string, mum: string, ...files: string[]) =>
      attempt([
        "rank",
        ...files,
        "--pack",
        exomePack(),
        "--ped",
        ped("check.ped", dad, mum),
      ]).stderr.match(/^Warning.*/gm) ?? [];
    deepEqual(warnings(father, mother, ...own), []);
    const [sex, parent] = warnings("NA19240", mother, trio, data("exome/NA19240.exome.vcf.gz"));
    match(sex ?? "", /father \(NA19240\) is given as male, but the sample looks female/);
    match(parent ?? "", /NA19240 does not look like the father/);
  },
);

test(
  "a phenotype puts the cause first, with any number of threads and in any order",
  realData,
  () => {
    const exome = bcftools(["view", data("exome/HG01112.exome.vcf.gz")]);
    const planted = "chr15\t48411280\t.\tG\tA\t999\tPASS\t.\tGT:DP:GQ:AD\t0/1:30:50:15,15\n";
    const input = file("planted.vcf", exome + planted);
    const terms = file("terms.txt", "Ectopia lentis\nArachnodactyly\nHP:0002616\nno seizure\n");
    const { stdout, stderr } = attempt([
      "rank",
      input,
      "--pack",
      exomePack(),
      "--hpo",
      terms,
      "--threads",
      "1",
    ]);
    const [first] = rows(stdout);
    deepEqual([first?.rank, first?.gene, first?.inheritance], ["1", "FBN1", "dominant"]);
    match(first?.disease ?? "", /Marfan/);
    match(first?.matched_terms ?? "", /Ectopia lentis; Arachnodactyly; Aortic root aneurysm/);
    match(stderr, /HG01112 is taken to be male/);
    const ids = "HP:0001083,HP:0001166,HP:0002616,!HP:0001250";
    const first2 = file(
      "first.vcf",
      exome.replace(/^#CHROM.*\n/m, (header) => header + planted),
    );
    equal(varfed(["rank", first2, "--pack", exomePack(), "--hpo", ids, "--threads", "3"]), stdout);
    deepEqual(
      new Set(rank(input, "--genes", file("panel.txt", "FBN1\nFBN2")).map((row) => row.gene)).has(
        "FBN1",
      ),
      true,
    );
  },
);

test("a lone F508del makes a carrier, unless the signs fit a dominant disease", realData, () => {
  const input = file("carrier.txt", "CFTR c.1521_1523del");
  const [lone] = rank(input);
  deepEqual([lone?.inheritance, lone?.disease], ["carrier", "Cystic fibrosis"]);
  const [withSign] = rank(input, "--hpo", "HP:0100027");
  match(`${withSign?.inheritance} ${withSign?.disease}`, /^dominant .*pancreatitis/i);
  match(withSign?.against ?? "", /may only be a carrier of Cystic fibrosis/);
});

test("mistakes in the question are named before any work", () => {
  const input = file("one.vcf", "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tkid\n");
  for (const [args, message] of [
    [["--hpo", "HP:0001250,HP:123"], /--hpo, line 1: 'HP:123' is not a term/],
    [["--hpo", file("absent.txt")], /cannot read .*absent.txt/],
    [["--sample", "child"], /no sample 'child'; the samples are 'kid'/],
    [["--ped", file("bad.ped", "f kid 0 0 1")], /bad.ped, line 1: a PED line has six columns/],
    [["-o", input], /one.vcf/],
  ] as const) {
    const { status, stdout, stderr } = attempt(["rank", input, ...args]);
    ok(status !== 0 && stdout === "");
    match(stderr, message);
  }
});
