// The patient being scored. All of it is in memory, here and in the pool's workers.
import { batch, signal } from "@preact/signals";
import { releaseProxy, transfer, type Remote } from "comlink";
import type { Column } from "../../wasm/package/columns.ts";
import type { Provenance } from "../../wasm/package/results.ts";
import { openInput, runPass, startPool, type Pool } from "./pool.ts";
import type { Detail, Query, Results, Row, View } from "../../worker/results.ts";
import type { Bytes, Input, Job, ScoredRows } from "../../worker/scoring.ts";
import { built } from "../data/building.ts";
import { labSheets, models, packs, transcripts } from "../data/library.ts";
import { choice, choosePack } from "../data/offers.ts";
import { kiosk, onClear } from "../kiosk.ts";
import { count } from "../ui/format.ts";
import { isExample } from "./example.ts";
import { latestOnly } from "./latest.ts";

export interface Run {
  job: Job;
  pool: Pool;
  input: Remote<Input>;
  results: Remote<Results>;
  columns: Column[];
  provenance: Provenance;
  samples: string[];
  /** Aborted when these results are dropped. */
  signal: AbortSignal;
  /** Resolves once every row is in the table. */
  scored: Promise<void>;
  /** What ranking needs of each chunk so far, if that was wanted when the run began. */
  rare: Bytes[] | null;
}

export type Status =
  | { is: "scoring"; share?: number; secondsLeft?: number; step?: string }
  | { is: "done"; seconds: number }
  | { is: "cancelled" }
  | { is: "failed"; error: string };

export const noFilters: Query = {
  genes: "",
  where: {},
  hideUncarried: true,
  order: "likelihood_ratio",
  reversed: false,
};

/** The files that were dropped together, or a workbook's sheets. One is scored at a time. */
export const files = signal<File[]>([]);
export const asked = signal<{ file: File; sample: string; means: string } | null>(null);
export const status = signal<Status | null>(null);
export const run = signal<Run | null>(null);
/** What of the lab's transcripts and classifications could not be used for this file. */
export const labNotes = signal<string[]>([]);
export const query = signal(noFilters);
export const view = signal<(View & { query: Query }) | null>(null);
export const selected = signal<Row | null>(null);
/** Whether a run should keep what ranking needs, which spares that a pass of its own. */
export const wantsRanking = signal(false);

const cleaners: (() => void)[] = [];
/** Registers what forgets the rest of a patient. */
export const onClearPatient = (cleaner: () => void) => void cleaners.push(cleaner);

let pool: Promise<Pool> | undefined;
let scoring = new AbortController();
/** No row is shown while the file may yet prove to be of another build. */
let buildSettled = false;

/** Starts the workers ahead of the first file. */
export const warmPool = () => (pool ??= startPool());

/** Changes when scoring `file` again would give other results. */
export const meansFor = (file: File) =>
  isExample(file)
    ? ""
    : [packs.active.value?.info.fingerprint, models.active.value?.info.hash].join();

const refresh = latestOnly(async () => {
  const [current, wanted] = [run.value, query.value];
  if (!current || !buildSettled) return;
  const found = await current.results.select(wanted);
  if (run.value === current) view.value = { ...found, query: wanted };
});

function showQuery() {
  const current = run.peek();
  refresh().catch((error: Error) => run.value === current && fail(error));
}

query.subscribe(showQuery);

function dropResults() {
  scoring.abort();
  refresh.forget();
  const results = run.value?.results;
  void results?.close().finally(() => results[releaseProxy]());
  buildSettled = false;
  labNotes.value = [];
  batch(() => (run.value = view.value = selected.value = null));
}

function replaceWorkers() {
  void pool?.then((workers) => workers.stop());
  pool = startPool();
}

/** A worker that has run out of memory is not to be trusted with the next file. */
function fail({ message }: Error) {
  dropResults();
  replaceWorkers();
  status.value = { is: "failed", error: message };
}

async function fillTable(job: Job, signal: AbortSignal) {
  const started = performance.now();
  const elapsed = () => (performance.now() - started) / 1000;
  const workers = await warmPool();
  signal.throwIfAborted();
  const reading = openInput(workers, job.file);
  signal.addEventListener("abort", () => reading[Symbol.dispose]());
  const input = await reading.opening;
  let results: Remote<Results>;
  let nextReport = 0;
  let nextView = 0;
  const rare: Run["rare"] = wantsRanking.peek() ? [] : null;
  const { promise: done, resolve: finish } = Promise.withResolvers<undefined>();

  async function begin(header: Uint8Array<ArrayBuffer>, samples: string[]) {
    results = await workers.results.results.open(job, header);
    const [provenance, columns] = await Promise.all([results.provenance(), results.columns()]);
    const opened = { job, pool: workers, input, results, columns, provenance, samples };
    if (signal.aborted) await results.close();
    else run.value = { ...opened, signal, scored: done, rare };
  }

  async function take({ kept, ...scored }: ScoredRows, share: number) {
    if (kept) rare?.push(kept);
    const settled = await results.append(transfer(scored, [scored.rows.buffer]));
    signal.throwIfAborted();
    buildSettled = settled;
    const now = elapsed();
    if (now < nextReport) return;
    nextReport = now + 0.25;
    const secondsLeft = now > 1 ? (now * (1 - share)) / share : undefined;
    status.value = { is: "scoring", share, secondsLeft };
    // A view costs time in proportion to the rows so far, so ever longer waits keep the sum linear.
    if (!settled || now < nextView) return;
    nextView = now * 1.3 + 0.5;
    showQuery();
  }

  await runPass(
    { pool: workers, job, input },
    {
      begin,
      take,
      work: (scorer, chunk) => scorer.tableRows(chunk, rare !== null),
      end: () => results.end(),
    },
    signal,
  );
  buildSettled = true;
  await refresh();
  signal.throwIfAborted();
  status.value = { is: "done", seconds: elapsed() };
  finish(undefined);
}

