/** Bytes read once, front to back. */
export interface Stream {
  /** What messages call it. */
  name: string;
  /** Returns the count read, and 0 at the end. */
  read(into: Uint8Array): number;
}

/** Bytes read by range, as a pack is. */
export interface Ranges {
  name: string;
  size: number;
  /** Fills `into` unless the bytes end first, and returns the count read. */
  readAt(offset: number, into: Uint8Array): number;
}

export function rangesOfBytes(name: string, bytes: Uint8Array): Ranges {
  return {
    name,
    size: bytes.length,
    readAt(offset, into) {
      const part = bytes.subarray(offset, offset + into.length);
      into.set(part);
      return part.length;
    },
  };
}

/** Reads `ranges` from the start. `position` is how far it has come. */
export function streamOf(ranges: Ranges): Stream & { position: number } {
  return {
    name: ranges.name,
    position: 0,
    read(into) {
      const count = ranges.readAt(this.position, into);
      this.position += count;
      return count;
    },
  };
}
