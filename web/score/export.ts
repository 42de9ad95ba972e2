import type { Result } from "../../wasm/package/results.ts";
import { inWorker } from "../workers.ts";
import { runPass } from "./pool.ts";
import type { Query } from "../../worker/results.ts";
import type { Bytes } from "../../worker/scoring.ts";
import { count, download } from "../ui/index.ts";
import { describeFilters } from "./filters.tsx";
import type { Run } from "./session.ts";

export type Format = "tsv" | "vcf" | "vcf.gz" | "xlsx";

export interface Export {
  run: Run;
  /** The query that the table shows, or null for every row. */
  query: Query | null;
  /** How many rows, from the table's top. */
  rows: number;
  progress: (share: number) => void;
  signal: AbortSignal;
}

const mostSheetRows = 200_000;
const rowsAtOnce = 2000;
const all = new Uint8Array();

/** What every export says of itself. */
export function about({ job, provenance, samples }: Run, query: Query | null) {
  const lines = {
    file: job.file.name,
    sample: job.sample || (samples[0] ?? "none"),
    rows: query ? describeFilters(query) : "all",
    transcripts: job.transcripts?.name ?? "default",
    ...provenance,
  };
  return Object.entries(lines).map(([name, value]) => [name, value.replace(/\s+/g, " ")] as const);
}

// The table holds too little to write a record, so the file is read again and its chosen records
// scored: for the command's own writer, and at no cost in memory while nobody exports.
async function asText({ run, query, rows, progress, signal }: Export, outputName: string) {
  const masks = query && (await run.results.masks(rows));
  const parts: BlobPart[] = [];
  const unsaved: Bytes[] = [];
  // A blob is the browser's to keep, outside the page's own memory.
  const save = () => parts.push(new Blob(unsaved.splice(0)));
  await runPass<Bytes>(
    run.pool,
    run.job,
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
        parts.unshift((await scorers[0]?.start(undeclared.join(""))) ?? all);
        unsaved.push((await scorers[0]?.end()) ?? all);
        save();
      },
    },
    signal,
  );
  if (outputName.endsWith(".tsv")) {
    parts.unshift(...about(run, query).map(([name, value]) => `##varfed_${name}=${value}\n`));
  }
  return parts;
}

/** Every column of the rows to export: filtered ones in the table's order, all in the input's. */
export async function firstResults({
  run,
  query,
  rows,
  progress,
  signal,
}: Export): Promise<Result[]> {
  const [masks, numbers] = query
    ? await Promise.all([run.results.masks(rows), run.results.numbers(rows)])
    : [];
  const found: Result[] = [];
  await runPass<Result[]>(
    run.pool,
    run.job,
    {
      async work(scorer, chunk, index) {
        const mask = masks?.[index] ?? all;
        return masks && !mask.includes(1) ? [] : scorer.results(chunk, mask);
      },
      take(results, share) {
        for (const result of results) found.push(result);
        progress(share);
      },
    },
    signal,
  );
  if (!numbers) return found;
  const byNumber = new Map(
    numbers.toSorted((a, b) => a - b).map((number, at) => [number, found[at]]),
  );
  return numbers.map((number) => byNumber.get(number) as Result);
}

async function asWorkbook(what: Export) {
  if (what.rows > mostSheetRows) {
    throw new Error(
      `A workbook takes at most ${count(mostSheetRows)} rows. Filter further, or export a TSV.`,
    );
  }
  const results = await firstResults(what);
  const facts = [["name", "value"], ...about(what.run, what.query).map((line) => [...line])];
  return inWorker(async ({ spreadsheet }) => {
    await spreadsheet.addRows("Variants", [Object.keys(results[0] ?? {})]);
    // In parts, because copying rows to a worker holds up the page.
    for (let first = 0; first < results.length; first += rowsAtOnce) {
      const part = results.slice(first, first + rowsAtOnce);
      await spreadsheet.addRows(
        "Variants",
        part.map((result) => Object.values({ ...result })),
      );
    }
    await spreadsheet.addRows("About", facts);
    return spreadsheet.write();
  }, what.signal);
}

export async function exportAs(format: Format, what: Export): Promise<void> {
  const stem = what.run.job.file.name.replace(/(\.(vcf|tsv|csv|txt|bed|xlsx))?(\.b?gz)?$/i, "");
  const name = `${stem}.varfed${what.query ? ".filtered" : ""}.${format}`;
  download(name, format === "xlsx" ? await asWorkbook(what) : await asText(what, name));
}