const addLabNote = (note: string) => (labNotes.value = [...labNotes.value, note]);

/** The list is kept for every pack, so one that lacks a transcript must still score. */
async function transcriptsFor(pack: Job["pack"], signal: AbortSignal): Promise<File | null> {
  const list = transcripts.value;
  if (!list) return null;
  const { usable, lacking } = await (await warmPool()).reader.library.reviewTranscripts(list, pack);
  signal.throwIfAborted();
  let name = list.name;
  if (lacking.length > 0) {
    const more = lacking.length > 3 ? [`and so on, for ${count(lacking.length)} lines in all`] : [];
    const lines = [...lacking.slice(0, 3), ...more].join("; ");
    addLabNote(`Where the pack lacks your transcript, the gene's usual one is reported. ${lines}.`);
    name += `, without ${count(lacking.length)} that the pack lacks`;
  }
  return usable.length > 0 ? new File([usable.join("\n")], name) : null;
}

/** A sheet of another build, say, must not keep a patient from being scored. */
async function labSheetFor(pack: Job["pack"], signal: AbortSignal): Promise<File | null> {
  const ref = labSheets.active.value?.file;
  if (!ref) return null;
  try {
    const sheet = ref instanceof File ? ref : await ref.getFile();
    await (await warmPool()).results.scoring.reviewLab(sheet, pack);
    return sheet;
  } catch (error) {
    signal.throwIfAborted();
    addLabNote(`The lab's classes are not shown: ${(error as Error).message}`);
    return null;
  }
}

export function score(file: File, sample = ""): void {
  dropResults();
  const { signal } = (scoring = new AbortController());
  choice.value = null;
  asked.value = { file, sample, means: meansFor(file) };
  status.value = { is: "scoring", share: 0 };
  const begin = async () => {
    const report = (share?: number, step?: string) => {
      if (!signal.aborted && !choice.value) status.value = { is: "scoring", share, step };
    };
    const chosen = isExample(file)
      ? { pack: null, lacking: null }
      : await choosePack(file, report, signal);
    signal.throwIfAborted();
    batch(() => {
      choice.value = chosen;
      asked.value = { file, sample, means: meansFor(file) };
      status.value = { is: "scoring", share: 0 };
    });
    const pack = chosen.pack?.file ?? null;
    const job = {
      file,
      sample,
      pack,
      model: isExample(file) ? null : (models.active.value?.file ?? null),
      transcripts: await transcriptsFor(pack, signal),
      lab: isExample(file) ? null : await labSheetFor(pack, signal),
    };
    await fillTable(job, signal);
  };
  begin().catch((error: Error) => signal.aborted || fail(error));
}

// A file that was waiting for a pack is scored as soon as one has been built.
built.subscribe(() => {
  const waiting = asked.peek();
  if (waiting && typeof choice.peek()?.lacking === "string") score(waiting.file, waiting.sample);
});

/** The rows so far go too: they could be taken for all. */
export function cancel(): void {
  dropResults();
  status.value = { is: "cancelled" };
}

/** Ends the workers too, so that nothing of the patient is left in their memory. */
export function clearPatient(): void {
  dropResults();
  batch(() => {
    files.value = [];
    asked.value = status.value = choice.value = null;
    query.value = noFilters;
    for (const cleaner of cleaners) cleaner();
  });
  replaceWorkers();
}

onClear(clearPatient);

// Nothing of a patient is stored, so a reload would lose it all.
addEventListener("beforeunload", (event) => {
  const current = run.peek();
  if (current && !isExample(current.job.file) && !kiosk) event.preventDefault();
});

export async function detailOf({ job, input, results }: Run, row: Row): Promise<Detail> {
  // A candidate from another of the family's files is not in the table.
  if (row.number < 0) return { effects: [], tracks: [] };
  const detail = await results.detail(row.number);
  if (detail) return detail;
  const chunk = await input.chunk(await results.chunkOf(row.number));
  if (!chunk) throw new Error(`${job.file.name} has changed since it was scored.`);
  return results.detailFrom(row.number, chunk);
}
