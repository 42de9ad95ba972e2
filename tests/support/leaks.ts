// Shows that something done in the page sends nothing, and leaves nothing on the disk.
import { deepEqual, equal } from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import type { Visit } from "./browser.ts";

/** Everything that the page's origin has stored, by name and size. */
export const stored = (page: Page) =>
  page.evaluate(async () => {
    const found = [JSON.stringify([localStorage, sessionStorage, document.cookie, history.state])];
    const walk = async (folder: FileSystemDirectoryHandle) => {
      for await (const entry of folder.values()) {
        if (entry.kind === "directory") await walk(entry);
        else found.push(`${folder.name}/${entry.name} ${(await entry.getFile()).size}`);
      }
    };
    await walk(await navigator.storage.getDirectory());
    for (const name of await caches.keys()) {
      for (const { url } of await (await caches.open(name)).keys()) found.push(url);
    }
    for (const { name } of await indexedDB.databases()) found.push(`database ${name}`);
    return found.sort();
  });

/** Starts watching. What it returns fails if the page or its workers have sent or stored since. */
export async function watchLeaks({ context, page, server }: Visit) {
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
  const before = await stored(page);
  const served = server.requests.length;
  const sent: string[] = [];
  context.on(
    "request",
    (request) => /^(blob|data):/.test(request.url()) || sent.push(request.url()),
  );
  page.on("websocket", (socket) => sent.push(socket.url()));
  return async () => {
    deepEqual(sent, []);
    // The browser itself may look for a newer service worker.
    deepEqual(
      server.requests.slice(served).filter((line) => line !== "GET /offline.js"),
      [],
    );
    deepEqual(await stored(page), before);
    equal(new URL(page.url()).search, "");
    equal(/^(#[a-z]+)?$/.test(new URL(page.url()).hash), true);
  };
}

/** The files of a closed browser's profile that hold `text`, in UTF-8 or UTF-16. */
export function filesHolding(profile: string, text: string) {
  return readdirSync(profile, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => {
      const content = readFileSync(path);
      return content.includes(text) || content.includes(text, 0, "utf16le");
    });
}
