// How results read on the screen and in the report.
import type { Column } from "../../wasm/package/columns.ts";
import type { Result } from "../../wasm/package/results.ts";
import { Badge, bytes, type Tone } from "../ui/index.ts";

const shortened = (bases: string, most: number) =>
  bases.length > most ? `${bases.slice(0, most - 2)}…` : bases;

type Variant = Pick<Result, "chrom" | "pos" | "ref" | "alt"> & Partial<Pick<Result, "name">>;

/** A protein change, and a line that could not be read, have no coordinates. */
export const variantName = ({ chrom, pos, ref, alt, name }: Variant, mostBases = 8) =>
  alt === "<NAME>" || alt === "<UNREAD>"
    ? (name ?? "Not read")
    : `${chrom}:${pos} ${shortened(ref, mostBases)}>${shortened(alt, mostBases)}`;

const sizeWords = (size: number) => bytes(size).replace("bytes", "bp").replace("B", "b");

/** The shortest name of a change: on the protein, by its size, or on the transcript. */
export const changeWords = ({ hgvs_p, hgvs_c, size, end }: Result) =>
  hgvs_p ?? (size ? `${sizeWords(size)}, to ${end}` : (hgvs_c ?? ""));

export const hgvsWords = ({ transcript, hgvs_c, hgvs_p }: Result) =>
  [[transcript, hgvs_c].filter(Boolean).join(":"), hgvs_p].filter(Boolean).join(" ");

/** "missense, splice region" for "missense_variant&splice_region_variant". */
export const consequenceWords = (terms: string | null) =>
  (terms ?? "")
    .replaceAll("_variant", "")
    .replaceAll("_prime", "′")
    .replaceAll("_", " ")
    .replaceAll("&", ", ");

export const geneWords = ({ gene, other_genes }: Result) =>
  [gene, other_genes].filter(Boolean).join("&").replaceAll("&", ", ");

export const evidenceWords = (evidence: string | null) =>
  evidence === "predicted_LoF" ? "Predicted LoF" : (evidence ?? "").replace("_", " ");

/** Numbers keep the digits that the core gave them, so that every export and filter agrees. */
export const scoreText = (score: number | null) => score?.toFixed(4) ?? "";

export function numberText(value: number | null): string {
  if (value === null) return "";
  return value > 0 && value < 1e-3 ? value.toExponential() : String(value);
}

export function valueWords({ name, filter }: Column, row: Result): string {
  const value = row[name];
  if (typeof value !== "string") return numberText(value);
  return filter === "choice" ? consequenceWords(value) : value.replaceAll("&", ", ");
}

const tones: Record<string, Tone> = { damaging: "danger", tolerated: "info" };

export const CallBadge = ({ call }: { call: string | null }) =>
  call ? <Badge tone={tones[call]}>{call}</Badge> : <span class="muted">unscored</span>;
