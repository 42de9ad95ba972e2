import { core } from "./core.ts";
import { openRanges, streamOfFile, type FileRef } from "./files.ts";

/** A lab's labelled variants, and how the user wants them read. It can be sent to any worker. */
export interface Classifications {
  /** A table or a VCF; of a workbook, one sheet as text. */
  file: File;
  /** Without one, the features are a table's own columns or a VCF's annotations. */
  pack: FileRef | null;
  /** The label's column, or "" to find it by its name. */
  label: string;
  /** The same for the column that names the patient. */
  patient: string;
  /** Feature groups to leave out. */
  ignore: string[];
  /** Labels as they are written, each with the `meaning` that the user gives it. */
  relabelled?: Record<string, string>;
}

export interface ClassReview {
  name: string;
  pathogenic: number;
  benign: number;
  features: number;
  groups: string[];
  /** Why one lab cannot train on these rows alone, or "". */
  tooFew: string;
  /** A sentence for each column that gives the label away. */
  leaks: string[];
}

/** Headings, groups and labels are keys: what follows a line break in one is not for showing. */
export interface Review {
  columns: string[];
  isVcf: boolean;
  /** It is a table of variants, and there is no pack to make their features. */
  needsPack: boolean;
  label: string;
  patient: string;
  firstVariant: string;
  rows: number;
  /** `meaning` is "pathogenic", "benign", or why such a row is left out. */
  labels: { written: string; rows: number; meaning: string }[];
  /** Why the rows cannot be read with these choices, or "". */
  problem: string;
  classes: ClassReview[];
  /** `lines` holds the first 200. */
  leftOut: { reason: string; rows: number; lines: number[] }[];
  notes: string[];
}

/** What wasm/classifications.hpp takes. Dispose of it once the core has read the rows. */
export async function openClassifications({ file, pack: ref, ...choices }: Classifications) {
  const pack = ref && (await openRanges(ref));
  return {
    ...choices,
    pack,
    relabelled: JSON.stringify(choices.relabelled ?? {}),
    open: () => streamOfFile(file),
    [Symbol.dispose]: () => pack?.[Symbol.dispose](),
  };
}

export const classifications = {
  /** With the text of a study's file, the rows get the features that the study states. */
  async review(given: Classifications, study = "") {
    using opened = await openClassifications(given);
    return JSON.parse(core.reviewClassifications(opened, study)) as Review;
  },
};
