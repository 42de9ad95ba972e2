// A control often goes, or is disabled, by being used. Browsers then drop the focus, and someone
// who has no mouse must find their place again.

const controls = "a[href], :is(button, input, select, textarea):enabled, summary, [tabindex='0']";

/** What the keyboard last reached, and then its ancestors. */
let path: HTMLElement[] = [];

function regainFocus() {
  const [lost] = path;
  if (!lost || (document.activeElement !== document.body && document.activeElement !== lost))
    return;
  // One that is only disabled takes the focus when its work is done.
  if (lost.checkVisibility()) return lost.focus({ preventScroll: true });
  for (const ancestor of path.filter(({ isConnected }) => isConnected)) {
    const nearby = [...ancestor.querySelectorAll<HTMLElement>(controls)];
    const first = nearby.find((control) => control.checkVisibility());
    if (first) return first.focus();
  }
}

/** Hands a lost focus to the first control of the smallest part of `root` that is left. */
export function keepFocusIn(root: HTMLElement): void {
  root.addEventListener("focusin", (event) => {
    const reached = event.composedPath().filter((one) => one instanceof HTMLElement);
    path = reached[0]?.matches(":focus-visible") ? reached : [];
  });
  addEventListener("pointerdown", () => (path = []), { capture: true });
  new MutationObserver(regainFocus).observe(root, {
    subtree: true,
    childList: true,
    attributeFilter: ["disabled", "hidden"],
  });
}
