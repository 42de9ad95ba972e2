// The aggregator's peak memory with real sites on generated data:
//   node tests/bench/aggregator_memory.ts [SITES [FEATURES]]
import { readFileSync, statSync } from "node:fs";
import { freePort, killAll, roster } from "../support/study.ts";

const [sites = 100, features = 100] = process.argv.slice(2).map(Number);
const sums = 2;
const names = Array.from({ length: sites }, (_, site) => String(site));
const { file, study } = roster(names);
const line = (first: string, cell: (column: number) => string) =>
  [first, ...Array.from({ length: features }, (_, column) => cell(column))].join("\t") + "\n";
for (const name of names) {
  const rows = Array.from({ length: 20 }, (_, row) =>
    line(String(row % 2), () => Math.random().toFixed(3)),
  );
  file(`${name}.tsv`, line("label", (column) => `x${String(column)}`) + rows.join(""));
}

const address = `ws://127.0.0.1:${String(await freePort())}`;
const { aggregate, join, log } = study("memory", address, ["--no-noise"]);
const aggregator = await aggregate();
for (const name of names) join(name);
for (let sum = 1; sum <= sums; sum++) {
  await aggregator.says(
    new RegExp(`"${String(sites)} sites","event":"sum","rounds":${String(sum)},`),
  );
  const status = readFileSync(`/proc/${String(aggregator.pid)}/status`, "utf8");
  const peak = Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) * 1024;
  const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;
  console.log(`sum ${String(sum)}: log ${megabytes(statSync(log).size)}, peak ${megabytes(peak)}`);
}
killAll();
