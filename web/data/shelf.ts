import { batch, signal } from "@preact/signals";
import { proxy } from "comlink";
import type { FileRef } from "../../worker/files.ts";
import { bytes } from "../ui/format.ts";
import type { ReportProgress } from "../ui/task.tsx";
import { inWorker, type Client } from "../workers.ts";

export interface Entry<Info> {
  name: string;
  /** A File lasts for this visit; a handle is kept in the browser. Workers take either. */
  file: FileRef;
  info: Info;
  /** When it came to this browser, in milliseconds since 1970. */
  added: number;
}

interface Reader<Info> {
  /** Whether one is put to use when the user has made no choice. */
  usedUnasked?: boolean;
  describe(client: Client, file: FileRef): Promise<Info>;
  /** Reads every byte. */
  verify(client: Client, file: FileRef, progress: (share: number) => void): Promise<unknown>;
}

export const isKept = ({ file }: { file: FileRef }) => !(file instanceof File);

// The browser's file system takes any name that has no slash in it.
const storedName = (name: string) => name.replace(/[/\\]/g, encodeURIComponent);
const shownName = (name: string) => name.replace(/%2F|%5C/g, decodeURIComponent);

function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let copy = 2; taken.includes(name); copy++) {
    name = wanted.replace(/(\.[^.]*)?$/, ` ${copy}$1`);
  }
  return name;
}

/** The browser copies slices by itself, over twice as fast as it copies a file's own stream. */
function slicesOf(file: File): ReadableStream<Blob> {
  let start = 0;
  return new ReadableStream({
    pull(output) {
      if (start >= file.size) output.close();
      else output.enqueue(file.slice(start, (start += 64 << 20)));
    },
  });
}

/** Passes a file's parts on, and tells `progress` the share of `size` that has passed. */
function counting(size: number, progress: ReportProgress) {
  const counter = {
    passed: 0,
    stream: new TransformStream<Blob | Uint8Array>({
      transform(part, output) {
        counter.passed += part instanceof Blob ? part.size : part.length;
        if (size > 0) progress(counter.passed / size);
        output.enqueue(part);
      },
    }),
  };
  return counter;
}

async function inMemory(
  name: string,
  body: ReadableStream,
  size: number,
  progress: ReportProgress,
) {
  const counted = body.pipeThrough(counting(size, progress).stream);
  return new File([await new Response(counted).blob()], name);
}

/** An empty file is a copy that is under way, or that was cut short. */
async function filesIn(folder: FileSystemDirectoryHandle): Promise<FileSystemFileHandle[]> {
  const files = [];
  for await (const file of folder.values()) {
    if (file.kind !== "file" || file.name.endsWith(".crswap")) continue;
    if ((await file.getFile()).size > 0) files.push(file);
  }
  return files;
}

/** The packs, or the models: those kept in the browser's private file system and those lent. */
export class Shelf<Info> {
  readonly entries = signal<Entry<Info>[]>([]);
  /** Kept files that no longer open. */
  readonly damaged = signal<{ name: string; error: string }[]>([]);
  readonly active = signal<Entry<Info> | null>(null);
  /** Whether the user has chosen to use none, as opposed to not having chosen. */
  readonly declined = signal(false);
  readonly #kind: string;
  readonly #reader: Reader<Info>;
  #folder?: FileSystemDirectoryHandle;

  constructor(kind: string, reader: Reader<Info>) {
    this.#kind = kind;
    this.#reader = reader;
  }

  /** False over file://, in some private windows, and once sealed. */
  get canKeep(): boolean {
    return this.#folder !== undefined;
  }

