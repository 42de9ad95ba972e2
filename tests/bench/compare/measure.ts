// Runs programs for the comparisons, and times them.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openBrowser, serve } from "../../support/browser.ts";
import { root, type scratch } from "../../support/command.ts";

/** One line of the table. Lower times are better. */
export interface Ratio {
  work: string;
  peer: string;
  peerSeconds: number;
  native: number;
  wasm?: number;
}

const folder = join(root, "build/bench");
mkdirSync(folder, { recursive: true });
export const work = (name: string) => join(folder, name);

export const output = (program: string, args: string[], env: Record<string, string> = {}) =>
  execFileSync(program, args, {
    encoding: "utf8",
    env: { ...process.env, ...env },
    stdio: "pipe",
    maxBuffer: 2 ** 29,
  });

/** The file `name`, which `make` writes if it is not there from an earlier run. */
export function kept(name: string, make: (path: string) => unknown) {
  if (!existsSync(work(name))) {
    console.error(`Making ${work(name)}`);
    make(work(`part.${name}`));
    renameSync(work(`part.${name}`), work(name));
  }
  return work(name);
}

/** The same for what a line of shell prints. Its arguments are "$1" and so on. */
export const printed = (name: string, line: string, ...args: string[]) =>
  kept(name, (path) => output("bash", ["-ec", `(${line}) >"$0"`, path, ...args]));

/** Wall seconds from start to exit, writing `out` afresh. */
export function seconds(program: string, args: string[], out = "out.vcf") {
  rmSync(work(out), { force: true });
  const start = performance.now();
  output(program, [...args, "-o", work(out)]);
  return (performance.now() - start) / 1000;
}

/** Runs the folder's worker.js in a new Chromium, and gives the first thing that it posts. */
export async function inChromiumWorker<Posted>(file: ReturnType<typeof scratch>, type: WorkerType) {
  file("index.html", '<link rel="icon" href="data:,">');
  using server = await serve(file());
  await using browser = await openBrowser(server.address);
  // Chromium is busy with its own start for a moment.
  await browser.page.waitForTimeout(1500);
  return await browser.page.evaluate<Posted>(`new Promise((resolve, reject) => {
    const worker = new Worker("worker.js", { type: "${type}" });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  })`);
}

export const median = (values: number[]) =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

/** Each contender's median. They take turns, so that a busy spell falls on all alike. */
export async function race(runs: number, ...contenders: (() => number | Promise<number>)[]) {
  const times = contenders.map((): number[] => []);
  for (let run = 0; run <= runs; run++) {
    for (const [place, contender] of contenders.entries()) times[place]?.push(await contender());
  }
  // The first run fills the system's cache of files.
  return times.map((each) => median(each.slice(1)));
}

/** What a peer's script prints, as JSON. */
export function python(
  script: string,
  env: Record<string, string> = {},
  args: string[] = [],
): unknown {
  const program = join(process.env.VARFED_PEERS ?? "", "bin/python");
  return JSON.parse(output(program, [join(root, "tests/bench", script), ...args], env));
}

/** Flower's seconds for secure sums of these lengths. */
export const flower = (parties: "together" | "apart", lengths: number[]) =>
  python("peer_flower.py", { OMP_NUM_THREADS: "1" }, [parties, ...lengths.map(String)]) as Record<
    "a_round" | "connected" | "whole",
    number
  >;
