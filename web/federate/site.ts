// This browser as a site: its key, its ledger and its studies.
import { signal } from "@preact/signals";
import type { Classifications } from "../../worker/classifications.ts";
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

async function readLedger(key: Key) {
  const file = await store.ledger(idOf(key.publicKey));
  const known = site.peek()?.ledger;
  if (known?.file === file) return known;
  return { file, ...(await inWorker((client) => client.ledgers.describe(file))) };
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
  await store.changeKey((kept) => kept ?? key);
  // Asks the browser not to evict the ledger when the disk runs low.
  void navigator.storage.persist();
  await refresh();
}

export async function changeKey(key: Key, changed?: KeptKey): Promise<void> {
  await store.changeKey((kept) => (kept?.file === key.file ? changed : kept));
  if (!changed) {
    for (const session of Object.values(sessions.value)) session.leave();
    sessions.value = {};
  }
  await refresh();
}

export async function setLimits(key: Key, limits: Limits): Promise<void> {
  await store.changeLedger(idOf(key.publicKey), (ledger) =>
    inWorker((client) => client.ledgers.withLimits(ledger, limits)),
  );
  await refresh();
}

export async function restoreLedger(key: Key, saved: File): Promise<void> {
  await store.changeLedger(idOf(key.publicKey), (ledger) =>
    inWorker((client) => client.ledgers.restore(ledger, saved)),
  );
  await refresh();
}

/** Returns the study's fingerprint. */
export async function addStudy(key: Key, invitation: File): Promise<string> {
  const read = await inWorker((client) => client.studies.read(invitation, key.publicKey));
  await store.changeStudy(pathOf(key, read), (kept) => kept ?? { ...read, opened: Date.now() });
  await refresh();
  return read.terms.fingerprint;
}

export async function removeStudy(key: Key, study: KeptStudy): Promise<void> {
  await store.changeStudy(pathOf(key, study), () => undefined);
  const others = Object.entries(sessions.value).filter(([id]) => id !== study.terms.fingerprint);
  sessions.value = Object.fromEntries(others);
  await refresh();
}

export interface Consent {
  passphrase: string;
  /** Null for a coordinator. */
  data: (Agreed & { given: Classifications }) | null;
  leaveForNoNoise: boolean;
}

async function keepOutcome(path: StudyPath, outcome: Outcome) {
  // A later try that stops sooner must not cost the last good model.
  const isBetter = (kept: KeptStudy) => outcome.status.round >= (kept.outcome?.status.round ?? 0);
  await store.changeStudy(path, (kept) => (kept && isBetter(kept) ? { ...kept, outcome } : kept));
  await refresh();
}

/** Returns once the site is connecting. If it throws, nothing has been sent. */
export async function join(key: Key, study: KeptStudy, consent: Consent, cancel: AbortSignal) {
  const { passphrase, data, leaveForNoNoise } = consent;
  const path = pathOf(key, study);
  const reserve = (ledger: string) =>
    inWorker((client) => client.ledgers.withStudy(ledger, study.file, leaveForNoNoise), cancel);
  const session = new Session();
  const giveUp = () => session.leave();
  cancel.addEventListener("abort", giveUp);
  try {
    // Two sites on one record would each spend the whole budget.
    if (!(await session.lock(`varfed study ${path.join(" ")}`))) {
      throw new Error("This site is already in this study, in another tab. Leave it there first.");
    }
    await session.prepare({
      ...{ study: study.file, key: key.file, passphrase, data: data?.given ?? null },
      ledger: data ? await reserve(await store.ledger(path[0])) : "",
      record: await store.record(path),
    });
    // Only now is the budget reserved for good.
    if (data) await store.changeLedger(path[0], reserve);
    const agreed = { patient: data?.patient ?? "", counts: data?.counts ?? "" };
    await store.changeStudy(path, (kept) => ({ ...(kept ?? study), agreed }));
    await refresh();
    cancel.throwIfAborted();
  } catch (error) {
    session.leave();
    throw error;
  } finally {
    cancel.removeEventListener("abort", giveUp);
  }
  sessions.value = { ...sessions.value, [study.terms.fingerprint]: session };
  session.run(study.terms.aggregator, {
    step: (record, sent) => store.keepStep(path, session.began, record, sent),
    outcome: (outcome) => keepOutcome(path, outcome),
  });
}
