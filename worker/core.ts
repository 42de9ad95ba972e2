import { transferHandlers } from "comlink";
import { instantiate, readable, type Core } from "../wasm/package/core.ts";
import { rangesOfFile } from "./files.ts";

/** This worker's instance of the C++ core. It is set before any service is called. */
export let core: Core;

export async function start(module: WebAssembly.Module): Promise<void> {
  core = await instantiate(module);
}

/** Proteins are stored in the genome's order, so a sorted file needs few blocks at a time. */
export function useProfiles(file: File): void {
  core.useProfiles(rangesOfFile(file, 1 << 19, 8));
}

// Whatever a service throws reaches the page as an Error with the core's message.
const errors = transferHandlers.get("throw");
if (errors) {
  transferHandlers.set("throw", {
    ...errors,
    serialize: (thrown) =>
      errors.serialize({ value: readable(core, (thrown as { value: unknown }).value) }),
  });
}
