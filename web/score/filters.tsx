import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Column } from "../../wasm/package/columns.ts";
import type { Condition, Query, View } from "../../worker/results.ts";
import { Field, Select, sentence, Tick } from "../ui/index.ts";
import { chosenColumns, isChosen, isFurther } from "./columns.tsx";
import { noFilters, query } from "./session.ts";
import { consequenceWords } from "./words.tsx";

/** One entry of a list, and the part of a query that it stands for. */
interface Choice {
  text: string;
  where: Query["where"];
  hideUncarried?: boolean;
}

const impacts: Choice[] = [
  { text: "High impact", where: { impact: { anyOf: ["HIGH"] } } },
  { text: "Moderate or high impact", where: { impact: { anyOf: ["MODERATE", "HIGH"] } } },
  { text: "Low to high impact", where: { impact: { anyOf: ["LOW", "MODERATE", "HIGH"] } } },
];
const genotypes: Record<string, Choice> = {
  carried: { text: "Carried", where: {}, hideUncarried: true },
  heterozygous: { text: "Heterozygous", where: { zygosity: { anyOf: ["heterozygous"] } } },
  homozygous: {
    text: "Homo- or hemizygous",
    where: { zygosity: { anyOf: ["homozygous", "hemizygous"] } },
  },
  all: { text: "Carried or not", where: {}, hideUncarried: false },
};
const passed: Condition = { anyOf: ["PASS", ""] };
/** These are always in view. Other columns' filters are under a fold. */
const usual = ["consequence", "call", "score", "population_af", "clinvar"];

export const change = (part: Partial<Query>) => (query.value = { ...query.value, ...part });
const changeWhere = (part: Query["where"]) => change({ where: { ...query.value.where, ...part } });

const wordOf = (name: string, word: string) =>
  word ? consequenceWords(word) : name === "call" ? "unscored" : "none";

export function describeFilters({ genes, where, hideUncarried }: Query, columns: Column[]): string {
  const conditions = columns.map(({ name, title }) => {
    const { anyOf, least, most, holds } = where[name] ?? {};
    const words = anyOf?.map((word) => wordOf(name, word)).join(" or ");
    const parts = [
      words,
      least !== undefined && `at least ${least}`,
      most !== undefined && `at most ${most} or unknown`,
      holds && `with "${holds}"`,
    ].filter(Boolean);
    return parts.length > 0 && `${title.toLowerCase()} ${parts.join(", ")}`;
  });
  const carried = hideUncarried && !where.zygosity && "carried or without a genotype";
  const parts = [genes.trim() && `genes ${genes.trim()}`, ...conditions, carried];
  return parts.filter(Boolean).join("; ") || "all";
}

function Choices({ label, choices }: { label: string; choices: Record<string, Choice> }) {
  const names = Object.values(choices).flatMap(({ where }) => Object.keys(where));
  const others = Object.fromEntries(names.map((name) => [name, undefined]));
  const applied = ({ where, hideUncarried = query.value.hideUncarried }: Choice): Query => ({
    ...query.value,
    where: { ...query.value.where, ...others, ...where },
    hideUncarried,
  });
  const entries = Object.entries(choices);
  const now = JSON.stringify(query.value);
  const [chosen = ""] = entries.find(([, choice]) => JSON.stringify(applied(choice)) === now) ?? [];
  return (
    <Field label={label}>
      <Select
        value={chosen}
        options={entries.map(([value, { text }]) => [value, text])}
        onChange={(value) => choices[value] && change(applied(choices[value]))}
      />
    </Field>
  );
}

function choicesOf({ name }: Column, { filled }: View): Record<string, Choice> {
  const choice = (word: string): [string, Choice] => [
    word || wordOf(name, word),
    { text: sentence(wordOf(name, word)), where: { [name]: { anyOf: [word] } } },
  ];
  const words = new Set([...(filled[name] ?? []), ...(query.value.where[name]?.anyOf ?? []), ""]);
  const byImpact = impacts.map(
    (impact) => [impact.where.impact?.anyOf?.[0] ?? "", impact] as const,
  );
  return Object.fromEntries([
    ["", { text: "Any", where: {} }],
    ...(name === "consequence" ? byImpact : []),
    ...[...words].map(choice),
  ]);
}

