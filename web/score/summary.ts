import type { Summary } from "../../wasm/package/results.ts";
import { count, plural } from "../ui/index.ts";

export const scoredWords = (summary: Summary) =>
  `${count(summary.scored)} of ${plural(summary.alleles, "allele")} scored: ` +
  `${count(summary.damaging)} damaging, ${count(summary.uncertain)} uncertain, ` +
  `${count(summary.tolerated)} tolerated.`;

/** Why the rest were not scored. */
export const unscoredWords = ({ unscored, referenceBlocks }: Summary) => [
  ...unscored.map((kind) => `${count(kind.count)} unscored: ${kind.reason}.`),
  ...(referenceBlocks > 0
    ? [`${plural(referenceBlocks, "record")} without a variant, such as reference blocks.`]
    : []),
];
