import { signal } from "@preact/signals";

/** A browser that is told to block site data throws at the mention of either. */
export function storage(kind: "localStorage" | "sessionStorage"): Storage | undefined {
  try {
    return window[kind];
  } catch {
    return undefined;
  }
}

/** `?kiosk`, or `?kiosk=MINUTES` for the idle time after which the patient is cleared. */
const asked = new URLSearchParams(location.search).get("kiosk");
// A tab that has been a kiosk stays one, or Back would lead out of it.
const tab = storage("sessionStorage");
if (asked !== null) tab?.setItem("kiosk", asked);
const setting = asked ?? tab?.getItem("kiosk") ?? null;
export const kiosk = setting !== null;
addEventListener("pageshow", () => !kiosk && tab?.getItem("kiosk") != null && location.reload());

const askedMinutes = Number(setting);
export const idleMinutes = askedMinutes > 0 ? Math.min(askedMinutes, 24 * 60) : 10;

/** Counts the times that the kiosk was cleared. Screens are rebuilt when it changes. */
export const clearings = signal(0);
const cleaners: (() => void)[] = [];

/** Registers what forgets patient data that is held outside components. */
export function onClear(cleaner: () => void): void {
  cleaners.push(cleaner);
}

export function clearKiosk(): void {
  for (const cleaner of cleaners) cleaner();
  clearings.value++;
}

/**
 * Forbids every connection from here on. A browser enforces all of a page's policies, none can be
 * taken back, and workers inherit them when they start: so call this while there are none.
 */
export function sealKiosk(): void {
  const policy = document.createElement("meta");
  policy.httpEquiv = "Content-Security-Policy";
  policy.content =
    "default-src 'none'; worker-src blob:; script-src 'wasm-unsafe-eval'; img-src data:";
  document.head.append(policy);

  // The clock, not a timer's length: timers stand still while a machine sleeps.
  let lastUse = Date.now();
  let used = false;
  const clearIfIdle = () => {
    if (!used || Date.now() - lastUse < idleMinutes * 60_000) return;
    used = false;
    clearKiosk();
  };
  setInterval(clearIfIdle, 1000);
  const uses = ["pointerdown", "pointermove", "keydown", "wheel", "drop", "input"];
  for (const use of uses) {
    const note = () => {
      clearIfIdle();
      lastUse = Date.now();
      used = true;
    };
    addEventListener(use, note, { capture: true, passive: true });
  }
}
