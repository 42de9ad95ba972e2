// The federated paper's 38 features of ClinVar's losses on chromosome 22, against a plain search of
// the source tables. The nine sources that the real data lacks are generated.
import { equal, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { data, realData, rows, scratch, varfed } from "../support/command.ts";

type Row = Record<string, string>;
interface Span {
  start: number;
  end: number;
}
type Valued = Span & { value: number };

const file = scratch();
const chromosomeLength = 51_304_566;
const annotation = (name: string) => data(`cnv/annotation/${name}.tsv.gz`);
const table = (path: string) => rows(gunzipSync(readFileSync(path)).toString());
const tsv = (lines: unknown[][]) => lines.map((cells) => cells.join("\t") + "\n").join("");
const generated = (seed: number) => Math.floor(Math.abs(Math.sin(seed)) * 1e6) % 1000;

const overlap = (a: Span, b: Span) => Math.min(a.end, b.end) - Math.max(a.start, b.start);
const touching = <T extends Span>(spans: T[], span: Span) =>
  spans.filter((other) => overlap(other, span) > 0);
const extreme = (pick: typeof Math.max, values: number[]) => {
  const known = values.filter((value) => !Number.isNaN(value));
  return known.length > 0 ? pick(...known) : NaN;
};
/** The features' log scale, which is straight between powers of two. */
function scaled(value: number) {
  const power = Math.floor(Math.log2(value + 1));
  return power + (value + 1) / 2 ** power - 1;
}

function coveredShare(spans: Span[], deletion: Span) {
  const edges = touching(spans, deletion).flatMap(({ start, end }) => [
    { at: Math.max(start, deletion.start), step: 1 },
    { at: Math.min(end, deletion.end), step: -1 },
  ]);
  let [depth, last, covered] = [0, 0, 0];
  for (const { at, step } of edges.sort((a, b) => a.at - b.at)) {
    if (depth > 0) covered += at - last;
    [depth, last] = [depth + step, at];
  }
  return covered / (deletion.end - deletion.start);
}

/** The six measures of each gene in STRING's network. */
function networkMeasures(genes: Row[]) {
  const neighbours = new Map<string, Set<string>>();
  const of = (gene: string) => neighbours.get(gene) ?? new Set<string>();
  for (const { symbol1 = "", symbol2 = "" } of table(annotation("string_v12_edges"))) {
    if (symbol1 === symbol2 || symbol1 === "NA" || symbol2 === "NA") continue;
    neighbours.set(symbol1, of(symbol1).add(symbol2)).set(symbol2, of(symbol2).add(symbol1));
  }
  const nodes = [...neighbours.keys()];
  const measures = new Map<string, Map<string, number>>();
  const measure = (value: (gene: string) => number) => new Map(nodes.map((n) => [n, value(n)]));
  measures.set(
    "degree",
    measure((gene) => of(gene).size),
  );
  let ranks = measure(() => 1);
  for (let step = 0; step < 60; step++) {
    const passed = measure((gene) => (ranks.get(gene) ?? 0) / of(gene).size);
    ranks = measure((gene) =>
      [...of(gene)].reduce((sum, n) => sum + 0.85 * (passed.get(n) ?? 0), 0.15),
    );
  }
  measures.set("page_rank", ranks);
  for (const [kind, least] of [
    ["haplo", 0.86],
    ["triplo", 0.94],
  ] as const) {
    const sensitive = genes.filter((gene) => Number(gene[`p${kind}`]) >= least);
    const known = new Set(genes.map((gene) => gene.symbol));
    const names = sensitive.flatMap(({ symbol = "", symbol_v19: former = "" }) =>
      known.has(former) ? symbol : [symbol, former],
    );
    const steps = new Map(names.filter((name) => neighbours.has(name)).map((name) => [name, 0]));
    for (const [gene, count] of steps) {
      for (const next of of(gene)) if (!steps.has(next)) steps.set(next, count + 1);
    }
    measures.set(`${kind}_short`, steps);
    measures.set(
      `degree_to_${kind}`,
      measure((gene) => [...of(gene)].filter((n) => steps.get(n) === 0).length),
    );
  }
  return measures;
}

function intervalSets() {
  const real = (name: string, type?: string): Valued[] =>
    table(annotation(`${name}.grch37`))
      .filter((row) => row.chrom === "22" && row.type === type)
      .map((row) => ({
        start: Number(row.start),
        end: Number(row.end),
        value: Number(row.max_cm_per_mb ?? 1),
      }));
  const madeUp = (every: number): Valued[] =>
    Array.from({ length: Math.floor(chromosomeLength / every) }, (_, at) => ({
      start: at * every,
      end: at * every + 100,
      value: generated(at + every) / 8,
    }));
  return {
    "regulatory.open_chromatin": real("ensembl_regulatory", "open_chromatin"),
    "regulatory.promoter": real("ensembl_regulatory", "promoter"),
    "regulatory.enhancer": real("ensembl_regulatory", "enhancer"),
    "gaps.centromere": real("gaps", "centromere"),
    "gaps.telomere": real("gaps", "telomere"),
    ctcf: real("ctcf_h1"),
    recombination: real("recombination_hapmap_10kb"),
    har: real("har"),
    lad: real("lad"),
    ucne: real("ucne"),
    tfbs: madeUp(9_001),
    flank: madeUp(14_003),
    hotspot: madeUp(700_001),
    cadd: madeUp(5_003),
    gerp: madeUp(6_007),
  };
}

function buildPack(genes: (Span & { row: Row })[], sets: ReturnType<typeof intervalSets>) {
  const gtf = genes.map(({ start, end, row }) => {
    const names = `gene_id "${row.ensembl_id ?? ""}"; gene_name "${row.symbol ?? ""}";`;
    return [
      22,
      ".",
      "CDS",
      start + 1,
      end,
      ".",
      "+",
      0,
      `${names} transcript_id "T${String(start)}_${String(end)}";`,
    ];
  });
  const more = ["symbol", "ccr", "eds", "promoter_phastcons", "promoter_cpg"];
  const bed = (name: keyof typeof sets, ending: string) =>
    file(name + ending, tsv(sets[name].map(({ start, end, value }) => [22, start, end, value])));
  const tracks = {
    regulatory: annotation("ensembl_regulatory.grch37"),
    gaps: annotation("gaps.grch37"),
    ctcf: annotation("ctcf_h1.grch37"),
    recombination: annotation("recombination_hapmap_10kb.grch37"),
    ...Object.fromEntries(
      ["har", "lad", "ucne"].map((name) => [name, annotation(`${name}.grch37`)]),
    ),
    tfbs: bed("tfbs", ".bed"),
    flank: bed("flank", ".bed"),
    hotspot: bed("hotspot", ".bed"),
    cadd: bed("cadd", ".bed"),
    gerp: bed("gerp", ".bedGraph"),
  };
  varfed([
    ...["pack", "build", "-o", file("22.vfpack"), "--genes", file("22.gtf", tsv(gtf))],
    ...["--genome", file("22.fa", `>22\n${"N".repeat(chromosomeLength)}\n`)],
    ...["--gene-table", annotation("genes"), "--gene-network", annotation("string_v12_edges")],
    ...[
      "--gene-table",
      file("more.tsv", tsv([more, ...genes.map(({ row }) => more.map((name) => row[name]))])),
    ],
    ...Object.entries(tracks).flatMap(([name, path]) => ["--track", `${name}=${path}`]),
  ]);
  return file("22.vfpack");
}

await test(
  "all 38 features are those that a search of their sources gives",
  realData,
  (context) => {
    const allGenes = table(annotation("genes"));
    const network = networkMeasures(allGenes);
    const genes = allGenes
      .filter((row) => row.chrom === "22" && row.start_grch37 !== "NA")
      .map((row, at) => {
        for (const name of ["ccr", "eds", "promoter_phastcons", "promoter_cpg"]) {
          row[name] = String(generated(at * name.length + name.charCodeAt(0)));
        }
        for (const [name, values] of network)
          row[name] = String(values.get(row.symbol ?? "") ?? "NA");
        return { start: Number(row.start_grch37), end: Number(row.end_grch37), row };
      });
    const sets = intervalSets();

    const expected = new Map<string, (deletion: Span) => number>();
    for (const [end, pick, names] of [
      [
        "max",
        Math.max,
        "pli pnull ccr eds phaplo ptriplo ohnolog_strict tf crispr_kbm7 humap2_conf1",
      ],
      ["max", Math.max, "gtex_v4_mean promoter_phastcons promoter_cpg degree page_rank"],
      ["max", Math.max, "degree_to_haplo degree_to_triplo"],
      ["min", Math.min, "loeuf gtex_v4_min haplo_short triplo_short"],
    ] as const) {
      for (const name of names.split(" ")) {
        expected.set(`gene_${name}_${end}`, (deletion) =>
          extreme(
            pick,
            touching(genes, deletion).map(({ row }) => Number(row[name])),
          ),
        );
      }
    }
    for (const [name, spans] of Object.entries(sets)) {
      if (/regulatory|ctcf|tfbs|flank/.test(name)) {
        expected.set(`intervals_${name}_share`, (deletion) => coveredShare(spans, deletion));
      } else if (/recombination|cadd|gerp/.test(name)) {
        expected.set(`${name === "gerp" ? "track" : "intervals"}_${name}_max`, (deletion) =>
          extreme(
            Math.max,
            touching(spans, deletion).map(({ value }) => value),
          ),
        );
      } else if (name.startsWith("gaps")) {
        expected.set(`intervals_${name}_distance`, (deletion) =>
          scaled(Math.min(...spans.map((span) => Math.max(-overlap(span, deletion), 0)))),
        );
      } else {
        expected.set(`intervals_${name}_any`, (deletion) =>
          Number(touching(spans, deletion).length > 0),
        );
      }
    }
    expected.set("genes_density", (deletion) => {
      const megabases = Array.from({ length: 52 }, (_, at) => ({
        start: at * 1e6,
        end: (at + 1) * 1e6,
      }));
      return Math.max(...touching(megabases, deletion).map((span) => touching(genes, span).length));
    });
    expected.set("genes_count", (deletion) => scaled(touching(genes, deletion).length));
    equal(expected.size, 38);

    const deletions = table(data("cnv/clinvar_losses.grch37.tsv.gz"))
      .map((row) => ({ chrom: row.chrom, start: Number(row.start), end: Number(row.end) }))
      .filter(({ chrom, start, end }) => chrom === "22" && end - start >= 50)
      .filter(({ start, end }, at) => end - start < 2e5 || at % 5 === 0);
    ok(deletions.length > 100);
    const bed = tsv(deletions.map(({ start, end }) => [22, start, end]));
    const ours = rows(
      varfed(["features", "-", "--pack", buildPack(genes, sets), "--groups", "all"], bed),
    );
    for (const [name, value] of expected) {
      const wanted = deletions.map(value);
      ok(new Set(wanted).size > 1, `${name} is the same for every deletion`);
      for (const [at, want] of wanted.entries()) {
        const cell = ours[at]?.[`deletion_${name}`];
        const same = Number.isNaN(want)
          ? cell === "NA"
          : Math.abs(Number(cell) - want) <= 1e-3 * Math.abs(want);
        ok(
          same,
          `${name} of ${JSON.stringify(deletions[at])}: ${String(cell)}, not ${String(want)}`,
        );
      }
    }
    context.diagnostic(`${String(deletions.length)} deletions`);
  },
);
