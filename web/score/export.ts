import type { Query } from "../../worker/results.ts";
import type { Bytes } from "../../worker/scoring.ts";
import { count, download } from "../ui/index.ts";
import { untilAborted } from "../workers.ts";
import { describeFilters } from "./filters.tsx";
import { runPass } from "./pool.ts";
import type { Run } from "./session.ts";

export type Format = "tsv" | "vcf" | "vcf.gz" | "xlsx";

export interface Export {
  run: Run;
  /** The query that the table shows, or null for every row. */
  query: Query | null;
  rows: number;
  progress: (share: number) => void;
  signal: AbortSignal;
}

const mostSheetRows = 200_000;
const rowsAtOnce = 50_000;
const all = new Uint8Array();

/** What every export says of itself. */
export function about({ job, columns, provenance }: Run, query: Query | null) {
  const lines = {
    file: job.file.name,
    rows: query ? describeFilters(query, columns) : "all",
    transcripts: job.transcripts?.name ?? "default",
    lab: job.lab?.name ?? "none",
    ...provenance,
  };
  return Object.entries(lines).map(([name, value]) => [name, value.replace(/\s+/g, " ")] as const);
}

export const tsvHead = (facts: (readonly [string, string])[]) =>
  facts.map(([name, value]) => `##varfed_${name}=${value.replace(/\s+/g, " ")}\n`).join("");

/** In the table's order, or in the input's for every row. */
const numbersOf = async ({ run, query, rows }: Export) =>
  query ? run.results.numbers(0, rows) : Uint32Array.from({ length: rows }, (_, number) => number);

async function asTsv(what: Export) {
  const { run, query } = what;
  const parts: BlobPart[] = [tsvHead(about(run, query))];
  parts.push(`${run.columns.map(({ name }) => name).join("\t")}\n`);
  const numbers = (await numbersOf(what)).sort();
  for (let first = 0; first < numbers.length; first += rowsAtOnce) {
    what.signal.throwIfAborted();
    what.progress(first / numbers.length);
    parts.push(new Blob([await run.results.tsvOf(numbers.slice(first, first + rowsAtOnce))]));
  }
  return parts;
}

/** A VCF keeps whole records, so the scorers write it from the input's chunks. */
async function asVcf({ run, query, progress, signal }: Export, outputName: string) {
  const masks = query && (await run.results.masks());
  const filters = about(run, query).filter(([name]) => query && name === "rows");
  const parts: BlobPart[] = [];
  const unsaved: Bytes[] = [];
  // A blob is the browser's to keep, outside the page's own memory.
  const save = () => parts.push(new Blob(unsaved.splice(0)));
  await runPass<Bytes>(
    run,
    {
      outputName,
      async work(scorer, chunk, index) {
        const mask = masks?.[index] ?? all;
        return masks && !mask.includes(1) ? all : scorer.write(chunk, mask);
      },
      take(text, share) {
        if (unsaved.push(text) < 64) return;
        save();
        progress(share);
      },
      async end(scorers) {
        const undeclared = await Promise.all(scorers.map((scorer) => scorer.undeclared()));
        undeclared.push(...filters.map(([, value]) => `##varfed_rows=${value}\0`));
        parts.unshift((await scorers[0]?.start(undeclared.join(""))) ?? all);
        unsaved.push((await scorers[0]?.end()) ?? all);
        save();
      },
    },
    signal,
  );
  return parts;
}

async function asWorkbook(what: Export) {
  if (what.rows > mostSheetRows) {
    throw new Error(
      `A workbook takes at most ${count(mostSheetRows)} rows. Filter further, or export a TSV.`,
    );
  }
  const facts = about(what.run, what.query).map((line) => [...line]);
  return untilAborted(what.run.results.workbookOf(await numbersOf(what), facts), what.signal);
}

export const fileStem = (file: File) =>
  file.name.replace(/(\.(vcf|tsv|csv|txt|bed|xlsx))?(\.b?gz)?$/i, "");

export async function exportAs(format: Format, what: Export): Promise<void> {
  const { job, provenance, samples } = what.run;
  const whose = samples.length > 1 ? `.${provenance.sample}` : "";
  const name = `${fileStem(job.file)}${whose}.varfed${what.query ? ".filtered" : ""}.${format}`;
  if (format === "xlsx") download(name, await asWorkbook(what));
  else download(name, await (format === "tsv" ? asTsv(what) : asVcf(what, name)));
}
