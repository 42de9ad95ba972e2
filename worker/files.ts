import { streamOf, type Ranges } from "../wasm/package/sources.ts";

/** A file that the user chose, or one kept in the browser's private file system. */
export type FileRef = File | FileSystemFileHandle;

const mostBytesKept = 48 << 20;

/**
 * A read of a File costs about a millisecond whatever its size, so whole blocks are read and the
 * latest are kept. Unsorted variants come back to blocks that were dropped, which makes more room.
 */
export function rangesOfFile(file: File, blockSize: number, blocksKept: number): Ranges {
  const blocks = new Map<number, Uint8Array>();
  const loaded = new Set<number>();

  function load(start: number): Uint8Array {
    if (loaded.has(start) && blocksKept * blockSize < mostBytesKept) blocksKept++;
    loaded.add(start);
    try {
      const part = file.slice(start, start + blockSize);
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(part));
    } catch (cause) {
      const message = `${file.name} cannot be read. If it has moved or changed, choose it again.`;
      throw new Error(message, { cause });
    }
  }

  function blockAt(start: number): Uint8Array {
    const block = blocks.get(start) ?? load(start);
    blocks.delete(start);
    blocks.set(start, block);
    const [oldest = start] = blocks.keys();
    if (blocks.size > blocksKept) blocks.delete(oldest);
    return block;
  }

  return {
    name: file.name,
    size: file.size,
    readAt(offset, into) {
      const end = Math.min(offset + into.length, file.size);
      let at = offset;
      while (at < end) {
        const start = at - (at % blockSize);
        const part = blockAt(start).subarray(at - start, end - start);
        if (part.length === 0) break;
        into.set(part, at - offset);
        at += part.length;
      }
      return at - offset;
    },
  };
}

/** A small file, whole. Null gives no bytes. */
export async function readWhole(ref: FileRef | null) {
  const file = ref instanceof File ? ref : await ref?.getFile();
  return new Uint8Array((await file?.arrayBuffer()) ?? new ArrayBuffer(0));
}

export const streamOfFile = (file: File) => streamOf(rangesOfFile(file, 4 << 20, 1));

/** A pack's bytes. Dispose of them, or the file cannot be removed. */
export async function openRanges(ref: FileRef): Promise<Ranges & Disposable> {
  // Only where handles have modes can several workers hold one on the same file.
  if (ref instanceof File || !("mode" in FileSystemSyncAccessHandle.prototype)) {
    const file = ref instanceof File ? ref : await ref.getFile();
    return { ...rangesOfFile(file, 1 << 20, 12), [Symbol.dispose]() {} };
  }
  const shared = ref as {
    createSyncAccessHandle(how: object): Promise<FileSystemSyncAccessHandle>;
  };
  const handle = await shared.createSyncAccessHandle({ mode: "read-only" });
  return {
    name: ref.name,
    size: handle.getSize(),
    readAt: (at, into) => handle.read(into, { at }),
    [Symbol.dispose]: () => handle.close(),
  };
}
