// How results read on the screen and in the report.
import type { Row } from "../../worker/results.ts";
import { Badge, type Tone } from "../ui/index.ts";

const shortened = (bases: string, most: number) =>
  bases.length > most ? `${bases.slice(0, most - 2)}…` : bases;

type Variant = Pick<Row, "chrom" | "pos" | "ref" | "alt">;

export const variantName = ({ chrom, pos, ref, alt }: Variant, mostBases = 8) =>
  `${chrom}:${pos} ${shortened(ref, mostBases)}>${shortened(alt, mostBases)}`;

/** "missense, splice region" for "missense_variant&splice_region_variant". */
export const consequenceWords = (terms: string) =>
  terms
    .replaceAll("_variant", "")
    .replaceAll("_prime", "′")
    .replaceAll("_", " ")
    .replaceAll("&", ", ");

export const geneWords = (genes: string) => genes.replaceAll("&", ", ");

export const evidenceWords = (evidence: string) =>
  evidence === "predicted_LoF" ? "Predicted LoF" : evidence.replace("_", " ");

export const scoreText = (score: number | null) => score?.toFixed(3) ?? "";

export function threeDigits(value: number | null): string {
  if (value === null) return "";
  return value > 0 && value < 1e-3 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}

const tones: Record<string, Tone> = { damaging: "danger", tolerated: "info" };

export const CallBadge = ({ call }: { call: string }) =>
  call ? <Badge tone={tones[call]}>{call}</Badge> : <span class="muted">unscored</span>;
