// What the core's ranking takes and gives. docs/results.md says what each thing means.
import type { Result } from "./results.ts";

export type Sex = "female" | "male" | "unknown";

export interface Person {
  sample: string;
  /** To the proband. */
  role: "proband" | "father" | "mother" | "sibling" | "relative";
  /** By default, what the genotypes show. */
  sex?: Sex;
  /** By default, only the proband is affected. */
  status?: "affected" | "unaffected" | "unknown";
}

export interface Term {
  id: string;
  name: string;
}

/** `wording` is the name or synonym that matched what was typed. */
export type FoundTerm = Term & { wording: string };

export interface Panel {
  name: string;
  genes: string[];
}

export interface Question {
  /** By default, the first sample alone. */
  family?: Person[];
  /** HPO ids. */
  observed?: string[];
  excluded?: string[];
  panel?: Panel | null;
  /** Whether to rank the proband's genotypes that fail a filter or a limit of quality. */
  keepDoubtful?: boolean;
}

export type Inheritance =
  | "de_novo"
  | "homozygous"
  | "compound_heterozygous"
  | "x_linked_recessive"
  | "x_linked_dominant"
  | "dominant"
  | "incomplete_penetrance"
  | "carrier"
  | "mitochondrial"
  | "y_linked";

export type Strength = "supporting" | "moderate" | "strong" | "very strong" | "stand-alone";

/** An ACMG criterion, such as PM2, at a strength. */
export interface Criterion {
  code: string;
  strength: Strength;
}

/** Where `supported` is false, the reason says what must be looked up first. */
export type Suggestion = Criterion & { supported: boolean; reason: string };

export interface Classification {
  points: number;
  class: "pathogenic" | "likely pathogenic" | "uncertain" | "likely benign" | "benign";
}

export interface Genotype {
  sample: string;
  /** Such as "heterozygous", "absent" or "heteroplasmic (34%)". */
  zygosity: string;
  depth: number | null;
  quality: number | null;
  /** The share of reads that have the allele. */
  balance: number | null;
  /** Why it is not trusted, such as "low depth". */
  doubt: string | null;
}

export interface RankedAllele {
  /** Names the allele in a shortlist, whatever the pack or the model. */
  key: string;
  /** The first file that lists it, and its place among that file's results. Both count from 0. */
  file: number;
  row: number;
  result: Omit<Result, "gene" | "genotype" | "carried" | "depth" | "zygosity">;
  /** In the order of Ranking.family. */
  genotypes: Genotype[];
  criteria: Suggestion[];
}

export interface TermMatch {
  term: Term;
  /** What the disease's sign is to the patient's term. An excluded term may be contradicted. */
  kind: "same" | "narrower" | "broader" | "related" | "unexplained" | "contradicted";
  sign: Term | null;
  /** Of the disease's patients who have the sign, if enough were examined. */
  percent: number | null;
}

export interface Candidate {
  /** Of its gene, from 1. A gene's candidates follow each other. */
  rank: number;
  gene: string;
  disease: Term | null;
  inheritance: Inheritance;
  /** It orders the list: one more means nearly three times the odds. It is not a probability. */
  priority: number;
  terms: TermMatch[];
  supporting: string[];
  against: string[];
  /** One, or the two of a compound heterozygote. */
  alleles: RankedAllele[];
}

export interface Ranking {
  /** The proband first, and each sex filled in where the genotypes show it. */
  family: Required<Person>[];
  /** The release of HPO, such as "2025-01-16". */
  ontology: string;
  /** What was searched and what became of every allele, in sentences. */
  summary: string[];
  notes: string[];
  /** Such as a sex or a parent that the genotypes contradict. */
  warnings: string[];
  genes: number;
  /** How many of the proband's rare alleles have a doubtful genotype. */
  doubtful: number;
  /** The count of alleles in each mode that has any. */
  modes: Partial<Record<Inheritance, number>>;
}
