// One member's side of a study. It computes, and neither stores nor sends.
import { transfer } from "comlink";
import { openClassifications, type Classifications } from "./classifications.ts";
import { core } from "./core.ts";
import type { Bytes } from "./scoring.ts";

export type Phase =
  "connecting" | "catching up" | "waiting" | "training" | "following" | "finished" | "stopped";

export interface Status {
  phase: Phase;
  message: string;
  /** The last thing that the aggregator refused, or "". */
  notice: string;
  round: number;
  rounds: number;
  /** Places on the roster. */
  online: number[];
  missing: number[];
  epsilonSpent: number;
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
  shared: number | null;
  own: number | null;
  bundled: number | null;
  recommended: boolean;
  advice: string;
}

export interface Step {
  status: Status;
  curve: CurvePoint[];
  sent: Sent[];
  /** The site's new record, to put on the disk before anything is sent. It may be empty. */
  store: Bytes;
  send: Bytes[];
  hangUp: boolean;
  /** Milliseconds before connecting again. */
  wait: number;
}

export interface Joining {
  study: string;
  key: string;
  passphrase: string;
  /** One that holds the study. A coordinator has none, and no data. */
  ledger: string;
  data: Classifications | null;
  record: Bytes;
}

let member: InstanceType<typeof core.Site>;

const stepOf = (work: Partial<Step>): Step => ({
  ...{ store: new Uint8Array(), send: [], hangUp: false, wait: 0, ...work },
  ...(JSON.parse(member.news()) as Pick<Step, "status" | "curve" | "sent">),
});

export const site = {
  async begin({ study, key, passphrase, ledger, data, record }: Joining) {
    using rows = data && (await openClassifications(data));
    member = new core.Site(study, key, passphrase, ledger, rows, record);
    return stepOf({});
  },

  /** May train for minutes. */
  receive(message: Bytes) {
    const step = stepOf(member.receive(message, Date.now()) as Partial<Step>);
    const buffers = step.send.map(({ buffer }) => buffer);
    return transfer(step, buffers);
  },

  disconnected: () => stepOf({ wait: member.disconnected(Date.now()) }),

  model: () => member.model(),

  /** Trains a model on this site's rows alone. */
  compare: () => JSON.parse(member.compare()) as Comparison[],
};
