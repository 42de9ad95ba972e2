import type { Summary } from "../../wasm/package/results.ts";
import type { GeneCheck } from "../../worker/results.ts";
import { count, plural } from "../ui/index.ts";

export const scoredWords = (summary: Summary) =>
  `${count(summary.scored)} of ${plural(summary.alleles, "allele")} scored: ` +
  `${count(summary.damaging)} damaging, ${count(summary.uncertain)} uncertain, ` +
  `${count(summary.tolerated)} tolerated.`;

/** Tells a true negative from a gene that was not searched, and both from a mistyped symbol. */
export function geneCheckWords(genes: GeneCheck, hasPack: boolean): string[] {
  const say = (before: string, symbols: string[], after: string) =>
    symbols.length > 0 ? [`${before} ${symbols.join(", ")}${after}`] : [];
  return [
    ...say("The pack has no gene called", genes.unknown, ": check the symbol."),
    ...say("The pack cannot analyse all of", genes.notAnalysed, ", so a variant may be missed."),
    ...(hasPack
      ? say("The file has no variant in", genes.withoutVariants, ".")
      : say("No annotation names", genes.withoutVariants, ". It takes a pack to tell why.")),
  ];
}

/** Why the rest were not scored. */
export const unscoredWords = ({ unscored, referenceBlocks }: Summary) => [
  ...unscored.map((kind) => `${count(kind.count)} unscored: ${kind.reason}.`),
  ...(referenceBlocks > 0
    ? [`${plural(referenceBlocks, "record")} without a variant, such as reference blocks.`]
    : []),
];
