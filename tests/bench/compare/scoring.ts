// Scoring from a bgzip VCF to a VCF, beside bcftools, and on two cores beside one.
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { command, data, exomePack, root, scratch } from "../../support/command.ts";
import { exomeInRealSequence, fullPack, generatedGenome, na12878, plainFasta } from "./inputs.ts";
import { inChromiumWorker, median, output, race, seconds, type Ratio } from "./measure.ts";

const timedWorker = `
  import { load } from "./npm/index.js";
  const read = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());
  const names = ["npm/core.wasm", "npm/human.vfprofiles", "input", "pack"];
  const [wasm, profiles, input, pack] = await Promise.all(names.map(read));
  const start = performance.now();
  const varfed = await load(wasm, profiles);
  varfed.write(input, "vcf", { pack });
  const middle = performance.now();
  varfed.write(input, "vcf", { pack });
  postMessage([(middle - start) / 1000, (performance.now() - middle) / 1000]);`;

/**
 * One worker of a new Chromium, from compiling the core until the VCF is whole in memory. It then
 * scores the file again, with the code that the browser has optimised meanwhile.
 */
function inChromium(input: string, pack: string) {
  const file = scratch();
  cpSync(join(root, "dist/npm"), file("npm"), { recursive: true });
  symlinkSync(input, file("input"));
  symlinkSync(pack, file("pack"));
  file("worker.js", timedWorker);
  return inChromiumWorker<[first: number, again: number]>(file, "module");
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
  const works = [
    { name: "NA12878's chromosome 20", input: na12878, pack: fullPack(), folder: "grch37" },
    ...["NA12878", "NA19240", "HG01112"].map((sample) => ({
      name: `${sample}'s exome`,
      input: exomeInRealSequence(sample),
      pack: exomePack(),
      folder: "exome",
    })),
  ];
  for (const { name, input, pack, folder } of works) {
    const csq = ["csq", "-l", "-f", plainFasta(folder), "-g", data(`${folder}/genes.gff3.gz`)];
    const repeats: number[] = [];
    const [peerSeconds = NaN, native = NaN, wasm] = await race(
      5,
      () => seconds("bcftools", [...csq, input]),
      () => score(input, pack, 1),
      () => inChromium(input, pack).then(([first, again]) => (repeats.push(again), first)),
    );
    const peer = { peer: "bcftools csq -l", peerSeconds };
    ratios.push({ work: `Scoring ${name}`, ...peer, native, wasm });
    if (input !== na12878) continue;
    ratios.push({ work: "… a second time", ...peer, native: NaN, wasm: median(repeats.slice(1)) });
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
