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
  { id: "clinic", name: "Generated Clinic", rows: 400 },
  { id: "north", name: "Generated North Hospital", rows: 6000 },
  { id: "south", name: "Generated South Hospital", rows: 4000 },
];
const genes = 20;
const codons = 400;

function generator() {
  let state = 1_000_003;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** A chromosome of random one-exon genes, with every change of one base in their codons. */
function generatedGenome(uniform: () => number) {
  const bases = (count: number) =>
    Array.from({ length: count }, () => "ACGT"[Math.floor(4 * uniform())]).join("");
  const codon = () => bases(3).replace(/TAA|TAG|TGA/, "GCT");
  let sequence = "";
  let gtf = "";
  let variants = "";
  for (let gene = 1; gene <= genes; gene++) {
    sequence += bases(6000);
    const start = sequence.length + 1;
    sequence += `ATG${Array.from({ length: codons }, codon).join("")}TAA`;
    const names = `gene_id "G${gene}"; transcript_id "T${gene}"; gene_name "MADEUP${gene}";`;
    for (const type of ["exon", "CDS"])
      gtf += `1\t.\t${type}\t${start}\t${sequence.length}\t.\t+\t0\t${names}\n`;
    for (let at = start; at <= sequence.length; at++) {
      const ref = sequence.charAt(at - 1);
      for (const alt of "ACGT".replace(ref, "")) variants += `1-${at}-${ref}-${alt}\n`;
    }
  }
  return { fasta: `>1\n${sequence}${bases(6000)}\n`, gtf, variants };
}

/**
 * Missense variants in random order. Each label follows the bundled model's score, shifted for its
 * gene, as if the model were too harsh on some genes and too lenient on others.
 */
function generatedRows(scored: string, uniform: () => number) {
  const [names = [], ...lines] = scored.split("\n").map((line) => line.split("\t"));
  const drawn = lines.flatMap((cells) => {
    const cell = (name: string) => cells[names.indexOf(name)] ?? "";
    if (cell("consequence") !== "missense_variant") return [];
    const shift = (Number(cell("gene").replace("MADEUP", "")) % 4) - 1.5;
    const odds = Math.exp(shift) / (1 / Number(cell("score")) - 1);
    const label = uniform() * (1 + odds) < odds ? "Pathogenic" : "Benign";
    return [
      { place: uniform(), row: [...["chrom", "pos", "ref", "alt"].map(cell), label].join("\t") },
    ];
  });
  return drawn.sort((a, b) => a.place - b.place).map(({ row }, at) => `${row}\tP${at}\n`);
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
    const uniform = generator();
    const { fasta, gtf, variants } = generatedGenome(uniform);
    const write = (name: string, content: string) =>
      writeFileSync(join(this.#folder, name), content);
    const read = (name: string, encoding: BufferEncoding = "utf8") =>
      readFileSync(join(this.#folder, name), encoding);
    write("genome.fa", fasta);
    write("genes.gtf", gtf);
    write("variants.txt", variants);
    const pack = ["--pack", "generated.vfpack"];
    await this.#run([
      "pack",
      "build",
      "--genome",
      "genome.fa",
      "--genes",
      "genes.gtf",
      "-o",
      "generated.vfpack",
    ]);
    await this.#run(["score", "variants.txt", ...pack, "-o", "scored.tsv"]);
    const classified = generatedRows(read("scored.tsv"), uniform);
    for (const { id, name, rows } of sites) {
      write(
        `${id}.tsv`,
        `chrom\tpos\tref\talt\tlabel\tpatient\n${classified.splice(0, rows).join("")}`,
      );
      await this.#run(["key", "new", "--name", name, "-o", `${id}.key`]);
    }
    await this.#run([
      ...["study", "new", ...sites.map(({ id }) => `${id}.pub`), "--key", "north.key", ...pack],
      ...["--name", "Demonstration on generated data", "--days", "0.01"],
      ...["--aggregator", `ws://127.0.0.1:${await freePort()}`],
    ]);
    // Its first line says that it is listening.
    await once(this.#spawn(["aggregate", "study.json"]).stderr, "data");
    for (const { id } of sites.slice(1)) {
      const own = ["--key", `${id}.key`, "--data", `${id}.tsv`, "-o", `${id}.vfmodel`];
      this.#spawn(["join", "study.json", ...own, ...pack, "--threads", "1"]).stdin.end("yes\n");
    }
    return {
      study: read("study.json"),
      key: read("clinic.key"),
      table: read("clinic.tsv"),
      pack: read("generated.vfpack", "base64"),
    };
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
