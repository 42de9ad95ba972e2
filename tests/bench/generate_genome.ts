// Writes GENERATED sources of a whole human genome's size, for tests of scale. Nothing in them is
// real but the chromosomes' lengths, so their scores mean nothing. They take 13 GB.
//   node tests/bench/generate_genome.ts FOLDER
import { closeSync } from "node:fs";
import {
  below,
  chromosomes,
  f64,
  knownBases,
  Output,
  u16,
  u32,
  u64,
  uniform,
  writeGenome,
  type Bases,
  type Chromosome,
} from "./generated.ts";

/** As many genes, transcripts and exons as GENCODE has. A third of the genes are coding. */
function writeGenes(chromosome: Chromosome, bases: Bases, gtf: Output, table: Output) {
  const lines = [];
  const rows = [];
  const spacing = Math.round(knownBases / 63_000);
  for (let place = chromosome.first + 1000; place < chromosome.length - 2e5; place += spacing) {
    const coding = below(3) === 0;
    const gene = `GENERATED${String(chromosome.id)}_${String(place)}`;
    const exons: [number, number][] = [];
    for (let start = place, left = coding ? 2 + below(15) : 1 + below(4); left > 0; left--) {
      const end = start + 3 * (25 + below(50));
      exons.push([start + 1, end]);
      bases.set(start - 1, "G");
      bases.set(end, "G");
      start = end + 100 + below(10_000);
    }
    if (coding) rows.push([gene, uniform().toFixed(3), (2 * uniform()).toFixed(3)].join("\t"));
    for (let number = 0; number < (coding ? 8 : 2); number++) {
      const notes =
        `gene_id "${gene}"; transcript_id "${gene}_T${String(number)}.1"; gene_name "${gene}"; ` +
        `transcript_type "${coding ? "protein_coding" : "lncRNA"}";` +
        (number === 0 ? ` tag "Ensembl_canonical";` : "");
      for (const [index, [start, end]] of exons.entries()) {
        if (number > 0 && index > 0 && below(6) === 0) continue;
        for (const type of coding ? ["exon", "CDS"] : ["exon"]) {
          lines.push([chromosome.name, ".", type, start, end, ".", "+", 0, notes].join("\t"));
        }
      }
    }
  }
  gtf.lines(lines);
  table.lines(rows);
}

/** Five million in all, one in eight an insertion or a deletion. */
function writeVariants(chromosome: Chromosome, bases: Bases, vcf: Output) {
  const lines = [];
  const spacing = Math.floor(knownBases / 5e6);
  const next = (place: number) => place + 1 + below(2 * spacing - 1);
  for (let place = next(chromosome.first); place < chromosome.length - 9; place = next(place)) {
    const base = bases.at(place);
    const longer = base + [1, 2, 3, 4].map((step) => bases.at(place + step)).join("");
    const kind = below(16);
    const ref = kind === 0 ? longer.slice(0, 2 + below(4)) : base;
    const other = "ACGT".replace(base, "").charAt(below(3));
    const alt = kind === 0 ? base : kind === 1 ? base + other : other;
    const call = `${below(3) === 0 ? "1/1" : "0/1"}:${String(10 + below(40))}`;
    lines.push(
      [chromosome.name, place + 1, ".", ref, alt, 50, "PASS", ".", "GT:DP", call].join("\t"),
    );
  }
  vcf.lines(lines);
}

function writeSequenceGenesAndVariants() {
  const gtf = new Output("generated.gtf");
  const table = new Output("generated.genes.tsv");
  const vcf = new Output("generated.vcf");
  table.lines(["gene\tpLI\toe_lof_upper"]);
  vcf.lines([
    "##fileformat=VCFv4.2",
    "##source=generated at random",
    ...chromosomes.map(({ name, length }) => `##contig=<ID=${name},length=${String(length)}>`),
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tGENERATED",
  ]);
  writeGenome((chromosome, bases) => {
    writeGenes(chromosome, bases, gtf, table);
    writeVariants(chromosome, bases, vcf);
  });
  for (const output of [gtf, table, vcf]) closeSync(output.file);
}

/** Spread as phyloP is: most near 0, with a twentieth conserved and a tail below. */
function conservationScore() {
  const normal = Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  if (below(20) === 0) return 10 * uniform();
  return below(30) === 0 ? Math.max(2 * Math.log(uniform()), -20) : 0.8 * normal;
}

/** An uncompressed bigWig of fixedStep blocks, with a short gap after each. */
function writeTrack() {
  const pool = Float32Array.from({ length: 1 << 22 }, conservationScore);
  const file = new Output("generated.bw");
  const [summaryAt, namesAt, dataAt] = [64, 128, 1024];
  file.offset = dataAt + 8;
  const blocks = [];
  let covered = 0;
  for (const { id, first, length } of chromosomes) {
    for (let start = first; start < length;) {
      const count = Math.min(16384, length - start);
      const values = new Uint8Array(pool.buffer, 4 * below(pool.length - count), 4 * count);
      blocks.push(
        Buffer.concat([u32(id, start, id, start + count), u64(file.offset, 24 + 4 * count)]),
      );
      file.write(Buffer.concat([u32(id, start, start + count, 1, 1), u16(3, count), values]));
      covered += count;
      start += count + below(400);
    }
  }
  const bounds = (list: Buffer[]) =>
    Buffer.concat([list[0]?.subarray(0, 8) ?? u32(), list.at(-1)?.subarray(8, 16) ?? u32()]);
  const leaves = [];
  for (let at = 0; at < blocks.length; at += 512) {
    const leaf = blocks.slice(at, at + 512);
    leaves.push(Buffer.concat([bounds(leaf), u64(file.offset)]));
    file.write(Buffer.concat([u16(1, leaf.length), ...leaf]));
  }
  const indexAt = file.offset;
  const magic = 0x888ffc26;
  const head = [u32(0x2468ace0, 512), u64(blocks.length), bounds(blocks), u64(indexAt), u32(1, 0)];
  file.write(Buffer.concat([...head, u16(0, leaves.length), ...leaves, u32(magic)]));
  file.write(Buffer.concat([u32(magic), u16(4, 0), u64(namesAt, dataAt, indexAt)]), 0);
  file.write(u64(summaryAt), 44);
  file.write(Buffer.concat([u64(covered), f64(-20, 10, 0, 0)]), summaryAt);
  const names = chromosomes.flatMap(({ id, name, length }) => [
    Buffer.from(name.padEnd(5, "\0")),
    u32(id, length),
  ]);
  const count = chromosomes.length;
  file.write(
    Buffer.concat([u32(0x78ca8c91, count, 5, 8), u64(count, 0), u16(1, count), ...names]),
    namesAt,
  );
  file.write(u64(blocks.length), dataAt);
  closeSync(file.file);
}

writeSequenceGenesAndVariants();
writeTrack();
