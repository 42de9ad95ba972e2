import { streamOf, type Ranges, type Stream } from "../wasm/package/sources.ts";
import { core } from "./core.ts";
import { downloaded } from "./downloads.ts";
import { openRanges, type FileRef } from "./files.ts";

/** A public file that a pack is built from. */
export interface Source {
  role: string;
  /** The name that it is kept by, and that a mirror has it by. */
  file: string;
  url: string;
  /** In bytes, roughly. */
  size: number;
}

/** What to make, and from what. */
export interface Plan {
  recipe: string;
  sources: Source[];
  /** A pack to copy with the one source, a new ClinVar, in place of building. */
  refreshed?: FileRef;
}

/** Streams that together tell `progress` the share of their bytes that has been read. */
function counted(files: Ranges[], progress: (share: number) => void): Stream[] {
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let [read, reported] = [0, 0];
  return files.map(streamOf).map((stream) => ({
    name: stream.name,
    read(into) {
      const count = stream.read(into);
      read += count;
      if (read >= reported + total / 200) progress((reported = read) / total);
      return count;
    },
  }));
}

export const building = {
  sources: (recipe: string) => JSON.parse(core.recipeSources(recipe)) as Source[],

  /** `saved` has the sources that the user has dropped, by name. The others have been downloaded. */
  async build(plan: Plan, saved: Map<string, File>, progress: (share: number) => void) {
    const files: (Ranges & Disposable)[] = [];
    // The browser holds blobs, on the disk if they are large, so the pack is not in this worker.
    const blobs: Blob[] = [];
    let pieces: Uint8Array<ArrayBuffer>[] = [];
    let waiting = 0;
    const write = (piece: Uint8Array<ArrayBuffer>) => {
      pieces.push(piece);
      if ((waiting += piece.length) < 8 << 20) return;
      blobs.push(new Blob(pieces));
      [pieces, waiting] = [[], 0];
    };
    try {
      for (const { file } of plan.sources) {
        files.push({
          ...(await openRanges(saved.get(file) ?? (await downloaded(file)))),
          name: file,
        });
      }
      const streams = counted(files, progress);
      using pack = plan.refreshed && (await openRanges(plan.refreshed));
      if (pack) core.refreshClinvar(pack, streams[0] as Stream, write);
      else core.buildPack(plan.recipe, streams, write);
    } finally {
      for (const file of files) file[Symbol.dispose]();
    }
    return new Blob([...blobs, ...pieces]);
  },
};
