import { proxy, transfer } from "comlink";
import type { ChunkScorer, Model, RunTotal, VariantFilter } from "#core";
import { everyAllele } from "../wasm/package/core.ts";
import { core } from "./core.ts";
import { openRanges, streamOfFile, type FileRef } from "./files.ts";
import { readModel } from "./library.ts";

/** All that decides a run's results. */
export interface Job {
  file: File;
  /** Empty for the first. */
  sample: string;
  pack: FileRef | null;
  /** Null for the bundled one. */
  model: FileRef | null;
  transcripts: File | null;
  /** The lab's own classifications. */
  lab: File | null;
}

export interface LabReview {
  classes: number;
  /** The rows that were left out, and why. */
  notes: string[];
  contradicted: string[];
}

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Chunk {
  text: Bytes;
  firstLine: number;
  /** How much of the file has been read. */
  share: number;
}

export interface ScoredRows {
  rows: Bytes;
  tally: Bytes;
  /** What ranking needs, if that was asked for. */
  kept?: Bytes;
}

const moved = (bytes: Bytes) => transfer(bytes, [bytes.buffer]);

/** An exome's records fit, so its file is read once. A genome's are read again when needed. */
const mostBytesKept = 256e6;

function read(file: File) {
  function cursor() {
    const stream = streamOfFile(file);
    return { stream, reader: new core.ChunkReader(stream), at: 0 };
  }
  const first = cursor();
  let again: typeof first | undefined;
  let kept: Chunk[] = [];
  let size = 0;

  function cursorFor(index: number) {
    if (index >= first.at) return first;
    if (again && again.at <= index) return again;
    const fresh = cursor();
    again?.reader.delete();
    return (again = fresh);
  }

  return proxy({
    header: () => first.reader.header(),
    samples: () => JSON.parse(first.reader.samples()) as string[],
    /** Null past the end. */
    chunk(index: number): Chunk | null {
      if (kept[index]) return kept[index];
      const from = cursorFor(index);
      for (; from.at <= index; from.at++) if (!from.reader.next()) return null;
      const text = from.reader.text();
      const share = from.stream.position / file.size;
      const chunk = { text, firstLine: from.reader.firstLine(), share };
      if ((size += text.length) <= mostBytesKept) return (kept[index] = chunk);
      kept = [];
      return transfer(chunk, [text.buffer]);
    },
    close() {
      first.reader.delete();
      again?.reader.delete();
    },
  });
}

let bundled: Model | undefined;
const bundledModel = () => (bundled ??= core.Model.bundled());

/** A scorer for the job, and what frees it with its pack and model. */
export async function openScorer(job: Job, header: Bytes): Promise<[ChunkScorer, () => void]> {
  const modelFile = job.model && (await readModel(job.model));
  const pack = job.pack && (await openRanges(job.pack));
  let model: Model | null = null;
  const release = () => {
    model?.delete();
    pack?.[Symbol.dispose]();
  };
  try {
    model = modelFile && core.Model.load(modelFile, job.model?.name ?? "");
    const transcripts = job.transcripts && streamOfFile(job.transcripts);
    const used = model ?? bundledModel();
    const scorer = new core.ChunkScorer(
      job.file.name,
      header,
      pack,
      used,
      job.sample,
      transcripts,
      job.lab && streamOfFile(job.lab),
    );
    return [scorer, () => (scorer.delete(), release())];
  } catch (error) {
    release();
    throw error;
  }
}

/** `chosen` has a byte for each allele of the chunk, or none for all. */
async function open(job: Job, header: Bytes, outputName: string) {
  const [scorer, close] = await openScorer(job, header);
  scorer.writeAs(outputName);
  let filter: VariantFilter | undefined;
  let total: RunTotal | undefined;
  const keep = (samples: string[]) =>
    (filter ??= new core.VariantFilter(scorer, JSON.stringify(samples))).filter();
  return proxy({
    /** With no `samples`, it reads the first 32. */
    rareVariants({ text, firstLine }: Chunk, samples: string[]) {
      scorer.score(text, firstLine, everyAllele);
      // No table adds this file up, so each scorer checks the build of its own share.
      (total ??= new core.RunTotal(scorer)).add(scorer.tally(), 0);
      return moved(keep(samples));
    },
    tableRows({ text, firstLine }: Chunk, forRanking: boolean): ScoredRows {
      scorer.score(text, firstLine, everyAllele);
      const rows = scorer.tableRows();
      const kept = forRanking ? keep([]) : undefined;
      return transfer({ rows, tally: scorer.tally(), kept }, [rows.buffer]);
    },
    write({ text, firstLine }: Chunk, chosen: Bytes) {
      scorer.score(text, firstLine, chosen);
      return moved(scorer.write());
    },
    undeclared: () => scorer.undeclared(),
    start: (undeclared: string) => scorer.start(undeclared),
    end: () => scorer.end(),
    close() {
      filter?.delete();
      total?.delete();
      close();
    },
  });
}

async function reviewLab(sheet: File, ref: FileRef | null) {
  using pack = ref && (await openRanges(ref));
  return JSON.parse(core.reviewLab(streamOfFile(sheet), pack)) as LabReview;
}

export type Input = ReturnType<typeof read>;
export type Scorer = Awaited<ReturnType<typeof open>>;

export const scoring = { read, open, reviewLab, warm: () => void bundledModel() };
