import { signal } from "@preact/signals";
import { inWorker, type Client } from "../workers.ts";
import type { FileRef } from "../../worker/files.ts";
import { bytes } from "../ui/format.ts";

export interface Entry<Info> {
  name: string;
  /** A File lasts for this visit; a handle is kept in the browser. Workers take either. */
  file: FileRef;
  info: Info;
}

type Progress = (share: number) => void;

export const isKept = ({ file }: { file: FileRef }) => !(file instanceof File);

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

/** The packs, or the models: those kept in the browser's private file system and those lent. */
export class Shelf<Info> {
  readonly entries = signal<Entry<Info>[]>([]);
  /** Kept files that no longer open. */
  readonly damaged = signal<{ name: string; error: string }[]>([]);
  readonly active = signal<Entry<Info> | null>(null);
  readonly #kind: string;
  readonly #describe: (client: Client, file: FileRef) => Promise<Info>;
  #folder?: FileSystemDirectoryHandle;

  constructor(kind: string, describe: (client: Client, file: FileRef) => Promise<Info>) {
    this.#kind = kind;
    this.#describe = describe;
  }

  /** False over file:// and in some private windows. */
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
    for await (const file of this.#folder.values()) {
      // An empty file is a copy that is under way in another tab, or that was cut short.
      if (file.kind !== "file" || file.name.endsWith(".crswap")) continue;
      if ((await file.getFile()).size === 0) continue;
      await this.#list(file).catch(({ message }: Error) => {
        this.damaged.value = [...this.damaged.value, { name: file.name, error: message }];
      });
    }
    const chosen = localStorage.getItem(this.#kind);
    this.active.value = this.entries.value.find(({ name }) => name === chosen) ?? null;
  }

  choose(entry: Entry<Info> | null): void {
    this.active.value = entry;
    if (entry && isKept(entry)) localStorage.setItem(this.#kind, entry.name);
    else if (this.canKeep) localStorage.removeItem(this.#kind);
  }

  /** Checks `file` and puts it to use for this visit. Nothing is stored. */
  async lend(file: File): Promise<Entry<Info>> {
    const entry = await this.#list(new File([file], this.#freeName(file.name)));
    this.choose(entry);
    return entry;
  }

  /** Copies a lent file into the browser. If that fails, it stays lent. */
  async keep(entry: Entry<Info>, progress: Progress, signal: AbortSignal): Promise<void> {
    const lent = entry.file as File;
    const file = await this.#store(entry.name, slicesOf(lent), lent.size, progress, signal);
    const kept = { ...entry, file };
    this.entries.value = this.entries.value.map((other) => (other === entry ? kept : other));
    if (this.active.value === entry) this.choose(kept);
  }

  /** Fetches the whole file: a read by range would tell the server where the variants lie. */
  async download(address: string, progress: Progress, signal: AbortSignal): Promise<void> {
    const response = await fetch(address, { signal, cache: "no-store" }).catch((cause: unknown) => {
      const advice = "Check the address, and that its server allows other sites' requests (CORS).";
      throw new Error(`${address} could not be reached. ${advice}`, { cause });
    });
    if (!response.ok || !response.body) throw new Error(`${address} answered ${response.status}.`);
    const name = this.#freeName(new URL(response.url).pathname.split("/").pop() || "download");
    const size = Number(response.headers.get("Content-Length"));
    const file = await this.#store(name, response.body, size, progress, signal);
    try {
      this.choose(await this.#list(file));
    } catch (error) {
      await this.#folder?.removeEntry(name);
      throw error;
    }
  }

  async remove(name: string): Promise<void> {
    const entry = this.entries.value.find((other) => other.name === name);
    if (!entry || isKept(entry)) {
      await this.#folder?.removeEntry(name).catch((cause: DOMException) => {
        if (cause.name === "NotFoundError") return;
        throw new Error(
          `${name} is in use. Clear the patient, here and in other tabs, and try again.`,
          { cause },
        );
      });
    }
    if (this.active.value === entry) this.choose(null);
    this.entries.value = this.entries.value.filter((other) => other !== entry);
    this.damaged.value = this.damaged.value.filter((other) => other.name !== name);
  }

  async #list(file: FileRef): Promise<Entry<Info>> {
    const info = await inWorker((client) => this.#describe(client, file));
    const entry = { name: file.name, file, info };
    this.entries.value = [...this.entries.value, entry];
    return entry;
  }

  #freeName(wanted: string): string {
    const taken = new Set([...this.entries.value, ...this.damaged.value].map(({ name }) => name));
    let name = wanted;
    for (let copy = 2; taken.has(name); copy++) name = wanted.replace(/(\.[^.]*)?$/, ` ${copy}$1`);
    return name;
  }

  /** The file gets its content only when all of it has been written. */
  async #store(
    name: string,
    content: ReadableStream<Blob | Uint8Array>,
    size: number,
    progress: Progress,
    signal: AbortSignal,
  ): Promise<FileSystemFileHandle> {
    if (!this.#folder) throw new Error("This page cannot keep files where it is running.");
    const file = await this.#folder.getFileHandle(name, { create: true });
    let written = 0;
    const counter = new TransformStream<Blob | Uint8Array>({
      transform(part, output) {
        written += part instanceof Blob ? part.size : part.length;
        if (size > 0) progress(written / size);
        output.enqueue(part);
      },
    });
    try {
      await content.pipeThrough(counter).pipeTo(await file.createWritable(), { signal });
    } catch (cause) {
      if ((await file.getFile()).size === 0) await this.#folder.removeEntry(name);
      const full = (cause as Error).name === "QuotaExceededError";
      const why = full
        ? `the disk, or this browser's share of it, is full. Free ${bytes(size || written)} and try again`
        : `it broke off after ${bytes(written)}`;
      throw new Error(`${name} was not kept in this browser: ${why}.`, { cause });
    }
    // Asks the browser not to evict it when the disk runs low.
    void navigator.storage.persist();
    return file;
  }
}
