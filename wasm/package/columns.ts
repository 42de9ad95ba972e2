import type { Core } from "./core.ts";
import type { Result } from "./results.ts";

/** As core/score/columns.hpp declares it. */
export interface Column {
  name: keyof Result;
  title: string;
  description: string;
  numeric: boolean;
  integer: boolean;
  filter: "none" | "choice" | "least" | "most" | "search";
  sortable: boolean;
  /** Whether its order, unless reversed, starts with the greatest. */
  falls: boolean;
  inTable: boolean;
  link: string;
}

export const columnsOf = (core: Core) => JSON.parse(core.columns()) as Column[];

/** Gives a function that reads what the core wrote: row after row, each cell ended by a tab. */
export function resultReader(core: Core): (cells: Uint8Array) => Result[] {
  const columns = columnsOf(core);
  // Copies of one object share its shape, which makes them far quicker to fill.
  const blank = { ...core.blankResult() };
  const value = (cell: string | undefined, { numeric }: Column) => {
    if (!cell || cell === ".") return null;
    return numeric ? (Number.isFinite(Number(cell)) ? Number(cell) : null) : cell;
  };
  return (cells) => {
    const texts = new TextDecoder().decode(cells).split("\t");
    const results: Record<string, string | number | null>[] = [];
    for (let next = 0; next + columns.length < texts.length;) {
      const result: (typeof results)[number] = { ...blank };
      for (const column of columns) result[column.name] = value(texts[next++], column);
      results.push(result);
    }
    return results as Result[];
  };
}
