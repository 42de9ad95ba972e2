// The packs that lie beside the page, and which pack a file is scored with.
import { signal } from "@preact/signals";
import type { PackInfo } from "../../worker/library.ts";
import { bytes } from "../ui/format.ts";
import type { ReportProgress } from "../ui/task.tsx";
import { inWorker } from "../workers.ts";
import { packs } from "./library.ts";
import type { Entry } from "./shelf.ts";

export type Pack = Entry<PackInfo>;

/** A line of packs.json, which `varfed publish` writes. `file` is in the folder packs/. */
export type Offer = { file: string } & Pick<
  PackInfo,
  "build" | "size" | "fingerprint" | "referenceFingerprint" | "clinvarDate" | "partial"
>;

export const offers = signal<Offer[]>([]);
let offersRead: Promise<unknown> = Promise.resolve();

/** Without a network, or from a host that has lost the list, there are none. */
export function readOffers(): void {
  offersRead = fetch("./packs.json", { cache: "no-cache", signal: AbortSignal.timeout(10_000) })
    .then((response) => response.json() as Promise<{ version: number; packs: Offer[] }>)
    .then((list) => list.version === 1 && (offers.value = [...list.packs]))
    .catch(() => undefined);
}

export const describeOffer = ({ build, partial, size }: Offer) =>
  `the ${partial ? "partial " : ""}${build ? `${build} ` : ""}pack (${bytes(size)})`;

const held = (offer: Offer) =>
  packs.entries.value.find(({ info }) => info.fingerprint === offer.fingerprint);

/** A pack's name without its ending and the date of its ClinVar. */
const stem = (name: string) => name.replace(/(-\d{4}-\d\d-\d\d)?( \d+)?\.vfpack$/, "");

const dateOf = (clinvarDate: string) => (clinvarDate === "undated" ? "0" : clinvarDate);

/** Any ClinVar is newer than none, and a dated one than an undated one. */
export const isNewer = (a: { clinvarDate: string }, b: { clinvarDate: string }) =>
  dateOf(a.clinvarDate) > dateOf(b.clinvarDate);

export const datedName = (name: string, clinvarDate: string) =>
  `${stem(name)}${/\d/.test(clinvarDate) ? `-${clinvarDate}` : ""}.vfpack`;

const sameButForClinvar = (offer: Offer, { name, info }: Pack) =>
  offer.referenceFingerprint === info.referenceFingerprint && stem(offer.file) === stem(name);

/** The same pack with a newer ClinVar, if the host has one. */
export const updateOf = (pack: Pack) =>
  offers.value.find(
    (offer) => !held(offer) && sameButForClinvar(offer, pack) && isNewer(offer, pack.info),
  );

/** Those that are not here in any version. */
export const newOffers = () =>
  offers.value.filter(
    (offer) => !held(offer) && !packs.entries.value.some((pack) => sameButForClinvar(offer, pack)),
  );

/** Puts `newer` in place of `older`, which stays if a patient or a study is reading it. */
export async function replace(older: Pack, newer: Pack): Promise<void> {
  if (packs.active.value === older) packs.choose(newer);
  await packs.remove(older.name).catch(() => undefined);
}

let fetching: Promise<unknown> = Promise.resolve();

/** One at a time, so that two screens that need a pack fetch it once. */
export function fetchOffer(offer: Offer, progress: ReportProgress, signal: AbortSignal) {
  const step = `Fetching ${describeOffer(offer)}`;
  const fetched = fetching.then(async () => {
    const already = held(offer);
    if (already) return already;
    progress(0, step);
    // The fingerprint keeps a cache on the way from answering with an older pack.
    const address = new URL(
      `packs/${encodeURIComponent(offer.file)}?${offer.fingerprint}`,
      location.href,
    );
    const report: ReportProgress = (share, label) => progress(share, label ?? step);
    const pack = await packs.download(
      address,
      datedName(offer.file, offer.clinvarDate),
      report,
      signal,
    );
    if (pack.info.fingerprint !== offer.fingerprint) {
      await packs.remove(pack.name);
      throw new Error(`${offer.file} is not the pack that this page lists. Reload the page.`);
    }
    const older = packs.entries.value.find((one) => one !== pack && sameButForClinvar(offer, one));
    if (older && isNewer(offer, older.info)) await replace(older, pack);
    if (!packs.active.value && !packs.declined.value) packs.choose(pack);
    return pack;
  });
  fetching = fetched.catch(() => undefined);
  return fetched;
}

/** For a kiosk, which can fetch nothing later. */
export async function fetchEveryOffer(progress: ReportProgress, signal: AbortSignal) {
  await offersRead;
  const updates = packs.entries.value.flatMap((pack) => updateOf(pack) ?? []);
  for (const offer of [...newOffers(), ...updates]) await fetchOffer(offer, progress, signal);
}

/** The chosen one first, then whole ones before partial ones, then the newest ClinVar. */
function inOrderOfPreference(some: Pack[]): Pack[] {
  const isChosen = (pack: Pack) => Number(pack === packs.active.value);
  return some.toSorted(
    (a, b) =>
      isChosen(b) - isChosen(a) ||
      Number(a.info.partial) - Number(b.info.partial) ||
      dateOf(b.info.clinvarDate).localeCompare(dateOf(a.info.clinvarDate)),
  );
}

export const builds = ["GRCh38", "GRCh37"];
const buildOf = (one: Pack | Offer) => ("info" in one ? one.info : one).build;

export interface PackChoice {
  pack: Pack | null;
  /** The build that the file needs and that there is no pack of; empty for any; else null. */
  lacking: string | null;
}

/** The choice for the file that is on the Score screen. */
export const choice = signal<PackChoice | null>(null);

/**
 * The first pack that is of the file's build, fetched if need be. Where the file does not state its
 * build, that is the first that its REFs do not rule out. Failing all, it is the chosen pack, and
 * scoring says what is wrong. `among` limits the choice to those packs, as a study does.
 */
export async function choosePack(
  file: File,
  progress: ReportProgress,
  signal: AbortSignal,
  among?: Pack[],
): Promise<PackChoice> {
  await offersRead;
  return inWorker(async ({ library }) => {
    const here = inOrderOfPreference(among ?? packs.entries.value);
    const usual = () => (among ? (here[0] ?? null) : packs.active.value);
    // What cannot be read as variants is for its own reader to explain.
    const build = await library.statedBuild(file).catch(() => null);
    if (build === null) return { pack: usual(), lacking: null };
    if (!among && packs.declined.value) return { pack: null, lacking: build };
    const isLacking = (offer: Offer) => here.every(({ info }) => info.build !== offer.build);
    const candidates = [...here, ...(among ? [] : offers.value.filter(isLacking))].filter(
      (one) => !build || buildOf(one) === build,
    );
    for (const candidate of candidates) {
      const pack = "info" in candidate ? candidate : await fetchOffer(candidate, progress, signal);
      if (build || (await library.suitsPack(file, pack.file).catch(() => true)))
        return { pack, lacking: null };
    }
    const tried = candidates.map(buildOf);
    const untried = builds.filter((one) => !tried.includes(one));
    // A pack whose genome is not recognised may be of any build.
    const pack = usual();
    if (pack?.info.build === "" || untried.length === 0) return { pack, lacking: null };
    return { pack, lacking: build || (untried.length === 1 ? untried.join() : "") };
  }, signal);
}
