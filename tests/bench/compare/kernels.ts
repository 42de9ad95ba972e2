// Google Benchmark's kernels, natively and as wasm under Node, beside the Python peers.
import { join } from "node:path";
import { realPack, root, varfed } from "../../support/command.ts";
import { panelTable } from "./inputs.ts";
import { output, work, type Ratio } from "./measure.ts";

interface Kernel {
  cpu_time: number;
  items_per_second: number;
  auc: number;
}

/** The first benchmark whose name matches, natively and as wasm. Times are in milliseconds. */
function kernel(filter: string, env: Record<string, string> = {}) {
  const flags = [`--benchmark_filter=${filter}`, "--benchmark_format=json"];
  const first = (json: string) => (JSON.parse(json) as { benchmarks: [Kernel] }).benchmarks[0];
  return {
    native: first(output(join(root, "build/native/varfed_bench"), flags, env)),
    wasm: first(output("node", [join(root, "build/wasm/varfed_bench.cjs"), ...flags], env)),
  };
}

const times = (both: ReturnType<typeof kernel>, seconds: (one: Kernel) => number) => ({
  native: seconds(both.native),
  wasm: seconds(both.wasm),
});
const whole = (one: Kernel) => one.cpu_time / 1000;
const aMillionRows = (one: Kernel) => 1e6 / one.items_per_second;

function python(script: string, env: Record<string, string> = {}): unknown {
  const program = join(process.env.VARFED_PEERS ?? "", "bin/python");
  return JSON.parse(output(program, [join(root, "tests/bench", script)], env));
}

type PeerTrees = Record<
  string,
  Record<"train_seconds" | "predicted_rows_a_second" | "auc", number>
>;

export function trees(): Ratio[] {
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
  const training = kernel("trees_train/bins:255", env);
  const aucs = `AUC ${training.native.auc.toFixed(4)} against ${trainer.auc.toFixed(4)}`;
  return [
    { work: `Training trees (${aucs})`, ...trainer, ...times(training, whole) },
    {
      work: "Predicting a million rows",
      ...fastest((figures) => 1e6 / figures.predicted_rows_a_second),
      ...times(kernel("trees_predict/batch:512", env), aMillionRows),
    },
  ];
}

export function networks(): Ratio[] {
  return Object.entries(python("peer_networks.py") as Record<string, number>).map(
    ([name, rowsASecond]) => ({
      work: `Training the ${name.replace("_", " ")} on a million rows`,
      peer: "PyTorch",
      peerSeconds: 1e6 / rowsASecond,
      ...times(kernel(`train_network/${name}`), aMillionRows),
    }),
  );
}

export const sum = (): Ratio[] => [
  {
    work: "One secure sum",
    peer: "Flower SecAgg+, as timed on another day",
    peerSeconds: 0.55,
    ...times(kernel("secure_sum/exact/sites:8/values:600"), whole),
  },
];
