// Building a pack from the public sources. It goes on whichever screen is showing.
import { signal } from "@preact/signals";
import { proxy } from "comlink";
import type { Plan, Source } from "../../worker/building.ts";
import type { Held } from "../../worker/downloads.ts";
import { bytes } from "../ui/format.ts";
import { sharedTask, type ReportProgress } from "../ui/task.tsx";
import { inWorker, type Client } from "../workers.ts";
import { packs } from "./library.ts";
import { datedName, isNewer, replace, type Pack } from "./offers.ts";

export interface Job {
  build: string;
  /** The pack whose ClinVar is to be refreshed; else a new exome pack is built. */
  older?: Pack;
  sources: Source[];
}

export const task = sharedTask();
/** The job that was last started. */
export const started = signal<Job | null>(null);
/** Counts the packs that have been built. */
export const built = signal(0);
/** An address that has every source by its name, or empty for their publishers. */
export const mirror = signal("");

// Each of these is by a source's name.
export const held = signal(new Map<string, Held>());
export const saved = signal(new Map<string, File>());
export const refusals = signal(new Map<string, string>());

export const addressOf = ({ file, url }: Source) =>
  mirror.value.trim() ? `${mirror.value.trim().replace(/\/$/, "")}/${file}` : url;

const publishedName = ({ url }: Source) => url.replace(/.*\//, "");

export const isHere = ({ file }: Source) =>
  saved.value.has(file) || held.value.get(file)?.whole === true;

export const bytesToCome = ({ sources }: Job) =>
  sources
    .filter((source) => !isHere(source))
    .reduce(
      (sum, { file, size }) => sum + Math.max(size - (held.value.get(file)?.bytes ?? 0), 0),
      0,
    );

async function lookAtDownloads({ downloads }: Client, sources: Source[]) {
  if (!packs.canKeep) return;
  const found = new Map<string, Held>();
  for (const { file } of sources) found.set(file, await downloads.held(file));
  held.value = new Map([...held.value, ...found]);
}

export const jobFor = (build: string, older?: Pack) =>
  inWorker(async (client): Promise<Job> => {
    const all = await client.building.sources(`${build}-exome`);
    const sources = all.filter(({ role }) => !older || role === "clinvar");
    await lookAtDownloads(client, sources);
    return { build, older, sources };
  });

async function discard(client: Client, sources: Source[]) {
  const names = sources.map(({ file }) => file);
  saved.value = new Map([...saved.value].filter(([name]) => !names.includes(name)));
  if (packs.canKeep) await client.downloads.discard(names);
  await lookAtDownloads(client, sources);
}

export const discardDownloads = ({ sources }: Job) =>
  task().run("Discarding", () => inWorker((client) => discard(client, sources)));

/** A source that is refused does not stop the others. */
async function download(client: Client, { sources }: Job, progress: ReportProgress) {
  const missing = sources.filter((source) => !isHere(source));
  const total = missing.reduce((sum, { size }) => sum + size, 0);
  let before = 0;
  for (const source of missing) {
    const done = before;
    const report = (count: number) =>
      progress(Math.min((done + count) / total, 1), `Downloading ${source.file}: ${bytes(count)}`);
    report(held.value.get(source.file)?.bytes ?? 0);
    const fetch = (name: string) =>
      client.downloads.fetch(source.file, addressOf({ ...source, file: name }), proxy(report));
    await fetch(source.file)
      .catch((error: Error) => {
        // A mirror of one build may have left a file with its publisher's name.
        const renamed = mirror.value && publishedName(source) !== source.file;
        if (!renamed || !error.message.includes("404")) throw error;
        return fetch(publishedName(source));
      })
      .catch(({ message }: Error) => {
        refusals.value = new Map(refusals.value).set(source.file, message);
      });
    await lookAtDownloads(client, [source]);
    before += source.size;
  }
}

async function build(client: Client, job: Job, progress: ReportProgress, signal: AbortSignal) {
  const { older, sources } = job;
  const plan: Plan = { recipe: `${job.build}-exome`, sources, refreshed: older?.file };
  const report = (share: number) => progress(share, "Building the pack");
  report(0);
  const made = await client.building
    .build(plan, saved.value, proxy(report))
    .catch(async (error: Error) => {
      // A source that is at fault would be so at every try.
      await discard(
        client,
        sources.filter(({ file }) => error.message.includes(file)),
      );
      throw error;
    });
  const { clinvarDate } = await client.library.describePack(new File([made], "The new pack"));
  if (older && !isNewer({ clinvarDate }, older.info)) {
    await discard(client, sources);
    throw new Error(`That ClinVar, of ${clinvarDate}, is no newer than the pack's.`);
  }
  const name = datedName(older?.name ?? plan.recipe, clinvarDate);
  const chosen = packs.active.value;
  await packs.add(new File([made], name), progress, signal);
  const newer = packs.active.value;
  if (older && newer) {
    if (chosen) packs.choose(chosen);
    await replace(older, newer);
  }
  built.value++;
  await discard(client, sources);
}

/** Downloads what is not here, and builds the pack once everything is. */
export function start(job: Job): void {
  started.value = job;
  refusals.value = new Map();
  task().run("Starting", async (progress, signal) => {
    const work = () =>
      inWorker(async (client) => {
        await lookAtDownloads(client, job.sources);
        await download(client, job, progress);
        if (job.sources.every(isHere)) await build(client, job, progress, signal);
      }, signal);
    if (!packs.canKeep) return work();
    progress(undefined, "Waiting for another tab that is building a pack");
    try {
      await navigator.locks.request("sources", { signal }, work);
    } finally {
      if (signal.aborted) await inWorker((client) => lookAtDownloads(client, job.sources));
    }
  });
}

/** A browser numbers a second copy, and some unpack a file as they save it. */
const plainName = (name: string) =>
  name
    .replace(/ ?\(\d+\)/, "")
    .replace(/\.b?gz$/, "")
    .toLowerCase();

/** Takes sources that the user has saved, and builds once all are here. */
export function takeSaved(job: Job, files: File[]): void {
  const unknown: string[] = [];
  for (const file of files) {
    const source = job.sources.find((one) =>
      [one.file, publishedName(one)].map(plainName).includes(plainName(file.name)),
    );
    if (source) saved.value = new Map(saved.value).set(source.file, file);
    else unknown.push(file.name);
  }
  if (job.sources.every(isHere)) return start(job);
  started.value = job;
  task().run("Reading", () => {
    const problem = `The list has no file called ${unknown.join(" or ")}.`;
    return unknown.length > 0 ? Promise.reject(new Error(problem)) : Promise.resolve();
  });
}
