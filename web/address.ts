import { signal } from "@preact/signals";

/** What follows the # in the page's address: a screen's id, and then any place within it. */
export const address = signal(location.hash.slice(1));
addEventListener("hashchange", () => (address.value = location.hash.slice(1)));
