import createCore, { type MainModule } from "#core";

export type Core = MainModule;

/** As the choice of a chunk's alleles, no bytes mean all of them. */
export const everyAllele = new Uint8Array();

/** A new instance of the C++ core, with memory of its own. */
export function instantiate(module: WebAssembly.Module): Promise<Core> {
  return new Promise((resolve, reject) => {
    const instantiateWasm = (
      imports: WebAssembly.Imports,
      done: (instance: WebAssembly.Instance) => void,
    ) => void WebAssembly.instantiate(module, imports).then(done, reject);
    // libsodium's own search for randomness fails in Node, which has no `self`.
    const getRandomValue = () => crypto.getRandomValues(new Uint32Array(1))[0];
    createCore({ instantiateWasm, getRandomValue }).then(resolve, reject);
  });
}

interface ExceptionHelpers {
  getExceptionMessage(exception: unknown): [type: string, message: string];
  decrementExceptionRefcount(exception: unknown): void;
}

const noMemory = "There is not enough memory for this.";

/** C++ exceptions reach JavaScript opaque. This gives an Error with the core's message. */
export function readable(core: Core, thrown: unknown): Error {
  // How Chromium and Firefox say that JavaScript's own memory has run out.
  if (
    thrown === "out of memory" ||
    (thrown instanceof RangeError && /allocation failed/.test(thrown.message))
  )
    return new Error(noMemory);
  if (thrown instanceof Error) return thrown;
  const helpers = core as unknown as ExceptionHelpers;
  const [type, message] = helpers.getExceptionMessage(thrown);
  helpers.decrementExceptionRefcount(thrown);
  return new Error(type === "std::bad_alloc" ? noMemory : message);
}
