// How a case reads on the screen and in its report.
import type { Column } from "../../wasm/package/columns.ts";
import type { Genotype, Inheritance, RankedAllele, TermMatch } from "../../wasm/package/ranking.ts";
import type { Result } from "../../wasm/package/results.ts";
import { furtherFacts, Value } from "../score/columns.tsx";
import { CallBadge, changeWords, consequenceWords, hgvsWords } from "../score/words.tsx";
import { numberText, scoreText, variantName } from "../score/words.tsx";
import { sentence } from "../ui/index.ts";
import { family } from "./state.ts";

export const inheritanceWords = (mode: Inheritance) =>
  sentence(mode.replace(/^([xy])_linked/, "$1-linked").replaceAll("_", " "));

/** An allele as a row, without what depends on the sample that the table shows. */
export const resultOf = (allele: RankedAllele, gene: string): Result => ({
  ...allele.result,
  ...{ gene, genotype: null, carried: null, depth: null, zygosity: null },
});

function genotypeWords({ sample, zygosity, depth, balance, doubt }: Genotype): string {
  const role = family.value.find((one) => one.sample === sample)?.role ?? "proband";
  const reads = [
    depth !== null && `${depth} reads`,
    balance && `${Math.round(100 * balance)}% variant`,
    doubt,
  ].filter(Boolean);
  const who = role === "sibling" || role === "relative" ? `${role} ${sample}` : role;
  // "Father absent" would be read as a missing sample.
  const state = { absent: "does not carry it", unknown: "has no genotype" }[zygosity] ?? zygosity;
  return `${sentence(who)} ${state}${reads.length > 0 ? ` (${reads.join(", ")})` : ""}`;
}

export function matchWords({ term, kind, sign, percent }: TermMatch): string {
  const as = sign && sign.id !== term.id ? `, as ${sign.name.toLowerCase()}` : "";
  const share = percent === null ? "" : ` (${percent}% of patients)`;
  return `${kind === "contradicted" ? "No " : ""}${term.name}${as}${share}`;
}

export const alleleName = (result: Result) =>
  (result.size ? changeWords(result) : hgvsWords(result)) || variantName(result, 12);

export function AlleleFacts(props: { allele: RankedAllele; gene: string; columns: Column[] }) {
  const result = resultOf(props.allele, props.gene);
  const known = furtherFacts(props.columns, result);
  const frequency = result.population_af;
  return (
    <>
      <p class="allele-facts">
        <span>{variantName(result, 12)}</span>
        <span>{consequenceWords(result.consequence) || result.note}</span>
        <span title={result.note ?? undefined}>
          {result.call && "Predicted"} <CallBadge call={result.call} /> {scoreText(result.score)}
        </span>
        <span>
          {frequency === null ? "Frequency not known" : `Frequency ${numberText(frequency)}`}
        </span>
        {known.map((column) => (
          <span key={column.name}>
            {column.title}: <Value column={column} row={result} />
          </span>
        ))}
      </p>
      <p class="muted">{props.allele.genotypes.map(genotypeWords).join("; ")}</p>
    </>
  );
}
