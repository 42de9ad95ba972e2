// Ranks the case again whenever it changes. Each file is scored for it once.
import { batch, effect, signal } from "@preact/signals";
import type { Candidate, Person, Ranking } from "../../wasm/package/ranking.ts";
import type { GeneCheck } from "../../worker/results.ts";
import type { Bytes, Job } from "../../worker/scoring.ts";
import { ontologies } from "../data/library.ts";
import { latestOnly } from "../score/latest.ts";
import { openInput, runPass } from "../score/pool.ts";
import { onClearPatient, run, wantsRanking, type Run } from "../score/session.ts";
import { startWorker, untilAborted, type Client, type RunningWorker } from "../workers.ts";
import { ontologyFile } from "./ontology.ts";
import { changeFinding, excluded, family, keepDoubtful, observed, panel } from "./state.ts";
import { savedSnapshot, shortlist, shownSample, unnamedSample, type Relative } from "./state.ts";

export interface Analysis extends Ranking {
  /** As RankedAllele.file counts them. */
  files: File[];
  candidates: Candidate[];
  /** Of the first genes, whatever the listing. */
  best: Candidate[];
  /** The panel's genes that may hide a variant. */
  gaps: GeneCheck;
  /** How it differs from the case as it was saved; null if it was not opened from a file. */
  changes: string[] | null;
}

export const candidatesAtOnce = 20;
/** Which of the candidates are wanted. An empty mode of inheritance means any. */
export const listing = signal({ mode: "", count: candidatesAtOnce });
export const analysis = signal<Analysis | null>(null);
export const analysing = signal<{ label: string; share?: number } | { error: string } | null>(null);

/** A scorer reads this many samples unless it is told which. */
const samplesRead = 32;

let worker: Promise<RunningWorker> | undefined;
let ontologyInUse: { chosen: unknown; ready: Promise<unknown> } | undefined;
let gathered = new Map<File, { key: string; parts: Bytes[] }>();
let loaded: Bytes[][] = [];

/** Calls `use` with the service in this patient's own worker. */
export async function withRanking<Result>(use: (ranking: Client["ranking"]) => Promise<Result>) {
  const { ranking } = (await (worker ??= startWorker())).client;
  const chosen = ontologies.active.peek();
  if (!ontologyInUse || ontologyInUse.chosen !== chosen)
    ontologyInUse = { chosen, ready: ontologyFile().then((file) => ranking.useOntology(file)) };
  await ontologyInUse.ready;
  return use(ranking);
}

/** What made the results, whoever the table shows. */
export function versionsOf({ job, provenance }: Run): Record<string, string> {
  const { version, build, pack, clinvar, model } = provenance;
  return {
    varfed: version,
    build,
    pack,
    ClinVar: clinvar,
    model,
    transcripts: job.transcripts?.name ?? "default",
    "lab's sheet": job.lab?.name ?? "none",
  };
}

async function scoreForRanking({ pool }: Run, job: Job, wanted: string[], signal: AbortSignal) {
  using opened = openInput(pool, job.file);
  const input = await opened.opening;
  const samples = (await input.samples()).length > samplesRead ? wanted : [];
  const parts: Bytes[] = [];
  const label = `Reading ${job.file.name}`;
  await runPass<Bytes>(
    { pool, job, input },
    {
      work: (scorer, chunk) => scorer.rareVariants(chunk, samples),
      take(part, share) {
        if (parts.push(part) % 16 === 1) analysing.value = { label, share };
      },
    },
    signal,
  );
  return { parts, samples };
}

/** The rare variants of one file. The table's own pass keeps them, if it knew to. */
async function gather(current: Run, file: File, people: Relative[], signal: AbortSignal) {
  const names = people.filter((one) => one.file === file).map(({ sample }) => sample);
  const [sample = ""] = names;
  const keyFor = (samples: string[]) => JSON.stringify([versionsOf(current), sample, samples]);
  const known = gathered.get(file);
  if (known && [keyFor([]), keyFor(names)].includes(known.key)) return known.parts;
  const { job, samples, rare } = current;
  const isShown = job.file === file && shownSample(current) === sample;
  analysis.value = null;
  analysing.value = { label: `Reading ${file.name}` };
  const own = { ...job, file, sample: sample === unnamedSample ? "" : sample };
  const found =
    rare && isShown && samples.length <= samplesRead
      ? await current.scored.then(() => ({ parts: rare, samples: [] }))
      : await scoreForRanking(current, own, names, signal);
  gathered.set(file, { key: keyFor(found.samples), parts: found.parts });
  return found.parts;
}