/** A share may be 0.01, 0,01, 1e-2 or 1%. Anything else filters nothing, and says so. */
function Typed({ column, isFilled }: { column: Column; isFilled: boolean }) {
  const { name, title, filter, integer } = column;
  const part = filter === "least" || filter === "most" ? filter : "holds";
  const [typed, setTyped] = useState(String(query.value.where[name]?.[part] ?? ""));
  const read = (text: string) => {
    if (part === "holds") return text.trim() || undefined;
    const digits = text.replace(",", integer ? "" : ".").replace(/%\s*$/, "e-2");
    const value = Number(digits.replace(/\s+/g, "") || NaN);
    return value >= 0 && (integer || value <= 1) ? value : undefined;
  };
  const wrong = /[^\s.,]/.test(typed) && read(typed) === undefined;
  const label = `${title} ${{ least: "at least", most: "at most", holds: "contains" }[part]}`;
  const example = integer ? "" : { least: "0 to 1", most: "such as 1%", holds: "" }[part];
  return (
    <Field label={wrong ? `Ignored: use ${integer ? "a number" : "0 to 1"}` : label}>
      <input
        class="share"
        inputMode={part === "holds" ? "text" : "decimal"}
        autocomplete="off"
        placeholder={isFilled ? example : "None known"}
        disabled={!isFilled && !typed}
        value={typed}
        aria-invalid={wrong}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          changeWhere({ [name]: read(value) === undefined ? undefined : { [part]: read(value) } });
        }}
      />
    </Field>
  );
}

function More({ columns, view, children }: Shown & { children: ComponentChildren }) {
  return (
    <div class="more">
      <div class="row">{children}</div>
      <fieldset class="row">
        <legend>More columns</legend>
        {columns
          .filter((column) => isFurther(column) && view.filled[column.name])
          .map((column) => (
            <Tick
              key={column.name}
              label={column.title}
              checked={isChosen(column)}
              onChange={(on) =>
                (chosenColumns.value = { ...chosenColumns.value, [column.name]: on })
              }
            />
          ))}
      </fieldset>
    </div>
  );
}

type Shown = { columns: Column[]; view: View };

export function Filters({ columns, view }: Shown) {
  const [resets, setResets] = useState(0);
  const [open, setOpen] = useState(false);
  const filter = (column: Column) =>
    column.filter === "choice" ? (
      <Choices key={column.name} label={column.title} choices={choicesOf(column, view)} />
    ) : (
      <Typed key={column.name} column={column} isFilled={column.name in view.filled} />
    );
  const { where } = query.value;
  const isOffered = ({ name }: Column) => view.filled[name] ?? where[name];
  const others = columns.filter(
    (column) => column.filter !== "none" && !usual.includes(column.name) && isOffered(column),
  );
  const inUse = others.filter(({ name }) => where[name]).length;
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
      {usual
        .flatMap((wanted) => columns.filter(({ name }) => name === wanted))
        .filter((column) => !isFurther(column) || isOffered(column))
        .map(filter)}
      <Choices label="Genotype" choices={genotypes} />
      <Tick
        label="Passed filters"
        checked={where.filter !== undefined}
        onChange={(on) => changeWhere({ filter: on ? passed : undefined })}
      />
      <button class="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
        More{inUse > 0 && ` (${inUse} in use)`}
      </button>
      <button
        class="quiet"
        onClick={() => {
          query.value = noFilters;
          setResets(resets + 1);
        }}
      >
        Reset
      </button>
      {open && (
        <More columns={columns} view={view}>
          {others.map(filter)}
        </More>
      )}
    </div>
  );
}
