// What each bundled model is trained on, and how. The settings were chosen on the odd autosomes.
export type PackName = "genes" | "phylop" | "refseq";

export interface Recipe {
  /** What results call it, after its class. */
  level: string;
  needs: string;
  groups: string;
  pack: PackName;
  data: string[];
}

export interface Family {
  variantClass: "coding" | "noncoding" | "indel" | "deletion";
  title: string;
  settings: Record<string, number | boolean>;
  /** Richest first, which is the order in which the scorer tries them. */
  recipes: Recipe[];
  baseline: Recipe;
  source: string;
  limits: string;
}

/** Made from gnomAD's deletions by train.ts; every other name is a file under $VARFED_DATA. */
export const commonDeletions = "common-deletions.tsv";

const clinvar2016 = "vcf/clinvar_2016.macarthur.genomewide.vcf.gz";
const snvs = ["snv/clinvar_panel.grch37.tsv.gz", clinvar2016];
export const phylopTable = "snv/clinvar_phylop100.grch37.tsv.gz";
const deletions = [
  "cnv/clinvar_losses.grch37.tsv.gz",
  "cnv/authors_deletions.grch37.tsv.gz",
  commonDeletions,
];

const level = (name: string, needs: string, data: string[]): Recipe => ({
  level: name,
  needs,
  groups: name,
  pack: name === "phylop" ? "phylop" : "genes",
  data,
});

const smallVariantLevels = (data: string[]) => [
  level("constraint", "a pack with `pli`, `loeuf` and `pnull`", data),
  level("sequence", "a pack", data),
  level("annotations", "CSQ, ANN or BCSQ", data),
];

const snvFamily = {
  recipes: [
    level("phylop", "a pack with constraint and a `phyloP100` value at the site", [phylopTable]),
    ...smallVariantLevels(snvs),
  ],
  baseline: level("consequence", "", snvs),
  source:
    "Every row is from ClinVar's 2016 and 2021 releases, in about 800 disease genes and on " +
    "chromosome 20, so a ClinVar variant in those genes was probably trained on. `phylop` has " +
    "only the 2021 rows that came with a phyloP value: its figures are on other, fewer rows " +
    "than the rest, and cannot be compared with theirs.",
};

const deletionLevel = (name: string, needs: string, groups: string[]): Recipe => ({
  level: name,
  needs,
  groups: groups.map((group) => `deletion_${group}`).join(),
  // Exons are needed genome-wide, and only the RefSeq table has them.
  pack: groups.includes("coding") || groups.includes("exonic") ? "refseq" : "genes",
  data: deletions,
});

export const families: Family[] = [
  {
    ...snvFamily,
    variantClass: "coding",
    title: "Coding SNVs",
    // Random thresholds keep the trees from learning each gene by heart.
    settings: { trees: 200, depth: 6, learning_rate: 0.08, random_thresholds: true },
    limits:
      "Part of the missense AUC comes from telling genes and domains apart, such as collagens " +
      "from titin; within one gene it is lower. The models see no protein structure, and no " +
      "conservation but phyloP at the site.",
  },
  {
    ...snvFamily,
    variantClass: "noncoding",
    title: "Non-coding SNVs",
    settings: { trees: 100, depth: 5, learning_rate: 0.12 },
    limits:
      "Nearly all known pathogenic non-coding variants lie at splice sites, so that is what these " +
      "models find. They know nothing of enhancers, and little of promoters or deep introns.",
  },
  {
    variantClass: "indel",
    title: "Small indels and substitutions of several bases",
    settings: { trees: 100, depth: 4, learning_rate: 0.12 },
    recipes: smallVariantLevels([clinvar2016]),
    baseline: level("consequence", "", [clinvar2016]),
    source:
      "Every row is from ClinVar's 2016 release, in about 800 disease genes and on chromosome " +
      "20, so a ClinVar variant of that age in those genes was probably trained on.",
    limits:
      "Few indels are labelled benign, and hardly any frameshifts, so the models cannot tell a " +
      "harmless frameshift from a harmful one, and in-frame changes are thinly tested.",
  },
  {
    variantClass: "deletion",
    title: "Deletions of 50 bases or more",
    settings: { trees: 150, depth: 5, learning_rate: 0.08 },
    recipes: [
      deletionLevel("constraint", "a pack with `pli` and `loeuf`", [
        "genes",
        "coding",
        "constraint",
      ]),
      deletionLevel("constraint-no-exons", "the same, where a gene has no transcript", [
        "genes",
        "constraint",
      ]),
      deletionLevel("genes", "a pack", ["genes", "coding"]),
      deletionLevel("genes-no-exons", "a pack, where a gene has no transcript", ["genes"]),
    ],
    baseline: deletionLevel("exonic bases", "", ["exonic"]),
    source:
      "ClinVar's copy-number losses; the length-matched deletions of the federated paper's " +
      "authors, whose pathogenic ones are also from ClinVar; and, as benign, gnomAD-SV 2.1's " +
      "deletions with a frequency of 1% or more. A deletion in ClinVar was probably trained on.",
    limits:
      "Length alone nearly separates the labels, so read the size bands, not the total. The " +
      "models do not see zygosity or the patient's sex.",
  },
];
