// What the generators of a genome's sources share. They write into the folder of their argument.
import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";

const lengths = [
  248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636, 138394717,
  133797422, 135086622, 133275309, 114364328, 107043718, 101991189, 90338345, 83257441, 80373285,
  58617616, 64444167, 46709983, 50818468, 156040895, 57227415,
];
export const chromosomes = lengths.map((length, id) => ({
  id,
  name: `chr${["X", "Y"][id - 22] ?? String(id + 1)}`,
  length,
  // GRCh38 has 2.94 billion known bases on its chromosomes. Here the rest is one gap in each.
  first: Math.round(length * 0.048),
}));
export type Chromosome = (typeof chromosomes)[number];
export const knownBases = chromosomes.reduce((sum, { first, length }) => sum + length - first, 0);

let state = 1;
function random() {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return state >>> 0;
}
export const below = (bound: number) => random() % bound;
export const uniform = () => (random() + 0.5) / 2 ** 32;

const folder = process.argv[2] ?? "";
if (!folder) throw new Error("Name the folder to write.");
mkdirSync(folder, { recursive: true });

export class Output {
  offset = 0;
  readonly file: number;
  constructor(name: string) {
    this.file = openSync(join(folder, name), "w");
  }
  write(bytes: Uint8Array, at = this.offset) {
    writeSync(this.file, bytes, 0, bytes.length, at);
    this.offset = Math.max(this.offset, at + bytes.length);
  }
  lines(lines: string[]) {
    this.write(Buffer.from(lines.join("\n") + "\n"));
  }
}

export const u16 = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
export const u32 = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
export const u64 = (...values: number[]) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);
export const f64 = (...values: number[]) => Buffer.from(Float64Array.from(values).buffer);

/** Four bases a byte, as 2bit holds them. */
function randomBases(length: number) {
  const words = new Uint32Array(Math.ceil(length / 16));
  for (let at = 0; at < words.length; at++) words[at] = random();
  const packed = new Uint8Array(words.buffer, 0, Math.ceil(length / 4));
  return {
    packed,
    at: (place: number) => "TCAG".charAt(((packed[place >> 2] ?? 0) >> (6 - (place % 4) * 2)) & 3),
    set(place: number, base: "C" | "G") {
      const shift = 6 - (place % 4) * 2;
      packed[place >> 2] =
        ((packed[place >> 2] ?? 0) & ~(3 << shift)) | ("TCAG".indexOf(base) << shift);
    },
  };
}
export type Bases = ReturnType<typeof randomBases>;

/** Writes generated.2bit. `use` may change each chromosome's bases before they are written. */
export function writeGenome(use: (chromosome: Chromosome, bases: Bases) => void, gaps = true) {
  const twoBit = new Output("generated.2bit");
  const index = [u32(0x1a412743, 0, chromosomes.length, 0)];
  twoBit.offset = 1024;
  for (const chromosome of chromosomes) {
    const { name, length, first } = chromosome;
    const bases = randomBases(length);
    use(chromosome, bases);
    index.push(Buffer.from([name.length]), Buffer.from(name), u32(twoBit.offset));
    twoBit.write(u32(length, 1, 0, gaps ? first : 0, 0, 0));
    twoBit.write(bases.packed);
  }
  twoBit.write(Buffer.concat(index), 0);
  closeSync(twoBit.file);
}
