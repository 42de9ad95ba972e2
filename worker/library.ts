import { core } from "./core.ts";
import { openRanges, streamOfFile, type FileRef } from "./files.ts";

export interface PackInfo {
  /** Empty for a genome that is not recognised. */
  build: string;
  fingerprint: string;
  /** The same for packs that differ only in ClinVar or frequencies. Studies compare this one. */
  referenceFingerprint: string;
  /** Such as "2025-01-31", or "undated"; empty if it has no ClinVar. */
  clinvarDate: string;
  /** Many of its genes have no sequence. */
  partial: boolean;
  size: number;
  transcripts: number;
  tracks: string[];
  intervalSets: string[];
  geneColumns: string[];
  frequencies: boolean;
}

export interface ModelInfo {
  hash: string;
  description: string;
  members: string[];
}

const largestModel = 1 << 30;

export async function readModel(ref: FileRef): Promise<Uint8Array<ArrayBuffer>> {
  const file = ref instanceof File ? ref : await ref.getFile();
  if (file.size > largestModel) throw new Error(`${file.name} is too large to be a model.`);
  return new Uint8Array(await file.arrayBuffer());
}

export const library = {
  async describePack(ref: FileRef) {
    using pack = await openRanges(ref);
    return JSON.parse(core.describePack(pack)) as PackInfo;
  },

  async verifyPack(ref: FileRef, progress: (share: number) => void) {
    using pack = await openRanges(ref);
    let reported = 0;
    core.verifyPack(pack, (share: number) => {
      if (share >= reported + 0.01) progress((reported = share));
    });
  },

  /** Empty if the file of variants does not say. */
  statedBuild: (variants: File) => core.statedBuild(streamOfFile(variants)),

  async suitsPack(variants: File, ref: FileRef) {
    using pack = await openRanges(ref);
    return core.suitsPack(streamOfFile(variants), pack);
  },

  /** A list of transcripts, line for line, with nothing but their names. */
  async transcriptNames(list: File, ref: FileRef | null) {
    using pack = ref && (await openRanges(ref));
    return core.transcriptNames(streamOfFile(list), pack);
  },

  /** `lacking` has a message for each line whose transcript the pack lacks. */
  async reviewTranscripts(list: File, ref: FileRef | null) {
    using pack = ref && (await openRanges(ref));
    const found = core.reviewTranscripts(streamOfFile(list), pack);
    return JSON.parse(found) as { usable: string[]; lacking: string[] };
  },

  /** Checks every byte of it. */
  describeModel: async (ref: FileRef) =>
    JSON.parse(core.describeModel(await readModel(ref), ref.name)) as ModelInfo,

  describeBundledModel: () => JSON.parse(core.describeBundledModel()) as ModelInfo,
};
