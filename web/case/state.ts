// What the user has said of the patient. All of it is in memory until it is saved as a file.
import { batch, computed, effect, signal } from "@preact/signals";
import type { Candidate, Criterion, Panel, Person } from "../../wasm/package/ranking.ts";
import type { RankedAllele, Sex, Term } from "../../wasm/package/ranking.ts";
import { onClearPatient, run, wantsRanking, type Run } from "../score/session.ts";

/** A person's sample in one file. Someone who is in two files is listed twice. */
export type Relative = Person & { file: File };

/** A shortlisted allele: what the user has decided, and the latest that is known of it. */
export interface Finding extends Pick<Candidate, "gene" | "disease"> {
  inheritance: Candidate["inheritance"] | null;
  allele: RankedAllele;
  accepted: Criterion[];
  comment: string;
  /** Whether this analysis did not reach the allele, so that its facts are an earlier one's. */
  stale?: boolean;
}

/** What the core calls the one person of a file that has no genotypes. */
export const unnamedSample = "proband";

export const shownSample = ({ job, samples }: Run) => job.sample || (samples[0] ?? unnamedSample);

export const tab = signal<"candidates" | "variants" | "shortlist">("variants");
/** Empty until the case begins. */
export const chosenFamily = signal<Relative[]>([]);
export const observed = signal<Term[]>([]);
export const excluded = signal<Term[]>([]);
export const panel = signal<Panel | null>(null);
export const keepDoubtful = signal(false);
export const shortlist = signal<Finding[]>([]);
export const reference = signal("");
export const conclusion = signal("");
/** What was left out of the files that the phenotype, the family and the panel came from. */
export const readingNotes = signal<string[]>([]);
/** Of a case that was opened from a file: the ranking as it was then. */
export const savedSnapshot = signal<object | null>(null);

export const hasCase = computed(
  () =>
    chosenFamily.value.length + observed.value.length + excluded.value.length > 0 ||
    panel.value !== null ||
    shortlist.value.length > 0,
);

/** The sex in a phenopacket, until there is a proband to give it to. */
export const statedSex = signal<Sex>("unknown");

/** The proband comes first, and is by default the sample that the table shows. */
export const family = computed((): Relative[] => {
  if (chosenFamily.value.length > 0 || !run.value) return chosenFamily.value;
  return [{ file: run.value.job.file, sample: shownSample(run.value), role: "proband" }];
});

export const probandFirst = (people: Relative[]) =>
  people.toSorted((a, b) => Number(b.role === "proband") - Number(a.role === "proband"));

effect(() => {
  wantsRanking.value = hasCase.value || tab.value !== "variants";
  // From here on, showing another sample in the table must not hand that person this case.
  if (hasCase.value && chosenFamily.value.length === 0 && run.value)
    chosenFamily.value = family.value;
  const sex = statedSex.value;
  if (sex === "unknown" || family.value.length === 0) return;
  statedSex.value = "unknown";
  chosenFamily.value = family.value.map((one) => (one.role === "proband" ? { ...one, sex } : one));
});

export const isShortlisted = (key: string) =>
  shortlist.value.some(({ allele }) => allele.key === key);

export function changeFinding(key: string, part: Partial<Finding>): void {
  shortlist.value = shortlist.value.map((one) =>
    one.allele.key === key ? { ...one, ...part } : one,
  );
}

export function toggleFinding(found: Omit<Finding, "accepted" | "comment">): void {
  const listed = shortlist.value.find(({ allele }) => allele.key === found.allele.key);
  const hasWork = listed && (listed.comment || listed.accepted.length > 0);
  if (hasWork && !confirm("Remove this variant from the shortlist, with its worksheet?")) return;
  shortlist.value = listed
    ? shortlist.value.filter((one) => one !== listed)
    : [...shortlist.value, { ...found, accepted: [], comment: "" }];
}

/** A term is observed or excluded, never both. */
export function addTerms(terms: Term[], list: typeof observed): void {
  const isOther = ({ id }: Term) => terms.every((term) => term.id !== id);
  batch(() => {
    for (const one of [observed, excluded]) one.value = one.value.filter(isOther);
    list.value = [...list.value, ...terms.map(({ id, name }) => ({ id, name }))];
  });
}

onClearPatient(() => {
  tab.value = "variants";
  for (const list of [chosenFamily, observed, excluded, shortlist, readingNotes]) list.value = [];
  panel.value = savedSnapshot.value = null;
  keepDoubtful.value = false;
  statedSex.value = "unknown";
  reference.value = conclusion.value = "";
});
