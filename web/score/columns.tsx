// The core declares the columns. This only arranges the usual ones, and draws a few specially.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Column } from "../../wasm/package/columns.ts";
import type { Result } from "../../wasm/package/results.ts";
import type { View } from "../../worker/results.ts";
import { CallBadge, changeWords, consequenceWords, evidenceWords, geneWords } from "./words.tsx";
import { scoreText, valueWords, variantName } from "./words.tsx";

type Name = keyof Result;

export interface Drawn extends Column {
  /** Its class, which gives its width. */
  id: string;
  cell: (row: Result) => ComponentChildren;
}

/** For text that its column may cut short. */
const whole = (text: string) => <span title={text}>{text}</span>;

const first: Partial<Record<Name, Partial<Drawn>>> = {
  chrom: {
    id: "variant",
    title: "Variant",
    cell: (row) => <span title={variantName(row, 60)}>{variantName(row)}</span>,
  },
  gene: { cell: (row) => whole(geneWords(row)) },
  hgvs_p: { id: "change", title: "Change", cell: (row) => whole(changeWords(row)) },
  consequence: {
    cell: (row) =>
      row.consequence ? (
        whole(consequenceWords(row.consequence))
      ) : (
        <span class="muted">{whole(row.note ?? "")}</span>
      ),
  },
  score: { cell: (row) => scoreText(row.score) },
  likelihood_ratio: { id: "ratio", title: "LR" },
  call: {
    cell: (row) => (
      <span title={row.note ?? undefined}>
        <CallBadge call={row.call} />
      </span>
    ),
  },
};

const last: typeof first = {
  evidence: { cell: (row) => evidenceWords(row.evidence) },
  population_af: { id: "frequency" },
  genotype: {
    cell: (row) =>
      row.carried === "no" ? <s title="Not carried">{row.genotype}</s> : row.genotype,
  },
  depth: {},
  filter: {},
};

/** What those above, or the panel's head, already show. */
const merged: Name[] = ["pos", "ref", "alt", "other_genes", "carried", "note"];

/** Whether a column has no place of its own. */
export const isFurther = ({ name }: Column) =>
  !(name in first || name in last || merged.includes(name));

const inPanel: Name[] = ["confidence", "impact", "transcript", "hgvs_c", "model", "zygosity"];

/** The columns of a row that neither the table nor the panel draws in a way of its own. */
export const furtherFacts = (columns: Column[], row: Result) =>
  columns.filter(
    (one) => isFurther(one) && !inPanel.includes(one.name) && (row[one.name] ?? null) !== null,
  );

/** Where the user has chosen otherwise than the declaration. */
export const chosenColumns = signal<Partial<Record<Name, boolean>>>({});
export const isChosen = ({ name, inTable }: Column) => chosenColumns.value[name] ?? inTable;

export function tableColumns(columns: Column[], filled: View["filled"]): Drawn[] {
  const draw = (column: Column, how?: Partial<Drawn>): Drawn => ({
    ...column,
    id: how ? column.name : "further",
    cell: (row) => whole(valueWords(column, row)),
    ...how,
  });
  const arranged = (usual: typeof first) =>
    Object.entries(usual).flatMap(([wanted, how]) =>
      columns.filter(({ name }) => name === wanted).map((column) => draw(column, how)),
    );
  const further = columns.filter(
    (column) => isFurther(column) && filled[column.name] && isChosen(column),
  );
  return [
    ...arranged(first),
    ...further.map((column) => draw(column)),
    ...arranged(last).filter(({ name }) => filled[name]),
  ];
}

/** A value that leads elsewhere does so only when it is clicked, and does not say from where. */
export function Value({ column, row }: { column: Column; row: Result }) {
  const words = valueWords(column, row);
  if (!column.link) return <>{words}</>;
  return (
    <a href={column.link + encodeURIComponent(words)} target="_blank" rel="noreferrer">
      {words}
    </a>
  );
}
