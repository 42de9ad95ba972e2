// Files past each stated limit, run with at most 1 GiB of memory and a minute of processor time.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { get } from "node:http";
import type { Socket } from "node:net";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { command, run, scratch, varfed } from "../support/command.ts";
import { freePort, killAll, roster } from "../support/study.ts";

const file = scratch();
const capped = (args: string[], cap = "ulimit -d 1048576 -t 60") =>
  run("bash", ["-c", `${cap}; exec "$0" "$@"`, command, ...args]);

/** A small file that inflates to `start`, so many mebibytes of `filler`, and `end`. */
function swollen(start: string, filler: string, mebibytes: number, end = "\n") {
  const member = gzipSync(filler.repeat(Math.ceil(2 ** 20 / filler.length)));
  const members = Array.from({ length: mebibytes }, () => member);
  return file("swollen.gz", Buffer.concat([gzipSync(start), ...members, gzipSync(end)]));
}

const genome = file("genome.fa", `>1\n${"ACGTTGCAAC".repeat(20_000)}\n`);
const genes = file("genes.gtf", `1\t.\tCDS\t4\t15\t.\t+\t0\tgene_id "G"; transcript_id "T";\n`);
const pack = file("small.vfpack");
const build = ["pack", "build", "--genome", genome];
varfed([...build, "--genes", genes, "-o", pack]);

const output = file("out");
const score = ["score", "--pack", pack, "-t", "1", "-o", output];
const columns = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO";
const record = "1\t1\t.\tA\tC\t.\t.\t";
const table = "chrom,pos,ref,alt\n";
const deep = (start: string) => file("deep.json", start + "[".repeat(2e5) + "]".repeat(2e5) + "}");

function sparse(size: number) {
  truncateSync(file("sparse", ""), size);
  return file("sparse");
}

const refusals: Record<string, [args: () => string[], cause: RegExp]> = {
  "a line": [() => [...score, swollen(`${columns}\n`, "A", 4000)], /line 2: .* 256 MiB/],
  ALTs: [
    () => [...score, swollen(`${columns}\n1\t1\t.\tA\t`, "C,", 100, "C\t.\t.\t.\n")],
    /line 2: .* 10000 ALTs/,
  ],
  samples: [() => [...score, swollen(`${columns}\tFORMAT`, "\tS", 60)], /1000000 samples/],
  "a header's size": [
    () => [...score, swollen("##fileformat=VCFv4.2\n", `##${"x".repeat(999)}\n`, 4000)],
    /header is over the limit of 64 MiB/,
  ],
  "a header's lines": [
    () => [...score, swollen("##fileformat=VCFv4.2\n", "##\n", 4000)],
    /header is over the limit of 2000000 lines/,
  ],
  "a table's columns": [() => [...score, swollen("chrom", ",x", 100)], /100000 columns/],
  "a later row's cells": [
    () => [...score, swollen(table + "1,1,A,C\n".repeat(40_000), "x,", 200)],
    /line 40002: .*100000 columns/,
  ],
  "a quoted cell": [
    () => [...score, swollen(`${table}1,1,A,"`, `${"x".repeat(2 ** 22)}\n`, 200)],
    /line 2: a quote opens a cell and never closes/,
  ],
  "a gene model's attributes": [
    () => [...build, "-o", output, "--genes", swollen("1\t.\texon\t1\t9\t.\t+\t.\t", "a=b;", 200)],
    /line 1: .* 10000 attributes/,
  ],
  "a study's nesting": [() => ["study", "check", deep(`{"terms":`)], /more than 32 deep/],
  "a study's size": [() => ["study", "check", "/dev/zero"], /\/dev\/zero .* limit/],
  "a recipe's nesting": [
    () => ["pack", "fetch", deep(`{"version":`), "-o", output],
    /more than 32 deep/,
  ],
  "a model's size": [
    () => [...score, file("one.txt", "1-1-A-C"), "--model", sparse(2 ** 32)],
    /sparse is over the limit/,
  ],
};

for (const [limit, [args, cause]] of Object.entries(refusals)) {
  await test(`the limit on ${limit} gives a refusal that names it`, () => {
    const { status, stderr } = capped(args());
    match(stderr, cause);
    deepEqual([status, existsSync(output)], [1, false]);
  });
}

