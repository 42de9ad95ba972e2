// Trains every bundled model and writes the cards. The same data gives the same bytes.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

import { card, families, type Trained } from "./card.ts";
import { missenseCard } from "./missense_card.ts";
import { proteinChanges } from "./protein_changes.ts";
import { baselines, profileRecipe, type Recipe, recipes, settingsOf } from "./recipes.ts";
import { buildPacks, deletions, smallVariants } from "./sources.ts";
import { subsetsOf, varfed, work } from "./workshop.ts";

const packs = buildPacks();
const tables = { protein: proteinChanges(packs), small: smallVariants(packs), large: deletions() };

function optionsOf(recipe: Recipe): string[] {
  const settings = recipe.classes.flatMap((variantClass) =>
    settingsOf(recipe, variantClass).map((setting) => `${variantClass}:${setting}`),
  );
  const rows = recipe.classes.includes("deletion") ? tables.large : [tables.small];
  return [
    ...(recipe.pack ? [...rows, "--pack", packs[recipe.pack]] : [tables.protein]),
    ...["--classes", recipe.classes.join(), "--groups", recipe.groups, "--set", settings.join()],
    ...(recipe.addOn ? ["--add-on", recipe.addOn] : []),
  ];
}

function train(recipe: Recipe, path: string): Trained {
  console.error(`Training ${recipe.level}`);
  const report = work(`${recipe.level}.json`);
  const offsets = recipe === profileRecipe ? ["--gene-offsets"] : [];
  varfed(
    "train",
    ...optionsOf(recipe),
    ...offsets,
    "--name",
    recipe.level,
    "--report",
    report,
    "-o",
    path,
  );
  const subsets = subsetsOf(readFileSync(report, "utf8"));
  return { recipe, path, pack: recipe.pack && packs[recipe.pack], subsets };
}

const models = recipes.map((recipe, place) =>
  train(recipe, `models/${String(place + 1)}-${recipe.level}.vfmodel`),
);
for (const path of readdirSync("models").map((name) => `models/${name}`)) {
  if (path.endsWith(".vfmodel") && !models.some((model) => model.path === path)) rmSync(path);
}

const plain = baselines.map((recipe) => train(recipe, work("baseline.vfmodel")));
for (const family of families) {
  const serves = ({ recipe }: Trained) =>
    recipe !== profileRecipe && recipe.classes.includes(family.variantClass);
  const text = card(family, models.filter(serves), plain.filter(serves));
  writeFileSync(`models/cards/${family.variantClass}.md`, text);
}

for (const model of models.filter(({ recipe }) => recipe === profileRecipe)) {
  const predictions = work("held-out.tsv");
  varfed("evaluate", ...optionsOf(model.recipe), "--folds", "5", "--predictions", predictions);
  writeFileSync("models/cards/missense.md", missenseCard(model, predictions, packs.exome));
}
