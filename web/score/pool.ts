import { releaseProxy, transfer, type Remote } from "comlink";
import { poolSize, startWorker, untilAborted, type Client } from "../workers.ts";
import type { Bytes, Chunk, Input, Job, Scorer } from "../../worker/scoring.ts";

/** One worker cuts the input into chunks, several score them, and one holds the results. */
export interface Pool {
  reader: Client;
  scorers: Client[];
  results: Client;
  stop(): void;
}

export async function startPool(): Promise<Pool> {
  const [reader, results, ...scorers] = await Promise.all([
    startWorker(),
    startWorker(),
    ...Array.from({ length: poolSize }, startWorker),
  ]);
  await Promise.all([results, ...scorers].map(({ client }) => client.scoring.warm()));
  return {
    reader: reader.client,
    results: results.client,
    scorers: scorers.map(({ client }) => client),
    stop: () => [reader, results, ...scorers].forEach((worker) => worker.stop()),
  };
}

type Closable = { close(): Promise<void>; [releaseProxy](): void };

/** Something that lives in a worker, and is freed there when disposed of, even if it comes late. */
function held<Thing extends Closable>(opening: Promise<Thing>) {
  // A failure is for whoever awaits it, however much later that is.
  opening.catch(() => undefined);
  const free = (thing: Thing) => thing.close().finally(() => thing[releaseProxy]());
  return { opening, [Symbol.dispose]: () => void opening.then(free, () => undefined) };
}

export const openInput = (pool: Pool, file: File) => held(pool.reader.scoring.read(file));

export interface Pass<Result> {
  /** Its ending gives the format that the scorers write. */
  outputName?: string;
  /** Called while the scorers are made ready. */
  begin?(header: Bytes, samples: string[]): Promise<void>;
  /** Called for several chunks at a time. */
  work(scorer: Remote<Scorer>, chunk: Chunk, index: number): Promise<Result>;
  /** Called in the input's order. `share` is how much of the file has been read. */
  take(result: Result, share: number): unknown;
  end?(scorers: Remote<Scorer>[]): Promise<void>;
}

async function pump<Result>(
  input: Remote<Input>,
  scorers: Promise<Remote<Scorer>>[],
  pass: Pass<Result>,
  begun: Promise<unknown>,
  signal: AbortSignal,
) {
  async function step(index: number) {
    const chunk = await input.chunk(index);
    const scorer = await scorers[index % scorers.length];
    if (!chunk || !scorer) return null;
    const result = await pass.work(scorer, transfer(chunk, [chunk.text.buffer]), index);
    return { result, share: chunk.share };
  }

  // Enough to keep every worker busy while the page draws. It also bounds the memory in flight.
  const depth = 8 * scorers.length;
  const pending: ReturnType<typeof step>[] = [];
  for (let index = 0; ; index++) {
    const next = step(index);
    // An error waits for its turn, so that the one reported is the first in the file.
    next.catch(() => undefined);
    if (pending.push(next) < depth) continue;
    await begun;
    const done = await pending.shift();
    signal.throwIfAborted();
    if (!done) return;
    await pass.take(done.result, done.share);
  }
}

/** Takes every chunk of the job's file through the pool. */
export function runPass<Result>(
  { pool, job, input }: { pool: Pool; job: Job; input: Remote<Input> },
  pass: Pass<Result>,
  signal: AbortSignal,
) {
  async function run() {
    const [header, samples] = await Promise.all([input.header(), input.samples()]);
    const name = pass.outputName ?? "";
    const scorers = pool.scorers.map((client) => held(client.scoring.open(job, header, name)));
    const opening = scorers.map((scorer) => scorer.opening);
    try {
      await pump(input, opening, pass, Promise.resolve(pass.begin?.(header, samples)), signal);
      await pass.end?.(await Promise.all(opening));
    } finally {
      for (const scorer of scorers) scorer[Symbol.dispose]();
    }
  }
  return untilAborted(run(), signal);
}
