// The core's names, in a geneticist's words.
import { sentence } from "./format.ts";

const classNames: Record<string, string> = {
  any: "All variants",
  all: "All variants",
  coding: "Coding SNVs",
  "non-coding": "Non-coding SNVs",
  indel: "Indels",
  deletion: "Large deletions",
};

/** A class of variant, for the core's name of it. */
export const className = (name: string) => classNames[name] ?? sentence(name);

const groupNames: Record<string, string> = {
  consequence: "Consequence",
  alleles: "Kind of base change",
  substitution: "Amino-acid change",
  residue_change: "Exon's edge and length",
  context: "Nearby bases",
  transcript: "Place in the transcript",
  transcript_ends: "UTRs and transcript ends",
  splicing: "Splice sites",
  neighbourhood: "Nearby amino acids",
  protein: "Make-up of the protein",
  profile_residue: "Relatives at this residue",
  profile_region: "Conservation nearby",
  profile_protein: "Conservation of the protein",
  gene_loeuf: "Gene's LOEUF",
  gene_pli: "Gene's pLI",
  gene_pnull: "Gene's pNull",
  deletion_genes: "Genes lost",
  deletion_coding: "Coding sequence lost",
  deletion_exonic: "Exonic bases lost",
  deletion_constraint: "Constraint of the genes",
  deletion_dosage: "Dosage sensitivity",
};

/** A group of features. One that is among a table's `columns` keeps the user's name for it. */
export function groupName(name: string, columns: string[] = []) {
  if (columns.includes(name)) return name;
  if (Object.hasOwn(groupNames, name)) return groupNames[name] as string;
  return name
    .replace(/^(deletion_)?(track|intervals)_/, "")
    .replace(/^deletion_gene_/, "Lost genes' ")
    .replace(/^gene_/, "Gene's ");
}
