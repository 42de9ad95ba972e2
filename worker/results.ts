import { proxy } from "comlink";
import { columnsOf, resultReader } from "../wasm/package/columns.ts";
import { everyAllele } from "../wasm/package/core.ts";
import type { RankedAllele } from "../wasm/package/ranking.ts";
import type { Provenance, Result, Summary } from "../wasm/package/results.ts";
import { core } from "./core.ts";
import { openScorer, type Bytes, type Chunk, type Job, type ScoredRows } from "./scoring.ts";
import { writeWorkbook } from "./workbook.ts";

/** core/score/result_table.hpp says what these two mean. */
export interface Condition {
  anyOf?: string[];
  least?: number;
  most?: number;
  holds?: string;
}

export interface Query {
  genes: string;
  where: Partial<Record<keyof Result, Condition>>;
  hideUncarried: boolean;
  order: keyof Result;
  reversed: boolean;
}

/** `number` is its place in the input, from 0. */
export type Row = Result & { number: number };

/** The listed genes that have no row, or may lack some. */
export interface GeneCheck {
  withoutVariants: string[];
  notAnalysed: string[];
  unknown: string[];
}

export interface View {
  rows: number;
  /** How many more there would be without `hideUncarried`. */
  uncarried: number;
  /** The columns that any row has a value in, each with its words if it is a choice. */
  filled: Partial<Record<keyof Result, string[]>>;
  genes: GeneCheck;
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
  lastExon: number;
  intron: number;
  exonCount: number;
  residue: number;
  proteinLength: number;
}

/** 0-based and half-open, on the forward strand. */
export type Span = [start: number, end: number];

interface Contribution {
  name: string;
  value: number;
}

/** At one position, by the new residue's letter. */
export type MissenseScores = Partial<Record<string, [score: number, call: Row["call"]]>>;

export interface Detail {
  /** The reported one first. */
  effects: Effect[];
  effectCount?: number;
  gene?: { reverse: boolean; exons: Span[]; coding: Span; variant: Span };
  /** The variant's first base has the middle value. */
  tracks: { name: string; values: (number | null)[] }[];
  explanation?: {
    inLogOdds: boolean;
    baseline: number;
    groups: Contribution[];
    /** What studies and labs have added for this gene, always in log odds. */
    corrections: Contribution[];
  };
  reasonForCall?: string;
  /** For each residue, the share of related proteins that have it. `alt` may be empty. */
  profile?: {
    position: number;
    alt: string;
    columns: { position: number; residue: string; shares: Record<string, number> }[];
  };
  /** `position` is 0 where the variant has no place on this sequence. */
  protein?: { gene: string; transcript: string; sequence: string; position: number };
  unexplained?: string;
}

async function open(job: Job, header: Bytes) {
  const [scorer, closeScorer] = await openScorer(job, header);
  const table = new core.ResultTable();
  const total = new core.RunTotal(scorer);
  const held: Bytes[] = [];
  const release = () => held.splice(0).forEach((batch) => table.append(batch));
  const readResults = resultReader(core);
  const bytesOf = (numbers: Uint32Array) => new Uint8Array(numbers.slice().buffer);
  const numbers = (first: number, count: number) =>
    new Uint32Array(table.numbers(first, count).buffer);
  const resultsOf = (wanted: Uint32Array) => readResults(table.rows(bytesOf(wanted), false));
  function rows(first: number, count: number): Row[] {
    const wanted = numbers(first, count);
    return resultsOf(wanted).map((result, at) => ({ ...result, number: wanted[at] ?? 0 }));
  }
  const checkGenes = (list: string) => JSON.parse(table.checkGenes(list, scorer)) as GeneCheck;
  const detail = (index: number) => JSON.parse(scorer.detail(index)) as Detail;
  return proxy({
    columns: () => columnsOf(core),
    provenance: () => JSON.parse(scorer.provenance()) as Provenance,
    /** Takes chunks in the input's order. True once there are rows to show. */
    append(scored: ScoredRows) {
      held.push(scored.rows);
      if (total.add(scored.tally, scored.rows.length)) release();
      return table.size() > 0;
    },
    end: release,
    select: (query: Query): View => ({
      ...(JSON.parse(table.select(JSON.stringify(query))) as View),
      genes: checkGenes(query.genes),
      summary: JSON.parse(total.summary()) as Summary,
      top: rows(0, 100),
    }),
    rows,
    checkGenes,
    /** The numbers of the view's rows, in its order. */
    numbers,
    /** `about` fills a second sheet, of names and values. */
    workbookOf(wanted: Uint32Array, about: string[][]) {
      function* parts() {
        for (let first = 0; first < wanted.length; first += 1000)
          yield resultsOf(wanted.subarray(first, first + 1000)).map((row) => Object.values(row));
      }
      return writeWorkbook([
        { name: "Variants", header: columnsOf(core).map(({ name }) => name), parts: parts() },
        { name: "About", header: ["name", "value"], parts: [about] },
      ]);
    },
    tsvOf: (wanted: Uint32Array) => table.rows(bytesOf(wanted), true),
    /** The view as a mask for each chunk. */
    masks: () => table.masks() as Bytes[],
    /** Null where that needs the row's chunk. */
    detail: (row: number) => (table.scoreAgain(row, scorer) ? detail(0) : null),
    chunkOf: (row: number) => table.origin(row).batch,
    detailFrom(row: number, { text, firstLine }: Chunk) {
      scorer.score(text, firstLine, everyAllele);
      return detail(table.origin(row).offset);
    },
    /** `first` counts residues from 0. */
    missenseScores: (protein: Detail["protein"], first: number, count: number) =>
      JSON.parse(scorer.missenseScores(JSON.stringify(protein), first, count)) as MissenseScores[],
    /** A row for the shortlist, with the ACMG criteria that it supports by itself. */
    describe(row: number, { text, firstLine }: Chunk) {
      scorer.score(text, firstLine, everyAllele);
      const filter = new core.VariantFilter(scorer, "[]");
      try {
        const found = JSON.parse(filter.describe(table.origin(row).offset)) as RankedAllele;
        return {
          key: found.key,
          criteria: found.criteria,
          result: resultsOf(Uint32Array.of(row))[0] as Result,
        };
      } finally {
        filter.delete();
      }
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
