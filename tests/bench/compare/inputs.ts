// The files that the comparisons work on.
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { command, data, exomePack, root, rows, sharedPack } from "../../support/command.ts";
import { roster } from "../../support/study.ts";
import { kept, output, printed, work } from "./measure.ts";

export const panelTable = data("snv/clinvar_panel.grch37.tsv.gz");
export const na12878 = data("vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz");

/** The records that the exome pack has bases for, since bcftools stops at any other. */
export const exomeInRealSequence = (sample: string) =>
  printed(
    `${sample}.real.vcf.gz`,
    String.raw`"$1" score "$2" --pack "$3" --format vcf | awk -v OFS='\t' '
      /^#/ { if (!/VARFED_|^##varfed_/) print; next }
      /VARFED_SCORE/ && length($4) < 50 { $8 = "."; print }' | bgzip`,
    command,
    data(`exome/${sample}.exome.vcf.gz`),
    exomePack(),
  );

/** bcftools is quickest with a FASTA that is not compressed. */
export const plainFasta = (folder: string) =>
  printed(`${folder}.fa`, 'zcat "$1"', data(`${folder}/genome.fa.gz`));

/** The GRCh37 data with frequencies, and with ClinVar of 2016 put in today's words. */
export const fullPack = () =>
  sharedPack("grch37-known", [
    ...["--genome", data("grch37/genome.fa.gz"), "--genes", data("grch37/genes.gff3.gz")],
    ...["--gene-table", data("cnv/annotation/genes.tsv.gz")],
    ...["--frequencies", data("exome/gnomad_common.grch37.vcf.gz")],
    "--clinvar",
    printed(
      "clinvar.grch37.vcf",
      `zcat "$1" | sed 's/CLINICAL_SIGNIFICANCE/CLNSIG/; s/REVIEW_STATUS/CLNREVSTAT/; s/ALL_TRAITS/CLNDN/'`,
      data("vcf/clinvar_2016.macarthur.genomewide.vcf.gz"),
    ),
  ]);

/** Eight sites are the panel's real submitters. For any other number its rows are dealt out. */
export function panelSites(sites: number) {
  const names = Array.from({ length: sites }, (_, site) => String(site));
  const members = roster(names);
  const panel = rows(gunzipSync(readFileSync(panelTable)).toString());
  const train = panel.filter((row) => row.split === "train");
  const submitters = [...new Set(train.map((row) => row.site))];
  const columns = ["chrom", "pos", "ref", "alt", "label"];
  names.forEach((name, site) => {
    const own = train.filter((row, at) =>
      sites === submitters.length ? row.site === submitters[site] : at % sites === site,
    );
    const lines = [columns, ...own.map((row) => columns.map((column) => row[column]))];
    members.file(`${name}.tsv`, lines.map((cells) => cells.join("\t") + "\n").join(""));
  });
  return { names, ...members };
}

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
