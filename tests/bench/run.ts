// ./dev bench [PART...] runs varfed beside its peers and prints the tables of docs/speed.md.
import { networks, phenotype, sum, trees } from "./compare/kernels.ts";
import type { Ratio } from "./compare/measure.ts";
import { cores, scoring } from "./compare/scoring.ts";
import { studies } from "./compare/studies.ts";
import { waits } from "./compare/waits.ts";

const comparisons = { scoring, phenotype, trees, networks, sum, studies, cores };
const parts = [...Object.keys(comparisons), "waits"];
const asked = process.argv.length > 2 ? process.argv.slice(2) : parts;
if (!asked.every((part) => parts.includes(part))) {
  console.error(`The parts are: ${parts.join(", ")}`);
  process.exit(2);
}

const time = (seconds: number) => `${seconds.toPrecision(3)} s`;
const printRow = (...cells: string[]) => console.log(`| ${cells.join(" | ")} |`);

function printRatio({ work, peer, peerSeconds, native, wasm = NaN }: Ratio) {
  const ours = (seconds: number) =>
    Number.isNaN(seconds) ? "" : `${time(seconds)}, **${(peerSeconds / seconds).toFixed(1)}×**`;
  printRow(work, `${peer}, ${time(peerSeconds)}`, ours(native), ours(wasm));
}

console.log("| Work | Peer | Native | WebAssembly |\n|---|---|---|---|");
for (const [name, compare] of Object.entries(comparisons)) {
  if (asked.includes(name)) (await compare()).forEach(printRatio);
}
if (asked.includes("waits")) {
  console.log("\n| Work | Time |\n|---|---|");
  for (const [name, seconds] of await waits()) printRow(name, time(seconds));
}
