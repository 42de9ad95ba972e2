// What each bundled model is trained on, and how. models/README.md says how the settings were chosen.
import type { Packs } from "./sources.ts";

export type VariantClass = "coding" | "noncoding" | "indel" | "deletion";
type Settings = Record<string, number | boolean>;

/** One run of `varfed train`, and so one file, with a submodel for each class. */
export interface Recipe {
  /** What results call it, after its class. */
  level: string;
  needs: string;
  groups: string;
  /** Without one, it is trained on the protein changes. */
  pack?: keyof Packs;
  classes: VariantClass[];
  addOn?: string;
  /** In place of a class's usual ones. */
  settings?: Partial<Record<VariantClass, Settings>>;
}

/** Every tree is scoring time, and missense variants, which need most, have the profile model. */
export const settings: Record<VariantClass, Settings> = {
  coding: { trees: 150, depth: 6, learning_rate: 0.15, random_thresholds: true },
  noncoding: { trees: 40, depth: 4, learning_rate: 0.25, column_share: 0.6 },
  indel: {
    trees: 60,
    depth: 4,
    learning_rate: 0.2,
    column_share: 0.6,
    l2: 5,
    random_thresholds: true,
  },
  deletion: { trees: 150, depth: 5, learning_rate: 0.08 },
};

const forAll = (all: Settings) => ({ coding: all, noncoding: all, indel: all });

/** The profile model's features and settings were chosen by their accuracy on these. */
export const tuningChromosomes = ["2", "6", "10", "14", "18", "22"];

export const profileRecipe: Recipe = {
  level: "profile",
  needs: "a residue that has a profile",
  groups: "residue_change,substitution,profile",
  classes: ["coding", "indel"],
  settings: {
    coding: { trees: 400, depth: 6, learning_rate: 0.08 },
    indel: { trees: 100, depth: 3, learning_rate: 0.08, l2: 5, random_thresholds: true },
  },
};

const small = (level: string, needs: string, more: Partial<Recipe> = {}): Recipe => ({
  level,
  needs,
  groups: level,
  pack: "genes",
  classes: ["coding", "noncoding", "indel"],
  ...more,
});

const large = (level: string, needs: string, groups: string[]): Recipe => ({
  level,
  needs,
  groups: groups.map((group) => `deletion_${group}`).join(),
  pack: groups.includes("coding") || groups.includes("exonic") ? "refseq" : "genes",
  classes: ["deletion"],
});

/** Richest first, which is the order in which the scorer tries them. */
export const recipes: Recipe[] = [
  profileRecipe,
  small("phylop", "a pack with constraint, and a `phyloP100` value at the site", {
    pack: "phylop",
    classes: ["noncoding"],
    addOn: "phyloP100",
  }),
  small("constraint", "a pack with `pli`, `loeuf` and `pnull`", {
    classes: ["noncoding", "indel"],
  }),
  small("sequence", "a pack"),
  small("annotations", "`CSQ`, `ANN` or `BCSQ`", {
    settings: forAll({ trees: 100, depth: 5, learning_rate: 0.12, column_share: 0.5 }),
  }),
  large("constrained-genes", "a pack with `pli` and `loeuf`", ["genes", "coding", "constraint"]),
  large("constrained-genes-no-exons", "the same, where a gene has no transcript", [
    "genes",
    "constraint",
  ]),
  large("genes", "a pack", ["genes", "coding"]),
  large("genes-no-exons", "a pack, where a gene has no transcript", ["genes"]),
];

/** For comparison on the cards, and not bundled. */
export const baselines: Recipe[] = [
  small("consequence", "", {
    settings: forAll({ trees: 30, depth: 4, learning_rate: 0.3, column_share: 1 }),
  }),
  large("exonic bases", "", ["exonic"]),
];

export const settingsOf = (recipe: Recipe, variantClass: VariantClass) =>
  Object.entries(recipe.settings?.[variantClass] ?? settings[variantClass]).map((setting) =>
    setting.join("="),
  );
