// What becomes of the files that are dropped on the Score screen.
import { signal } from "@preact/signals";
import { isPed, readFamily, setFamily } from "../case/family.tsx";
import { addPhenotype } from "../case/phenotype.tsx";
import { hasCase, tab } from "../case/state.ts";
import { models, packs } from "../data/library.ts";
import { isExample } from "./example.ts";
import { asked, clearPatient, files, onClearPatient, score, warmPool } from "./session.ts";

/** A saved case that waits for its passphrase, and the files that came with it. */
export const lockedCase = signal<{ file: File; beside: File[] } | null>(null);
onClearPatient(() => (lockedCase.value = null));

export const closingWords = "Close this case? What you have not saved will be lost.";

const isCase = ({ name }: File) => name.endsWith(".vfcase");
const isPhenotype = ({ name }: File) => /\.(json|hpo|phenopacket)$/i.test(name);
const isIndex = ({ name }: File) => /\.(tbi|csi|idx)$/.test(name);

export function begin(chosen: File[]): void {
  files.value = chosen;
  if (chosen[0]) score(chosen[0]);
}

/** Packs and models among the files are put to use, and workbooks become their sheets. */
async function variantFiles(dropped: File[]): Promise<File[]> {
  const { reader } = await warmPool();
  const inputs: File[] = [];
  for (const file of dropped) {
    if (file.name.endsWith(".vfpack")) await packs.lend(file);
    else if (file.name.endsWith(".vfmodel")) await models.lend(file);
    else if ([isCase, isPed, isPhenotype].some((is) => is(file))) continue;
    else if (isExample(file)) inputs.push(file);
    else if (!isIndex(file) || dropped.length === 1)
      inputs.push(...(await reader.spreadsheet.asText(file)));
  }
  return inputs;
}

/** Variants or a saved case replace the patient. A PED file or a phenopacket alone adds to it. */
export async function openFiles(dropped: File[], signal: AbortSignal): Promise<void> {
  const inputs = await variantFiles(dropped);
  signal.throwIfAborted();
  const saved = dropped.find(isCase);
  const [ped, phenotype] = [dropped.find(isPed), dropped.find(isPhenotype)];
  if (saved || inputs.length > 0) {
    if (hasCase.value && !confirm(closingWords)) return;
    if (asked.value || hasCase.value) clearPatient();
    if (saved) return void (lockedCase.value = { file: saved, beside: inputs });
    files.value = inputs;
  }
  if (!ped && !phenotype) return inputs.length > 0 ? begin(inputs) : undefined;
  if (files.value.length === 0)
    throw new Error(`Choose ${(ped ?? phenotype)?.name} together with the patient's variants.`);
  try {
    const people = ped && (await readFamily(ped));
    if (phenotype) await addPhenotype(phenotype);
    if (people) setFamily(people);
    tab.value = "candidates";
    if (!people && inputs.length > 0) begin(inputs);
  } catch (error) {
    // A refusal must not leave half a case for the next patient.
    if (inputs.length > 0) clearPatient();
    throw error;
  }
}
