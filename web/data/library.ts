// What the user has given the page to score with: packs, models, and the lab's transcripts.
import { signal } from "@preact/signals";
import type { ModelInfo, PackInfo } from "../../worker/library.ts";
import { kiosk, onClear, storage } from "../kiosk.ts";
import { inWorker } from "../workers.ts";
import { Shelf } from "./shelf.ts";

export const packs = new Shelf<PackInfo>("packs", {
  usedUnasked: true,
  describe: (client, file) => client.library.describePack(file),
  verify: (client, file, progress) => client.library.verifyPack(file, progress),
});

/** With none active, the bundled model scores. */
export const models = new Shelf<ModelInfo>("models", {
  describe: (client, file) => client.library.describeModel(file),
  verify: (client, file) => client.library.describeModel(file),
});

/** With none active, the built-in Human Phenotype Ontology is used. Each is known by its release. */
export const ontologies = new Shelf<string>("ontologies", {
  describe: (client, file) => client.ranking.useOntology(file),
  verify: (client, file) => client.ranking.useOntology(file),
});

/** The lab's own classifications. A sheet is read against each patient's pack, and not before. */
export const labSheets = new Shelf<null>("classifications", {
  describe: () => Promise.resolve(null),
  verify: () => Promise.resolve(),
});

interface KeptList {
  version: 1;
  name: string;
  text: string;
}

const settings = storage("localStorage");

function keptTranscripts(): File | null {
  const kept = JSON.parse(settings?.getItem("transcripts") ?? "null") as KeptList | null;
  return kept && new File([kept.text], kept.name);
}

/** The lab's own transcripts. They outlast a patient, and a visit. */
export const transcripts = signal(keptTranscripts());

/** Only the transcripts' names are taken from `file`, which may be a sheet about patients. */
export async function chooseTranscripts(file: File, signal: AbortSignal): Promise<void> {
  const text = await inWorker(async ({ library, spreadsheet }) => {
    const [sheet = file] = await spreadsheet.asText(file);
    return library.transcriptNames(sheet, packs.active.value?.file ?? null);
  }, signal);
  const kept: KeptList = { version: 1, name: file.name, text };
  if (!kiosk) settings?.setItem("transcripts", JSON.stringify(kept));
  transcripts.value = new File([text], file.name);
}

export function forgetTranscripts(): void {
  if (!kiosk) settings?.removeItem("transcripts");
  transcripts.value = null;
}

export const restoreLibrary = () =>
  Promise.all([packs, models, ontologies, labSheets].map((shelf) => shelf.restore()));

/** For a kiosk: what is here now is its own, and whatever a visitor adds or chooses goes. */
export function sealLibrary(): void {
  const list = transcripts.value;
  onClear(() => (transcripts.value = list));
  for (const shelf of [models, ontologies, labSheets]) onClear(shelf.seal());
  const ownPacks = packs.seal();
  // From a stick a kiosk starts with no pack, so those that it is given stay. They are public data.
  const firstPack = () => packs.choose(packs.entries.value[0] ?? null);
  onClear(packs.entries.value.length > 0 ? ownPacks : firstPack);
}
