import { useState } from "preact/hooks";
import type { Query, View } from "../../worker/results.ts";
import { Field, Select } from "../ui/index.ts";
import { noFilters, query } from "./session.ts";
import { consequenceWords } from "./words.tsx";

const impacts = {
  HIGH: "High impact",
  MODERATE: "Moderate or high impact",
  LOW: "Low to high impact",
};
const calls = {
  "": "Any",
  damaging: "Damaging",
  uncertain: "Uncertain",
  tolerated: "Tolerated",
  unscored: "Unscored",
};
const genotypes = {
  carried: "Carried",
  heterozygous: "Heterozygous",
  homozygous: "Homo- or hemizygous",
  all: "Carried or not",
};

const consequenceName = (value: string) =>
  value in impacts ? impacts[value as keyof typeof impacts] : consequenceWords(value);

export const change = (part: Partial<Query>) => (query.value = { ...query.value, ...part });

export function describeFilters(filters: Query): string {
  const parts = [
    filters.genes.trim() && `genes ${filters.genes.trim()}`,
    consequenceName(filters.consequence).toLowerCase(),
    filters.call,
    filters.leastScore !== null && `score at least ${filters.leastScore}`,
    filters.mostFrequency !== null &&
      `population frequency at most ${filters.mostFrequency} or unknown`,
    filters.genotypes === "carried" && "carried or without a genotype",
    filters.genotypes.endsWith("zygous") && genotypes[filters.genotypes].toLowerCase(),
    filters.passedFilter && "passed the caller's filters",
  ];
  return parts.filter(Boolean).join("; ") || "all";
}

function Choice<Key extends "consequence" | "call" | "genotypes">(props: {
  label: string;
  of: Key;
  options: Record<string, string>;
}) {
  return (
    <Field label={props.label}>
      <Select
        value={query.value[props.of]}
        options={Object.entries(props.options)}
        onChange={(value) => change({ [props.of]: value })}
      />
    </Field>
  );
}

/** Takes 0.01, 0,01, 1e-2 or 1%. Anything else filters nothing, and says so. */
function Share({
  label,
  of,
  example,
  disabled,
}: {
  label: string;
  of: "leastScore" | "mostFrequency";
  example: string;
  disabled?: boolean;
}) {
  const [typed, setTyped] = useState(String(query.value[of] ?? ""));
  const read = (text: string) => {
    const value = Number(text.replace(",", ".").replace(/%\s*$/, "e-2").replace(/\s+/g, "") || NaN);
    return value >= 0 && value <= 1 ? value : null;
  };
  const wrong = /[^\s.,]/.test(typed) && read(typed) === null;
  return (
    <Field label={wrong ? "Ignored: use 0 to 1" : label}>
      <input
        class="share"
        inputMode="decimal"
        autocomplete="off"
        placeholder={example}
        disabled={disabled && !typed}
        value={typed}
        aria-invalid={wrong}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          change({ [of]: read(value) });
        }}
      />
    </Field>
  );
}

export function Filters({ view }: { view: View }) {
  const [resets, setResets] = useState(0);
  const terms = new Set([...Object.keys(impacts), ...view.terms, query.value.consequence]);
  const consequences = Object.fromEntries([...terms].map((term) => [term, consequenceName(term)]));
  return (
    <div class="row filters" role="search" key={resets}>
      <Field label="Gene or gene list">
        <input
          class="genes"
          autocomplete="off"
          spellcheck={false}
          placeholder="BRCA1, TP53"
          value={query.value.genes}
          onInput={({ currentTarget }) => change({ genes: currentTarget.value })}
        />
      </Field>
      <Choice
        label="Consequence"
        of="consequence"
        options={Object.assign({ "": "" }, consequences, { "": "Any" })}
      />
      <Choice label="Call" of="call" options={calls} />
      <Share label="Score at least" of="leastScore" example="0 to 1" />
      <Share
        label="Frequency at most"
        of="mostFrequency"
        example={view.hasFrequencies ? "such as 1%" : "None known"}
        disabled={!view.hasFrequencies}
      />
      <Choice label="Genotype" of="genotypes" options={genotypes} />
      <label class="row tick">
        <input
          type="checkbox"
          checked={query.value.passedFilter}
          onChange={({ currentTarget }) => change({ passedFilter: currentTarget.checked })}
        />
        Passed filters
      </label>
      <button
        class="quiet"
        onClick={() => {
          query.value = noFilters;
          setResets(resets + 1);
        }}
      >
        Reset
      </button>
    </div>
  );
}
