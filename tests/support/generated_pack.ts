// A small generated genome for tests of the page that need some pack but no real one.
import { varfed, type scratch } from "./command.ts";

export function generatedPack(file: ReturnType<typeof scratch>) {
  const coding = `ATG${"GCTGAACGT".repeat(30)}TAA`;
  const genome = file(
    "generated.fa",
    `>1\n${"ACGT".repeat(2500)}${coding}${"TGCA".repeat(25_000)}\n`,
  );
  const feature = (type: string) =>
    `1\t.\t${type}\t10001\t${10_000 + coding.length}\t.\t+\t0\tgene_id "G"; transcript_id "T1"; gene_name "GEN1";\n`;
  const genes = file("generated.gtf", feature("exon") + feature("CDS"));
  const pack = file("generated.vfpack");
  varfed(["pack", "build", "--genome", genome, "--genes", genes, "-o", pack]);
  const variants = file("generated.txt", "1-10004-G-A\n1-10007-G-T\n1-101-A-C\n");
  return { pack, variants, native: varfed(["score", variants, "--pack", pack]) };
}
