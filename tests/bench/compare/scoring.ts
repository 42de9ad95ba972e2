// Scoring from a bgzip VCF to a VCF, beside bcftools, and on two cores beside one.
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { command, data, realPack, root, scratch } from "../../support/command.ts";
import { generatedGenome, na12878, panelVcf, plainFasta } from "./inputs.ts";
import { inChromiumWorker, output, race, seconds, type Ratio } from "./measure.ts";

const timedWorker = `
  import { load } from "./npm/index.js";
  const read = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());
  const [wasm, input, pack] = await Promise.all(["npm/core.wasm", "input", "pack"].map(read));
  const start = performance.now();
  (await load(wasm)).write(input, "vcf", { pack });
  postMessage((performance.now() - start) / 1000);`;

/** One worker of a new Chromium, from compiling the core until the VCF is whole in memory. */
function inChromium(input: string) {
  const file = scratch();
  cpSync(join(root, "dist/npm"), file("npm"), { recursive: true });
  symlinkSync(input, file("input"));
  symlinkSync(realPack(), file("pack"));
  file("worker.js", timedWorker);
  return inChromiumWorker<number>(file, "module");
}

/** The page on so many cores, from choosing the file until its table is whole. */
const inPage = (input: string, pack: string, runs: number, cores: number) =>
  Number(
    output("taskset", [
      ...["-c", `0-${cores - 1}`, "node", join(root, "tests/bench/page.ts")],
      ...[input, pack, "--runs", String(runs)],
    ]),
  );

const score = (input: string, pack: string, threads: number) =>
  seconds(command, ["score", input, "--pack", pack, "--threads", String(threads)]);

export async function scoring(): Promise<Ratio[]> {
  const ratios: Ratio[] = [];
  const pack = realPack();
  const csq = ["csq", "-l", "-f", plainFasta(), "-g", data("grch37/genes.gff3.gz")];
  for (const [name, input] of Object.entries({ "the panel": panelVcf(), NA12878: na12878 })) {
    const [peerSeconds = NaN, native = NaN, wasm] = await race(
      9,
      () => seconds("bcftools", [...csq, input]),
      () => score(input, pack, 1),
      () => inChromium(input),
    );
    const peer = { peer: "bcftools csq -l", peerSeconds };
    const [both = NaN] = await race(9, () => score(input, pack, 2));
    ratios.push(
      { work: `Scoring ${name}`, ...peer, native, wasm },
      { work: "… on two cores; the page", ...peer, native: both, wasm: inPage(input, pack, 5, 2) },
    );
  }
  return ratios;
}

export async function cores(): Promise<Ratio[]> {
  const { vcf, pack } = generatedGenome();
  const [one = NaN, two = NaN] = await race(
    3,
    () => score(vcf, pack, 1),
    () => score(vcf, pack, 2),
  );
  const work = "A generated genome on two cores";
  return [
    { work, peer: "one thread", peerSeconds: one, native: two },
    {
      work: "… in the page",
      peer: "one core",
      peerSeconds: inPage(vcf, pack, 3, 1),
      native: NaN,
      wasm: inPage(vcf, pack, 3, 2),
    },
  ];
}
