// The service worker. It keeps the page's own files, and sees nothing else.
declare const self: ServiceWorkerGlobalScope;
/** The build supplies these. */
declare const PAGE_FILES: string[];
declare const PAGE_VERSION: string;

const prefix = `varfed ${self.registration.scope} `;
const current = prefix + PAGE_VERSION;

async function keepFiles() {
  const cache = await caches.open(current);
  await cache.addAll(PAGE_FILES.map((file) => new Request(file, { cache: "no-cache" })));
  // An open page has loaded all that it will ever need, so it does not mind the change.
  await self.skipWaiting();
}

async function dropOlderFiles() {
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== current);
  await Promise.all(older.map((name) => caches.delete(name)));
}

const addresses = new Set(PAGE_FILES.map((file) => new URL(file, self.registration.scope).href));

self.addEventListener("install", (event) => event.waitUntil(keepFiles()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderFiles()));
self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname.replace(/\/index\.html$/, "/");
  if (address === `${self.registration.scope}packs.json`) {
    // Without a network, no pack is on offer.
    event.respondWith(fetch(event.request).catch(() => Response.json({ version: 1, packs: [] })));
  }
  if (!addresses.has(address)) return;
  const kept = caches.match(address, { cacheName: current });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
});

export {};
