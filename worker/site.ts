// One member's side of a study. It computes, and neither stores nor sends.
import { transfer } from "comlink";
import { openClassifications, type Classifications } from "./classifications.ts";
import { core } from "./core.ts";
import { openRanges, readWhole, type FileRef } from "./files.ts";
import type { Bytes } from "./scoring.ts";
import type { Key } from "./study.ts";

export type Phase =
  "connecting" | "catching up" | "waiting" | "training" | "following" | "finished" | "stopped";

export interface Status {
  phase: Phase;
  message: string;
  /** What the user can do about it, or "". */
  advice: string;
  /** The last thing that the aggregator refused, or "". */
  notice: string;
  round: number;
  rounds: number;
  /** Places on the roster. */
  online: number[];
  missing: number[];
  epsilonSpent: number;
  /** How many more sums can be tried again. */
  spares: number;
  /** Whether it is over, and has left a model to use. A study that stops early may. */
  usable?: boolean;
}

export interface CurvePoint {
  class: string;
  round: number;
  auc: number;
}

export interface Sent {
  /** Its place in this run's list. A later item replaces an earlier one of the same place. */
  index: number;
  time: number;
  what: string;
  round: number;
  attempt: number;
  bytes: number;
}

/** AUCs for one class of variant. */
export interface Comparison {
  class: string;
  all_sites: number | null;
  held_out_rows: number;
  /** False for a correction, which is measured on the rows that it learnt from. */
  held_out?: boolean;
  shared: number | null;
  own: number | null;
  bundled: number | null;
  recommended: boolean;
  advice: string;
}

/** One of the largest numbers in an update, at each step on its way out. */
export interface UpdateEntry {
  own: string;
  noised: string;
  sent: string;
}

export interface Step {
  status: Status;
  curve: CurvePoint[];
  sent: Sent[];
  /** The site's new record, to put on the disk before anything is sent. It may be empty. */
  store: Bytes;
  /** What to add to its copy of the log. It may be empty. */
  log: Bytes;
  send: Bytes[];
  hangUp: boolean;
  /** Milliseconds before connecting again. */
  wait: number;
}

export interface Joining {
  study: string;
  key: Key;
  passphrase: string;
  ledger: string;
  record: Bytes;
  log: File;
  /** Null for a coordinator. */
  data: Classifications | null;
  /** The model that the study starts from, unless that is the bundled one or none. */
  start: FileRef | null;
  allowNoNoise: boolean;
  /** Whether the noise may protect singly the rows that name no patient. */
  protectRows: boolean;
}

/** Milliseconds, as in core/federate/site.hpp. */
export interface Timing {
  heartbeatInterval: number;
  silenceLimit: number;
}

let member: InstanceType<typeof core.Membership>;

const stepOf = (work: Partial<Step>): Step => ({
  ...{ store: new Uint8Array(), log: new Uint8Array(), send: [], hangUp: false, wait: 0, ...work },
  ...(JSON.parse(member.news()) as Pick<Step, "status" | "curve" | "sent">),
});

/** In the order that core/federate/membership.hpp gives. */
export const site = {
  async prepare(joining: Joining): Promise<Timing> {
    const { file: key, publicKey } = joining.key;
    using data = joining.data && (await openClassifications(joining.data));
    using log = await openRanges(joining.log);
    const start = await readWhole(joining.start);
    member = new core.Membership({ ...joining, key, data, log, start }, publicKey.line, Date.now());
    return { heartbeatInterval: core.heartbeatInterval, silenceLimit: core.silenceLimit };
  },

  agree: (ledger: string) => member.agree(ledger) as { ledger: string; record: Bytes },

  begin: () => stepOf({}),

  /** May train for minutes. */
  receive(message: Bytes) {
    const step = stepOf(member.receive(message, Date.now()) as Partial<Step>);
    const buffers = step.send.map(({ buffer }) => buffer);
    return transfer(step, buffers);
  },

  disconnected: () => stepOf({ wait: member.disconnected(Date.now()) }),

  releaseUnspent: (ledger: string) => member.releaseUnspent(ledger),

  lastUpdate: () => JSON.parse(member.lastUpdate()) as UpdateEntry[],

  model: () => member.model(),

  /** Trains a model on this site's rows alone. */
  compare: () => JSON.parse(member.compare()) as Comparison[],
};
