// The protein profiles have a cache of their own, so that they outlast updates of the page.

async function keep(cache: Cache, address: string, bytes: Blob) {
  // The last ones stay, for the version that is in use while an update comes.
  for (const older of (await cache.keys()).slice(0, -1)) await cache.delete(older);
  await cache.put(address, new Response(bytes));
}

/** Fetches them unless they are kept. A full disk is an error only with `mustKeep`. */
export async function keptProfiles(
  address: string,
  integrity: string,
  how: { mustKeep?: boolean; onFetch?: () => void },
): Promise<Blob> {
  // Browsers offer a cache on HTTPS and loopback. Without one, each visit fetches them again.
  const name = `varfed profiles ${new URL(".", address).href}`;
  const cache = await self.caches?.open(name).catch(() => undefined);
  const kept = await cache?.match(address);
  if (kept) return kept.blob();
  how.onFetch?.();
  const bytes = await (await fetch(address, { integrity })).blob();
  const keeping = cache && keep(cache, address, bytes);
  await (how.mustKeep ? keeping : keeping?.catch(() => undefined));
  return bytes;
}
