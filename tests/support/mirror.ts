// A mirror on loopback, with generated stand-ins for the public sources of the exome packs.
import { gzipSync } from "node:zlib";
import { listen, type Certificate } from "./browser.ts";

const coding = `ATG${"GCTGAACGT".repeat(30)}TAA`;
/** Each build has chromosome 21 at its true length, which tells the build, and one gene. */
const builds = {
  GRCh38: { length: 46_709_983, start: 1001 },
  GRCh37: { length: 48_129_895, start: 1002 },
};
export type Build = keyof typeof builds;

/** Six variants in the gene. The first is in the stand-ins for ClinVar and dbSNP. */
const variants = (build: Build) =>
  [3, 4, 5, 6, 9, 10].map((offset) => {
    const ref = coding.charAt(offset);
    return `21\t${builds[build].start + offset}\t.\t${ref}\t${ref === "A" ? "C" : "A"}\t.\t.`;
  });

const vcf = (meta: string, records: string[], info = ".") =>
  `##fileformat=VCFv4.1\n${meta}#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n` +
  records.map((record) => `${record}\t${info}\n`).join("");

export const patientVcf = (build: Build, statesBuild = true) =>
  vcf(statesBuild ? `##contig=<ID=21,length=${builds[build].length}>\n` : "", variants(build));

export const clinvar = (build: Build, date: string) =>
  gzipSync(
    vcf(
      `##fileDate=${date}\n##reference=${build}\n`,
      variants(build).slice(0, 1),
      "CLNSIG=Pathogenic",
    ),
  );

/** UCSC's format, with one run of N after the gene. */
function twoBit(build: Build) {
  const { length, start } = builds[build];
  const bases = "T".repeat(start - 1) + coding + "T".repeat(200);
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const packed = Buffer.alloc(Math.ceil(length / 4));
  for (let at = 0; at < bases.length; at++) {
    const code = "TCAG".indexOf(bases.charAt(at)) << (6 - 2 * (at % 4));
    packed.writeUInt8(packed.readUInt8(at >> 2) | code, at >> 2);
  }
  const index = [words(0x1a412743, 0, 1, 0), Buffer.from("\x05chr21"), words(26)];
  return Buffer.concat([
    ...index,
    words(length, 1, bases.length, length - bases.length, 0, 0),
    packed,
  ]);
}

/** By the names that the recipes give them. */
export function sourcesOf(build: Build): Record<string, Buffer> {
  const { start } = builds[build];
  const feature = (type: string) =>
    `chr21\t.\t${type}\t${start}\t${start + coding.length - 1}\t.\t+\t0\t` +
    `gene_id "G"; transcript_id "ENST1.1"; gene_name "GEN1";\n`;
  const frequencies = `##INFO=<ID=CAF,Number=.,Type=String,Description="">\n`;
  return {
    [`gencode.v45${build === "GRCh37" ? "lift37" : ""}.annotation.gtf.gz`]: gzipSync(
      feature("exon") + feature("CDS"),
    ),
    "MANE.GRCh38.v1.3.summary.txt.gz": gzipSync(
      "#symbol\tRefSeq_nuc\tEnsembl_nuc\tMANE_status\nGEN1\tNM_1.1\tENST1.1\tMANE Select\n",
    ),
    "gnomad.v2.1.1.lof_metrics.by_gene.txt.bgz": gzipSync("gene\tpLI\nGEN1\t0.9\n"),
    [`clinvar.${build}.vcf.gz`]: clinvar(build, "2025-01-31"),
    [build === "GRCh37" ? "hg19.2bit" : "hg38.2bit"]: twoBit(build),
    [`00-common_all.${build}.vcf.gz`]: gzipSync(
      vcf(frequencies, variants(build).slice(0, 1), "CAF=0.99,0.01"),
    ),
  };
}

/**
 * Answers as a plain file server does, with ranges. Files named in `closed` are served without the
 * header that lets a page read them, and `stallAt` holds every download at that byte.
 */
export async function mirror(files: Record<string, Buffer>, tls?: Certificate) {
  const state = {
    files,
    closed: [] as string[],
    stallAt: Infinity,
    modified: "Fri, 31 Jan 2025 00:00:00 GMT",
    starts: [] as number[],
  };
  const server = await listen(({ url = "", headers }, response) => {
    const name = url.slice(1);
    const content = state.files[name];
    if (!state.closed.includes(name)) response.setHeader("Access-Control-Allow-Origin", "*");
    if (!content) return void response.writeHead(404).end();
    const from = Number(/\d+/.exec(headers.range ?? "")?.[0] ?? 0);
    if (name.endsWith(".2bit")) state.starts.push(from);
    response.writeHead(from > 0 ? 206 : 200, {
      "Content-Length": content.length - from,
      "Last-Modified": state.modified,
      ...(from > 0 && { "Content-Range": `bytes ${from}-${content.length - 1}/${content.length}` }),
    });
    if (state.stallAt < content.length) response.write(content.subarray(from, state.stallAt));
    else response.end(content.subarray(from));
  }, tls);
  return Object.assign(state, server);
}
