// This browser as a site: its key, its ledger and its studies.
import { signal } from "@preact/signals";
import type { Bytes } from "../../worker/scoring.ts";
import type { Joining } from "../../worker/site.ts";
import { inWorker } from "../workers.ts";
import type { Key, LedgerInfo, Limits } from "../../worker/study.ts";
import { Session } from "./session.ts";
import {
  idOf,
  store,
  type Agreed,
  type KeptKey,
  type KeptStudy,
  type Outcome,
  type StudyPath,
} from "./store.ts";

export interface Site {
  key: KeptKey;
  ledger: LedgerInfo & { file: string };
  /** The newest first. */
  studies: KeptStudy[];
}

/** Null without a key, and undefined until the store has been read. */
export const site = signal<Site | null | undefined>(undefined);
/** This tab's latest session of each study, by its fingerprint. */
export const sessions = signal<Record<string, Session>>({});

export const pathOf = (key: Key, { terms }: Pick<KeptStudy, "terms">): StudyPath => [
  idOf(key.publicKey),
  idOf(terms),
];

/** Two tabs on one record would each spend the whole budget, so a running study holds this lock. */
const lockOf = (path: string[]) => `varfed study ${path.join(" ")}`;
const inAnotherTab = () =>
  new Error("This site is already in this study, in another tab. Leave it there first.");

async function readLedger(key: Key) {
  const file = await store.ledger(idOf(key.publicKey));
  const holders = [site.peek(), ...Object.values(sessions.peek())];
  const known = holders.find((holder) => holder?.ledger?.file === file)?.ledger;
  if (known) return known;
  return { file, ...(await inWorker((client) => client.ledgers.describe(file, key.publicKey))) };
}

async function readKey() {
  const kept = await store.key();
  if (!kept) return undefined;
  const known = site.peek()?.key;
  const { publicKey } =
    known?.file === kept.file
      ? known
      : await inWorker(({ keys }) => keys.describeBackup(new File([kept.file], "this site's key")));
  return { ...kept, publicKey };
}

let readings = 0;

/** Reads the store again. Another tab may have changed it. */
export async function refresh(): Promise<void> {
  const reading = ++readings;
  const key = await readKey();
  const read = key && {
    key,
    ledger: await readLedger(key),
    studies: (await store.studies(idOf(key.publicKey))).sort((a, b) => b.opened - a.opened),
  };
  if (reading === readings) site.value = read ?? null;
}

export async function addKey(key: KeptKey): Promise<void> {
  // If another tab has made one in the meantime, that one stays, and the screen shows it.
  const awaitsLedger = key.backedUp && (await store.ledger(idOf(key.publicKey))) === "";
  await store.changeKey((kept) => kept ?? { ...key, awaitsLedger });
  // Asks the browser not to evict the ledger when the disk runs low.
  void navigator.storage.persist();
  await refresh();
}

export async function changeKey(key: Key, change: Partial<KeptKey>): Promise<void> {
  await store.changeKey((kept) => (kept?.file === key.file ? { ...kept, ...change } : kept));
  await refresh();
}

export async function removeKey(key: Key): Promise<void> {
  const { held = [] } = await navigator.locks.query();
  if (held.some(({ name }) => name?.startsWith(lockOf([idOf(key.publicKey)])))) {
    throw new Error("This site is in a study, in this tab or another. Leave the study first.");
  }
  await store.changeKey((kept) => (kept?.file === key.file ? undefined : kept));
  sessions.value = {};
  await refresh();
}

async function changeLedger(key: Key, change: (ledger: string) => Promise<string>) {
  await store.changeLedger(idOf(key.publicKey), change);
  await refresh();
}

export const setLimits = (key: Key, limits: Limits) =>
  changeLedger(key, (ledger) =>
    inWorker(({ ledgers }) => ledgers.withLimits(ledger, key.publicKey, limits)),
  );

export async function restoreLedger(key: Key, saved: File): Promise<void> {
  await changeLedger(key, (ledger) =>
    inWorker(({ ledgers }) => ledgers.restore(ledger, key.publicKey, saved)),
  );
  await changeKey(key, { awaitsLedger: false });
}

/** Returns the study's fingerprint. */
export async function addStudy(key: Key, invitation: File): Promise<string> {
  const read = await inWorker((client) => client.studies.read(invitation, key.publicKey));
  await store.changeStudy(pathOf(key, read), (kept) => kept ?? { ...read, opened: Date.now() });
  await refresh();
  return read.terms.fingerprint;
}

/** Runs `change` on a study that is not running in any tab. */
async function whileIdle(key: Key, study: KeptStudy, change: (path: StudyPath) => Promise<void>) {
  const path = pathOf(key, study);
  await navigator.locks.request(lockOf(path), { ifAvailable: true }, (lock) =>
    lock ? change(path) : Promise.reject(inAnotherTab()),
  );
}

export const removeStudy = (key: Key, study: KeptStudy) =>
  whileIdle(key, study, async (path) => {
    await store.changeStudy(path, () => undefined);
    const others = Object.entries(sessions.value).filter(([id]) => id !== study.terms.fingerprint);
    sessions.value = Object.fromEntries(others);
    await refresh();
  });

/** Leaves a study for good, and releases what this site has not spent in it. */
export const withdraw = (key: Key, study: KeptStudy) =>
  whileIdle(key, study, async (path) => {
    const record = await store.record(path);
    await changeLedger(key, (ledger) =>
      inWorker(({ ledgers }) => ledgers.withdraw(ledger, key.publicKey, study.file, record)),
    );
  });

/** Throws if the site cannot join the study. */
export async function standingIn(key: Key, study: string, record: Bytes, signal: AbortSignal) {
  const ledger = await store.ledger(idOf(key.publicKey));
  return inWorker(({ ledgers }) => ledgers.preview(ledger, key.publicKey, study, record), signal);
}

export const logOf = async (key: Key, study: KeptStudy) =>
  new File(await store.log(pathOf(key, study)), "this site's copy of the log");

export type Consent = Omit<Joining, "study" | "key" | "ledger" | "record" | "log"> & Agreed;

async function keepOutcome(path: StudyPath, outcome: Outcome) {
  // A later try that stops sooner must not cost the last good model.
  const isBetter = (kept: KeptStudy) => outcome.status.round >= (kept.outcome?.status.round ?? 0);
  await store.changeStudy(path, (kept) => (kept && isBetter(kept) ? { ...kept, outcome } : kept));
  await refresh();
}

/** Returns once the site is connecting. If it throws, nothing has been sent. */
export async function join(key: Key, study: KeptStudy, consent: Consent, cancel: AbortSignal) {
  const path = pathOf(key, study);
  const session = new Session();
  const giveUp = () => session.leave();
  cancel.addEventListener("abort", giveUp);
  try {
    if (!(await session.lock(lockOf(path)))) throw inAnotherTab();
    const kept = {
      ledger: await store.ledger(path[0]),
      record: await store.record(path),
      log: await logOf(key, study),
    };
    await session.join({ ...consent, ...kept, study: study.file, key }, study.terms.aggregator, {
      ledger: (change) => store.changeLedger(path[0], change),
      step: await store.stepKeeper(path, session.began),
      outcome: (outcome) => keepOutcome(path, outcome),
    });
    const agreed = { counts: consent.counts };
    await store.changeStudy(path, (now) => ({ agreed, ...(now ?? study) }));
  } catch (error) {
    session.leave();
    throw error;
  } finally {
    cancel.removeEventListener("abort", giveUp);
  }
  sessions.value = { ...sessions.value, [study.terms.fingerprint]: session };
  session.running.subscribe(() => void refresh());
}
