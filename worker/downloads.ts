// A pack's public sources, downloaded into the browser's private file system. What has come stays
// there until the pack is built, so a download goes on after a lost connection or a closed tab.
import { streamOf } from "../wasm/package/sources.ts";
import { core } from "./core.ts";
import { openRanges } from "./files.ts";

/** Kept beside each download. `size` and `modified` are the server's, and mark its version. */
interface Mark {
  version: 1;
  size: number;
  modified: string | null;
  whole: boolean;
}

export interface Held {
  bytes: number;
  whole: boolean;
}

const longestSilence = 60_000;
const waitsBeforeRetries = [1000, 4000, 15_000];

const folder = async () =>
  (await navigator.storage.getDirectory()).getDirectoryHandle("sources", { create: true });

export const downloaded = async (name: string) => (await folder()).getFileHandle(name);

async function openToWrite(name: string) {
  const file = await (await folder()).getFileHandle(name, { create: true });
  const handle = await file.createSyncAccessHandle();
  return Object.assign(handle, { [Symbol.dispose]: () => handle.close() });
}

async function markOf(name: string): Promise<Mark | undefined> {
  try {
    return JSON.parse(await (await (await downloaded(`${name}.mark`)).getFile()).text()) as Mark;
  } catch {
    return undefined;
  }
}

async function setMark(name: string, mark: Mark) {
  using file = await openToWrite(`${name}.mark`);
  file.truncate(0);
  file.write(new TextEncoder().encode(JSON.stringify(mark)), { at: 0 });
}

async function discard(names: string[]) {
  const sources = await folder();
  for (const name of names.flatMap((one) => [`${one}.mark`, one])) {
    await sources.removeEntry(name).catch((error: DOMException) => {
      if (error.name !== "NotFoundError") throw error;
    });
  }
}

/**
 * Asks for what is missing. If-Range would need the server's leave (CORS), and ETag is hidden from
 * pages, so it is the answer's date and length that show whether the file is still the same.
 */
async function request(url: string, held: number, mark: Mark | undefined, signal: AbortSignal) {
  const ask = async (headers = {}) => {
    const response = await fetch(url, { headers, signal, cache: "no-store" });
    const size = Number(response.headers.get("Content-Length"));
    return { response, size, modified: response.headers.get("Last-Modified") };
  };
  if (held === 0 || !mark?.modified) return ask();
  const rest = await ask({ Range: `bytes=${held}-` });
  const { status, body } = rest.response;
  const same = rest.modified === mark.modified && held + rest.size === mark.size;
  if (status === 206 ? same : status !== 416) return rest;
  await body?.cancel();
  return ask();
}

/** One request. `progress` is told the count of bytes that are held. */
async function attempt(name: string, url: string, progress: (bytes: number) => void) {
  using file = await openToWrite(name);
  const silence = new AbortController();
  let timer = setTimeout(() => silence.abort(), longestSilence);
  try {
    let mark = await markOf(name);
    const { response, size, modified } = await request(url, file.getSize(), mark, silence.signal);
    if (!response.ok || !response.body) throw new Error(`Its server answers ${response.status}.`);
    if (response.status !== 206 || !mark) {
      file.truncate(0);
      await setMark(name, (mark = { version: 1, size, modified, whole: false }));
    }
    const reader = response.body.getReader();
    for (let held = file.getSize(); ; progress(held)) {
      const { done, value } = await reader.read();
      if (done) return mark;
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), longestSilence);
      if (file.write(value, { at: held }) < value.length) {
        throw new DOMException("", "QuotaExceededError");
      }
      held += value.length;
    }
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}

async function persevere(name: string, url: string, progress: (bytes: number) => void) {
  let [furthest, reported] = [0, -Infinity];
  // A server that has sent nothing is not asked twice: most likely it refuses pages.
  let waits: number[] = [];
  const note = (bytes: number) => {
    if (bytes > furthest) [furthest, waits] = [bytes, waitsBeforeRetries];
    if (performance.now() < reported + 100) return;
    reported = performance.now();
    progress(bytes);
  };
  for (;;) {
    try {
      return await attempt(name, url, note);
    } catch (cause) {
      const { name: kind } = cause as Error;
      if (kind === "QuotaExceededError") {
        throw new Error("The disk, or this browser's share of it, is full.", { cause });
      }
      const [wait, ...later] = waits;
      if (wait === undefined && kind !== "TypeError" && kind !== "AbortError") throw cause;
      if (wait === undefined) {
        const unreached = "Its server cannot be reached, or does not let a page download it.";
        throw new Error(furthest > 0 ? "The download broke off." : unreached, { cause });
      }
      waits = later;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }
}

export const downloads = {
  async held(name: string): Promise<Held> {
    const mark = await markOf(name);
    if (!mark) return { bytes: 0, whole: false };
    return { bytes: (await (await downloaded(name)).getFile()).size, whole: mark.whole };
  },

  /** Returns at once for a file that is whole. What it throws is the reason, as a sentence. */
  async fetch(name: string, url: string, progress: (bytes: number) => void): Promise<void> {
    if ((await markOf(name))?.whole) return;
    const mark = await persevere(name, url, progress);
    try {
      using file = await openRanges(await downloaded(name));
      core.checkDownload(streamOf(file));
    } catch (error) {
      await discard([name]);
      throw error;
    }
    await setMark(name, { ...mark, whole: true });
  },

  discard,
};
