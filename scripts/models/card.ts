// The card of one class's models, in Markdown.
import type { Family, Recipe } from "./recipes.ts";
import { columnsOf, data, packPath, varfed } from "./workshop.ts";

type Calls = Record<"damaging" | "uncertain" | "tolerated", number>;

/** The held-out figures for one kind of variant, as `varfed train --report` writes them. */
export interface Subset {
  name: string;
  pathogenic: number;
  benign: number;
  auc?: number | null;
  intervals?: { auc?: [number, number] };
  calls: { pathogenic: Calls; benign: Calls };
}

export interface Trained {
  recipe: Recipe;
  path: string;
  subsets: Subset[];
}

/** An AUC from fewer rows of either label says more about chance than about the model. */
const leastRows = 10;

const count = (value: number) => value.toLocaleString("en");
const percent = (part: number, whole: number) =>
  whole === 0 ? "–" : `${((100 * part) / whole).toFixed(1)}%`;
const heading = (model: Trained) => `\`${model.recipe.level}\``;

function table(header: string[], rows: string[][]): string {
  const lines = [header, header.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** A row for each kind of variant, and a column for each model. */
function byKind(models: Trained[], cell: (subset: Subset) => string): string {
  const names = new Set(
    models.toReversed().flatMap((model) => model.subsets.map(({ name }) => name)),
  );
  const rows = [...names].map((name) => [
    name,
    ...models.map((model) => {
      const subset = model.subsets.find((candidate) => candidate.name === name);
      return subset ? cell(subset) : "–";
    }),
  ]);
  const filled = rows.filter((row) => row.slice(1).some((text) => text !== "–"));
  return table(["Variants", ...models.map(heading)], filled);
}

function auc(subset: Subset): string {
  if (subset.auc == null || Math.min(subset.pathogenic, subset.benign) < leastRows) return "–";
  const interval = subset.intervals?.auc?.map((end) => end.toFixed(2)).join("–");
  return subset.auc.toFixed(3) + (interval ? ` (${interval})` : "");
}

function callShares(subset: Subset, label: "pathogenic" | "benign"): string {
  const { damaging, tolerated } = subset.calls[label];
  if (damaging + tolerated === 0) return subset[label] === 0 ? "–" : "all uncertain";
  return `${percent(damaging, subset[label])} / ${percent(tolerated, subset[label])}`;
}

function callsOnPeople(family: Family, models: Trained[]): string {
  const people = {
    "NA12878, chromosome 20": "vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz",
    "The Corpas exome": "vcf/Corpas_exome.Pfeiffer_spiked.vcf.gz",
    "NA12878, copy-number calls": "vcf/callers/dragen_cnv.NA12878.vcf.gz",
  };
  const rows = Object.entries(people).flatMap(([person, file]) => {
    const results = models.map(({ recipe, path }) => {
      const scored = varfed("score", data(file), "--pack", packPath(recipe.pack), "--model", path);
      return columnsOf(scored, "call", "consequence").filter(([call]) => call !== ".");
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
  return table(["Called damaging", ...models.map(heading)], rows);
}

export function card(family: Family, models: Trained[], baseline: Trained): string {
  const settings = Object.entries(family.settings).map((setting) => `\`${setting.join("=")}\``);
  const levels = models.map((model) => [
    heading(model),
    model.recipe.needs,
    `\`${model.recipe.groups}\``,
  ]);
  return `# ${family.title}

**For research use.** \`./dev models\` writes this card. [The method and the limits common to all](../README.md) are part of it.

Boosted trees with ${settings.join(", ")}.

${table(["Model", "Needs", "[Feature groups](../../docs/features.md)"], levels)}

## Data

${family.source} Pathogenic / benign rows:

${byKind(models, (subset) => `${count(subset.pathogenic)} / ${count(subset.benign)}`)}

## Held-out AUC

With 95% intervals. The last column is the baseline: the same trees on ${baseline.recipe.level} alone.

${byKind([...models, baseline], auc)}

## Calibration

Held-out **pathogenic** variants called damaging / tolerated. The rest are uncertain.

${byKind(models, (subset) => callShares(subset, "pathogenic"))}

Held-out **benign** variants called damaging / tolerated.

${byKind(models, (subset) => callShares(subset, "benign"))}

## Calls on healthy people

Of the variants that each model has the data to score.

${callsOnPeople(family, models)}

## Limits

${family.limits}
`;
}
