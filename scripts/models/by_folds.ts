// Writes the missense model as five classifiers, each of which scores only the chromosomes that it
// never saw. research/run.sh starts its studies from it, so that no gene is known beforehand.
import { proteinChanges } from "./protein_changes.ts";
import { profileRecipe, settingsOf } from "./recipes.ts";
import { buildPacks } from "./sources.ts";
import { varfed } from "./workshop.ts";

const [, , output = "by-folds.vfmodel"] = process.argv;
varfed(
  ...["train", proteinChanges(buildPacks()), "--classes", "coding", "--loco", "--folds", "5"],
  ...["--groups", profileRecipe.groups, "--set", settingsOf(profileRecipe, "coding").join()],
  ...["-o", output],
);
