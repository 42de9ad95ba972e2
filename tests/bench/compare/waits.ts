// Everything else that a user of the command waits for, on all cores.
import { command, data, exomePack, realPack } from "../../support/command.ts";
import { generatedGenome, na12878, panelTable } from "./inputs.ts";
import { printed, race, seconds } from "./measure.ts";

const exome = data("vcf/Corpas_exome.Pfeiffer_spiked.vcf.gz");

const shuffled = () =>
  printed(
    "shuffled.vcf.gz",
    `{ zgrep '^#' "$1"; zgrep -v '^#' "$1" | shuf --random-source="$1"; } | bgzip`,
    na12878,
  );

/** A filter that gives a VCF's header, then its records so many times over. */
const repeated = (times: number) => `awk '/^#/ { print; next } { records[count++] = $0 }
  END { for (at = 0; at < ${times} * count; at++) print records[at % count] }'`;

const longGvcf = () =>
  printed(
    "blocks.g.vcf.gz",
    `${repeated(10_000)} "$1" | bgzip`,
    data("vcf/callers/deepvariant.NA12878_chr20.g.vcf"),
  );

/** The file's 100 samples ten times over, under new names, and its records a hundred times. */
const thousandSamples = () =>
  printed(
    "cohort.vcf.gz",
    String.raw`zcat "$1" | awk -F'\t' '/^##/ { print; next } { printf "%s", $0
      for (copy = 1; copy < 10; copy++) for (at = 10; at <= NF; at++)
        printf "\t%s%s", $at, /^#/ ? "_" copy : ""; print "" }' | ${repeated(100)} | bgzip`,
    data("vcf/1000G_100samples.chr20_exonic.vcf.gz"),
  );

/** Gives a VCF's records a child, a father and a mother, with generated genotypes. */
const trioOf = (vcf: string) =>
  printed(
    "trio.vcf.gz",
    String.raw`zcat "$1" | cut -f1-8 | awk -v OFS='\t' '
      function written(n) { return (n == 2 ? 1 : 0) "/" (n > 0 ? 1 : 0) ":30:60:" 30 - 15 * n "," 15 * n }
      /^##/ { print; next } /^#/ { print $0, "FORMAT", "child", "father", "mother"; next }
      { a = rand() < 0.5; b = rand() < 0.5
        print $0, "GT:DP:GQ:AD", written(a + b), written(a + (rand() < 0.5)), written(b + (rand() < 0.5)) }' | bgzip`,
    vcf,
  );

/** ClinVar's genomic names or its rsIDs, in an order that no cache favours. */
const namesFrom = (key: string, prefix = "") =>
  printed(
    `${key}.txt`,
    `zgrep -oP ';${key}=\\K[^;|]+' "$1" | sed 's/^/${prefix}/' | shuf --random-source="$1"`,
    data("exome/clinvar_2020.two_stars.grch38.vcf.gz"),
  );

export async function waits(): Promise<[string, number][]> {
  const score = (input: string, pack = realPack()) => ["score", input, "--pack", pack];
  const genome = generatedGenome();
  const tenth = printed(
    "tenth.vcf.gz",
    `zcat "$1" | awk '/^#/ || NR % 10 == 0' | bgzip`,
    genome.vcf,
  );
  const ped = printed(
    "trio.ped",
    "echo f child father mother 0 2; echo f father 0 0 1 1; echo f mother 0 0 2 1",
  );
  const jobs: [string, string[], string?][] = [
    ["One variant", score(printed("one.txt", "echo 20-61098-C-T"))],
    ["An exome", score(exome)],
    ["A gVCF of 2.3 million lines", score(longGvcf())],
    ["VEP's annotations, no pack", ["score", data("vcf/vep109_refseq.clinvar2023_BRCA1.vcf.gz")]],
    ["1,000 samples, 35,000 alleles", score(thousandSamples())],
    ["NA12878", score(na12878)],
    ["… shuffled", score(shuffled())],
    ["… to bgzip VCF", score(na12878), "out.vcf.gz"],
    ["gnomAD's 168,372 deletions", score(data("cnv/gnomad_deletions.grch37.tsv.gz"))],
    ["ClinVar's 75,000 HGVS names, shuffled", score(namesFrom("CLNHGVS"), exomePack())],
    ["… and their rsIDs", score(namesFrom("RS", "rs"), exomePack())],
    [
      "An exome, ranked",
      ["rank", data("exome/NA19240.exome.vcf.gz"), "--pack", exomePack(), "--hpo", "HP:0001250"],
    ],
    [
      "One variant, with a lab's sheet of 136,000 rows",
      [
        ...score(printed("name.txt", "echo TP53 R175H"), exomePack()),
        ...["--lab", data("protein/clinvar_2025_missense.grch38.tsv.gz")],
      ],
    ],
    ["A generated genome", score(genome.vcf, genome.pack)],
    ["… every tenth variant", score(tenth, genome.pack)],
    [
      "… as a trio, ranked",
      ["rank", trioOf(genome.vcf), "--pack", genome.pack, "--ped", ped, "--hpo", "HP:0001250"],
    ],
    [
      "Training on the panel, cross-validated",
      ["train", panelTable, "--pack", realPack()],
      "out.vfmodel",
    ],
    [
      "Building the GRCh37 test pack",
      [
        "pack",
        "build",
        "--genome",
        data("grch37/genome.fa.gz"),
        "--genes",
        data("grch37/genes.gff3.gz"),
      ],
      "out.vfpack",
    ],
  ];
  const times = await race(
    3,
    ...jobs.map(
      ([, args, out]) =>
        () =>
          seconds(command, args, out ?? "out.tsv"),
    ),
  );
  return jobs.map(([name], place) => [name, times[place] ?? NaN]);
}
