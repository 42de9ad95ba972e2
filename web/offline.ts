// The service worker. It keeps the page's own files, and sees nothing else.
import { keptProfiles } from "./kept-profiles.ts";

declare const self: ServiceWorkerGlobalScope;
/** The build supplies these. */
declare const PAGE_FILES: string[];
declare const PAGE_VERSION: string;
declare const PROFILES: { file: string; integrity: string };

const { scope } = self.registration;
const prefix = `varfed ${scope} `;
const current = prefix + PAGE_VERSION;

async function keepFiles() {
  // A first visit fetches the profiles itself. An update must have its own before it takes over,
  // since the next visit may have no network.
  if (self.registration.active) {
    await keptProfiles(new URL(PROFILES.file, scope).href, PROFILES.integrity, { mustKeep: true });
  }
  const cache = await caches.open(current);
  await cache.addAll(PAGE_FILES.map((file) => new Request(file, { cache: "no-cache" })));
  await self.skipWaiting();
}

/** The version before this one stays, for a page that is still loading its files. */
async function dropOlderFiles() {
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== current);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
}

const addresses = new Set(PAGE_FILES.map((file) => new URL(file, scope).href));

self.addEventListener("install", (event) => event.waitUntil(keepFiles()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderFiles()));
self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname.replace(/\/index\.html$/, "/");
  if (address === `${scope}packs.json`) {
    // Without a network, no pack is on offer.
    event.respondWith(fetch(event.request).catch(() => Response.json({ version: 1, packs: [] })));
  }
  // An asset's name has its hash, so any version's copy of it is right.
  const isAsset = address.startsWith(`${scope}assets/`);
  if (!isAsset && !addresses.has(address)) return;
  const kept = caches.match(address, isAsset ? {} : { cacheName: current });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
});
