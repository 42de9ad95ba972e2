import { signal } from "@preact/signals";
import { startWorker, untilAborted, type Client } from "../workers.ts";
import { transfer } from "comlink";
import type { CurvePoint, Joining, Sent, Status, Step, UpdateEntry } from "../../worker/site.ts";
import type { LedgerInfo } from "../../worker/study.ts";
import { Link, type Connection } from "./link.ts";
import type { Outcome } from "./store.ts";

/** Where a session's state goes. It sends nothing until these have returned. */
export interface Keeper {
  /** Gives `change` the ledger as it is stored now, and stores what it returns. */
  ledger(change: (ledger: string) => Promise<string>): Promise<void>;
  step(step: Pick<Step, "store" | "log" | "sent">): Promise<void>;
  outcome(outcome: Outcome): Promise<void>;
}

export interface Live {
  status: Status;
  curve: CurvePoint[];
  /** In this session. */
  sent: Sent[];
}

/** A drawing costs more than several sums do. */
const millisecondsBetweenDrawings = 1000;

export const isOver = ({ phase }: Status) => phase === "finished" || phase === "stopped";

export const isUsable = ({ phase, usable }: Status) => phase === "finished" || usable === true;

/** Drives a site to its end, as core/federate/site.hpp asks. If `keep` throws, nothing is sent. */
async function runSite(site: Client["site"], link: Link, keep: (step: Step) => Promise<void>) {
  async function converse(connection: Connection) {
    for (let message; (message = await connection.next());) {
      const step = await site.receive(transfer(message, [message.buffer]));
      await keep(step);
      for (const answer of step.send) connection.send(answer);
      if (step.hangUp || isOver(step.status)) return link.hangUp(connection);
    }
  }

  for (let step = await site.begin(); ; step = await site.disconnected()) {
    await keep(step);
    if (isOver(step.status)) return;
    await converse(await link.connect(step.wait));
  }
}

/** This tab's part in one study, from consent until it ends or the user leaves. */
export class Session {
  readonly live = signal<Live | undefined>(undefined);
  readonly outcome = signal<Outcome | undefined>(undefined);
  /** Once it is over. It comes from the site's own rows, so it is never stored. */
  readonly lastUpdate = signal<UpdateEntry[]>([]);
  readonly running = signal(true);
  /** A failure of the browser's. What goes wrong in the study is in its status. */
  readonly error = signal("");
  readonly began = Date.now();
  /** As its consent left it. Another worker would have to start to work this out. */
  ledger?: LedgerInfo & { file: string };
  readonly #leaving = new AbortController();
  readonly #sent: Sent[] = [];
  #latest?: Step;
  #drawing?: ReturnType<typeof setTimeout>;

  /** Ends its workers, which hold the key and the rows, and lets go of its lock. */
  leave(): void {
    this.#leaving.abort();
    this.running.value = false;
    this.#draw();
  }

  /** False if another tab has the lock. */
  lock(name: string): Promise<boolean> {
    return new Promise((answer, fail) => {
      const hold = (lock: Lock | null) => {
        answer(lock !== null);
        return lock && new Promise<void>((release) => this.#onLeaving(release));
      };
      navigator.locks.request(name, { ifAvailable: true }, hold).catch(fail);
    });
  }

  /** Returns once the budget is reserved and the site is connecting. If it throws, nothing is sent. */
  async join(joining: Joining, address: string, keeper: Keeper): Promise<void> {
    const started = await startWorker();
    const worker = started.client;
    const { signal } = this.#leaving;
    this.#onLeaving(() => started.stop());
    const link = new Link(address, await untilAborted(worker.site.prepare(joining), signal));
    this.#onLeaving(() => link.stop());
    await keeper.ledger(async (stored) => {
      const { ledger, record } = await untilAborted(worker.site.agree(stored), signal);
      await keeper.step({ store: record, log: new Uint8Array(), sent: [] });
      const described = worker.ledgers.describe(ledger, joining.key.publicKey);
      this.ledger = { file: ledger, ...(await untilAborted(described, signal)) };
      return ledger;
    });
    signal.throwIfAborted();
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
    void untilAborted(this.#run(worker, link, keeper), signal)
      .catch(({ message }: Error) => void (signal.aborted || (this.error.value = message)))
      .finally(() => this.leave());
  }

  async #run({ site, library }: Client, link: Link, keeper: Keeper) {
    const conclude = async (outcome: Outcome) => {
      this.outcome.value = outcome;
      await keeper.outcome(outcome);
    };
    await runSite(site, link, async (step) => {
      this.#leaving.signal.throwIfAborted();
      const { status, curve } = step;
      if (step.store.length + step.log.length + step.sent.length > 0) await keeper.step(step);
      this.#note(step);
      if (!isOver(status) || status.round === 0 || this.outcome.value) return;
      // Before the last message, on which the aggregator may shut down.
      const model = await site.model();
      const { hash } = await library.describeModel(new File([model], "the study's model"));
      await conclude({ status, curve, model, hash });
    });
    await keeper.ledger((ledger) =>
      untilAborted(site.releaseUnspent(ledger), this.#leaving.signal),
    );
    const outcome = this.outcome.value;
    if (!outcome || !isUsable(outcome.status)) return;
    this.lastUpdate.value = await site.lastUpdate();
    await conclude({ ...outcome, comparison: await site.compare() });
  }

  #note(step: Step) {
    this.#latest = step;
    for (const item of step.sent) this.#sent[item.index] = item;
    if (!this.live.peek() || isOver(step.status)) return this.#draw();
    this.#drawing ??= setTimeout(() => this.#draw(), millisecondsBetweenDrawings);
  }

  #draw() {
    clearTimeout(this.#drawing);
    this.#drawing = undefined;
    if (!this.#latest) return;
    const { status, curve } = this.#latest;
    this.live.value = { status, curve, sent: [...this.#sent] };
  }

  #onLeaving(clean: () => void) {
    if (this.#leaving.signal.aborted) clean();
    else this.#leaving.signal.addEventListener("abort", clean);
  }
}
