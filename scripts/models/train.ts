// Trains every bundled model and writes the cards. The same data gives the same bytes.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

import { card, type Subset, type Trained } from "./card.ts";
import { families, type Family, type Recipe } from "./recipes.ts";
import { data, packPath, prepare, varfed, work } from "./workshop.ts";

function train(family: Family, recipe: Recipe, path: string): Trained {
  console.error(`Training ${family.variantClass}/${recipe.level}`);
  const report = work("report.json");
  varfed(
    ...["train", ...recipe.data.map(data), "--pack", packPath(recipe.pack)],
    ...["--classes", family.variantClass, "--groups", recipe.groups, "--name", recipe.level],
    ...Object.entries(family.settings).flatMap((setting) => ["--set", setting.join("=")]),
    ...["--folds", "5", "--report", report, "-o", path],
  );
  const { subsets } = JSON.parse(readFileSync(report, "utf8")) as { subsets: Subset[] };
  return { recipe, path, subsets };
}

prepare();
const written = new Set<string>();
for (const family of families) {
  const models = family.recipes.map((recipe, place) => {
    const name = `${family.variantClass}-${String(place + 1)}-${recipe.level}.vfmodel`;
    written.add(name);
    return train(family, recipe, `models/${name}`);
  });
  const baseline = train(family, family.baseline, work("baseline.vfmodel"));
  writeFileSync(`models/cards/${family.variantClass}.md`, card(family, models, baseline));
}
for (const name of readdirSync("models")) {
  if (name.endsWith(".vfmodel") && !written.has(name)) rmSync(`models/${name}`);
}
