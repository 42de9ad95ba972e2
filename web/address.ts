import { signal } from "@preact/signals";

/** What follows the # in the page's address: a screen's id, and then any place within it. */
export const address = signal(location.hash.slice(1));
addEventListener("hashchange", () => (address.value = location.hash.slice(1)));

/** A view within a screen that is a step in the browser's history, so that Back leaves it. */
export function historyStep(name: string, onLeave: () => void) {
  /** The screen's address, while the step is the current one. */
  let within: string | null = null;
  addEventListener("popstate", () => {
    const isCurrent = history.state === name;
    if (!isCurrent && within === location.hash) onLeave();
    within = isCurrent ? location.hash : null;
  });
  return {
    enter() {
      if (history.state !== name) history.pushState(name, "");
      within = location.hash;
    },
    leave: () => (history.state === name && within !== null ? history.back() : onLeave()),
  };
}