  async restore(): Promise<void> {
    try {
      const root = await navigator.storage.getDirectory();
      this.#folder = await root.getDirectoryHandle(this.#kind, { create: true });
    } catch {
      return;
    }
    for (const file of await filesIn(this.#folder)) {
      const name = shownName(file.name);
      await this.#list(name, file).catch(({ message }: Error) => {
        this.damaged.value = [...this.damaged.value, { name, error: message }];
      });
    }
    this.#useKeptChoice();
  }

  /** Nothing is stored or deleted from here on. Returns what brings back the present state. */
  seal(): () => void {
    this.#folder = undefined;
    const own = [this.entries.value, this.active.value, this.declined.value] as const;
    return () =>
      batch(() => void ([this.entries.value, this.active.value, this.declined.value] = own));
  }

  /** The choice of a lent file lasts for this visit, and leaves the kept choice as it is. */
  choose(entry: Entry<Info> | null): void {
    batch(() => {
      this.active.value = entry;
      this.declined.value = !entry;
    });
    if (!this.canKeep || (entry && !isKept(entry))) return;
    localStorage.setItem(this.#kind, entry?.name ?? "");
  }

  /** Puts `file` to use for this visit. Nothing is stored. */
  async lend(file: File): Promise<Entry<Info>> {
    const name = freeName(file.name, this.#names());
    const entry = await this.#list(name, new File([file], name));
    this.choose(entry);
    return entry;
  }

  /** Checks every byte of `file`, puts it to use, and keeps it where the page can. */
  async add(file: File, progress: ReportProgress, signal: AbortSignal): Promise<void> {
    await this.verify(file, (share) => progress(share, `Checking ${file.name}`), signal);
    const entry = await this.lend(file);
    if (this.canKeep) await this.#copy(entry, progress, signal);
  }

  /** Checks a lent file, and copies it into the browser. If that fails, it stays lent. */
  async keep(entry: Entry<Info>, progress: ReportProgress, signal: AbortSignal): Promise<void> {
    await this.verify(entry.file, (share) => progress(share, `Checking ${entry.name}`), signal);
    await this.#copy(entry, progress, signal);
  }

  async verify(file: FileRef, progress: ReportProgress, signal: AbortSignal): Promise<void> {
    const report = proxy((share: number) => progress(share));
    await inWorker((client) => this.#reader.verify(client, file, report), signal);
  }

  /**
   * Fetches the whole file: a read by range would tell the server where the variants lie. Where the
   * page cannot keep files, the browser holds it for this visit.
   */
  async download(address: URL, wanted: string, progress: ReportProgress, signal: AbortSignal) {
    const cache = this.canKeep ? "no-store" : "default";
    const response = await fetch(address, { signal, cache }).catch((cause: unknown) => {
      const advice =
        address.origin === location.origin
          ? "Check the connection."
          : "Its address must start with https://, its certificate must be one that this browser " +
            "trusts, and its server must allow other sites' requests (CORS).";
      throw new Error(`${address} could not be reached. ${advice}`, { cause });
    });
    if (!response.ok || !response.body) throw new Error(`${address} answered ${response.status}.`);
    const size = Number(response.headers.get("Content-Length"));
    const file = this.canKeep
      ? await this.#store(wanted, response.body, size, progress, signal)
      : await inMemory(freeName(wanted, this.#names()), response.body, size, progress);
    try {
      await this.verify(file, (share) => progress(share, `Checking ${wanted}`), signal);
      return await this.#list(shownName(file.name), file);
    } catch (error) {
      await this.#folder?.removeEntry(file.name);
      throw error;
    }
  }

  async remove(name: string): Promise<void> {
    const entry = this.entries.value.find((other) => other.name === name);
    if (this.#folder && (!entry || isKept(entry))) {
      await this.#folder.removeEntry(storedName(name)).catch((cause: DOMException) => {
        if (cause.name === "NotFoundError") return;
        throw new Error(
          `${name} is in use. Clear the patient, here and in other tabs, and try again.`,
          { cause },
        );
      });
      if (localStorage.getItem(this.#kind) === name) localStorage.removeItem(this.#kind);
    }
    this.entries.value = this.entries.value.filter((other) => other !== entry);
    this.damaged.value = this.damaged.value.filter((other) => other.name !== name);
    if (this.active.value === entry) this.#useKeptChoice();
  }

  #useKeptChoice(): void {
    const chosen = this.canKeep ? localStorage.getItem(this.#kind) : null;
    const entries = this.entries.value;
    const unasked = this.#reader.usedUnasked && chosen !== "" ? entries[0] : null;
    this.active.value = entries.find(({ name }) => name === chosen) ?? unasked ?? null;
    this.declined.value = chosen === "";
  }

  #names(except?: Entry<Info>): string[] {
    const listed = [...this.entries.value, ...this.damaged.value];
    return listed.filter((one) => one !== except).map(({ name }) => name);
  }

  async #list(name: string, file: FileRef): Promise<Entry<Info>> {
    const info = await inWorker((client) => this.#reader.describe(client, file));
    const added = file instanceof File ? Date.now() : (await file.getFile()).lastModified;
    const entry = { name, file, info, added };
    this.entries.value = [...this.entries.value, entry];
    return entry;
  }

  async #copy(entry: Entry<Info>, progress: ReportProgress, signal: AbortSignal): Promise<void> {
    const lent = entry.file as File;
    const report = (share?: number) => progress(share, `Copying ${entry.name}`);
    const file = await this.#store(entry.name, slicesOf(lent), lent.size, report, signal, entry);
    const kept = { ...entry, name: shownName(file.name), file };
    this.entries.value = this.entries.value.map((other) => (other === entry ? kept : other));
    if (this.active.value === entry) this.choose(kept);
  }

  /** Tabs take turns, so that none takes a name that another is writing to. */
  #store(
    wanted: string,
    content: ReadableStream<Blob | Uint8Array>,
    size: number,
    progress: ReportProgress,
    signal: AbortSignal,
    replaced?: Entry<Info>,
  ): Promise<FileSystemFileHandle> {
    const folder = this.#folder;
    if (!folder) throw new Error("This page cannot keep files where it is running.");
    return navigator.locks.request(this.#kind, { signal }, async () => {
      const stored = (await filesIn(folder)).map((file) => shownName(file.name));
      const name = freeName(wanted, [...stored, ...this.#names(replaced)]);
      const file = await folder.getFileHandle(storedName(name), { create: true });
      const counter = counting(size, progress);
      try {
        // The file gets its content only when all of it has been written.
        await content.pipeThrough(counter.stream).pipeTo(await file.createWritable(), { signal });
      } catch (cause) {
        await folder.removeEntry(file.name);
        const full = (cause as Error).name === "QuotaExceededError";
        const why = full
          ? `the disk, or this browser's share of it, is full. Free ${bytes(size || counter.passed)} and try again`
          : `it broke off after ${bytes(counter.passed)}`;
        throw new Error(`${name} was not kept in this browser: ${why}.`, { cause });
      }
      // Asks the browser not to evict it when the disk runs low.
      void navigator.storage.persist();
      return file;
    });
  }
}
