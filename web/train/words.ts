import type { Figure, Subset } from "../../worker/training.ts";
import { className, sentence } from "../ui/index.ts";

export const figure = (value?: Figure) => value?.toFixed(3) ?? "–";

export const percent = (share: number) => `${Math.round(100 * share)}%`;

/** The rows of a class whose consequence alone says little; see is_hard in the core. */
export const hardRows: Record<string, string | undefined> = {
  coding: "Missense",
  "non-coding": "Not ±1,2 splice sites",
};

/** Under its class's heading. */
export function kindName(subset: Subset): string {
  if (subset.kind === "all") return className(subset.class);
  return subset.kind === "hard" ? (hardRows[subset.class] ?? subset.name) : sentence(subset.kind);
}

export const subsetName = (subset: Subset) =>
  subset.kind === "all"
    ? kindName(subset)
    : `${className(subset.class)}: ${kindName(subset).toLowerCase()}`;