await test("a file that inflates to three times the memory allowed is streamed", () => {
  const input = swollen(`${columns}\n`, `${record}X=${"x".repeat(2 ** 16)}\n`, 400, "");
  const { status, stderr } = capped([...score, input], "ulimit -d 131072 -t 60");
  equal(status, 0, stderr);
  equal(readFileSync(output, "utf8").split("\n").length, 400 * 16 + 2);
});

await test("a hundred million spare columns of a pack's source are passed over", () => {
  const track = `a=${swollen("1\t1\t2", "\tx", 200)}`;
  const { status, stderr } = capped([...build, "--genes", genes, "--track", track, "-o", output]);
  equal(status, 0, stderr);
});

await test("running out of memory is a message", () => {
  const { status, stderr } = capped([...score, swollen("", "A", 200)], "ulimit -d 131072");
  deepEqual([status, stderr], [1, "varfed: out of memory\n"]);
});

await test("a message that claims a terabyte is cut off at its header", async (context) => {
  context.after(killAll);
  const host = `127.0.0.1:${String(await freePort())}`;
  const study = roster(["a", "b", "c"]).study("limits", `ws://${host}`, ["--no-noise"]);
  const aggregator = await study.aggregate();
  const headers = {
    Connection: "Upgrade",
    Upgrade: "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": Buffer.alloc(16).toString("base64"),
  };
  const [, socket] = (await once(get(`http://${host}`, { headers }), "upgrade")) as [never, Socket];
  socket.on("error", () => undefined).resume();
  // A masked binary frame with a length of 2^40.
  socket.write(Uint8Array.of(0x82, 0xff, 0, 0, 1, 0, 0, 0, 0, 0, 1, 2, 3, 4));
  await new Promise((resolve) => socket.on("close", resolve));
  equal(await (await fetch(`http://${host}/health`)).text(), "ok\n");
  const peak = /VmHWM:\s+(\d+)/.exec(
    readFileSync(`/proc/${String(aggregator.pid)}/status`, "utf8"),
  );
  ok(Number(peak?.[1]) < 100_000);
});

const labelled = file(
  "labelled.csv",
  "label,x\n" + Array.from({ length: 400 }, (_, at) => [at % 2, at % 7].join() + "\n").join(""),
);
const variants = file("variants.txt", "1-1-A-C\n".repeat(100));
for (const args of [
  ["score", variants, "--pack", pack],
  ["features", variants, "--pack", pack],
  ["train", labelled, "--set", "trees=2"],
  [...build, "--genes", genes],
]) {
  await test(`${args[0] ?? ""} on a full disk says so, and the earlier file stays`, () => {
    const kept = file("kept", "earlier");
    const { status, stderr } = capped([...args, "-o", kept], "ulimit -f 0");
    match(stderr, /cannot write .*kept: /);
    deepEqual([status, readFileSync(kept, "utf8")], [1, "earlier"]);
    deepEqual(
      readdirSync(file()).filter((name) => name.startsWith("kept.")),
      [],
    );
    match(capped([...args, "-o", "/dev/full"]).stderr, /cannot write \/dev\/full: No space left/);
  });
}

await test("a closed pipe is an error", () => {
  const many = file("many.txt", "1-1-A-C\n".repeat(40_000));
  for (const name of ["score", "features"]) {
    const script = `set -o pipefail; "$0" ${name} "$1" --pack "$2" | head -1`;
    const { status, stderr } = run("bash", ["-c", script, command, many, pack]);
    equal(status, 1);
    match(stderr, /cannot write standard output/);
  }
});

test("a run that is killed outright leaves nothing of its results", async () => {
  const folder = scratch();
  const run = spawn(command, ["score", "-", "-o", folder("results.tsv")], { stdio: "pipe" });
  // A pipe holds far less than this, so most of it has been scored once it is written.
  const lines = "1-100-A-G\n".repeat(500_000);
  await new Promise((written) => run.stdin.write(lines, written));
  run.kill("SIGKILL");
  await once(run, "close");
  deepEqual(readdirSync(folder()), []);
});
