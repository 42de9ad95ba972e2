// The files that the comparisons work on.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { command, data, root } from "../../support/command.ts";
import { kept, output, printed, work } from "./measure.ts";

export const panelTable = data("snv/clinvar_panel.grch37.tsv.gz");
export const na12878 = data("vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz");

export const panelVcf = () =>
  printed(
    "panel.vcf.gz",
    String.raw`{ echo '##fileformat=VCFv4.2'; printf '##contig=<ID=%s>\n' {1..22} X Y
      printf '#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n'
      zcat "$1" | awk -v OFS='\t' 'NR > 1 { print $1, $2, ".", $3, $4, ".", ".", "." }'; } | bgzip`,
    panelTable,
  );

/** bcftools is quickest with a FASTA that is not compressed. */
export const plainFasta = () => printed("genome.fa", 'zcat "$1"', data("grch37/genome.fa.gz"));

/** A generated genome of 5 million variants, and its pack. They take 13 GB while they are made. */
export function generatedGenome() {
  const source = (ending: string) => join(work("sources"), `generated.${ending}`);
  const pack = kept("generated.vfpack", (path) => {
    mkdirSync(work("sources"), { recursive: true });
    output("node", [join(root, "tests/bench/generate_genome.ts"), work("sources")]);
    printed("generated.vcf.gz", 'bgzip -c "$1"', source("vcf"));
    output(command, [
      ...["pack", "build", "--genome", source("2bit"), "--genes", source("gtf")],
      ...["--track", `phyloP100=${source("bw")}`, "--gene-table", source("genes.tsv"), "-o", path],
    ]);
    rmSync(work("sources"), { recursive: true });
  });
  return { pack, vcf: work("generated.vcf.gz") };
}