function distinctPeople(people: Relative[]): Person[] {
  const byName = new Map<string, Person>();
  for (const { sample, role, sex, status } of people) {
    if (!byName.has(sample)) byName.set(sample, { sample, role, sex, status });
    if (byName.get(sample)?.role === role) continue;
    throw new Error(`Two files call their sample ${sample}, so those must be one person.`);
  }
  return [...byName.values()];
}

/** Gives each shortlisted allele this analysis's facts: a candidate's, or else its row's. */
async function refreshShortlist(current: Run, files: File[], found: Candidate[]) {
  for (const { allele: was } of shortlist.peek()) {
    const has = ({ key }: { key: string }) => key === was.key;
    const candidate = found.find(({ alleles }) => alleles.some(has));
    const allele = candidate?.alleles.find(has);
    if (candidate && allele) {
      const { gene, disease, inheritance } = candidate;
      changeFinding(was.key, { gene, disease, inheritance, allele, stale: false });
      continue;
    }
    const inTable = files[was.file] === current.job.file && showsProband(current);
    const row = inTable ? await findingAt(current, was.row).catch(() => null) : null;
    changeFinding(was.key, row && has(row.allele) ? { ...row, stale: false } : { stale: true });
  }
}

export function showsProband(current: Run): boolean {
  const [proband] = family.value;
  return proband?.file === current.job.file && proband.sample === shownSample(current);
}

/** A row of the proband's table, for the shortlist. */
export async function findingAt({ input, results, provenance }: Run, row: number) {
  const chunk = await input.chunk(await results.chunkOf(row));
  if (!chunk) throw new Error("The file has changed since it was scored.");
  const { key, criteria, result } = await results.describe(row, chunk);
  const { zygosity, depth, carried } = result;
  const genotype = {
    sample: provenance.sample,
    zygosity: zygosity ?? (carried === "no" ? "absent" : "unknown"),
    ...{ depth, quality: null, balance: null, doubt: null },
  };
  const allele = { key, file: 0, row, result, genotypes: [genotype], criteria };
  return { gene: result.gene ?? "", disease: null, inheritance: null, allele };
}

async function analyse(current: Run, signal: AbortSignal) {
  const people = family.peek();
  const question = {
    family: distinctPeople(people),
    observed: observed.peek().map(({ id }) => id),
    excluded: excluded.peek().map(({ id }) => id),
    panel: panel.peek(),
    keepDoubtful: keepDoubtful.peek(),
  };
  const files = [...new Set(people.map(({ file }) => file))];
  // The worker starts, and reads the ontology, while the files are scored.
  withRanking(() => Promise.resolve()).catch(() => undefined);
  const parts: Bytes[][] = [];
  for (const file of files) parts.push(await gather(current, file, people, signal));
  await withRanking(async (ranking) => {
    if (parts.length !== loaded.length || parts.some((part, at) => part !== loaded[at]))
      await ranking.load((loaded = parts));
    const found = await ranking.rank(question);
    const { mode, count } = listing.peek();
    const snapshot = savedSnapshot.peek();
    const [candidates, best, shortlisted, gaps, changes] = await Promise.all([
      ranking.candidates(count, mode in found.modes ? mode : ""),
      ranking.best(10),
      ranking.find(shortlist.peek().map(({ allele }) => allele.key)),
      current.results.checkGenes(question.panel?.genes.join() ?? ""),
      snapshot && ranking.changes(snapshot, versionsOf(current)),
    ]);
    await current.scored;
    await refreshShortlist(current, files, shortlisted);
    signal.throwIfAborted();
    batch(() => {
      analysis.value = { ...found, files, candidates, best, gaps, changes };
      analysing.value = null;
    });
  });
}

const refresh = latestOnly(async () => {
  const current = run.peek();
  if (!current) return;
  const { signal } = current;
  await untilAborted(analyse(current, signal), signal).catch(({ message }: Error) => {
    if (signal.aborted) return;
    analysis.value = null;
    analysing.value = { error: message };
  });
});

effect(() => {
  const inputs = [family, observed, excluded, panel, keepDoubtful, listing, ontologies.active];
  for (const input of inputs) void input.value;
  if (!run.value) analysis.value = analysing.value = null;
  else if (wantsRanking.value) void refresh();
});

onClearPatient(() => {
  void worker?.then((running) => running.stop());
  worker = ontologyInUse = undefined;
  gathered = new Map();
  loaded = [];
  listing.value = { mode: "", count: candidatesAtOnce };
});
