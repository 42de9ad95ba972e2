// What a site keeps in the browser. No row of its data is ever among it.
import { openDB, type DBSchema, type IDBPDatabase } from "idb";
import type { Bytes } from "../../worker/scoring.ts";
import type { Comparison, CurvePoint, Sent, Status, Step } from "../../worker/site.ts";
import type { Key, Terms } from "../../worker/study.ts";

export interface KeptKey extends Key {
  backedUp: boolean;
  /** It came from a backup, so it may have spent budget that this browser does not know of. */
  awaitsLedger?: boolean;
}

/** Its public half is worked out from the file whenever it is read. */
type StoredKey = Omit<KeptKey, "publicKey">;

/** How a study ended at this site. */
export interface Outcome {
  status: Status;
  curve: CurvePoint[];
  model: Bytes;
  hash: string;
  comparison?: Comparison[];
}

/** Kept from consent on, to catch a site that resumes with other rows than it means to. */
export interface Agreed {
  /** How many rows have each label, in words. */
  counts: string;
}

export interface KeptStudy {
  file: string;
  terms: Terms;
  opened: number;
  agreed?: Agreed;
  outcome?: Outcome;
}

/** Storage names a key or a study by eight groups of its fingerprint, as every release has. */
export const idOf = ({ fingerprint }: { fingerprint: string }) => fingerprint.slice(0, 39);

/** The ids of a key and of a study. */
export type StudyPath = [key: string, study: string];

interface Schema extends DBSchema {
  key: { key: "key"; value: StoredKey };
  studies: { key: StudyPath; value: KeptStudy };
  // These three outlive their key and their study, lest removing one forget what was spent.
  ledgers: { key: string; value: string };
  /** Under a study's record come the pieces of its log, which go when the study is removed. */
  records: { key: StudyPath | [...StudyPath, piece: number]; value: Bytes };
  sent: { key: [...StudyPath, run: number, index: number]; value: Sent };
}

type Table = "key" | "studies" | "ledgers" | "records" | "sent";

let opening: Promise<IDBPDatabase<Schema>> | undefined;

const database = () =>
  (opening ??= openDB<Schema>("varfed site", 1, {
    upgrade(created) {
      for (const table of ["key", "studies", "ledgers", "records", "sent"] as const) {
        created.createObjectStore(table);
      }
    },
  }));

const begin = async (tables: Table[], durability: IDBTransactionDurability) =>
  (await database()).transaction(tables, "readwrite", { durability });

/** Returns once the change is on the disk. It is made whole or not at all. */
async function write(
  tables: Table[],
  change: (transaction: Awaited<ReturnType<typeof begin>>) => Promise<unknown>,
  durability: IDBTransactionDurability = "strict",
) {
  try {
    const transaction = await begin(tables, durability);
    await Promise.all([transaction.done, change(transaction)]);
  } catch (cause) {
    const why = (cause as Error).name === "QuotaExceededError" ? "the disk is full" : String(cause);
    throw new Error(`This browser could not keep the site's records: ${why}.`, { cause });
  }
}

/** Arrays sort after strings. */
const studiesOf = (key: string) => IDBKeyRange.bound([key], [key, []]);

const piecesOf = (path: StudyPath) => IDBKeyRange.bound([...path, 0], [...path, Infinity]);

export const store = {
  key: async () => (await database()).get("key", "key"),
  studies: async (key: string) => (await database()).getAll("studies", studiesOf(key)),
  ledger: async (key: string) => (await (await database()).get("ledgers", key)) ?? "",
  record: async (path: StudyPath) =>
    (await (await database()).get("records", path)) ?? new Uint8Array(),

  log: async (path: StudyPath) => (await database()).getAll("records", piecesOf(path)),

  logPieces: async (path: StudyPath) => (await database()).count("records", piecesOf(path)),

  /** By the runs that began before `time`. */
  sentBefore: async (path: StudyPath, time: number) =>
    (await database()).getAll("sent", IDBKeyRange.bound(path, [...path, time])),

  /** `change` is given what is there now, which another tab may have put. Undefined removes it. */
  changeKey: (change: (key?: StoredKey) => StoredKey | undefined) =>
    write(["key"], async (transaction) => {
      const table = transaction.objectStore("key");
      const changed = change(await table.get("key"));
      await (changed ? table.put(changed, "key") : table.delete("key"));
    }),

  changeStudy: (path: StudyPath, change: (study?: KeptStudy) => KeptStudy | undefined) =>
    write(["studies", "records"], async (transaction) => {
      const table = transaction.objectStore("studies");
      const changed = change(await table.get(path));
      await (changed ? table.put(changed, path) : table.delete(path));
      if (!changed) await transaction.objectStore("records").delete(piecesOf(path));
    }),

  /** One tab at a time, so that two studies cannot each take the last of the budget. */
  changeLedger: (key: string, change: (ledger: string) => Promise<string>) =>
    navigator.locks.request(`varfed ledger ${key}`, async () => {
      const changed = await change(await store.ledger(key));
      await write(["ledgers"], (transaction) =>
        transaction.objectStore("ledgers").put(changed, key),
      );
    }),

  /**
   * Keeps the steps of a run that holds the study's lock. Only a new record waits for the disk: the
   * log and the list of what was sent guard nothing.
   */
  async stepKeeper(path: StudyPath, run: number) {
    let pieces = await store.logPieces(path);
    return (step: Pick<Step, "store" | "log" | "sent">) =>
      write(
        ["records", "sent"],
        (transaction) => {
          const records = transaction.objectStore("records");
          const sent = transaction.objectStore("sent");
          const puts: Promise<unknown>[] = step.sent.map((item) =>
            sent.put(item, [...path, run, item.index]),
          );
          if (step.store.length > 0) puts.push(records.put(step.store, path));
          if (step.log.length > 0) puts.push(records.put(step.log, [...path, pieces++]));
          // Otherwise the browser commits only after it has reported on each of them.
          transaction.commit();
          return Promise.all(puts);
        },
        step.store.length > 0 ? "strict" : "relaxed",
      );
  },
};
