import { proxy } from "comlink";
import { everyAllele } from "../wasm/package/core.ts";
import type { Provenance, Result, Summary } from "../wasm/package/results.ts";
import { core } from "./core.ts";
import { openScorer, type Bytes, type Chunk, type Job, type ScoredRows } from "./scoring.ts";

export type Order =
  "suspicion" | "place" | "gene" | "consequence" | "score" | "frequency" | "genotype";

/** core/score/result_table.hpp says what each means. */
export interface Query {
  genes: string;
  /** A Sequence Ontology term, or the least impact: "HIGH", "MODERATE" or "LOW". */
  consequence: string;
  call: "" | "damaging" | "uncertain" | "tolerated" | "unscored";
  leastScore: number | null;
  mostFrequency: number | null;
  genotypes: "all" | "carried" | "heterozygous" | "homozygous";
  passedFilter: boolean;
  order: Order;
  reversed: boolean;
}

export interface Row {
  /** Its place in the input, from 0. */
  number: number;
  chrom: string;
  pos: number;
  ref: string;
  alt: string;
  gene: string;
  change: string;
  consequence: string;
  score: number | null;
  ratio: number | null;
  call: NonNullable<Result["call"]> | "";
  evidence: string;
  note: string;
  genotype: string;
  carried: boolean;
  depth: string;
  filter: string;
  frequency: number | null;
}

export interface View {
  rows: number;
  /** The consequences that occur in the file. */
  terms: string[];
  genesMissing: string[];
  /** False when neither the file nor the pack gives any allele a population frequency. */
  hasFrequencies: boolean;
  summary: Summary;
  /** The first rows, so that they are drawn without another call. */
  top: Row[];
}

/** Counts from 1, and 0 where unknown. */
export interface Effect {
  gene: string;
  transcript: string;
  consequence: string;
  coding: string;
  protein: string;
  exon: number;
  intron: number;
  exonCount: number;
  residue: number;
  proteinLength: number;
}

/** 0-based and half-open, on the forward strand. */
export type Span = [start: number, end: number];

export interface Detail {
  fields: Record<keyof Result, string>;
  /** The reported one first. */
  effects: Effect[];
  effectCount?: number;
  gene?: { reverse: boolean; exons: Span[]; coding: Span; variant: Span };
  /** The variant's first base has the middle value. */
  tracks: { name: string; values: (number | null)[] }[];
  explanation?: { inLogOdds: boolean; baseline: number; groups: { name: string; value: number }[] };
  unexplained?: string;
}

async function open(job: Job, header: Bytes) {
  const [scorer, closeScorer] = await openScorer(job, header);
  const table = new core.ResultTable();
  const total = new core.Holdback(scorer, (batch: Bytes) => table.append(batch));
  const rows = (first: number, count: number) => JSON.parse(table.rows(first, count)) as Row[];
  const detail = (index: number) => JSON.parse(scorer.detail(index)) as Detail;
  return proxy({
    provenance: () => JSON.parse(scorer.provenance()) as Provenance,
    /** Takes chunks in the input's order. True once there are rows to show. */
    append(scored: ScoredRows) {
      total.add(scored.tally, scored.rows);
      return table.size() > 0;
    },
    end: () => total.releaseAll(),
    select: (query: Query): View => ({
      ...(JSON.parse(table.select(JSON.stringify(query))) as View),
      summary: JSON.parse(total.summary()) as Summary,
      top: rows(0, 100),
    }),
    rows,
    /** The view's first rows in its order, and as a mask for each chunk. */
    numbers: (count: number) => JSON.parse(table.numbers(count)) as number[],
    masks: (count: number) => table.masks(count) as Bytes[],
    /** Null where that needs the row's chunk. */
    detail: (row: number) => (table.scoreAgain(row, scorer) ? detail(0) : null),
    chunkOf: (row: number) => table.origin(row).batch,
    detailFrom(row: number, { text, firstLine }: Chunk) {
      scorer.score(text, firstLine, everyAllele);
      return detail(table.origin(row).offset);
    },
    close() {
      table.delete();
      total.delete();
      closeScorer();
    },
  });
}

export type Results = Awaited<ReturnType<typeof open>>;

export const results = { open };
