// The card of one class's models, in Markdown.
import { type Recipe, settingsOf, type VariantClass } from "./recipes.ts";
import { columnsOf, data, markdownTable, type Subset, varfed } from "./workshop.ts";

export interface Trained {
  recipe: Recipe;
  path: string;
  pack?: string;
  subsets: Subset[];
}

interface Family {
  variantClass: VariantClass;
  /** The class as reports and results spell it. */
  name: string;
  title: string;
  source: string;
  limits: string;
}

const snvSource =
  "Every row is from ClinVar's 2016 or 2021 release, in about 800 disease genes or on " +
  "chromosome 20, so a variant that ClinVar had classified there by 2021 was probably trained on.";

export const families: Family[] = [
  {
    variantClass: "coding",
    name: "coding",
    title: "Other coding SNVs",
    source: snvSource,
    limits:
      "These models score a missense variant only where [the profile model](missense.md) does not: " +
      "at a residue without a profile, or where the change weakens a splice site. They see no " +
      "conservation, and part of their missense AUC comes from telling genes apart.",
  },
  {
    variantClass: "noncoding",
    name: "non-coding",
    title: "Non-coding SNVs",
    source:
      `${snvSource} Only the rows counted as corrected have a phyloP value that \`phylop\` uses. ` +
      "With a whole-genome pack nearly every site has one, so those rows show what phyloP adds.",
    limits:
      "Nearly all known pathogenic non-coding variants lie at splice sites, so that is what these " +
      "models find. They know nothing of enhancers, and little of promoters or deep introns. The " +
      "pathogenic RNA-gene rows are in TERC and RMRP.",
  },
  {
    variantClass: "indel",
    name: "indel",
    title: "Small indels and substitutions of several bases",
    source:
      "The rows are from ClinVar's 2016 release, in about 800 disease genes or on chromosome " +
      "20, so a variant that ClinVar had classified there by then was probably trained on. " +
      "About 500 benign rows are **generated**, so that indels far from proteins score low: all " +
      "but five of the promoter and intergenic ones, and all in RNA genes and their introns. They " +
      "are easy, and flatter the total.",
    limits:
      "Few indels are labelled benign, and hardly any frameshifts, so the models cannot tell a " +
      "harmless frameshift from a harmful one. They score an in-frame change only where " +
      "[the profile model](missense.md) does not.",
  },
  {
    variantClass: "deletion",
    name: "deletion",
    title: "Deletions of 50 bases or more",
    source:
      "ClinVar's copy-number losses; the length-matched deletions of the federated paper's " +
      "authors, whose pathogenic ones are also from ClinVar; and, as benign, gnomAD-SV 2.1's " +
      "deletions with a frequency of 1% or more. A deletion in ClinVar was probably trained on.",
    limits:
      "Length alone nearly separates the labels, so read the size bands, not the total. Benign " +
      "deletions under 10 kb come from population sequencing and seldom touch an exon, which " +
      "flatters those bands. The models do not see zygosity or the patient's sex.",
  },
];

/** An AUC from fewer rows of either label says more about chance than about the model. */
const leastRows = 10;

export const count = (value: number) => value.toLocaleString("en");
export const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(1)}%`;
const heading = (model: Trained) => `\`${model.recipe.level}\``;

/** A row for each kind of variant, and a column for each model. */
export function byKind(
  classes: string[],
  models: Trained[],
  cell: (subset: Subset) => string,
): string {
  const all = models.flatMap((model) => model.subsets);
  const names = new Set(
    all.filter((subset) => classes.includes(subset.class)).map(({ name }) => name),
  );
  const rows = [...names].map((name) => [
    name.replace(`${classes.join()}, `, ""),
    ...models.map((model) => {
      const subset = model.subsets.find((candidate) => candidate.name === name);
      return subset ? cell(subset) : "–";
    }),
  ]);
  const filled = rows.filter((row) => row.slice(1).some((text) => text !== "–"));
  return markdownTable(["Variants", ...models.map(heading)], filled);
}

function auc(subset: Subset): string {
  if (subset.auc === null || Math.min(subset.pathogenic, subset.benign) < leastRows) return "–";
  const interval = subset.intervals.auc.map((end) => end.toFixed(2)).join("–");
  return `${subset.auc.toFixed(3)} (${interval})`;
}

export function callShares(subset: Subset, label: "pathogenic" | "benign"): string {
  const { damaging, tolerated } = subset.calls[label];
  if (damaging + tolerated === 0) return subset[label] === 0 ? "–" : "all uncertain";
  return `${percent(damaging, subset[label])} / ${percent(tolerated, subset[label])}`;
}

const people = {
  "NA12878, chromosome 20": "vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz",
  "The Corpas exome": "vcf/Corpas_exome.Pfeiffer_spiked.vcf.gz",
  "NA12878, copy-number calls": "vcf/callers/dragen_cnv.NA12878.vcf.gz",
};

function callsOnPeople(family: Family, models: Trained[]): string {
  const rows = Object.entries(people).flatMap(([person, file]) => {
    const results = models.map(({ pack = "", path }) => {
      const scored = varfed("score", data(file), "--pack", pack, "--model", path);
      return columnsOf(scored, "call", "consequence", "model").filter(([, , submodel]) =>
        submodel?.startsWith(`${family.name}/`),
      );
    });
    const row = (name: string, consequence: string) => [
      name,
      ...results.map((all) => {
        const calls = all.filter(([, terms]) => terms?.includes(consequence));
        const damaging = calls.filter(([call]) => call === "damaging").length;
        return `${count(damaging)} of ${count(calls.length)}`;
      }),
    ];
    if (results.every((all) => all.length === 0)) return [];
    const missense = family.variantClass === "coding" ? [row("… its missense", "missense")] : [];
    return [row(person, ""), ...missense];
  });
  return markdownTable(["Called damaging", ...models.map(heading)], rows);
}

export function card(family: Family, models: Trained[], baselines: Trained[]): string {
  const levels = models.map((model) => [
    heading(model),
    model.recipe.needs,
    `\`${model.recipe.groups.replaceAll(",", "`, `")}\``,
    settingsOf(model.recipe, family.variantClass).join(", "),
  ]);
  const rowCounts = (subset: Subset) => `${count(subset.pathogenic)} / ${count(subset.benign)}`;
  return `# ${family.title}

**For research use.** \`./dev models\` writes this card. Read it with
[the method, and the limits of ancestry and of transfer between builds](../README.md).

${markdownTable(["Model", "Needs", "[Feature groups](../../research/features.md)", "Boosted trees"], levels)}

## Data

${family.source}

Pathogenic / benign rows:

${byKind([family.name], models.slice(0, 1), rowCounts)}

## Held-out AUC

From five folds of whole chromosomes, with 95% intervals. The last column is the baseline, trees on
that alone. Within a kind it knows next to nothing, and falls under 0.5 because a fold with more
pathogenic rows is scored by trees that saw fewer.

${byKind([family.name], [...models, ...baselines], auc)}

## Calibration

The thresholds were fitted to these same held-out scores. **Pathogenic** variants called damaging /
tolerated; the rest are uncertain:

${byKind([family.name], models, (subset) => callShares(subset, "pathogenic"))}

**Benign** variants called damaging / tolerated:

${byKind([family.name], models, (subset) => callShares(subset, "benign"))}

## Calls on healthy people

Of the variants that each model has the data to score. Neither person's variants were trained on
as such, though ClinVar and gnomAD list some of them. The exome has one artificial pathogenic variant.

${callsOnPeople(family, models)}

## Limits

${family.limits}
`;
}
