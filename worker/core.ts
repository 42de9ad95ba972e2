import { transferHandlers } from "comlink";
import { instantiate, readable, type Core } from "../wasm/package/core.ts";

/** This worker's instance of the C++ core. It is set before any service is called. */
export let core: Core;

export async function start(module: WebAssembly.Module): Promise<void> {
  core = await instantiate(module);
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
