// A study of three made-up sites: the real aggregator and two sites as processes, and the files
// for the page. web/federate/demonstration.tsx is the other half.
import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort } from "./free-port.ts";

/** The first is the page's: a small lab, which has the most to gain. */
const sites = [
  { id: "clinic", name: "Generated Clinic", rows: 300 },
  { id: "north", name: "Generated North Hospital", rows: 20_000 },
  { id: "south", name: "Generated South Hospital", rows: 15_000 },
];

/** Thirty features of no meaning, each a little higher in the rows that are labelled 1. */
function generatedTable(seed: number, rows: number) {
  let state = 1_000_003 * (seed + 1);
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const names = Array.from({ length: 30 }, (_, at) => `generated_${at + 1}`);
  const lines = Array.from({ length: rows }, (_, row) => {
    const label = row % 2;
    const value = () => (uniform() + uniform() + uniform() + 0.15 * label).toFixed(3);
    return [label, ...names.map(value)].join("\t");
  });
  return `label\t${names.join("\t")}\n${lines.join("\n")}\n`;
}

class Demonstration {
  readonly #command: string;
  readonly #folder = mkdtempSync(join(tmpdir(), "varfed-demonstration-"));
  readonly #running: ChildProcess[] = [];

  constructor(command: string) {
    this.#command = command;
  }

  /** Returns what the page needs to be the first site. */
  async start() {
    for (const [seed, { id, name, rows }] of sites.entries()) {
      writeFileSync(join(this.#folder, `${id}.tsv`), generatedTable(seed, rows));
      await this.#run(["key", "new", "--name", name, "-o", `${id}.key`]);
    }
    await this.#run([
      ...["study", "new", ...sites.map(({ id }) => `${id}.pub`), "--key", "north.key"],
      ...["--name", "Demonstration on generated data", "--data", "north.tsv", "--days", "0.01"],
      ...["--held-out", "0.5", "--aggregator", `ws://127.0.0.1:${await freePort()}`],
    ]);
    // Its first line says that it is listening.
    await once(this.#spawn(["aggregate", "study.json"]).stderr, "data");
    for (const { id } of sites.slice(1)) {
      const own = ["--key", `${id}.key`, "--data", `${id}.tsv`, "-o", `${id}.vfmodel`];
      this.#spawn(["join", "study.json", ...own, "--protect-rows", "--threads", "1"]).stdin.end(
        "yes\n",
      );
    }
    const read = (name: string) => readFileSync(join(this.#folder, name), "utf8");
    return { study: read("study.json"), key: read("clinic.key"), table: read("clinic.tsv") };
  }

  end() {
    for (const child of this.#running) child.kill("SIGKILL");
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }

  #run(args: string[]) {
    return promisify(execFile)(this.#command, args, { cwd: this.#folder });
  }

  #spawn(args: string[]) {
    const child = spawn(this.#command, args, { cwd: this.#folder });
    child.stderr.resume();
    this.#running.push(child);
    return child;
  }
}

/** Answers the page's POST. Each demonstration ends the one before, and the last ends with us. */
export function demonstrations(command: string) {
  let latest: Demonstration | undefined;
  process.on("exit", () => latest?.end());
  return (request: IncomingMessage, response: ServerResponse) => {
    // Another web site that the user has open must not be able to start programs here.
    const port = request.socket.localPort;
    const ours = [`http://127.0.0.1:${port}`, `http://localhost:${port}`];
    if (request.method !== "POST" || !ours.includes(request.headers.origin ?? "")) {
      return void response.writeHead(403).end();
    }
    latest?.end();
    latest = new Demonstration(command);
    latest.start().then(
      (files) => response.setHeader("Content-Type", "application/json").end(JSON.stringify(files)),
      (error: Error) => response.writeHead(500).end(`It could not start: ${error.message}`),
    );
  };
}
