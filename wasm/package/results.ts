/** One allele's result. The names are the columns of `varfed score`; null stands for its ".". */
export interface Result {
  chrom: string;
  pos: number;
  ref: string;
  alt: string;
  gene: string | null;
  /** Sequence Ontology terms joined by "&". */
  consequence: string | null;
  /** From 0 to 1. Where it is null, `note` says why. */
  score: number | null;
  /** A prediction, never a clinical classification. */
  call: "damaging" | "tolerated" | "uncertain" | null;
  note: string | null;
  confidence: "high" | null;
  likelihood_ratio: number | null;
  evidence: string | null;
  impact: "HIGH" | "MODERATE" | "LOW" | "MODIFIER" | null;
  transcript: string | null;
  hgvs_c: string | null;
  hgvs_p: string | null;
  model: string | null;
  genotype: string | null;
  carried: "yes" | "no" | null;
  depth: number | null;
  filter: string | null;
  population_af: number | null;
}

export interface Summary {
  alleles: number;
  scored: number;
  damaging: number;
  uncertain: number;
  tolerated: number;
  unscored: { reason: string; count: number }[];
  /** Unscored for want of a pack. */
  unannotated: number;
  notCarried: number;
  /** Records without a variant, which have no result. */
  referenceBlocks: number;
}

/** What a result must travel with. */
export interface Provenance {
  version: string;
  build: string;
  pack: string;
  model: string;
  notice: string;
}

export interface Column {
  name: keyof Result;
  numeric: boolean;
}

/** `cells` is what ChunkScorer.cells gave: row after row, each cell ended by a tab. */
export function readResults(cells: Uint8Array, columns: Column[]): Result[] {
  const value = (cell: string | undefined, { numeric }: Column) => {
    if (!cell || cell === ".") return null;
    return numeric ? (Number.isFinite(Number(cell)) ? Number(cell) : null) : cell;
  };
  const texts = new TextDecoder().decode(cells).split("\t");
  // Copies of one object share its shape, which makes them far quicker to fill.
  const blank = Object.fromEntries(columns.map(({ name }) => [name, null]));
  const results: Record<string, string | number | null>[] = [];
  for (let next = 0; next + columns.length < texts.length;) {
    const result: (typeof results)[number] = { ...blank };
    for (const column of columns) result[column.name] = value(texts[next++], column);
    results.push(result);
  }
  return results as unknown as Result[];
}
