// Makes a pack of any size from a small one: the small one, pages of zeros, and the small one again.
// core/pack/format.cpp and pages.hpp have the layout.
import { spawn } from "node:child_process";
import { closeSync, openSync, writeSync } from "node:fs";
import { once } from "node:events";
import { crc32 } from "node:zlib";

const [pageSize, payload] = [1024, 1020];

function paged(stream: Buffer, firstPage: number) {
  const pages = Buffer.allocUnsafe((stream.length / payload) * pageSize);
  for (let page = 0; page * payload < stream.length; page++) {
    const bytes = stream.subarray(page * payload, (page + 1) * payload);
    bytes.copy(pages, page * pageSize);
    pages.writeUInt32LE(crc32(bytes, firstPage + page), page * pageSize + payload);
  }
  return pages;
}

const unpaged = (pack: Buffer) =>
  Buffer.concat(
    Array.from({ length: pack.length / pageSize }, (_, page) =>
      pack.subarray(page * pageSize, page * pageSize + payload),
    ),
  );

/** The stream with its directory's offsets `pages` further on, and where its fingerprint lies. */
function moved(pack: Buffer, pages: number) {
  const stream = unpaged(pack);
  const shift = (place: number) =>
    stream.writeBigUInt64LE(stream.readBigUInt64LE(place) + BigInt(pages * payload), place);
  const trailer = stream.length - 24;
  let at = Number(stream.readBigUInt64LE(trailer));
  shift(trailer);
  const each = (pass: () => unknown) => {
    for (let count = stream.readUInt32LE((at += 4) - 4); count > 0; count--) pass();
  };
  const passText = () => each(() => at++);
  passText(); // the build
  at += 4; // the count of transcripts
  each(() => (passText(), (at += 8))); // contigs
  each(passText); // the genes' columns
  each(() => {
    at += 4; // a layer's kind
    passText();
    each(() => (at += 4));
    each(() => shift((at += 16) - 16));
  });
  shift(at);
  return { stream, hashedSize: at, fingerprintAt: at + 12 };
}

/** The pages that go at page `start`. With the pack itself at 0 they open, but do not verify. */
export const movedPack = (pack: Buffer, start: number) => paged(moved(pack, start).stream, start);

/** A sound pack, whose genes and directory lie beyond page `start`. Returns `path`. */
export async function writeStretchedPack(pack: Buffer, start: number, path: string) {
  const { stream, hashedSize, fingerprintAt } = moved(pack, start);
  // Node has no BLAKE2b of this length.
  const hasher = spawn("b2sum", ["--length=128"]);
  const file = openSync(path, "w");
  const zeros = Buffer.alloc(4096 * payload);
  for (let page = 0; page < start;) {
    const part = page === 0 ? unpaged(pack) : zeros.subarray(0, (start - page) * payload);
    if (!hasher.stdin.write(part)) await once(hasher.stdin, "drain");
    page += writeSync(file, paged(part, page)) / pageSize;
  }
  hasher.stdin.end(stream.subarray(0, hashedSize));
  stream.write((await hasher.stdout.toArray()).join("").slice(0, 32), fingerprintAt);
  writeSync(file, paged(stream, start));
  closeSync(file);
  return path;
}
