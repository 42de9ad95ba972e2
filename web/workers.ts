import { wrap, type Remote } from "comlink";
// A worker made from a blob inherits the page's Content-Security-Policy, and runs over file://.
import CoreWorker from "../worker/main.ts?worker&inline";
import type { Services } from "../worker/main.ts";
import { embeddedFile, profiles } from "./profiles.ts";

/** A worker's services, each function made asynchronous. */
export type Client = { [Name in keyof Services]: Remote<Services[Name]> };

export interface RunningWorker {
  client: Client;
  /** Ends the worker at once and frees its memory. Calls in flight never return. */
  stop(): void;
}

let compiled: WebAssembly.Module;

/** Compiles the core once for every worker. The single-file page carries it inside itself. */
export async function compileCore(address: string): Promise<void> {
  // Not compileStreaming, which fails on hosts that give .wasm files the wrong type.
  const bytes = await (embeddedFile("core") ?? fetch(address));
  compiled = await WebAssembly.compile(await bytes.arrayBuffer());
}

/** The services that never read the protein profiles. A call to any other waits for them. */
const independent = new Set<PropertyKey>([
  "building",
  "downloads",
  "keys",
  "ledgers",
  "library",
  "ranking",
  "spreadsheet",
] satisfies (keyof Services)[]);

function waitingForProfiles(client: Client): Client {
  type Service = Record<PropertyKey, (...given: unknown[]) => Promise<unknown>>;
  let handed: Promise<void> | undefined;
  const hand = () => (handed ??= profiles().then((file) => client.core.useProfiles(file)));
  const waiting = (service: Service) =>
    new Proxy(service, {
      get:
        (_, call) =>
        (...given: unknown[]) =>
          hand().then(() => service[call]?.(...given)),
    });
  return new Proxy(client, {
    get(_, name) {
      const service = Reflect.get(client, name) as Service;
      return independent.has(name) || name === "then" ? service : waiting(service);
    },
  });
}

export async function startWorker(): Promise<RunningWorker> {
  const worker = new CoreWorker();
  const client = wrap(worker) as unknown as Client;
  await new Promise((resolve, reject) => {
    worker.onerror = () => reject(new Error("This browser could not start a worker."));
    client.core.start(compiled).then(resolve, reject);
  });
  return { client: waitingForProfiles(client), stop: () => worker.terminate() };
}

/** Runs one job in workers of its own. `signal` cancels it, even in the middle of a call. */
export async function inWorkers<Result>(
  count: number,
  job: (clients: Client[]) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const starting = Array.from({ length: count }, startWorker);
  try {
    const workers = await Promise.all(starting);
    return await untilAborted(job(workers.map(({ client }) => client)), signal);
  } finally {
    for (const start of await Promise.allSettled(starting)) {
      if (start.status === "fulfilled") start.value.stop();
    }
  }
}

export const inWorker = <Result>(job: (client: Client) => Promise<Result>, signal?: AbortSignal) =>
  inWorkers(1, ([client]) => job(client as Client), signal);

export function untilAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason as Error);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** How many workers to give parallel work. Each has a copy of the models and a cache of the pack. */
export const poolSize = Math.min(navigator.hardwareConcurrency, 6);
