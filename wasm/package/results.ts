import type { MainModule } from "#core";

/** One allele's result. The names are the columns of `varfed score`; null stands for its ".". */
export type Result = ReturnType<MainModule["blankResult"]>;

/** Counts of the alleles that the sample carries, or has no genotype for. */
export interface Summary {
  alleles: number;
  scored: number;
  damaging: number;
  uncertain: number;
  tolerated: number;
  unscored: { reason: string; count: number }[];
  /** Unscored for want of a pack. */
  unannotated: number;
  /** These have results too, and are in no other count. */
  notCarried: number;
  /** Records without a variant, which have no result. */
  referenceBlocks: number;
}

/** What a result must travel with. */
export interface Provenance {
  version: string;
  sample: string;
  build: string;
  pack: string;
  /** The date of the pack's ClinVar. */
  clinvar: string;
  model: string;
  notice: string;
}
