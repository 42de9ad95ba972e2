// A whole study of real processes on this machine, on the panel's training rows:
//   node tests/bench/study.ts SITES DELAY_MS [OPTION OF `study new`]...
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { realPack } from "../support/command.ts";
import { freePort } from "../support/study.ts";
import { panelSites } from "./compare/inputs.ts";

const [sites = 8, delay = 0] = process.argv.slice(2, 4).map(Number);
const options = process.argv.slice(4);

/** A port that leads to `target`, and adds `delay` to each round trip. */
async function delayed(target: number) {
  const relay = (from: Socket, to: Socket) => {
    from.on("data", (bytes: Buffer) => setTimeout(() => to.write(bytes), delay / 2));
    from.on("close", () => setTimeout(() => to.end(), delay / 2)).on("error", () => undefined);
  };
  const server = createServer({ noDelay: true }, (site) => {
    const aggregator = connect({ port: target, host: "127.0.0.1", noDelay: true });
    relay(site, aggregator);
    relay(aggregator, site);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

/** From /proc: a process's own CPU seconds, and those of its children that have ended. */
function cpuSeconds(pid: number | undefined) {
  const fields = readFileSync(`/proc/${String(pid)}/stat`, "utf8").split(" ");
  const pair = (at: number) => (Number(fields[at]) + Number(fields[at + 1])) / 100;
  return { own: pair(13), children: pair(15) };
}

const { names, file, study } = panelSites(sites);
const pack = ["--pack", realPack()];
const port = await freePort();
const address = `ws://127.0.0.1:${String(delay > 0 ? await delayed(port) : port)}`;
const { aggregate, join, log } = study("bench", address, [...pack, ...options]);
const aggregator = await aggregate(["--listen", `127.0.0.1:${String(port)}`]);
const [start, cpuBefore] = [performance.now(), cpuSeconds(process.pid).children];
const members = names.map((name) => join(name, ["--data", file(`${name}.tsv`), ...pack]));

let [peak, aggregatorCpu] = [0, 0];
const watch = setInterval(() => {
  if (!existsSync(`/proc/${String(aggregator.pid)}`)) return;
  const status = readFileSync(`/proc/${String(aggregator.pid)}/status`, "utf8");
  peak = Math.max(peak, Number(/VmHWM:\s+(\d+)/.exec(status)?.[1] ?? 0) * 1024);
  aggregatorCpu = cpuSeconds(aggregator.pid).own;
}, 100);
await aggregator.succeeds();
clearInterval(watch);
for (const member of members) await member.succeeds();

const sitesCpu = cpuSeconds(process.pid).children - cpuBefore - aggregatorCpu;
console.table({
  sums: aggregator.said().split('"event":"sum"').length - 1,
  "wall seconds": Math.round((performance.now() - start) / 100) / 10,
  "CPU seconds of a site": Math.round((100 * sitesCpu) / sites) / 100,
  "CPU seconds of the aggregator": aggregatorCpu,
  "the aggregator's peak MB": Math.round(peak / 1e6),
  "log MB": Math.round(statSync(log).size / 1e6),
});
