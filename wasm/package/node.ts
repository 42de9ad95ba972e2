// What Node gets: the same, with files.
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { load as loadFrom, type Ranges, type Varfed } from "./index.ts";

export type * from "./index.ts";

const readBeside = (name: string) => readFileSync(join(import.meta.dirname, name));

export async function load(
  wasm?: BufferSource | WebAssembly.Module,
  profiles?: Uint8Array | Ranges,
): Promise<Varfed> {
  const varfed = await loadFrom(
    wasm ?? readBeside("core.wasm"),
    profiles ?? readBeside("human.vfprofiles"),
  );
  return {
    ...varfed,
    rank: (inputs, options) =>
      varfed.rank(inputs, { ...options, ontology: options?.ontology ?? readBeside("hpo.vfhpo") }),
  };
}

/** A file that is read as needed, so it may be larger than memory. */
export function openFile(path: string): Ranges & { close(): void } {
  const file = openSync(path, "r");
  return {
    name: path,
    size: fstatSync(file).size,
    readAt: (offset, into) => readSync(file, into, 0, into.length, offset),
    close: () => closeSync(file),
  };
}
