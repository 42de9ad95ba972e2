import type { ComponentChildren } from "preact";
import type { Order, Row } from "../../worker/results.ts";
import {
  CallBadge,
  consequenceWords,
  evidenceWords,
  geneWords,
  scoreText,
  threeDigits,
  variantName,
} from "./words.tsx";

interface Column {
  title: string;
  /** What a short title stands for. */
  hint?: string;
  /** Its class, which gives its width. */
  id: string;
  order?: Order;
  /** Whether its order, unless reversed, starts with the greatest. */
  falls?: boolean;
  cell: (row: Row) => ComponentChildren;
}

/** For text that its column may cut short. */
const whole = (text: string) => <span title={text}>{text}</span>;

export const columns: Column[] = [
  { title: "Variant", id: "variant", order: "place", cell: (row) => variantName(row) },
  { title: "Gene", id: "gene", order: "gene", cell: (row) => whole(geneWords(row.gene)) },
  { title: "Change", id: "change", cell: (row) => whole(row.change) },
  {
    title: "Consequence",
    id: "consequence",
    order: "consequence",
    falls: true,
    cell: (row) =>
      row.consequence ? (
        whole(consequenceWords(row.consequence))
      ) : (
        <span class="muted">{whole(row.note)}</span>
      ),
  },
  { title: "Score", id: "score", order: "score", falls: true, cell: (row) => scoreText(row.score) },
  {
    title: "LR",
    hint: "Likelihood ratio: how much commoner such a score is among pathogenic variants than benign ones",
    id: "ratio",
    order: "suspicion",
    falls: true,
    cell: (row) => threeDigits(row.ratio),
  },
  {
    title: "Call",
    id: "call",
    cell: (row) => (
      <span title={row.note}>
        <CallBadge call={row.call} />
      </span>
    ),
  },
  { title: "Evidence", id: "evidence", cell: (row) => evidenceWords(row.evidence) },
  {
    title: "Frequency",
    id: "frequency",
    order: "frequency",
    cell: (row) => threeDigits(row.frequency),
  },
  {
    title: "Genotype",
    id: "genotype",
    order: "genotype",
    cell: (row) => (row.carried ? row.genotype : <s title="Not carried">{row.genotype}</s>),
  },
  { title: "Depth", id: "depth", cell: (row) => row.depth.replace(/^\.$/, "") },
  { title: "Filter", id: "filter", cell: (row) => row.filter.replace(/^\.$/, "") },
];
