// Google Benchmark's kernels, natively and as wasm, beside the Python peers.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { realPack, root, scratch, varfed } from "../../support/command.ts";
import { panelTable } from "./inputs.ts";
import { flower, inChromiumWorker, output, python, work, type Ratio } from "./measure.ts";

interface Kernel {
  cpu_time: number;
  items_per_second: number;
  auc: number;
}

/** Each variable names a file, which the worker gets a copy of. */
function inChromium(flags: string[], env: Record<string, string>) {
  const file = scratch();
  const program = join(root, "build/wasm/varfed_bench_worker");
  symlinkSync(`${program}.js`, file("program.js"));
  symlinkSync(`${program}.wasm`, file("program.wasm"));
  for (const [name, path] of Object.entries(env)) symlinkSync(path, file(name));
  file(
    "worker.js",
    `const read = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());
     const names = ${JSON.stringify(Object.keys(env))};
     Promise.all(["program.wasm", ...names].map(read)).then(([wasmBinary, ...files]) => {
       let printed = "";
       self.Module = {
         wasmBinary,
         arguments: ${JSON.stringify(flags)},
         preRun: () => names.forEach((name, at) => FS.writeFile((ENV[name] = name), files[at])),
         print: (line) => (printed += line),
         printErr() {}, // it cannot tell the processor here, and says so
         onExit: () => postMessage(printed),
       };
       importScripts("program.js");
     }).catch(reportError);`,
  );
  return inChromiumWorker<string>(file, "classic");
}

/** The first benchmark whose name matches, natively and as wasm. Times are in milliseconds. */
async function kernel(filter: string, env: Record<string, string> = {}) {
  const flags = [`--benchmark_filter=${filter}`, "--benchmark_format=json"];
  const first = (json: string) => (JSON.parse(json) as { benchmarks: [Kernel] }).benchmarks[0];
  return {
    native: first(output(join(root, "build/native/varfed_bench"), flags, env)),
    wasm: first(await inChromium(flags, env)),
  };
}

const times = (both: Record<"native" | "wasm", Kernel>, seconds: (one: Kernel) => number) => ({
  native: seconds(both.native),
  wasm: seconds(both.wasm),
});
const whole = (one: Kernel) => one.cpu_time / 1000;
const aMillionRows = (one: Kernel) => 1e6 / one.items_per_second;

type PeerTrees = Record<
  string,
  Record<"train_seconds" | "predicted_rows_a_second" | "auc", number>
>;

export async function trees(): Promise<Ratio[]> {
  const env = { VARFED_FEATURES: work("features.tsv") };
  varfed([
    ...["features", panelTable, "--pack", realPack()],
    ...["--groups", "constraint", "--keep", "label", "-o", env.VARFED_FEATURES],
  ]);
  const peers = Object.entries(python("peer_trees.py", env) as PeerTrees);
  const fastest = (seconds: (figures: PeerTrees[string]) => number) =>
    peers
      .map(([peer, figures]) => ({ peer, peerSeconds: seconds(figures), auc: figures.auc }))
      .reduce((best, next) => (next.peerSeconds < best.peerSeconds ? next : best));

  const trainer = fastest((figures) => figures.train_seconds);
  const training = await kernel("trees_train/bins:255", env);
  const aucs = `AUC ${training.native.auc.toFixed(4)} against ${trainer.auc.toFixed(4)}`;
  return [
    { work: `Training trees (${aucs})`, ...trainer, ...times(training, whole) },
    {
      work: "Predicting a million rows",
      ...fastest((figures) => 1e6 / figures.predicted_rows_a_second),
      ...times(await kernel("trees_predict/batch:512", env), aMillionRows),
    },
  ];
}

export async function phenotype(): Promise<Ratio[]> {
  const peers = Object.entries(python("peer_hpo.py") as Record<string, number>);
  const [way, diseasesASecond] = peers.reduce((best, next) => (next[1] > best[1] ? next : best));
  const env = { VARFED_ONTOLOGY: join(root, "build/wasm/hpo.vfhpo") };
  return [
    {
      work: "Matching 10 terms against 10,000 diseases",
      peer: `hpo3, by ${way}`,
      peerSeconds: 1e4 / diseasesASecond,
      ...times(await kernel("match_phenotype", env), (one) => 1e4 / one.items_per_second),
    },
  ];
}

export async function networks(): Promise<Ratio[]> {
  const peers = python("peer_networks.py") as Record<string, number>;
  const ratios: Ratio[] = [];
  for (const [name, rowsASecond] of Object.entries(peers)) {
    ratios.push({
      work: `Training the ${name.replace("_", " ")} on a million rows`,
      peer: "PyTorch",
      peerSeconds: 1e6 / rowsASecond,
      ...times(await kernel(`train_network/${name}`), aMillionRows),
    });
  }
  return ratios;
}

export const sum = async (): Promise<Ratio[]> => [
  {
    work: "One secure sum",
    peer: "Flower SecAgg+",
    peerSeconds: flower("together", Array<number>(9).fill(600)).a_round,
    ...times(await kernel("secure_sum/exact/sites:8/values:600"), whole),
  },
];
